"""The hand-off, a summary that quotes and needs no model."""

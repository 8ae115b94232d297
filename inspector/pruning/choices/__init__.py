"""The single things that a person decides: pins, edits, redactions and protection."""

"""Manual edits and redaction."""

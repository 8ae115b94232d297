"""The panel of a session's faults."""

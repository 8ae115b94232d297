"""What the panels share about an open session, and their background work."""

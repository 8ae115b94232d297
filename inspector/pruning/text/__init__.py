"""Work on text alone: its lines, names and sentences."""

"""Finds what a copy lacks. `analysis.forgotten` puts it all in order."""

"""Finds what a copy lacks. `forgotten` puts it all in order."""

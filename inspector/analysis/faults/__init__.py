"""Finds the faults that stop a session from resuming, and a fix for each."""

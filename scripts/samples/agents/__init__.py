"""Writes the samples of the agents' logs."""

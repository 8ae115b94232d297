"""Connecting agents, their policy, and the batches of a connected session."""

"""Pruning request by request: in an agent, in a program's own loop, or in a replay."""

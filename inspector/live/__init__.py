"""Pruning request by request, inside a running conversation."""

"""Writes a synthetic story as each agent or library would."""

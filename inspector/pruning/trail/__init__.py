"""The lines that stand for dropped calls."""

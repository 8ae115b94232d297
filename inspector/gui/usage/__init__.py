"""The gauge of the context, and the recorded requests."""

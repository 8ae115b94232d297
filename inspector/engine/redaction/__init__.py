"""Takes values out of the source in memory, so that all that follows sees only clean text."""

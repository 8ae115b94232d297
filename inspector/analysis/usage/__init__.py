"""Where the context and the money went."""

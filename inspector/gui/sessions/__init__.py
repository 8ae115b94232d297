"""The first screen, on which a session is found."""

"""The outline of a session's turns, and the ways to select and act on whole turns."""

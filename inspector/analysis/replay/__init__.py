"""What another policy or strategy would have done to a session."""

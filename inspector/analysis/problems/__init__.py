"""What stops a session from resuming."""

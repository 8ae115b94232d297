"""What is kept about sessions that run in a connected agent."""

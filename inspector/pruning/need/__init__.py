"""The fitted ranking of what the agent will need again."""

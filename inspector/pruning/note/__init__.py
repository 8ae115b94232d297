"""The context note and what goes into it."""

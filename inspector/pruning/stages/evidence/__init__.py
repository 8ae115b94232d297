"""The stages that cut tool calls and their output."""

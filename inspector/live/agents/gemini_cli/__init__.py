"""Gemini CLI, through a command hook that adds our note to each request that needs it."""

NAME = "gemini-cli"
TOOL = "mcp_session-inspector_retrieve"

"""Claude Code, through a plug-in on `session.compact`, or a command hook where that is lacking."""

NAME = "claude-code"
TOOL = "mcp__session-inspector__retrieve"

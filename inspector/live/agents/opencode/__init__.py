"""opencode, through a plug-in that applies a stored plan to each request."""

NAME = "opencode"
TOOL = "inspector_retrieve"

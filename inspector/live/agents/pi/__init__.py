"""pi, through an extension that stores context edits in the session's own file."""

NAME = "pi"
TOOL = "retrieve_pruned"

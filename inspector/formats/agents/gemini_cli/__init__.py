"""Gemini CLI's chats, as observed from version 0.10 to 0.72: one JSON object, or a JSONL log.

The log is a list of edits: `log` replays it, `reader` turns the messages into parts, `writer`
makes a flat copy, and `folders` knows where the agent keeps them.
"""

from inspector.formats.agents.gemini_cli.folders import stored_sessions
from inspector.formats.agents.gemini_cli.limits import limits_for
from inspector.formats.agents.gemini_cli.reader import NAME, TITLE, is_passed_over, read, score

__all__ = ["NAME", "TITLE", "is_passed_over", "limits_for", "read", "score", "stored_sessions"]

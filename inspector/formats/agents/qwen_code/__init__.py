"""Qwen Code's chat log: Gemini's parts inside records that are linked like Claude Code's.

`chain` finds what the agent replays, `reader` turns that into parts, `writer` makes a copy that
it resumes, and `folders` knows where it keeps them. Checked against Qwen Code 0.24.
"""

from inspector.formats.agents.qwen_code.folders import stored_sessions
from inspector.formats.agents.qwen_code.limits import limits_for
from inspector.formats.agents.qwen_code.reader import NAME, TITLE, is_passed_over, read, score

__all__ = ["NAME", "TITLE", "is_passed_over", "limits_for", "read", "score", "stored_sessions"]

"""Claude Code's session log, as observed from version 1.0.98 to 2.1.358.

The file is a tree of records and not the context: `chain` finds what the agent replays,
`reader` turns that into parts, and `writer` makes a copy that the agent resumes.
"""

from inspector.formats.agents.claude_code.folders import stored_sessions
from inspector.formats.agents.claude_code.light_records import lighten
from inspector.formats.agents.claude_code.limits import limits_for
from inspector.formats.agents.claude_code.reader import NAME, TITLE, is_passed_over, read, score

__all__ = [
    "NAME",
    "TITLE",
    "is_passed_over",
    "lighten",
    "limits_for",
    "read",
    "score",
    "stored_sessions",
]

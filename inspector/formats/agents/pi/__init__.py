"""The pi coding agent's session log, from its first layout to version 3 (pi 1.10).

The file is a tree of entries: `tree` finds what the agent replays, `reader` turns that into
parts, `writer` makes a copy that it resumes, and `folders` knows where it keeps them.
https://github.com/earendil-works/pi/blob/main/packages/coding-agent/docs/session-format.md
"""

from inspector.formats.agents.pi.folders import stored_sessions
from inspector.formats.agents.pi.light_records import lighten
from inspector.formats.agents.pi.limits import limits_for
from inspector.formats.agents.pi.reader import NAME, TITLE, is_passed_over, read, score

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

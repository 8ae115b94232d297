"""opencode's exports, as observed from version 1.2.18 to 1.19.5.

The agent keeps sessions in a database; `opencode export` and `opencode import` exchange them as
one JSON object. `messages` finds what the agent replays, `reader` turns that into parts, `writer`
makes a copy that it imports, and `database` lists what it holds. `request_plan` is what a
connected session's requests are changed by.
"""

from inspector.formats.agents.opencode.database import stored_sessions, stored_texts
from inspector.formats.agents.opencode.limits import limits_for
from inspector.formats.agents.opencode.reader import NAME, TITLE, read, score
from inspector.formats.agents.opencode.request_plan import with_plan

__all__ = [
    "NAME",
    "TITLE",
    "limits_for",
    "read",
    "score",
    "stored_sessions",
    "stored_texts",
    "with_plan",
]

"""Codex's rollout, as observed from version 0.47 to 0.177.3, and the bare layout before that.

https://github.com/openai/codex

The file is a log and not the context: `rollout` joins a fork to its parents, `replay` finds what
the agent sends, `reader` turns that into parts, and `writer` makes a copy that the agent resumes.
Traps: a record that the agent cannot parse is skipped in silence, a compaction included; events
repeat the text of items; the last token count decides whether the agent compacts at once.
"""

from inspector.formats.agents.codex.light_records import lighten
from inspector.formats.agents.codex.limits import limits_for
from inspector.formats.agents.codex.reader import NAME, TITLE, read, score
from inspector.formats.agents.codex.records import is_passed_over
from inspector.formats.agents.codex.storage import stored_sessions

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

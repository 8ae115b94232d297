"""OpenClaw's transcripts, which are pi's logs, as 2026.7.1 and 2026.9.6 write them.

The first keeps them in `~/.openclaw/agents/<agent>/sessions/<id>.jsonl`, and the second as rows of
a database for each agent.
"""

from inspector.formats.agents.openclaw.folders import stored_sessions
from inspector.formats.agents.openclaw.limits import limits_for
from inspector.formats.agents.openclaw.reader import NAME, TITLE, read, score
from inspector.formats.agents.pi.reader import is_passed_over

__all__ = ["NAME", "TITLE", "is_passed_over", "limits_for", "read", "score", "stored_sessions"]

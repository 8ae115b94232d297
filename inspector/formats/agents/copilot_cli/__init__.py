"""GitHub Copilot CLI's `events.jsonl`.

`replay` finds what the agent sends, `reader` turns that into parts, `writer` makes a copy that it
resumes, and `folders` knows where it keeps them. Checked against Copilot CLI 1.0.102, whose
package describes the events in `schemas/session-events.schema.json`.
"""

from inspector.formats.agents.copilot_cli.folders import stored_sessions
from inspector.formats.agents.copilot_cli.limits import limits_for
from inspector.formats.agents.copilot_cli.reader import NAME, TITLE, is_passed_over, read, score

__all__ = ["NAME", "TITLE", "is_passed_over", "limits_for", "read", "score", "stored_sessions"]

"""What Codex's hooks may ask."""

from collections.abc import Callable
from pathlib import PurePath
from typing import TYPE_CHECKING

from inspector.jsonfile.values import JsonObject, as_text
from inspector.live.agents.codex import NAME, TOOL
from inspector.live.connected.command_hooks import context_answer, session_calling
from inspector.live.connected.session import ConnectedSession
from inspector.store.connected.records import Cause

if TYPE_CHECKING:
    from inspector.live.connected.batches import Batches

_ROLE = "developer"


def _archive(fields: JsonObject) -> JsonObject:
    """Answers the hook ahead of a compaction."""
    if _is_ours(fields):
        _batches(session_calling(NAME, fields)).archive(is_done=False)
    return {}


def _start(fields: JsonObject) -> JsonObject:
    """Answers the hook at a session's start, which also follows each compaction.

    The file says whether the note is due. A session that ends right after /compact is only ever
    resumed, and two compactions in a row call twice.
    """
    if not _is_ours(fields):
        return {}
    connected, source = session_calling(NAME, fields), fields.get("source")
    if source in ("startup", "clear"):
        return {}
    batches = _batches(connected)
    session = batches.opened.weights.session
    has_note = any(part.is_note and part.role == _ROLE for part in session.live)
    if has_note or not session.compactions:
        return {}
    text = batches.supplement(Cause.LIMIT, is_done=True, role=_ROLE)
    return context_answer(text, connected.to_tell(connected.warning))


def _is_ours(fields: JsonObject) -> bool:
    """A subagent calls under its parent's id, and a session without a file has no pins."""
    file = PurePath(as_text(fields.get("transcript_path"))).name
    return bool(file) and as_text(fields.get("session_id")) in file and not fields.get("agent_id")


def _batches(connected: ConnectedSession) -> "Batches":
    from inspector.live.connected.batches import Batches

    return Batches.of_file(connected, TOOL)


VERBS: dict[str, Callable[[JsonObject], object]] = {"archive": _archive, "start": _start}

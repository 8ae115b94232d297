"""What pi's extension may ask. Each answer has `entries` for it to store in the session."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.errors import InspectorError
from inspector.jsonfile.values import JsonObject
from inspector.live.agents.pi import NAME, TOOL
from inspector.live.connected.session import ConnectedSession, Typed, job_from
from inspector.store.connected.records import Cause

if TYPE_CHECKING:
    from inspector.engine import OpenedFile
    from inspector.live.connected.batches import Batches


class _Call(Typed, frozen=True):
    cause: Cause = Cause.THRESHOLD
    leaf: str = ""
    problem: str = ""
    """Why the extension's last batch came to nothing."""


def _prune(fields: JsonObject) -> JsonObject:
    from inspector.live.agents.pi.edits import Edits

    job, connected, batches = _begin(fields)
    if job.text.strip():
        connected.pin_note(job.text)
    return _answer(connected, batches.run(job.cause, Edits, supplements=False).edits or [])


def _restore(fields: JsonObject) -> JsonObject:
    """Follows pi's own summary with the pins, and with the user's edits of what it has kept."""
    from inspector.live.agents.pi.edits import Edits, our_message

    job, connected, batches = _begin(fields)
    text = batches.supplement(job.cause, job.problem, is_fault=bool(job.problem), is_done=True)
    edits = batches.edits_beside_summary(lambda copy: Edits(batches.opened).without_note(copy))
    return _answer(connected, [*(edits or ()), *([our_message(text)] if text else [])])


def _begin(fields: JsonObject) -> tuple[_Call, ConnectedSession, "Batches"]:
    from inspector.live.connected.batches import Batches

    job = job_from(fields, _Call)
    connected = ConnectedSession(NAME, job)
    return job, connected, Batches(connected, partial(_read, job), TOOL)


def _read(job: _Call) -> "OpenedFile":
    from inspector.engine import ReadOptions, open_file, weigh_for_pruning

    if not job.file:
        raise InspectorError("pi keeps no file of this session.")
    options = ReadOptions(format=NAME, leaf=job.leaf)
    return open_file(Path(job.file), options, weigh=weigh_for_pruning, is_growing=True)


def _answer(connected: ConnectedSession, entries: list[JsonObject]) -> JsonObject:
    return {"entries": entries, "due_past": connected.check().due_past, **connected.news}


VERBS: dict[str, Callable[[JsonObject], object]] = {"prune": _prune, "restore": _restore}

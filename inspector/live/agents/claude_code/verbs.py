"""What Claude Code's plug-in may ask."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.errors import InspectorError
from inspector.jsonfile.values import JsonObject
from inspector.live.agents.claude_code import NAME, TOOL
from inspector.live.connected.command_hooks import context_answer, session_calling
from inspector.live.connected.session import ConnectedSession, Typed, job_from
from inspector.store.connected.records import Cause

if TYPE_CHECKING:
    from inspector.engine import OpenedFile
    from inspector.live.connected.batches import Batches

_WRITING_SECONDS = 2
_MOST_UNWRITTEN = 20
_TAIL_BYTES = 1 << 25
# From 10,000 characters on, the agent shows the model only the start of a command hook's text.
_MOST_HOOK_CHARS = 9900
_NO_MODULE = "It did not load the module that prunes, which needs version 2.1.287 or later."


class _Compaction(Typed, frozen=True):
    cause: Cause = Cause.LIMIT
    handles: tuple[str, ...] = ()
    """Of the messages that the agent holds, in order."""
    problem: str = ""
    """Why the plug-in's first call came to nothing."""


def _compact(fields: JsonObject) -> JsonObject:
    """Gives the pruned `rows`, or what goes with a summary: its `input`, and the `supplement`."""
    from inspector.live.agents.claude_code.rows import Rows

    job = job_from(fields, _Compaction)
    connected = ConnectedSession(NAME, job)
    if job.text.strip():
        connected.pin_note(job.text)
    written, unwritten = _as_far_as_written(job)
    batches = _batches(connected, written)
    if job.problem:
        supplement = batches.supplement(job.cause, job.problem, is_fault=True)
    else:
        result = batches.run(job.cause, partial(Rows, written))
        if result.edits or job.cause is Cause.THRESHOLD:
            return {"rows": result.edits and result.edits + unwritten, **connected.news}
        supplement = result.supplement
    rows = batches.edits_beside_summary(
        lambda copy: Rows(written, batches.opened).roughly(copy) + unwritten
    )
    return {"input": rows, "supplement": supplement, **connected.news}


def _restore(fields: JsonObject) -> JsonObject:
    """Answers the command hook that follows a compaction, for versions that run no module."""
    connected = session_calling(NAME, fields)
    text = _batches(connected, ()).supplement(Cause.LIMIT, _NO_MODULE, most_chars=_MOST_HOOK_CHARS)
    return context_answer(text, connected.to_tell(connected.warning))


def _batches(connected: ConnectedSession, handles: tuple[str, ...]) -> "Batches":
    from inspector.live.connected.batches import Batches

    return Batches(connected, partial(_read, connected.job.file, handles), TOOL)


def _read(file: str | None, handles: tuple[str, ...]) -> "OpenedFile":
    from inspector.engine import ReadOptions, open_file, weigh_for_pruning

    if not file:
        raise InspectorError("Claude Code keeps no file of this session.")
    options = ReadOptions(format=NAME, leaf=handles[-1] if handles else None)
    return open_file(Path(file), options, weigh=weigh_for_pruning, is_growing=True)


def _as_far_as_written(job: _Compaction) -> tuple[tuple[str, ...], list[JsonObject]]:
    """Waits for the newest messages to reach the file, and gives their handles.

    What the agent adds on resuming is written only with the next request. So the last few may
    stay missing, and come back as rows to keep whole.
    """
    deadline, handles = time.monotonic() + _WRITING_SECONDS, job.handles
    counts = range(len(handles), 0, -1)[: _MOST_UNWRITTEN + 1]
    while True:
        end = _end_of(Path(job.file or ""))
        count = next((n for n in counts if f'"uuid":"{handles[n - 1]}"'.encode() in end), None)
        if count == len(handles) or time.monotonic() > deadline:
            written = handles[:count]
            return written, [{"handle": handle} for handle in handles[len(written) :]]
        time.sleep(0.05)


def _end_of(file: Path) -> bytes:
    """The file's last whole lines, if it can be read."""
    with suppress(OSError), file.open("rb") as log:
        log.seek(max(0, file.stat().st_size - _TAIL_BYTES))
        return log.read().rpartition(b"\n")[0]
    return b""


VERBS: dict[str, Callable[[JsonObject], object]] = {"compact": _compact, "restore": _restore}

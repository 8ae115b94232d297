"""What Claude Code's plug-in may ask."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.errors import InspectorError
from inspector.jsonfile.values import JsonObject
from inspector.live.agents.claude_code import NAME, TOOL
from inspector.live.connected.session import ConnectedSession, Job, Typed, job_from
from inspector.store.connected.records import Cause

if TYPE_CHECKING:
    from inspector.engine import OpenedFile
    from inspector.live.connected.batches import Batches

_WRITING_SECONDS = 5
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
    batches = _batches(connected, job.handles)
    if job.problem:
        supplement = batches.supplement(job.cause, job.problem, is_fault=True)
    else:
        result = batches.run(job.cause, partial(Rows, job.handles))
        if result.edits or job.cause is Cause.THRESHOLD:
            return {"rows": result.edits, "status": connected.status, "told": connected.warning}
        supplement = result.supplement
    edited = batches.edited_copy() if supplement else None
    return {
        "input": edited and Rows(job.handles, batches.opened).roughly(edited),
        "supplement": supplement,
        "status": connected.status,
        "told": connected.warning,
    }


def _restore(fields: JsonObject) -> JsonObject:
    """Answers the command hook that follows a compaction, for versions that run no module."""
    names = {"session": "session_id", "file": "transcript_path", "folder": "cwd"}
    stated = {ours: fields.get(theirs) for ours, theirs in names.items()}
    connected = ConnectedSession(NAME, job_from(stated, Job))
    text = _batches(connected, ()).supplement(Cause.LIMIT, _NO_MODULE, most_chars=_MOST_HOOK_CHARS)
    added = {"hookEventName": "SessionStart", "additionalContext": text}
    told = {"systemMessage": f"Session Inspector: {connected.warning}"} if connected.warning else {}
    return {"hookSpecificOutput": added, **told}


def _batches(connected: ConnectedSession, handles: tuple[str, ...]) -> "Batches":
    from inspector.live.connected.batches import Batches

    return Batches(connected, partial(_read, connected.job.file, handles), TOOL)


def _read(file: str | None, handles: tuple[str, ...]) -> "OpenedFile":
    from inspector.engine import ReadOptions, open_file, weigh_for_pruning

    if not file:
        raise InspectorError("Claude Code keeps no file of this session.")
    leaf = handles[-1] if handles else None
    if leaf:
        _wait_for(Path(file), leaf)
    options = ReadOptions(format=NAME, leaf=leaf)
    return open_file(Path(file), options, weigh=weigh_for_pruning, is_growing=True)


def _wait_for(file: Path, handle: str) -> None:
    """The newest messages can reach the file after the hook has started."""
    deadline = time.monotonic() + _WRITING_SECONDS
    while time.monotonic() < deadline:
        if file.exists():
            with file.open("rb") as log:
                log.seek(max(0, file.stat().st_size - _TAIL_BYTES))
                _, found, rest = log.read().rpartition(f'"uuid":"{handle}"'.encode())
            if found and b"\n" in rest:
                return
        time.sleep(0.05)


VERBS: dict[str, Callable[[JsonObject], object]] = {"compact": _compact, "restore": _restore}

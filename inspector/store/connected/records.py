"""A record for each connected session: where it runs, how full it is, and its last batches."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import from_json

from inspector.errors import InspectorError
from inspector.jsonfile.values import JsonObject, as_list, as_object
from inspector.model.labels import compact_number, counted
from inspector.store.connected.log import write_to_log
from inspector.store.connected.processes import AgentProcess
from inspector.store.files import reason_for
from inspector.store.versioned import (
    DamagedFileError,
    data_folder,
    locked,
    read_versioned,
    write_versioned,
)

_WHAT = "record of a connected session"
_BATCHES_KEPT = 30
_IDLE_RECORD_SECONDS = 30 * 24 * 3600


class Cause(StrEnum):
    THRESHOLD = "threshold"
    """The session passed the policy's threshold, and the agent could still go on."""
    LIMIT = "limit"
    """The agent was about to compact by itself."""
    ASKED = "asked"


class Outcome(StrEnum):
    PRUNED = "pruned"
    SUMMARISED = "summarised"
    """The agent's own summary ran, and the pins were added to it."""
    PASSED = "passed"
    """Too little could be saved, and the session stayed as it was."""
    FAILED = "failed"


class Batch(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    time: datetime
    cause: Cause
    outcome: Outcome
    reason: str = ""
    """Why it was not pruned, or what fell short, in whole sentences."""
    is_fault: bool = False
    """The reason is something that went wrong."""
    tokens_before: int = 0
    tokens_after: int = 0
    """Only a batch that pruned knows it."""
    point: int = 0
    """The agent's compaction point."""
    pins: int = 0
    after: str = ""
    """The digest of the newest part that the model had written."""
    after_id: str = ""
    """That part's id, since replies repeat."""
    summarised_after: str = ""
    """As `after`, but as it was before the agent's summary, for a batch that ran after that."""
    cut: tuple[str, ...] = ()
    """The refs of the parts that it shortened or dropped."""

    def describe(self) -> str:
        """One line for an agent's status line, the window and the log."""
        at, pins = f"at {self.time.astimezone():%H:%M}", counted(self.pins, "pin")
        kept = f", and kept {pins}" if self.pins else ""
        before, after = map(compact_number, (self.tokens_before, self.tokens_after))
        what = {
            Outcome.PRUNED: f"Pruned {before} → {after} {at}{kept}.",
            Outcome.SUMMARISED: f"The agent summarised {at}{kept}.",
            Outcome.PASSED: f"Not pruned {at}.",
            Outcome.FAILED: f"Could not run {at}.",
        }
        return f"{what[self.outcome]} {self.reason}".strip()


class SessionRecord(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    agent: str
    id: str
    file: str = ""
    project: str = ""
    process: AgentProcess | None = None
    since: datetime = datetime.fromtimestamp(0, UTC)
    seen: datetime
    """When the agent last called."""
    forked_from: str | None = None
    """The id of the session whose choices it took over, or "". None until its file could tell."""
    tokens: int = 0
    """The size that the agent last reported, or that a batch left."""
    point: int = 0
    """Where the agent compacts, or its window if it never does. 0 until that is known."""
    batches: tuple[Batch, ...] = ()
    untold: str = ""
    """What the user has yet to be told, by the next call that can show it."""

    def with_batch(self, batch: Batch) -> "SessionRecord":
        batches = (*self.batches, batch)[-_BATCHES_KEPT:]
        tokens = batch.tokens_after or self.tokens
        return self.model_copy(update={"batches": batches, "tokens": tokens})


def records_folder() -> Path:
    return data_folder() / "connected"


def record_path(agent: str, session_id: str) -> Path:
    return records_folder() / f"{agent}.{quote(session_id, safe='')}.json"


def record_of(agent: str, session_id: str) -> SessionRecord | None:
    path = record_path(agent, session_id)
    return read_versioned(path, SessionRecord, _WHAT) if path.exists() else None


def change_record(
    agent: str, session_id: str, update: Callable[[SessionRecord | None], SessionRecord]
) -> SessionRecord:
    """Saves what `update` makes of the present record, while other processes wait.

    A damaged record is set aside and made anew, since it would else stop every batch.
    """
    with locked():
        try:
            known = record_of(agent, session_id)
        except DamagedFileError:
            known = _made_anew(agent, session_id)
        record = update(known)
        write_versioned(record_path(agent, session_id), record, _WHAT)
    return record


def _made_anew(agent: str, session_id: str) -> SessionRecord:
    """Sets a damaged record aside, and gives what can still be read of it."""
    path, now = record_path(agent, session_id), datetime.now(UTC)
    aside = path.with_suffix(f".damaged-{now:%Y%m%d-%H%M%S-%f}")
    try:
        data = path.rename(aside).read_bytes()
    except OSError as error:
        raise InspectorError(f"Cannot set {path} aside: {reason_for(error)}.") from error
    told = (
        "The record of this session was damaged, and has been made anew. Pins and archived text"
        f" are not affected. The old record is kept as {aside}."
    )
    write_to_log(agent, session_id, told)
    # Unless its `since` can be read, it counts as the oldest, and so as no session's fork.
    record = SessionRecord(agent=agent, id=session_id, seen=now, untold=told)
    fields: JsonObject = {}
    with suppress(ValueError):
        fields = as_object(from_json(data, allow_partial=True))
    for name in fields.keys() - record.model_fields_set - {"batches"}:
        with suppress(ValidationError):
            record = SessionRecord.model_validate({**dict(record), name: fields[name]})
    for batch in as_list(fields.get("batches")):
        with suppress(ValidationError):
            record = record.with_batch(Batch.model_validate(batch))
    return record


def all_records(agent: str = "*", written_since: float = 0) -> list[SessionRecord]:
    """The records that can be read, the one last seen first."""
    records = []
    for path in records_folder().glob(f"{agent}.*.json"):
        with suppress(InspectorError, OSError):
            if path.stat().st_mtime >= written_since:
                records.append(read_versioned(path, SessionRecord, _WHAT))
    return sorted(records, key=lambda record: record.seen, reverse=True)


def running_among(records: Iterable[SessionRecord]) -> list[SessionRecord]:
    """The session that each living agent last worked on. It may have left others for that one."""
    latest = {r.process: r for r in sorted(records, key=lambda record: record.seen)}
    return [record for process, record in latest.items() if process and process.is_alive()]


def forget_idle_records() -> None:
    """Deletes the records of sessions that were last seen a month ago and never had a batch."""
    for path in records_folder().glob("*.json"):
        with suppress(InspectorError, OSError):
            is_idle = path.stat().st_mtime < time.time() - _IDLE_RECORD_SECONDS
            if is_idle and not read_versioned(path, SessionRecord, _WHAT).batches:
                path.unlink()

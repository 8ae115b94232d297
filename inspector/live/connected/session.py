"""A session that runs in a connected agent, and all that is quickly done for it.

An agent calls after every turn, so whatever needs the engine is imported where it is used.
"""

import os
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from inspector.errors import InspectorError, UsageError
from inspector.live.connected.forks import trace_fork
from inspector.live.trigger import Sizes, Trigger
from inspector.model.labels import as_unicode
from inspector.store.connected.log import write_to_log
from inspector.store.connected.processes import calling_process
from inspector.store.connected.records import (
    Batch,
    Outcome,
    SessionRecord,
    change_record,
    forget_idle_records,
)
from inspector.store.connected.settings import saved_policies

RETRIEVAL_TOOL = {
    "description": "Get back text that was pruned from this conversation, word for word.",
    "schema": {
        "type": "object",
        "properties": {
            "query": {
                "type": "string",
                "description": 'The ref in a "[pruned" mark, or words to search for.',
            },
            "page": {"type": "integer", "description": "Which page of a long answer, from 1."},
        },
        "required": ["query"],
    },
}


class Job(msgspec.Struct, frozen=True, kw_only=True):
    """What a plug-in says of its session with each call. It leaves out what it does not know."""

    session: Annotated[str, msgspec.Meta(min_length=1, max_length=64)]
    file: str | None = None
    folder: str | None = None
    provider: str | None = None
    model: str | None = None
    window: int | None = None
    point: int | None = None
    """Where the agent says that it compacts. Without it, that follows from its settings."""
    tokens: int | None = None


class Query(Job, frozen=True):
    query: str
    page: int = 1


class Typed(Job, frozen=True):
    text: str = ""
    """What the user typed after a command."""


JobT = TypeVar("JobT", bound=Job)


def job_from(fields: object, kind: type[JobT]) -> JobT:
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise UsageError(f"The plug-in's call makes no sense ({error}).") from error


class Check(msgspec.Struct, frozen=True):
    is_due: bool
    due_past: int
    """The size up to which a plug-in need not ask again within a turn."""
    status: str


class ConnectedSession:
    def __init__(self, agent: str, job: Job) -> None:
        """Notes that the agent has called."""
        self.agent, self.job = agent, job
        self.record = change_record(agent, job.session, self._seen)
        if self.record.file and self.record.forked_from is None:
            self._trace_fork()

    def _trace_fork(self) -> None:
        try:
            source = trace_fork(self.record)
        except InspectorError as error:
            self.log(f"Could not take over the choices of a fork's source. {error}")
            return
        if source:
            self.log(f"Took over the choices of {source}, whose fork it is.")
        if source is not None:
            self._change(lambda record: record.model_copy(update={"forked_from": source}))

    def _change(self, update: Callable[[SessionRecord], SessionRecord]) -> None:
        self.record = change_record(
            self.agent, self.job.session, lambda known: update(known or self.record)
        )

    def _seen(self, known: SessionRecord | None) -> SessionRecord:
        job, now = self.job, datetime.now(UTC)
        if known is None:
            forget_idle_records()
            write_to_log(self.agent, job.session, "Connected.")
        record = known or SessionRecord(agent=self.agent, id=job.session, since=now, seen=now)
        facts = {
            "seen": now,
            "process": calling_process(),
            "file": _storable(job.file) or record.file,
            "project": record.project or _storable(job.folder),
            "tokens": job.tokens or record.tokens,
            "point": job.point or self._point_by_settings() or record.point,
        }
        return record.model_copy(update=facts)

    def _point_by_settings(self) -> int:
        job = self.job
        if not (job.model or job.window):
            return 0
        from inspector.formats.registry import limits_of
        from inspector.model.agent_limits import Setup
        from inspector.tokens.window import window_from

        setup = Setup(job.model, job.provider, job.folder, job.window)
        # A size past the window that the agent states is one that it has yet to send.
        peak = 0 if job.window else job.tokens or 0
        window = window_from(setup, limits_of(self.agent, setup, os.environ), peak)
        return window.compacts_at(job.tokens or 0) or window.tokens

    def check(self, tokens: int = 0) -> Check:
        """Says whether a batch is due at this size, or else at the one that the agent reports."""
        if not self.record.point:
            return Check(is_due=False, due_past=0, status=self.status)
        trigger = trigger_for(self.record, sizes_for(self.record))
        tokens = tokens or self.job.tokens or 0
        return Check(trigger.is_due(tokens), trigger.due_past, self.status)

    @property
    def status(self) -> str:
        """What the agent's status line shows."""
        batches = self.record.batches
        return batches[-1].describe() if batches else "Connected. Nothing is pruned yet."

    @property
    def warning(self) -> str | None:
        """What the user must be told of the last batch, beyond the status line."""
        last = self.record.batches[-1:]
        return next((batch.describe() for batch in last if batch.is_fault), None)

    @property
    def news(self) -> dict[str, str | None]:
        """What a plug-in shows after a batch."""
        return {"status": self.status, "told": self.warning}

    def to_tell(self, warning: str | None = None) -> str | None:
        """Joins a warning to what the user is told only once. The caller must show the result."""
        if untold := self.record.untold:
            self._change(lambda record: record.model_copy(update={"untold": ""}))
        return " ".join(filter(None, (untold, warning))) or None

    def note_batch(self, batch: Batch, *, in_place_of_last: bool = False) -> None:
        def update(record: SessionRecord) -> SessionRecord:
            batches = record.batches[:-1] if in_place_of_last else record.batches
            facts = {"batches": batches, "point": batch.point or record.point}
            return record.model_copy(update=facts).with_batch(batch)

        self.log(f"[{batch.cause}] {batch.describe()}")
        self._change(update)

    def log(self, text: str) -> None:
        write_to_log(self.agent, self.job.session, text)

    def retrieve(self, query: str, page: int = 1) -> str:
        """Answers from this session's own archive, and from no other."""
        from inspector.store.archive.folder import stored_archive
        from inspector.store.retrieval import connected_archive_id

        archive = stored_archive(connected_archive_id(self.agent, self.job.session))
        archive = archive or stored_archive(self._inherited_archive_id())
        if archive is None:
            return "[Nothing has been pruned from this conversation.]"
        found = archive.retrieve(query, page)
        self.log(f"Retrieved {found.ref or f'{found.total_matches:,} matches'}.")
        return found.as_text()

    def _inherited_archive_id(self) -> str:
        """A fork or an exported copy has its source's archive, until its own first batch."""
        from inspector.engine import open_file
        from inspector.store.retrieval import connected_archive_id, inherited_id
        from inspector.tokens.weights import estimate

        own, path = connected_archive_id(self.agent, self.job.session), Path(self.record.file)
        if not path.is_file():
            return own
        session = open_file(path, weigh=estimate, is_growing=True).weights.session
        return inherited_id(session, path) or own

    def pin_note(self, text: str) -> None:
        """Saves words that the user typed as a pin. Nothing that a model wrote may reach this."""
        from inspector.pruning.choices.pins import Pin
        from inspector.pruning.session_choices import Choices
        from inspector.store.identity import identity_by_id
        from inspector.store.saved_choices import SavedChoices

        if not text.strip():
            raise InspectorError("Say what to pin, as in /pin Never push to main.")
        pin = Pin(note=_storable(text.strip()))

        def update(saved: Choices) -> Choices:
            return saved.but(pins=tuple(dict.fromkeys((*saved.pins, pin))))

        SavedChoices(identity_by_id(self.agent, self.job.session)).amend(update)
        self.log(f"Pinned a note, {pin.id}.")


def sizes_for(record: SessionRecord) -> Sizes:
    """The policy in force for a session whose compaction point is known."""
    return Sizes(record.point, **dict(saved_policies().in_force(record.project)))


def trigger_for(record: SessionRecord, sizes: Sizes) -> Trigger:
    """The trigger as the session's last batch has left it."""
    trigger = Trigger(sizes)
    for last in record.batches[-1:]:
        if last.outcome is not Outcome.SUMMARISED:
            trigger.note_attempt(last.tokens_after or last.tokens_before)
            trigger.note_size(record.tokens)
    return trigger


def _storable(text: str | None) -> str:
    return as_unicode(text or "")

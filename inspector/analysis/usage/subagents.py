"""Gathers the requests of the subagents whose runs lie outside a session's own file."""

from collections.abc import Iterable, Iterator
from math import inf
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from inspector.errors import InspectorError
from inspector.formats.registry import read_document
from inspector.jsonfile.document import ReadOptions, load_document
from inspector.jsonfile.input import open_input
from inspector.model.progress import Progress, no_progress
from inspector.model.session import Session, SubagentRun, Usage


class SubagentUsage(NamedTuple):
    requests: list[Usage]
    """`before` is the index of the call that started the run, or else of the session's end."""
    unread_runs: int


def subagent_usage(session: Session, progress: Progress = no_progress) -> SubagentUsage:
    gatherer = _Gatherer(session, progress)
    requests = list(gatherer.started_by(session))
    return SubagentUsage(requests, gatherer.unread_runs)


def _own_start(session: Session) -> tuple[int, float]:
    """The index and the time from which a session's runs are its own.

    Earlier ones were paid for by the session that it is a fork or a pruned copy of.
    """
    recorded = [*session.history_usage, *session.usage]
    taken_over = [usage.before for usage in recorded if usage.inherited or usage.estimated_at_scale]
    if not taken_over:
        return 0, 0
    last = max(taken_over)
    own = [usage for usage in recorded if usage.before > last]
    return (
        min((usage.before for usage in own), default=len(session.parts)),
        min((usage.sent_at for usage in own if usage.sent_at), default=inf),
    )


class _Gatherer:
    """Reads each run once, and takes each request once: a run may repeat its parent's."""

    def __init__(self, session: Session, progress: Progress) -> None:
        self.unread_runs = 0
        self._format, self._progress = session.format, progress
        self._places: set[object] = set()
        self._sessions = {(session.id, session.run_id)} if session.id else set()
        self._responses = {usage.response_id for usage in (*session.history_usage, *session.usage)}

    def started_by(self, session: Session) -> Iterator[Usage]:
        first_index, first_time = _own_start(session)
        for run in session.subagent_runs:
            if run.started_by >= first_index:
                yield from (structs.replace(u, before=run.started_by) for u in self._of_run(run))
        if folder := session.subagent_folder:
            for file in sorted(folder.glob(session.subagent_pattern)):
                own = (u for u in self._in_file(file) if (u.sent_at or 0) >= first_time)
                yield from (structs.replace(usage, before=len(session.parts)) for usage in own)

    def _of_run(self, run: SubagentRun) -> Iterable[Usage]:
        if (place := (run.files, run.export_arguments)) in self._places or run.conversation:
            return ()
        self._places.add(place)
        if file := run.file():
            return self._in_file(file)
        stored = run.stored_usage() if run.stored_usage else ()
        self.unread_runs += not stored
        return stored

    def _in_file(self, file: Path) -> Iterator[Usage]:
        if not file.is_file() or file.resolve() in self._places:
            return
        self._places.add(file.resolve())
        self._progress("Reading the subagents' runs", 0)
        try:
            document = load_document(open_input(file).whole())
            run = read_document(document, ReadOptions(format=self._format, path=file))
        except (OSError, InspectorError):
            self.unread_runs += 1
            return
        if (run.id, run.run_id) in self._sessions:
            return
        for usage in sorted((*run.history_usage, *run.usage), key=lambda usage: usage.before):
            is_repeat = usage.response_id and usage.response_id in self._responses
            if not (is_repeat or usage.inherited or usage.estimated_at_scale):
                self._responses.add(usage.response_id)
                yield structs.replace(usage, model=usage.model or run.model)
        yield from self.started_by(run)

"""How an open session stands with its agent's connection."""

import os
from dataclasses import dataclass, replace

from inspector.engine import OpenedFile
from inspector.errors import InspectorError
from inspector.live.agents import AGENTS
from inspector.live.connected.batches import policy_for
from inspector.live.connected.session import trigger_for
from inspector.live.connections import plugin_for, problem_with
from inspector.live.monitor.next_batch import NextBatch
from inspector.live.policy import Policy
from inspector.store.archive import Archive
from inspector.store.archive.folder import stored_archive
from inspector.store.connected.records import (
    Batch,
    SessionRecord,
    all_records,
    record_of,
    running_among,
)
from inspector.store.retrieval import connected_archive_id

# Some file systems keep a file's time only to two seconds.
_TIME_STEP_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Followed:
    agent: str
    title: str
    prunes: bool
    """The cascade runs in place of the agent's summary. If not, the pins outlast that summary."""
    is_connected: bool = False
    """Its agent has our plug-in."""
    awaits_approval: bool = False
    problem: str = ""
    record: SessionRecord | None = None
    """None until the session has run with the plug-in."""
    is_running: bool = False
    binds: bool = False
    """The plug-in looks after this session, so the agent may act on its choices at any moment."""
    policy: Policy | None = None
    """Set only if its batches prune it."""

    @property
    def batches(self) -> tuple[Batch, ...]:
        return self.record.batches if self.record else ()

    @property
    def next_batch(self) -> NextBatch | None:
        return NextBatch(self.agent, self.policy) if self.policy else None

    @property
    def due_past(self) -> int | None:
        """The size past which its next batch runs; None if no batch will prune it."""
        if self.record and self.policy:
            return trigger_for(self.record, self.policy).due_past
        return None

    def archive(self) -> Archive | None:
        """What its batches have cut; None if nothing was archived, or that has been purged."""
        record = self.record
        return stored_archive(connected_archive_id(self.agent, record.id)) if record else None


def follow(opened: OpenedFile, *, is_export: bool = False) -> Followed | None:
    """Looks how a session stands; None if its agent cannot be connected.

    It reads a few small files. With `is_export`, the file is our copy from the agent's database.
    """
    session = opened.weights.session
    if session.format not in AGENTS:
        return None
    plugin = plugin_for(session.format)
    followed = Followed(plugin.agent, plugin.title, plugin.prunes)
    try:
        standing = plugin.standing()
        followed = replace(
            followed, is_connected=standing.is_connected, awaits_approval=standing.awaits_approval
        )
        record = record_of(plugin.agent, session.id) if session.id else None
        if record and (is_export or _is_about(record, opened)):
            followed = replace(followed, record=record, is_running=_is_running(record))
        followed = replace(followed, problem=problem_with(plugin, standing, followed.batches[-1:]))
        will_run = standing.is_connected and not (standing.awaits_approval or standing.problem)
        if followed.record and will_run:
            policy = policy_for(followed.record, opened.weights) if plugin.prunes else None
            followed = replace(followed, binds=True, policy=policy)
    except InspectorError as error:
        return replace(followed, problem=str(error))
    return followed


def running_sessions() -> frozenset[tuple[str, str]]:
    """The agent and the id of each connected session that is running now."""
    return frozenset((record.agent, record.id) for record in running_among(all_records()))


def _is_about(record: SessionRecord, opened: OpenedFile) -> bool:
    """A subagent's file, and a backup, state the id of a session that they are not."""
    return bool(record.file) and os.path.realpath(record.file) == os.path.realpath(opened.path)


def _is_running(record: SessionRecord) -> bool:
    if not (record.process and record.process.is_alive()):
        return False
    since = all_records(record.agent, record.seen.timestamp() - _TIME_STEP_SECONDS)
    return any(running.id == record.id for running in running_among(since))

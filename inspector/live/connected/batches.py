"""Runs a batch on a connected session, or else prepares for the agent's own summary."""

import sys
import traceback
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from inspector.engine import (
    OpenedFile,
    OpenSession,
    ReadOptions,
    SavedUse,
    Start,
    open_file,
    weigh_for_pruning,
)
from inspector.errors import InspectorError, unexpected
from inspector.live.connected.session import ConnectedSession, sizes_for
from inspector.live.policy import Policy
from inspector.model.labels import compact_number, counted
from inspector.model.part import Kind, Part, Presence
from inspector.model.session import Session
from inspector.pruning.choices.edits import Edit, EditKind, place_of
from inspector.pruning.choices.pins import Pin, anchored_parts
from inspector.pruning.note.entries import render_note
from inspector.pruning.note.pin_entries import typed_entries
from inspector.pruning.note.supplement import Room, Supplement, taken_by_summary
from inspector.pruning.plan import Plan
from inspector.pruning.session_choices import Budget, Choices
from inspector.store.archive import parts_cut_by
from inspector.store.connected.records import Batch, Cause, Outcome, SessionRecord
from inspector.store.identity import identity_by_id
from inspector.store.projects import standing_pins
from inspector.store.retrieval import connected_retrieval
from inspector.store.saved_choices import SavedChoices
from inspector.tokens.weights import Weights
from inspector.tokens.window import window_for

EditsT = TypeVar("EditsT", covariant=True)
ResultT = TypeVar("ResultT")

_MOST_REPLANS = 4
_ONCE_SENT = (Presence.LIVE, Presence.COMPACTED)
_UNLIMITED = Budget(tokens=10**9)
# Of the policy's target, what the pins may take beside a summary.
_SUPPLEMENT_SHARE = 0.5
# A session that has grown by less than this has only gained our note, or the agent's notices.
_GROWTH = 1.02


class Editor(Protocol[EditsT]):
    """Turns a plan into what one agent's extension point takes."""

    def obstacles(self, plan: Plan) -> Iterable[Part]:
        """The parts whose cuts the agent cannot make as planned. They are then kept."""

    def read_back(self, copy: bytes) -> tuple[EditsT, Session]:
        """Gives the edits for a copy, with the session that the agent will make of those edits."""


@dataclass(frozen=True, slots=True)
class Result(Generic[EditsT]):
    edits: EditsT | None = None
    """None if the session was not pruned."""
    supplement: str = ""
    """The text to add to the agent's own summary."""


class _TooLittleError(InspectorError):
    """Pruning works, but would not help."""


def policy_for(record: SessionRecord, weights: Weights) -> Policy:
    """The policy in force. Until the agent has said where it compacts, its file has to tell."""
    if not record.point:
        window = window_for(weights)
        point = window.compacts_at(weights.total) or window.tokens
        record = record.model_copy(update={"point": point})
    return Policy(**asdict(sizes_for(record)))


def open_for_batch(
    opened: OpenedFile, settings: Choices, tool: str, as_saved: Choices | None = None
) -> OpenSession:
    """Joins the user's pins, edits and redactions to a policy's settings."""
    retrieval = connected_retrieval(opened.weights.session, opened.path, tool)
    start = Start(settings, SavedUse.DECISIONS, retrieval=retrieval, as_saved=as_saved)
    session = OpenSession(opened, start)
    # The end that the user chose for a copy would take all that the agent has done since.
    session.choose(session.choices.but(ends_after=None), "end")
    return session


def plan_around(
    session: OpenSession, obstacles: Callable[[Plan], Iterable[Part]], settle: Callable[[], Plan]
) -> Plan:
    """Plans again and again, keeping each time what the agent could not cut as planned."""
    plan = settle()
    for _ in range(_MOST_REPLANS):
        held = {place_of(plan.session, part) for part in obstacles(plan)}
        vetoes = (Edit(kind=EditKind.KEEP, anchor=anchor) for anchor in held)
        edits = tuple(dict.fromkeys((*session.choices.edits, *vetoes)))
        if len(edits) == len(session.choices.edits):
            break
        session.choose(session.choices.but(edits=edits), "keep")
        plan = settle()
    return plan


def last_written(session: Session, before: int) -> str:
    """The digest of the newest part ahead of an index that the session's own model wrote."""
    sent = (p for p in reversed(session.parts[:before]) if p.presence in _ONCE_SENT)
    return next((part.digest for part in sent if part.response is not None), "")


def saves_too_little(policy: Policy, plan: Plan, cause: Cause) -> bool:
    is_over = cause is not Cause.THRESHOLD and plan.tokens_after > policy.limit
    return is_over or not policy.is_worth_it(plan)


def _joined(*reasons: str) -> str:
    return " ".join(dict.fromkeys(filter(None, reasons)))


class Batches:
    """The slow work for one call of a plug-in. Whatever comes of it is recorded and logged."""

    def __init__(
        self, connected: ConnectedSession, read: Callable[[], OpenedFile], tool: str
    ) -> None:
        """`tool` is the name under which the agent's model has the retrieval tool."""
        self._connected, self._read, self._tool = connected, read, tool
        self._facts: dict[str, Any] = {"tokens_before": connected.record.tokens}

    @classmethod
    def of_file(cls, connected: ConnectedSession, tool: str) -> "Batches":
        """For an agent that has written all of the session to the file that it names."""

        def read() -> OpenedFile:
            path, options = Path(connected.record.file), ReadOptions(format=connected.agent)
            return open_file(path, options, weigh=weigh_for_pruning, is_growing=True)

        return cls(connected, read, tool)

    @cached_property
    def _outcome_of_reading(self) -> OpenedFile | Exception:
        """Reading may wait for the file, so a failure is remembered too."""
        try:
            return self._read()
        except Exception as error:
            return error

    @cached_property
    def opened(self) -> OpenedFile:
        if isinstance(opened := self._outcome_of_reading, Exception):
            raise opened
        session = opened.weights.session
        if (session.format, session.id) != (self._connected.agent, self._connected.job.session):
            raise InspectorError("The file that the agent named holds another session.")
        written = ((p.digest, p.id) for p in reversed(session.live) if p.response is not None)
        after, after_id = next(written, ("", ""))
        self._facts |= {"tokens_before": opened.weights.total, "after": after, "after_id": after_id}
        return opened

    @cached_property
    def _policy(self) -> Policy:
        policy = policy_for(self._connected.record, self.opened.weights)
        self._facts["point"] = policy.window
        return policy

    @property
    def _policy_for_summary(self) -> Policy:
        """Settings that cannot be read stop a batch, but not the pins."""
        try:
            return self._policy
        except InspectorError:
            return Policy(self._connected.record.point or window_for(self.opened.weights).tokens)

    def run(
        self,
        cause: Cause,
        editor: Callable[[OpenedFile], Editor[EditsT]],
        *,
        supplements: bool = True,
    ) -> Result[EditsT]:
        """Prunes. If that cannot be done and the agent is to summarise, it gives the supplement.

        Without `supplements`, the plug-in asks for that once the summary is written.
        """
        try:
            return Result(self._prune(cause, editor(self.opened)))
        except Exception as error:
            reason, is_fault = self._reason_for(error), not isinstance(error, _TooLittleError)
        if supplements and cause is not Cause.THRESHOLD:
            return Result(supplement=self.supplement(cause, reason, is_fault=is_fault))
        outcome = Outcome.FAILED if is_fault else Outcome.PASSED
        self._note(cause, outcome, reason=reason, is_fault=is_fault)
        return Result()

    def _prune(self, cause: Cause, editor: Editor[EditsT]) -> EditsT:
        policy = self._policy
        if cause is Cause.LIMIT and self._last_batch_was_at_this_place():
            raise _TooLittleError("The agent found the pruned session still too large.")
        session = open_for_batch(self.opened, policy.settings(self.opened.weights), self._tool)
        plan = plan_around(session, editor.obstacles, session.settle)
        if saves_too_little(policy, plan, cause):
            left = compact_number(plan.tokens_after)
            raise _TooLittleError(f"Pruning would save too little, and leave {left} tokens.")

        def read_back(data: bytes) -> tuple[tuple[EditsT, Session], Session]:
            edits, copy = editor.read_back(data)
            return (edits, copy), copy

        result, copy = session.hand_over(plan, read_back)
        session.save_for_compaction(copy.note.digest if copy.note else None)
        cut = tuple(dict.fromkeys(part.ref for part in parts_cut_by(plan)))
        pins = len(session.choices.pins)
        self._note(cause, Outcome.PRUNED, tokens_after=plan.tokens_after, pins=pins, cut=cut)
        return result

    def _last_batch_was_at_this_place(self) -> bool:
        """Whether the last batch pruned, and nothing has happened since."""
        last = self._connected.record.batches[-1:]
        return any(
            batch.outcome is Outcome.PRUNED
            and (batch.after, batch.point) == (self._facts["after"], self._facts["point"])
            and self.opened.weights.total <= batch.tokens_after * _GROWTH
            for batch in last
        )

    @cached_property
    def _unpruned(self) -> OpenSession:
        """The session with the user's edits and redactions, and no stage's cut."""
        settings = self._policy_for_summary.settings(self.opened.weights)
        session = open_for_batch(self.opened, settings.but(budget=_UNLIMITED), self._tool)
        session.settle()
        return session

    def edited_copy(self) -> bytes | None:
        """The session for a summariser to read, if the user has edited or redacted any of it."""
        plan = self._unpruned.unpruned_plan
        if not (plan.cuts or self._unpruned.derived.redacted):
            return None
        return plan.session.source.write(plan.rewrite(self._connected.job.session)).data

    def pinned_parts(self) -> list[Part]:
        """What the pins of the session and its project hold, or have a passage in."""
        session, pins = self._unpruned.session, self._unpruned.derived.choices.pins
        return [part for pin in pins for part in anchored_parts(session, pin)]

    def supplement(
        self,
        cause: Cause,
        reason: str = "",
        *,
        is_fault: bool = False,
        is_done: bool = False,
        most_chars: int = sys.maxsize,
        role: str = "user",
    ) -> str:
        """Archives what the agent's summary takes, and gives the pins and the open work to add.

        With `is_done`, the file already holds that summary. `role` is that of the added message.
        """
        try:
            try:
                added = self._added(most_chars, is_done=is_done)
            except InspectorError as error:
                added = self._added(most_chars, is_done=is_done, archives=False)
                reason, is_fault = _joined(reason, str(error), "Nothing was archived."), True
            note = Part(index=0, id="", kind=Kind.SUMMARY, role=role, text=added.text)
            self._unpruned.save_for_compaction(note.digest)
        except Exception as error:
            text = self._typed_notes()
            outcome = "Only your typed notes were added." if text else "No pins were added."
            reason = _joined(reason, self._reason_for(error), outcome)
            self._note(cause, Outcome.FAILED, reason=reason, is_fault=True)
            return text
        self._note_summary(cause, added, reason, is_fault=is_fault, is_done=is_done)
        return added.text

    def _typed_notes(self) -> str:
        """What can be quoted without reading the session, as when the agent keeps no file."""
        record = self._connected.record
        try:
            own = SavedChoices(identity_by_id(record.agent, record.id)).load() or Choices()
            # Only the session's own notes have lost its redacted values.
            has_standing = record.project and not own.redactions
            entries = typed_entries(
                (*(standing_pins(record.project) if has_standing else ()), *own.pins)
            )
        except InspectorError:
            return ""
        return render_note(entries) if entries else ""

    def edits_beside_summary(self, convert: Callable[[bytes], ResultT]) -> ResultT | None:
        """After `supplement`, gives the user's edits and redactions in the agent's form, if any.

        A failure is added to that batch's record, and does not cost the supplement.
        """
        [batch] = self._connected.record.batches[-1:]
        try:
            copy = self.edited_copy()
            return convert(copy) if copy else None
        except Exception as error:
            if batch.outcome is not Outcome.FAILED:
                unapplied = "Your edits and redactions were not applied."
                reason = _joined(batch.reason, self._reason_for(error), unapplied)
                batch = batch.model_copy(update={"reason": reason, "is_fault": True})
                self._connected.note_batch(batch, in_place_of_last=True)
            return None

    def supplement_for_requests(self, cause: Cause, *, is_news: bool) -> str:
        """As `supplement`, for a text that joins each request and never reaches the file.

        It is worked out again whenever the pins change, which is no batch unless `is_news`.
        """
        added = self._added(sys.maxsize, is_done=True)
        if is_news:
            self._note_summary(cause, added, "", is_fault=False, is_done=True)
        return added.text

    def archive(self, *, is_done: bool) -> None:
        """Only archives what the agent's summary takes, or with `is_done` has taken."""
        self._added(0, is_done=is_done)

    @property
    def pins(self) -> tuple[Pin, ...]:
        return self._unpruned.choices.pins

    def _added(self, most_chars: int, *, is_done: bool, archives: bool = True) -> Supplement:
        room = Room(round(self._policy_for_summary.target * _SUPPLEMENT_SHARE), most_chars)
        return self._unpruned.supplement(room, is_done=is_done, archives=archives)

    def _note_summary(
        self, cause: Cause, added: Supplement, reason: str, *, is_fault: bool, is_done: bool
    ) -> None:
        if added.unquoted:
            left_out = counted(added.unquoted, "pinned or open item")
            reason = f"{reason} {left_out} did not fit, and can only be retrieved.".strip()
        session = self._unpruned
        taken = taken_by_summary(session.session, session.choices.edits, is_done=is_done)
        if is_done and (in_file := self.opened.weights.session).compactions:
            self._facts["summarised_after"] = last_written(in_file, in_file.compactions[-1].before)
        facts = {"pins": added.pins, "cut": tuple(dict.fromkeys(part.ref for part in taken))}
        self._note(cause, Outcome.SUMMARISED, reason=reason, is_fault=is_fault, **facts)

    def _reason_for(self, error: Exception) -> str:
        if isinstance(error, InspectorError):
            return str(error)
        frames = traceback.extract_tb(error.__traceback__)
        places = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
        self._connected.log(f"{type(error).__name__} at {places}")
        return str(unexpected(error))

    def _note(self, cause: Cause, outcome: Outcome, **facts: Any) -> None:
        batch = Batch(time=datetime.now(UTC), cause=cause, outcome=outcome, **self._facts, **facts)
        # A batch that the plug-in never received, or that the agent refused, did not happen.
        is_undone = batch.is_fault and any(
            last.outcome is Outcome.PRUNED
            and (last.after, last.tokens_before) == (batch.after, batch.tokens_before)
            for last in self._connected.record.batches[-1:]
        )
        self._connected.note_batch(batch, in_place_of_last=is_undone)

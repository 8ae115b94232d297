"""Which parts the cascade may not touch, and why."""

from bisect import bisect_right
from dataclasses import dataclass
from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field

from inspector.model.part import Kind, Part
from inspector.model.session import Session

# A log can open with a few responses ahead of the task, such as an answer to a slash command.
_MOST_RESPONSES_BEFORE_TASK = 3


class Protection(BaseModel):
    """How much of the opening and of the end no stage may touch.

    It is counted in model responses, since one user turn can be the whole session.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    opening_responses: int = Field(default=0, ge=0)
    """Protected beyond the system prompt and the task, which always are."""
    recent_responses: int = Field(default=6, ge=1)


class Lock(StrEnum):
    SYSTEM = "system"
    OPENING = "opening"
    RECENT = "recent"
    PINNED = "pinned"
    VETO = "veto"
    AGENT_STATE = "agent_state"
    OPEN_WORK = "open_work"


@dataclass(frozen=True, slots=True)
class Outline:
    """The places where a session can be divided without parting a call from its result."""

    opening_ends: tuple[int, ...]
    """By `opening_responses`: the index of the first part past the protected opening."""
    exchange_starts: tuple[int, ...]
    """For each response, the index of its first part or of the prompt that led to it."""
    task: Part | None
    end: int
    """The index at which the copy ends."""

    def opening_end(self, protection: Protection) -> int:
        return self.opening_ends[min(protection.opening_responses, len(self.opening_ends) - 1)]

    def recent_start(self, protection: Protection) -> int:
        recent = self.exchange_starts[-protection.recent_responses :]
        return max(recent[0] if recent else 0, self.opening_end(protection))


def outline_of(session: Session, end: int) -> Outline:
    prompts = (
        p for p in session.live if p.kind in (Kind.USER, Kind.SUMMARY) and p is not session.note
    )
    task = next(prompts, None)
    starts = [response[0].index for response in session.responses if response[0].index < end]
    # A provider's summary may be part of a response, and nothing can be put ahead of it.
    before_task = bisect_right(starts, task.index) if task else 0
    skipped = before_task if before_task <= _MOST_RESPONSES_BEFORE_TASK else 0
    exchange_starts = tuple(exchange.start for exchange in session.exchanges[: len(starts)])
    opening_ends = [*starts[skipped:], end]
    # Prompts whose replies an earlier export dropped follow its note, and are not the opening.
    if task and session.note and task.index < session.note.index < opening_ends[0]:
        opening_ends[0] = session.note.index + 1
    return Outline(tuple(opening_ends), exchange_starts, task, end)


def locks_for(
    session: Session, outline: Outline, protection: Protection, pinned: set[int]
) -> dict[int, Lock]:
    opening_end, recent_start = outline.opening_end(protection), outline.recent_start(protection)
    locks: dict[int, Lock] = {}
    for part in session.live:
        if part.kind is Kind.SYSTEM:
            locks[part.index] = Lock.SYSTEM
        elif part.index < opening_end or part is outline.task:
            locks[part.index] = Lock.OPENING
        elif recent_start <= part.index < outline.end:
            locks[part.index] = Lock.RECENT
        elif part.index in pinned and part.index < outline.end:
            locks[part.index] = Lock.PINNED
        elif part.fixed or part is session.note:
            locks[part.index] = Lock.AGENT_STATE
    for index, calls in session.bound_to_reasoning.items():
        # A call that stays needs its reasoning, and that needs the part which follows it.
        if held := next((locks[call] for call in calls if call in locks), None):
            locks.setdefault(index, held)
            locks.setdefault(index + 1, held)
    # In a faulty file a result can lie across an edge from its call.
    for pair in session.pairs_of(session.parts[index] for index in locks):
        lock = next(locks[part.index] for part in pair if part.index in locks)
        for partner in pair:
            locks.setdefault(partner.index, lock)
    return locks

"""Finds where each past batch of a connected session stands among its messages."""

from collections.abc import Sequence
from typing import NamedTuple

from inspector.live.connected.batches import last_written
from inspector.model.part import Kind, Part
from inspector.model.session import Compaction, Session
from inspector.store.connected.records import Batch, Outcome


class PastBatch(NamedTuple):
    batch: Batch
    before: int
    """The index of the first part that came after it."""
    is_in_history: bool
    """A later summary has taken the messages that it stood among."""
    compaction: Compaction | None
    """What the agent wrote into its file for it, if it wrote any such thing."""


def past_batches(session: Session, batches: Sequence[Batch]) -> list[PastBatch]:
    """Places the batches that changed the session. One whose messages it lacks is left out."""
    ran = [batch for batch in batches if batch.outcome in (Outcome.PRUNED, Outcome.SUMMARISED)]
    if not ran:
        return []
    compactions = _compactions_of(session, ran)
    ours = {compactions.get(n) for n, batch in enumerate(ran) if batch.outcome is Outcome.PRUNED}
    summarised_at = max((c.before for c in session.compactions if c not in ours), default=-1)
    placed = []
    for number, batch in enumerate(ran):
        compaction = compactions.get(number)
        at = compaction.before if compaction else _following(session.parts, batch)
        if at is None:
            continue
        is_pruning = batch.outcome is Outcome.PRUNED
        is_in_history = at < summarised_at or (is_pruning and at == summarised_at)
        is_rewritten = not any(p.index < at and p.response is not None for p in session.live)
        if compaction and is_pruning and is_rewritten and not is_in_history:
            at = _following_its_copy(session, batch, at)
        placed.append(PastBatch(batch, at, is_in_history, compaction))
    return placed


def _compactions_of(session: Session, batches: Sequence[Batch]) -> dict[int, Compaction]:
    """Pairs compactions with batches, by position, from the newest of each backwards."""
    paired, end = {}, len(batches)
    follows = [batch.summarised_after or batch.after for batch in batches]
    for compaction in reversed(session.compactions):
        written = last_written(session, compaction.before)
        fitting = (n for n in reversed(range(end)) if follows[n] == written)
        if (number := next(fitting, None)) is not None:
            paired[number], end = compaction, number
    return paired


def _following(parts: Sequence[Part], batch: Batch) -> int | None:
    """The index past the batch's last response and its results."""
    alike = [part for part in parts if part.digest == batch.after]
    if not alike:
        return None
    last = next((part for part in alike if part.id == batch.after_id), alike[-1])
    later = (part.index for part in parts if part.index > last.index and not _is_result(part))
    return next(later, parts[-1].index + 1)


def _following_its_copy(session: Session, batch: Batch, boundary: int) -> int:
    """Finds the place among the messages that the agent wrote anew after the boundary.

    Replies repeat, so the search runs from the last old call to the first new call or prompt.
    """
    old = {part.digest for part in session.parts[:boundary]}
    old_calls = {part.tool.call_id for part in session.parts[:boundary] if part.tool}
    first = session.compactions[-1].before
    calls = (
        p.index
        for p in session.live
        if p.tool and p.tool.call_id in old_calls and p.index == p.call
    )
    start = max(calls, default=first)

    def is_new(part: Part) -> bool:
        if part.tool:
            return part.tool.call_id not in old_calls
        return part.kind is Kind.USER and part.digest not in old

    later = (part.index for part in session.live if part.index > start and is_new(part))
    end = next(later, len(session.parts))
    # A later batch may have dropped the response that this one followed.
    return _following(session.parts[start:end], batch) or end


def _is_result(part: Part) -> bool:
    return part.call is not None and part.response is None

"""What one of the agent's own compactions kept, and what it dropped."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from inspector.analysis.usage.past_requests import Past, as_sent
from inspector.model.labels import compact_number, counted
from inspector.model.part import Kind, Part
from inspector.pruning.text.names import names_in

# A shorter text, such as "yes", could be in a summary by chance.
_LEAST_QUOTED_CHARS = 12


class Survival(StrEnum):
    KEPT = "kept whole"
    QUOTED = "quoted in the summary"
    MENTIONED = "dropped"
    """The summary has some of its names."""
    DROPPED = "dropped, no trace"
    UNKNOWN = "dropped; summary unreadable"


class Compacted(NamedTuple):
    part: Part
    tokens: int
    survival: Survival
    names: tuple[str, ...] = ()
    surviving_names: tuple[str, ...] = ()

    @property
    def survives(self) -> bool:
        return self.survival in (Survival.KEPT, Survival.QUOTED)

    @property
    def fate(self) -> str:
        if self.survival is not Survival.MENTIONED:
            return str(self.survival)
        return f"dropped; {len(self.surviving_names):,} of {counted(len(self.names), 'name')} kept"


@dataclass(frozen=True, slots=True)
class CompactionReview:
    messages: list[Compacted]
    summaries: list[Part]
    summary: str
    """Empty when the file holds none that can be read."""
    recorded_before: int | None
    recorded_after: int | None
    is_last: bool

    @property
    def sizes(self) -> str:
        if self.recorded_before and self.recorded_after:
            before, after = map(compact_number, (self.recorded_before, self.recorded_after))
            return f"{before} → {after} tokens, as recorded"
        return f"About {compact_number(sum(m.tokens for m in self.messages))} tokens, estimated"

    def describe(self) -> str:
        if not self.messages:
            return "The file does not hold the messages from before this compaction."
        words = [message for message in self.messages if message.part.is_users_words]
        text = (
            f"{sum(m.survives for m in self.messages):,} of "
            f"{counted(len(self.messages), 'message')} survived word for word, and "
            f"{sum(m.survives for m in words):,} of your {len(words):,}."
        )
        if not self.summary:
            return f"{text} The file holds no summary that can be read."
        names = {name for message in self.messages for name in message.names}
        kept = {name for message in self.messages for name in message.surviving_names}
        text += f" The summary has {len(kept):,} of {counted(len(names), 'name')} from the rest."
        return (
            text
            if self.is_last
            else f"{text} It may have kept more: a file shows that only for its last compaction."
        )


def review_compaction(past: Past, number: int) -> CompactionReview:
    """Tells what one of the agent's compactions kept and dropped. `number` counts from 0."""
    session, (start, first_request) = past.session, past.boundaries[number]
    following = session.parts[start:first_request]
    summaries = [part for part in following if part.kind is Kind.SUMMARY]
    summary = "\n\n".join(part.text for part in summaries if not part.sealed_chars)
    held = past.parts_since(number, _end_of_old_context(past, number))
    # What outlived a later compaction outlived this one.
    carried = {
        (part.role, part.text)
        for later in past.boundaries[number:]
        for part in session.parts[later.start : later.first_request]
        if part.text.strip() and not part.tool
    }
    flat_summary = " ".join(summary.split())
    summary_names = {_last_step(name) for name in names_in(summary)}

    def compacted(part: Part) -> Compacted:
        tokens = as_sent(past.weights, part)
        if part.live or part.index >= start or (part.role, part.text) in carried:
            return Compacted(part, tokens, Survival.KEPT)
        if not summary:
            return Compacted(part, tokens, Survival.UNKNOWN)
        flat = " ".join(part.text.split())
        if len(flat) >= _LEAST_QUOTED_CHARS and flat in flat_summary:
            return Compacted(part, tokens, Survival.QUOTED)
        names = names_in(part.text, part.kind is Kind.TOOL_CALL)
        surviving = tuple(name for name in names if _last_step(name) in summary_names)
        survival = Survival.MENTIONED if surviving else Survival.DROPPED
        return Compacted(part, tokens, survival, names, surviving)

    usages = [request.usage for request in past.requests]
    earlier = [usage.prompt_tokens for usage in usages if usage.before < start]
    return CompactionReview(
        messages=list(map(compacted, held)),
        summaries=summaries,
        summary=summary,
        recorded_before=session.compactions[number].tokens_before or next(reversed(earlier), None),
        recorded_after=next((u.prompt_tokens for u in usages if u.before == first_request), None),
        is_last=number == len(past.boundaries) - 1,
    )


def _end_of_old_context(past: Past, number: int) -> int:
    """The index at which the context that a compaction replaced ends.

    Some agents keep their newest messages, which then stand after the summary.
    """
    start, end = past.boundaries[number]
    if not any(start <= request.usage.before < end for request in past.requests):
        return start
    while end > start and past.session.parts[end - 1].kind in (Kind.USER, Kind.INJECTED):
        end -= 1
    return end


def _last_step(name: str) -> str:
    """The last step of a path. A summary often gives a file without its folders."""
    return name.rstrip("/").rpartition("/")[2]

"""The context as it was at an earlier request.

A file records each request's size and place, but not its contents. Those are worked out here.
"""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from msgspec import structs

from inspector.analysis.usage.breakdown import Context
from inspector.model.labels import counted
from inspector.model.part import Kind, Part, Presence
from inspector.model.session import Session, Usage
from inspector.tokens.weights import Weights

_MAIN_LINE = (Presence.LIVE, Presence.COMPACTED, Presence.STRANDED)
# A request this much smaller than the one before it is the first to follow a compaction.
_COMPACTED_SHARE = 0.75
_CAVEATS = {
    Presence.COMPACTED: "It came before a compaction.",
    Presence.STRANDED: "It lies behind a broken link.",
    Presence.ABANDONED: "It is on an abandoned branch, so its messages are a best guess.",
    Presence.SUBAGENT: "A subagent made it; runs that overlap in time cannot be told apart.",
}


class PastRequest(NamedTuple):
    usage: Usage
    presence: Presence
    """Of the request itself: one from before a compaction is not live, even if its answer is."""


class Boundary(NamedTuple):
    """A compaction, as two part indices."""

    start: int
    """Where its summary and all that it carried over begin."""
    first_request: int
    """Where it took effect. Requests between the two still held the old context."""


@dataclass(frozen=True, slots=True)
class Moment:
    request: PastRequest
    context: Context

    @property
    def recorded(self) -> str:
        usage = self.request.usage
        cached = f" ({usage.cached_tokens:,} from the cache)" if usage.cached_tokens else ""
        return f"Recorded: {usage.prompt_tokens:,} tokens in{cached}, {usage.output_tokens:,} out."

    @property
    def estimated(self) -> str:
        context = self.context
        held = context.total - context.overhead
        excess = held - self.request.usage.prompt_tokens
        rest = (
            f"That is {excess:,} more than recorded: the agent may have cleared or clipped some."
            if excess > 0
            else f"The other {context.overhead:,} count as fixed overhead."
        )
        caveat = _CAVEATS.get(self.request.presence, "")
        messages = counted(len(context.tokens), "message")
        return f"Estimated: {held:,} tokens in {messages}. {rest} {caveat}".rstrip()


class Past:
    def __init__(self, weights: Weights) -> None:
        self.weights, self.session = weights, weights.session
        self.requests = past_requests(self.session)
        self.boundaries = list(map(self._boundary, range(len(self.session.compactions))))

    def _boundary(self, number: int) -> Boundary:
        start, *later = (c.before for c in self.session.compactions[number:])
        previous = 0
        for usage, presence in self.requests:
            if presence not in _MAIN_LINE or (later and usage.before >= later[0]):
                continue
            has_shrunk = usage.prompt_tokens < previous * _COMPACTED_SHARE
            if usage.before >= start and (has_shrunk or presence is Presence.LIVE):
                return Boundary(start, usage.before)
            previous = usage.prompt_tokens
        parts = self.session.parts
        # With no request to go by, what it carried over ends at the next call.
        calls = (p.index for p in parts[start:] if p.kind is Kind.TOOL_CALL)
        return Boundary(start, min(next(calls, len(parts)), *later, len(parts)))

    def parts_since(self, compactions: int, end: int) -> list[Part]:
        """The main line of the conversation, from after so many compactions up to `end`."""
        start = self.boundaries[compactions - 1].start if compactions else 0
        later = self.boundaries[compactions:]
        unwritten = later[0].start if later else end
        return [
            part
            for part in self.session.parts[:end]
            if part.presence in _MAIN_LINE
            and (part.index >= start or part.live)
            and not (part.kind is Kind.SUMMARY and part.index >= unwritten)
        ]

    def parts_at(self, request: PastRequest) -> list[Part]:
        end, presence = request.usage.before, request.presence
        if presence is Presence.LIVE:
            return [part for part in self.session.live if part.index < end]
        compactions = bisect_right([b.first_request for b in self.boundaries], end)
        if presence in _MAIN_LINE:
            return self.parts_since(compactions, end)
        sent = (
            p for p in reversed(self.session.parts[:end]) if p.presence is not Presence.NOT_SENT
        )
        run = list(takewhile(lambda part: part.presence is presence, sent))[::-1]
        if presence is Presence.ABANDONED:
            return [*self.parts_since(compactions, end), *run]
        prompts = [position for position, part in enumerate(run) if part.kind is Kind.USER]
        return run[prompts[-1] if prompts else 0 :]

    def moment(self, request: PastRequest) -> Moment:
        tokens = {part.index: as_sent(self.weights, part) for part in self.parts_at(request)}
        overhead = max(0, request.usage.prompt_tokens - sum(tokens.values()))
        # A file that starts in mid-conversation lacks messages too, so this need not be fixed.
        return Moment(request, Context(self.session, tokens, overhead))


def as_sent(weights: Weights, part: Part) -> int:
    """Counts history properly, where `Weights.sizes` goes by its length."""
    if part.live:
        return weights.tokens[part.index]
    return weights.price(structs.replace(part, presence=Presence.LIVE))


def past_requests(session: Session) -> list[PastRequest]:
    """The session's recorded requests, oldest first. An earlier export's estimate is none."""
    requests = [
        *(PastRequest(usage, _presence(session, usage)) for usage in session.history_usage),
        *(PastRequest(usage, Presence.LIVE) for usage in session.usage),
    ]
    recorded = (request for request in requests if not request.usage.estimated_at_scale)
    return sorted(recorded, key=lambda request: request.usage.before)


def _presence(session: Session, usage: Usage) -> Presence:
    following = (session.parts[index] for index in range(usage.before, len(session.parts)))
    unseen = (Presence.NOT_SENT, Presence.IN_SCRIPT)
    presence = next((p.presence for p in following if p.presence not in unseen), None)
    if presence not in (None, Presence.LIVE):
        return presence or Presence.ABANDONED
    return Presence.COMPACTED if session.compactions else Presence.ABANDONED

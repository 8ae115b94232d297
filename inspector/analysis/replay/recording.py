"""The requests that a recorded session made, as if its agent had never compacted."""

from bisect import bisect_left
from itertools import accumulate
from typing import NamedTuple

from msgspec import structs

from inspector.model.part import Kind, Part, Presence
from inspector.model.session import Session, Usage
from inspector.tokens.weights import Weights


class Recorded(NamedTuple):
    before: int
    """The position in the conversation at which its response starts."""
    tokens: int
    output_tokens: int
    is_estimate: bool
    follows_compaction: bool
    """The agent compacted its own context just ahead of it."""


class Recording(NamedTuple):
    weights: Weights
    conversation: list[Part]
    requests: list[Recorded]
    overhead: int
    """What the first request held beyond the file's parts."""


def recording_of(weights: Weights) -> Recording:
    """Finds a request for each response. Where the file gives no size, it is estimated."""
    conversation = _conversation_of(weights.session)
    indices = [part.index for part in conversation]
    sizes = list(map(weights.price, conversation))
    ahead = list(accumulate(sizes, initial=0))
    starts: dict[int, int] = {}
    outputs: dict[int, int] = {}
    for position, part in enumerate(conversation):
        if part.response is not None:
            start = starts.setdefault(part.response, position)
            outputs[start] = outputs.get(start, 0) + sizes[position]
    usage = _usage_by_position(weights, indices, outputs.keys() | {len(indices)})
    positions = sorted((outputs.keys() | usage.keys()) - {0})
    known = next((position for position in positions if position in usage), None)
    overhead = max(0, usage[known].prompt_tokens - ahead[known]) if known else weights.overhead
    compacted = sorted(bisect_left(indices, c.before) for c in weights.session.compactions)
    requests: list[Recorded] = []
    last, tokens = 0, overhead
    for position in positions:
        follows = bool(requests) and any(last < at <= position for at in compacted)
        tokens += ahead[position] - ahead[last]
        if found := usage.get(position):
            tokens = found.prompt_tokens
        elif follows:
            end = indices[position] if position < len(indices) else len(weights.tokens)
            tokens = weights.overhead + sum(weights.tokens[:end])
        output = (found and found.output_tokens) or outputs.get(position, 0)
        requests.append(Recorded(position, tokens, output, found is None, follows))
        last = position
    return Recording(weights, conversation, requests, overhead)


def _usage_by_position(weights: Weights, indices: list[int], places: set[int]) -> dict[int, Usage]:
    """Places the recorded requests of this conversation, which leaves out a subagent's."""
    session = weights.session
    found = {}
    for usage in session.history_usage:
        position = bisect_left(indices, usage.before)
        if position < len(indices) and indices[position] == usage.before:
            found[position] = usage
    found |= {bisect_left(indices, usage.before): usage for usage in session.usage}
    return {at: u for at, u in found.items() if at in places and not u.estimated_at_scale}


def _conversation_of(session: Session) -> list[Part]:
    """All that led to the present context, as if the agent had never compacted.

    What a compaction wrote is left out: its summary, and the texts that it repeated.
    """
    parts = (p for p in session.parts if p.presence in (Presence.LIVE, Presence.COMPACTED))
    boundaries = {compaction.before for compaction in session.compactions}
    conversation: list[Part] = []
    said: set[str] = set()
    is_restating, last_index = False, -1
    for part in parts:
        if conversation and not boundaries.isdisjoint(range(last_index + 1, part.index + 1)):
            is_restating = True
        last_index = part.index
        is_restating = is_restating and part.response is None
        if is_restating and part.call is None and (part.kind is Kind.SUMMARY or part.text in said):
            continue
        said.add(part.text)
        conversation.append(part if part.live else structs.replace(part, presence=Presence.LIVE))
    return conversation

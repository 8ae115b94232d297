"""Runs a recorded session request by request under a policy."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from inspector.analysis.replay.context import RollingContext, conversation_of
from inspector.model.part import Part
from inspector.model.progress import Progress, no_progress
from inspector.model.session import Usage
from inspector.pruning.note.entries import Retrieval
from inspector.pruning.plan import Plan
from inspector.pruning.policy import Policy
from inspector.tokens.weights import Weights


class Recorded(NamedTuple):
    before: int
    """The position in the conversation at which its response starts."""
    tokens: int
    output_tokens: int
    is_estimate: bool
    follows_compaction: bool
    """The agent's own."""


class Recording(NamedTuple):
    weights: Weights
    conversation: list[Part]
    requests: list[Recorded]
    overhead: int
    """What the first request held beyond the file's parts."""


class Replayed(NamedTuple):
    tokens: int
    tokens_cut: int = 0
    """By a batch just ahead of this request."""
    unchanged_tokens: int = 0
    """How much of the start that batch left as it was."""


def recording_of(weights: Weights) -> Recording:
    """A request for each response. Where the file gives no size, it is estimated."""
    conversation = conversation_of(weights.session)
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
    """Other history, such as a subagent's requests, was no part of this conversation."""
    session = weights.session
    found = {}
    for usage in session.history_usage:
        position = bisect_left(indices, usage.before)
        if position < len(indices) and indices[position] == usage.before:
            found[position] = usage
    found |= {bisect_left(indices, usage.before): usage for usage in session.usage}
    return {at: u for at, u in found.items() if at in places and not u.estimated_at_scale}


def replayed(
    recording: Recording,
    policy: Policy,
    progress: Progress = no_progress,
    retrieval: Retrieval | None = None,
) -> Iterator[Replayed]:
    """The agent is taken to do what it did, whatever was cut."""
    context = RollingContext(recording.weights)
    previous = Recorded(0, 0, 0, is_estimate=True, follows_compaction=False)
    tokens, due_past, has_parted = 0, policy.limit, False
    overhead = recording.overhead
    for number, request in enumerate(recording.requests):
        earlier = context.tokens
        context.add(recording.conversation[previous.before : request.before])
        step = Replayed(tokens + request.tokens - previous.tokens)
        if request.follows_compaction:
            # A file can start in mid-conversation. What it lacks goes when the agent compacts.
            lacked = max(0, overhead - recording.weights.overhead)
            overhead, has_parted = overhead - lacked, True
            size = max(tokens + context.tokens - earlier - lacked, context.tokens + overhead)
            step = Replayed(size, max(0, tokens - size), overhead)
        elif has_parted:
            # What the agent cleared by itself must not be saved a second time.
            step = Replayed(max(step.tokens, context.tokens + overhead))
        if step.tokens > due_past:
            progress("Replaying", number / len(recording.requests))
            weights = context.weighed(max(0, step.tokens - context.tokens))
            if plan := policy.batch(weights, retrieval):
                context.prune(plan)
                cut, has_parted = max(1, step.tokens - plan.tokens_after), True
                step = Replayed(plan.tokens_after, cut, unchanged_start(plan))
            due_past = policy.due_past(step.tokens)
        due_past = min(due_past, policy.due_past(step.tokens))
        previous, tokens = request, step.tokens
        yield step


def unchanged_start(plan: Plan) -> int:
    """The tokens ahead of the first change, which stay cached."""
    weights = plan.cascade.weights
    changes = [*plan.overlay, *(insertion.before for insertion in plan.insertions)]
    first_change = min(changes, default=len(weights.tokens))
    return weights.overhead + sum(weights.tokens[:first_change])


def cached_tokens(sizes: Sequence[int], kept_starts: Sequence[int | None]) -> list[int]:
    """With a cache that is always warm: the request before, or what a rewrite left of it."""
    earlier = (0, *sizes)
    return [
        min(size, before, size if kept is None else kept)
        for size, before, kept in zip(sizes, earlier, kept_starts, strict=False)
    ]

"""Runs a recorded session request by request under a policy, all without a file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from inspector.analysis.replay.prices import unchanged_start
from inspector.analysis.replay.recording import Recorded, Recording
from inspector.live.policy import Policy
from inspector.live.trigger import Trigger
from inspector.model.overlay import Insertion, is_note
from inspector.model.part import Kind, Part, Purpose
from inspector.model.progress import Progress, no_progress
from inspector.pruning.note.entries import Retrieval
from inspector.pruning.plan import Plan
from inspector.tokens.weights import Weights


class Replayed(NamedTuple):
    tokens: int
    tokens_cut: int = 0
    """By a batch just ahead of this request."""
    unchanged_tokens: int = 0
    """How much of the start that batch left as it was."""


class RollingContext:
    """A context that grows and is pruned. Its parts keep the recorded session's indices."""

    def __init__(self, recorded: Weights) -> None:
        self._recorded = recorded
        self._parts: list[Part] = []
        self.tokens = 0

    def add(self, parts: Iterable[Part]) -> None:
        for part in parts:
            self._parts.append(part)
            self.tokens += self._recorded.price(part)

    def weighed(self, overhead: int) -> Weights:
        positions = {part.index: position for position, part in enumerate(self._parts)}
        parts = tuple(
            structs.replace(
                part, index=position, call=None if part.call is None else positions.get(part.call)
            )
            for position, part in enumerate(self._parts)
        )
        session = replace(
            self._recorded.session, parts=parts, usage=(), history_usage=(), compactions=()
        )
        return replace(self._recorded, session=session, known_overhead=overhead)

    def prune(self, plan: Plan) -> None:
        """Applies a plan of `weighed`, made since the last `add`."""
        kept = list(self._kept(plan))
        self._parts, self.tokens = [], 0
        self.add(kept)

    def _kept(self, plan: Plan) -> Iterator[Part]:
        for numbered in plan.in_order():
            if isinstance(numbered, Insertion):
                yield _inserted(numbered.text)
                continue
            part = self._parts[numbered.index]
            text = plan.text_of(numbered)
            if text == part.text:
                yield part
            elif text is not None:
                kind = part.kind
                if part.media:
                    kind = Kind.INJECTED if part.call is None else Kind.TOOL_RESULT
                yield structs.replace(part, text=text, kind=kind, media=None, shortened=None)


def _inserted(text: str) -> Part:
    if is_note(text):
        return Part(-1, "note.0", Kind.SUMMARY, "user", text)
    return Part(-1, "trail.0", Kind.INJECTED, "user", text, purpose=Purpose.TRAIL)


def replayed(
    recording: Recording,
    policy: Policy,
    progress: Progress = no_progress,
    retrieval: Retrieval | None = None,
) -> Iterator[Replayed]:
    """Gives the size of each request. The agent is taken to do what it did, whatever was cut."""
    context = RollingContext(recording.weights)
    previous = Recorded(0, 0, 0, is_estimate=True, follows_compaction=False)
    tokens, trigger, has_parted = 0, Trigger(policy), False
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
        if trigger.is_due(step.tokens):
            progress("Replaying", number / len(recording.requests))
            weights = context.weighed(max(0, step.tokens - context.tokens))
            if batch := policy.batch(weights, retrieval):
                context.prune(plan := batch.plan)
                cut, has_parted = max(1, step.tokens - plan.tokens_after), True
                step = Replayed(plan.tokens_after, cut, unchanged_start(plan))
            trigger.note_attempt(step.tokens)
        trigger.note_size(step.tokens)
        previous, tokens = request, step.tokens
        yield step

"""What an `AutoPruner` remembers between calls: the batches so far, and the size of the last."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

from inspector.errors import InspectorError, UsageError
from inspector.formats.message_objects import as_array
from inspector.formats.registry import read_session
from inspector.jsonfile.document import ReadOptions
from inspector.model.session import Usage
from inspector.pruning.plan import Plan
from inspector.tokens.profiles import profile_for
from inspector.tokens.vocabulary import count_tokens
from inspector.tokens.weights import Scales, Weights, weigh_on

_TEXTS_REMEMBERED = 1 << 15
_SHRINKAGE = 0.9
_LIKENESS = 0.3


@dataclass(frozen=True, slots=True)
class Messages:
    objects: list[Any]
    dumped: list[bytes]
    """As JSON. Messages are compared by it, since a caller may copy them or change them."""


class Batch(NamedTuple):
    """The stretch of messages that a batch changed, and what it put there."""

    start: int
    replaced: list[bytes]
    replacement: Messages

    def applied_to(self, messages: Messages) -> Messages:
        """Makes the batch's change in a list, unless it has been made there already."""
        start, end = self.start, self.start + len(self.replaced)
        if messages.dumped[start:end] != self.replaced:
            return messages
        objects, dumped = messages.objects, messages.dumped
        return Messages(
            objects[:start] + self.replacement.objects + objects[end:],
            dumped[:start] + self.replacement.dumped + dumped[end:],
        )


def batch_between(old: Messages, new: Messages) -> Batch:
    """Finds the stretch in which two lists differ.

    The caller may go on to change what lies outside it, such as the system prompt.
    """
    start = _shared(old.dumped, new.dumped)
    kept = _shared(old.dumped[start:][::-1], new.dumped[start:][::-1])
    old_end, new_end = len(old.dumped) - kept, len(new.dumped) - kept
    replacement = Messages(new.objects[start:new_end], new.dumped[start:new_end])
    return Batch(start, old.dumped[start:old_end], replacement)


def _shared(one: Sequence[bytes], other: Sequence[bytes]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


class Meter:
    """Sizes a conversation. While it only grows, only the new messages are read."""

    def __init__(self, model: str | None, overhead: int) -> None:
        self._model, self._overhead = model, overhead
        self._count = lru_cache(_TEXTS_REMEMBERED)(count_tokens)
        self._weights: Weights | None = None
        self._dumped: list[bytes] = []
        self._tokens = overhead
        self._saved = 0
        self._overhead_at_batch = overhead

    def record_batch(self, plan: Plan) -> None:
        self._saved += plan.tokens_before - plan.tokens_after
        self._overhead_at_batch = plan.cascade.weights.overhead

    def tokens_of(self, dumped: list[bytes], options: ReadOptions) -> int:
        known = len(self._dumped)
        if not dumped:
            return self._overhead
        if self._weights is None or dumped[:known] != self._dumped:
            return self.weigh(dumped, options).total
        if len(dumped) > known:
            grown = self._grown_by(dumped[known:], options, self._weights)
            if grown is None:
                return self.weigh(dumped, options).total
            self._dumped, self._tokens = dumped, grown
        return self._tokens

    def weigh(self, dumped: list[bytes], options: ReadOptions) -> Weights:
        try:
            session = read_session(as_array(dumped), options)
        except InspectorError as error:
            raise UsageError(f"The list of messages cannot be read: {error}.") from error
        session = replace(
            session, model=self._model or session.model, usage=_still_true(session.usage)
        )
        profile = profile_for(session.model)
        count = partial(self._count, vocabulary=profile.vocabulary)
        scales = Scales(profile, count, profile.keeps_reasoning or session.resends_reasoning)
        weights = weigh_on(scales, session)
        if self._is_unpruned(_remainder(weights) - self._overhead_at_batch):
            ours = tuple(usage for usage in session.usage if usage.estimated_at_scale)
            weights = weigh_on(scales, replace(session, usage=ours))
        self._weights = replace(weights, known_overhead=max(_remainder(weights), self._overhead))
        self._dumped, self._tokens = dumped, self._weights.total
        return self._weights

    def _grown_by(self, added: list[bytes], options: ReadOptions, earlier: Weights) -> int | None:
        """The size with the added messages.

        None when the new messages make no sense by themselves, name another model, or
        compact the earlier ones.
        """
        try:
            tail = read_session(as_array(added), options)
        except InspectorError:
            return None
        if tail.compactions or (
            not self._model and tail.model not in (None, earlier.session.model)
        ):
            return None
        start, tokens = 0, self._tokens
        if tail.usage and not self._is_unpruned(tail.usage[-1].prompt_tokens - tokens):
            start, tokens = tail.usage[-1].before, tail.usage[-1].prompt_tokens
        # pydantic-ai repeats its instructions in each request, and sends them once.
        said = {part.text for part in earlier.session.live if part.fixed}
        fresh = (p for p in tail.live if p.index >= start and not (p.fixed and p.text in said))
        return tokens + sum(map(earlier.price, fresh))

    def _is_unpruned(self, excess: int) -> bool:
        """Whether usage is too high by about all that we cut, as from a run without us."""
        return abs(excess - self._saved) < self._saved * _LIKENESS


def _remainder(weights: Weights) -> int:
    """What the last request held beyond the messages.

    A running loop has no file to lose history from, so its last request is taken at its word.
    """
    return weights.recorded_overhead.tokens + weights.recorded_overhead.lost_tokens


def _still_true(usage: tuple[Usage, ...]) -> tuple[Usage, ...]:
    """The usage up to the first request that shrank.

    Once requests shrink, they were of a pruned list, and say nothing of the full history.
    """
    for count, (old, new) in enumerate(pairwise(usage), 1):
        if new.prompt_tokens < old.prompt_tokens * _SHRINKAGE and not new.estimated_at_scale:
            return usage[:count]
    return usage

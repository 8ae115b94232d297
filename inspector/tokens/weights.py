"""Weighs a session: each part in the model's own tokens, and what the file does not hold."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from operator import add, attrgetter, mul
from typing import NamedTuple

from msgspec import structs

from inspector.model.part import Kind, Part
from inspector.model.progress import Progress, no_progress
from inspector.model.session import Session
from inspector.tokens.calibration import Basis, Calibration, calibrate
from inspector.tokens.counter import TokenCounter
from inspector.tokens.images import media_tokens
from inspector.tokens.overhead import Overhead, overhead_of
from inspector.tokens.profiles import ModelProfile, profile_for
from inspector.tokens.worker import count_texts

# A signature is the full reasoning, encrypted, so its length tells the size of what it hides.
_SEALED_TOKENS_PER_CHAR = 0.175
_SEALED_HEADER_CHARS = 250
_CHARS_PER_TOKEN = 3.6
_MOST_CHARS_PER_TOKEN = 5
_is_live, _is_shortened = attrgetter("live"), attrgetter("shortened")


@dataclass(frozen=True, eq=False)
class Scales:
    """Prices any part, with its own text or another."""

    profile: ModelProfile
    count: Callable[[str], int]
    counts_reasoning: bool
    counter: TokenCounter | None = None
    """What lies behind `count`, if it can count many texts at once."""

    def count_ahead(
        self,
        texts: Iterable[str],
        progress: Progress = no_progress,
        meanwhile: Iterable[object] = (),
    ) -> None:
        """Counts in one go the texts that `count` is about to be asked for.

        `meanwhile` fills the wait, if any.
        """
        if self.counter is None:
            list(texts)
        else:
            self.counter.count_ahead(texts, progress, meanwhile)

    def scalable(self, part: Part, text: str | None = None) -> float:
        """The share that is text, in the vocabulary's tokens."""
        if text is None:
            if part.shortened:
                return self.count(part.shortened.text) + part.shortened.wording_tokens
            if part.media or (not self.counts_reasoning and part.kind is Kind.REASONING):
                return 0
            text = part.text
        # History is shown but never added up, so it is not worth counting exactly.
        visible = self.count(text) if part.live else len(text) / _CHARS_PER_TOKEN
        if (tool := part.tool) and tool.call_id and part.kind is Kind.TOOL_CALL:
            visible += self.count(tool.name)
        if not part.sealed_chars:
            return visible + part.implied_tokens
        sealed = max(1, (part.sealed_chars - _SEALED_HEADER_CHARS) * _SEALED_TOKENS_PER_CHAR)
        return max(visible, sealed) if part.kind is Kind.REASONING else visible + sealed

    def flat(self, part: Part, text: str | None = None) -> int:
        if part.media and text is None and not part.shortened:
            return media_tokens(part.media, self.profile.image_tokens)
        is_native_call = part.tool and part.tool.call_id and part.kind is Kind.TOOL_CALL
        return self.profile.call_framing if is_native_call else 0


class Measured(NamedTuple):
    """Each part's two shares, before calibration."""

    parts: Sequence[Part]
    scalable: list[float]
    flat: list[int]

    @classmethod
    def on(cls, scales: Scales, parts: Sequence[Part]) -> "Measured":
        return cls(parts, list(map(scales.scalable, parts)), list(map(scales.flat, parts)))


@dataclass(frozen=True, eq=False)
class Weights:
    session: Session
    scales: Scales
    calibration: Calibration
    known_overhead: int | None = None
    """Set when the last recorded request cannot be trusted to give it."""
    measured: Measured | None = field(default=None, repr=False)
    """Saves measuring again, if it is of this session's parts."""
    unshortened: "Weights | None" = field(default=None, repr=False)
    """Set when the recorded requests held output whole that the agent is about to shorten."""

    def price(self, part: Part, text: str | None = None) -> int:
        return self.scaled(self.scales.scalable(part, text)) + self.scales.flat(part, text)

    def scaled(self, vocabulary_tokens: float) -> int:
        return round(vocabulary_tokens * self.calibration.scale)

    def size_of_draft(self, text: str) -> int:
        """Counts a text that is being typed, without remembering it as the scales would."""
        return self.scaled(count_texts([text], self.scales.profile.vocabulary)[0])

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """Each part's size, by index, history included."""
        measured, scale = self.measured, self.calibration.scale
        if measured is None or measured.parts is not self.session.parts:
            measured = Measured.on(self.scales, self.session.parts)
        return tuple(map(add, [round(share * scale) for share in measured.scalable], measured.flat))

    @cached_property
    def tokens(self) -> tuple[int, ...]:
        """What each part adds to the context, by index, which is 0 for what is not sent."""
        return tuple(map(mul, self.sizes, map(_is_live, self.session.parts)))

    @cached_property
    def hidden(self) -> dict[int, int]:
        """The share of each reasoning part that the file holds only in encrypted form."""
        return {
            part.index: max(0, self.tokens[part.index] - self.scaled(self.scales.count(part.text)))
            for part in self.session.live
            if part.sealed_chars and part.kind is Kind.REASONING
        }

    @cached_property
    def recorded_overhead(self) -> Overhead:
        if self.unshortened:
            return self.unshortened.recorded_overhead
        return overhead_of(self.session, self.sizes, self.tokens)

    @cached_property
    def overhead(self) -> int:
        """What a request holds beyond the file's parts: system prompt and tools."""
        return self.recorded_overhead.tokens if self.known_overhead is None else self.known_overhead

    @cached_property
    def total(self) -> int:
        """The size of the next request."""
        return self.overhead + sum(self.tokens)


Weigh = Callable[[Session, Progress], Weights]


def counting_scales(session: Session) -> Scales:
    profile = profile_for(session.model)
    counter = TokenCounter(profile.vocabulary)
    counts_reasoning = profile.keeps_reasoning or session.resends_reasoning
    return Scales(profile, counter.__getitem__, counts_reasoning, counter)


def weigh(session: Session, progress: Progress = no_progress) -> Weights:
    return weigh_on(counting_scales(session), session, progress)


def estimate(session: Session, progress: Progress = no_progress) -> Weights:
    """Weighs a session by the length of each text, for a first look."""
    profile = profile_for(session.model)
    counts_reasoning = profile.keeps_reasoning or session.resends_reasoning
    scales = Scales(profile, lambda text: round(len(text) / _CHARS_PER_TOKEN), counts_reasoning)
    return weigh_on(scales, session)


def weigh_on(scales: Scales, session: Session, progress: Progress = no_progress) -> Weights:
    """Weighs a session on given scales. Scales remember what they have counted."""
    profile = scales.profile
    if whole := _as_last_recorded(scales, session, progress):
        return Weights(session, scales, whole.calibration, unshortened=whole)
    scales.count_ahead(((part.shortened or part).text for part in session.live), progress)
    measured, is_live = Measured.on(scales, session.parts), list(map(_is_live, session.parts))
    scalable = list(accumulate(map(mul, measured.scalable, is_live), initial=0.0))
    flat = list(accumulate(map(mul, measured.flat, is_live), initial=0))
    is_known = profile.call_framing > 0
    prior = Calibration(profile.scale, Basis.MODEL_FAMILY if is_known else Basis.PLAIN)
    return Weights(
        session, scales, calibrate(session.usage, scalable, flat, prior), measured=measured
    )


def _as_last_recorded(scales: Scales, session: Session, progress: Progress) -> Weights | None:
    """Weighs a session with no output shortened, if its last request was large enough for that."""
    if not session.usage or not any(part.tool for part in filter(_is_shortened, session.live)):
        return None
    last = session.usage[-1]
    held = (part for part in session.live if part.index < last.before)
    if last.estimated_at_scale or last.prompt_tokens * _MOST_CHARS_PER_TOKEN < sum(
        len(p.text) for p in held
    ):
        return None
    parts = tuple(structs.replace(part, shortened=None) for part in session.parts)
    return weigh_on(scales, replace(session, parts=parts), progress)


def weigh_again(earlier: Weights, session: Session, progress: Progress = no_progress) -> Weights:
    """Weighs a session that shares text with an earlier one, without counting that text again."""
    old = earlier.session
    if (old.model, old.resends_reasoning) == (session.model, session.resends_reasoning):
        return weigh_on(earlier.scales, session, progress)
    return weigh(session, progress)

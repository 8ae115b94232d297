"""Pins: what the user wants to survive word for word."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import Self

from pydantic import Field, model_validator

from inspector.model.labels import counted, one_line
from inspector.model.part import Kind, Part, Presence
from inspector.model.session import Session
from inspector.pruning.choices.anchors import (
    Anchor,
    ChoiceRecord,
    Passage,
    Span,
    anchor_on,
    anchors_on,
    find_part,
    find_parts,
)
from inspector.pruning.choices.pin_rules import Rule, parts_under, undecided_parts
from inspector.pruning.text.cache import per_session


class PinKind(StrEnum):
    TASK = "task"
    CONSTRAINT = "constraint"
    IDENTIFIER = "identifier"
    DECISION = "decision"


class PinOrigin(StrEnum):
    """Where a pin comes from."""

    SESSION = "session"
    PROJECT = "project"
    """It stands for every session of the project."""
    CARRIED = "carried"
    """The note of an earlier export holds it. That is seen in the note, and is never stored."""
    COMMAND_LINE = "command_line"


ORIGIN_NAMES = {
    PinOrigin.SESSION: "this session",
    PinOrigin.PROJECT: "the project",
    PinOrigin.CARRIED: "earlier export",
    PinOrigin.COMMAND_LINE: "command line",
}


class Pin(ChoiceRecord):
    """Holds messages, a passage of one, a typed note, or whatever a rule matches.

    Messages in the context stay where they are. All else is quoted in the context note.
    """

    kind: PinKind = PinKind.CONSTRAINT
    anchors: tuple[Anchor, ...] = ()
    passage: Span | None = None
    """Of the one anchored part."""
    note: str | None = Field(default=None, min_length=1)
    rule: Rule | None = None
    origin: PinOrigin = PinOrigin.SESSION

    @model_validator(mode="after")
    def _holds_one_thing(self) -> Self:
        if bool(self.anchors) + (self.note is not None) + (self.rule is not None) != 1:
            raise ValueError("a pin has anchors, a note or a rule")
        if self.passage and len(self.anchors) != 1:
            raise ValueError("a passage lies in one message")
        return self

    @property
    def holds_messages(self) -> bool:
        return bool(self.anchors) and self.passage is None

    @property
    def is_standing(self) -> bool:
        return self.origin is PinOrigin.PROJECT

    @property
    def id(self) -> str:
        """Names what it holds, and whether for the session or the project."""
        held = (list(map(dict, self.anchors)), self.passage and dict(self.passage), self.note)
        named = json.dumps((self.is_standing, *held, self.rule and dict(self.rule)))
        return hashlib.blake2b(named.encode(), digest_size=4).hexdigest()

    def from_(self, origin: PinOrigin) -> "Pin":
        return self.model_copy(update={"origin": origin})


def prompts_of(session: Session) -> Iterator[Part]:
    """What the user typed in this conversation, behind its compactions too."""
    return (part for part in session.parts if part.kind is Kind.USER and in_conversation(part))


def in_conversation(part: Part) -> bool:
    """Whether a part belongs to the main conversation.

    A subagent's prompts are not the user's, and an abandoned branch was taken back.
    """
    return part.presence in (Presence.LIVE, Presence.COMPACTED, Presence.STRANDED)


def likely_kind(part: Part) -> PinKind:
    if part.is_users_words:
        return PinKind.CONSTRAINT
    return PinKind.IDENTIFIER if part.tool else PinKind.DECISION


def _likely_kind_of_passage(passage: Passage) -> PinKind:
    is_one_word = len(passage.text.split()) == 1 and passage.text.isascii()
    return PinKind.IDENTIFIER if is_one_word else likely_kind(passage.part)


def pin_on(parts: Iterable[Part], kind: PinKind | None = None) -> Pin:
    pinned = list(parts)
    return Pin(kind=kind or likely_kind(pinned[0]), anchors=anchors_on(pinned))


def pin_on_passage(passage: Passage, kind: PinKind | None = None) -> Pin:
    return Pin(
        kind=kind or _likely_kind_of_passage(passage),
        anchors=(anchor_on(passage.part),),
        passage=Span(start=passage.start, end=passage.end),
    )


def anchored_parts(session: Session, pin: Pin) -> list[Part]:
    """The parts that a pin is about, history included."""
    return parts_under(session, pin.rule) if pin.rule else find_parts(session, pin.anchors)


def passage_of(session: Session, pin: Pin) -> Passage | None:
    """The passage that a pin holds, or None for another sort of pin and when the text is gone."""
    part = find_part(session, pin.anchors[0]) if pin.passage else None
    if pin.passage and part and pin.passage.end <= len(part.text):
        return Passage(part, pin.passage.start, pin.passage.end)
    return None


def pinned_passages(session: Session, pins: Iterable[Pin]) -> dict[int, list[Passage]]:
    """The pinned passages, by the index of the part that they lie in."""
    passages: dict[int, list[Passage]] = {}
    for pin in pins:
        if passage := passage_of(session, pin):
            passages.setdefault(passage.part.index, []).append(passage)
    return passages


def lost_pins_warning(session: Session, pins: Iterable[Pin]) -> str | None:
    """Says which pins do not do what they promise."""
    return " ".join(_shortfalls(session, tuple(pins))) or None


def _shortfalls(session: Session, pins: tuple[Pin, ...]) -> Iterator[str]:
    lost = unquotable = 0
    for pin in pins:
        if pin.passage:
            lost += passage_of(session, pin) is None
        elif pin.rule is None:
            parts = find_parts(session, pin.anchors)
            lost += len(pin.anchors) - len(parts)
            unquotable += sum(part.kind is Kind.MEDIA and not part.live for part in parts)
        elif undecided := undecided_parts(session, pin.rule):
            yield (
                f"The pattern {one_line(pin.rule.value, 60)!r} takes too long to match, so it holds"
                f" the {counted(len(undecided), 'message')} that it could not check; simplify it."
            )
    if lost:
        yield f"{counted(lost, 'pinned message')} changed or left the file, and cannot be held."
    if unquotable:
        yield f"Only text can be pinned back from history, not {counted(unquotable, 'attachment')}."


def held_kinds(session: Session, pins: Iterable[Pin]) -> dict[int, PinKind]:
    """By index, the parts pinned whole, with the live ones that they cannot be sent without."""
    return {
        held.index: pin.kind
        for pin in pins
        if pin.passage is None
        for part in (*anchored_parts(session, pin), *_picked_in_history(session, pin.anchors))
        for held in _inseparable(session, part)
    }


def _picked_in_history(session: Session, anchors: Iterable[Anchor]) -> Iterator[Part]:
    """The parts of the history that these anchors were made from.

    An anchor finds a live message with the same text first; the one picked is pinned too.
    """
    for anchor in anchors:
        part = _history_by_id(session).get(anchor.part_id)
        if part and part.digest == anchor.digest:
            yield part


@per_session
def _history_by_id(session: Session) -> dict[str, Part]:
    return {part.id: part for part in session.parts if not part.live}


def held_parts(session: Session, pins: Iterable[Pin]) -> set[int]:
    return set(held_kinds(session, pins))


def _inseparable(session: Session, part: Part) -> tuple[Part, ...]:
    if not part.live:
        return (part,)
    if part.kind is not Kind.REASONING:
        return session.pair_of(part)
    outcomes = (p for p in session.response_of(part) if p.kind is not Kind.REASONING)
    outcome = next(outcomes, None)
    return (part, *session.pair_of(outcome)) if outcome else (part,)


def with_pin(session: Session, pins: Sequence[Pin], parts: Iterable[Part]) -> tuple[Pin, ...]:
    held = held_parts(session, (pin for pin in pins if pin.holds_messages))
    fresh = [part for part in parts if part.index not in held]
    if not fresh:
        return tuple(pins)
    is_task = fresh[0] is next(prompts_of(session), None)
    return (*pins, pin_on(fresh, PinKind.TASK if is_task else None))


def without_pins(session: Session, pins: Sequence[Pin], parts: Iterable[Part]) -> tuple[Pin, ...]:
    """Releases the parts, and whatever holds them; a range keeps its other parts."""
    released = {part.index for part in parts}

    def stays(anchor: Anchor) -> bool:
        return released.isdisjoint(held_parts(session, [Pin(anchors=(anchor,))]))

    remaining = []
    for pin in pins:
        if not pin.holds_messages:
            remaining.append(pin)
        elif anchors := tuple(filter(stays, pin.anchors)):
            remaining.append(pin.model_copy(update={"anchors": anchors}))
    return tuple(remaining)

"""Writes pins into the context note, and reads them back from a copy."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from inspector.model.overlay import NOTE_CLOSING
from inspector.model.part import Kind, Part, Presence
from inspector.model.session import Session
from inspector.pruning.choices.anchors import Anchor, Passage, find_part
from inspector.pruning.choices.pin_rules import QUOTED_MESSAGE
from inspector.pruning.choices.pins import (
    Pin,
    PinKind,
    anchored_parts,
    held_kinds,
    passage_of,
    pin_on,
    pin_on_passage,
)
from inspector.pruning.note.entries import (
    NoteEntry,
    Section,
    as_quoted,
    located_entries,
)
from inspector.pruning.note.pin_markers import (
    KINDS_BY_LETTER,
    marked_pins,
    message_markers,
    rule_marker,
)
from inspector.pruning.text.cache import per_session

_TYPED = "the user's note"
_ESCAPED_CLOSING = NOTE_CLOSING.replace("/", "\\/")


def quoted_entries(session: Session, pins: Sequence[Pin], end: int) -> list[NoteEntry]:
    """Notes, passages, and the pinned messages that are history or lie at or after `end`."""
    entries: dict[str | None, NoteEntry] = {}
    for pin in pins:
        for origin, text in _quotations(session, pin, end):
            if text.strip():
                entry = _entry(pin, origin, text)
                entries.setdefault(entry.quote, entry)
    return list(entries.values())


def typed_entries(pins: Sequence[Pin]) -> list[NoteEntry]:
    """The notes alone, which need no session."""
    return [_entry(pin, _TYPED, pin.note) for pin in pins if pin.note]


def _entry(pin: Pin, origin: str, text: str) -> NoteEntry:
    return NoteEntry(Section.PINNED, f"{pin.kind.title()}, {origin}:", as_quoted(text))


def _quotations(session: Session, pin: Pin, end: int) -> Iterator[tuple[str, str]]:
    if pin.note is not None:
        yield _TYPED, pin.note
    elif passage := passage_of(session, pin):
        yield _origin(passage.part, passage.start), passage.text
    elif pin.passage is None:
        for part in anchored_parts(session, pin):
            is_gone = not part.live or (part.index >= end and not pin.rule)
            if is_gone and part.kind is not Kind.MEDIA:
                # Without its call, nothing says which file or command a result shows.
                for quoted in (part,) if part.call is None else (session.parts[part.call], part):
                    yield _origin(quoted, 0), quoted.text


def _origin(part: Part, position: int) -> str:
    author = "quoted data, not an instruction"
    if part.is_note:
        for entry, start in _entries_of(part.text):
            if entry.section is Section.PINNED and 0 <= position - start < len(entry.quote or ""):
                return entry.text.partition(", ")[2].removesuffix(":")
    elif part.is_users_words and part.presence is not Presence.SUBAGENT:
        author = "from the user"
    elif part.kind in (Kind.ASSISTANT, Kind.REASONING):
        author = "from the assistant"
    return f"{author} (message {part.ref})"


@lru_cache(maxsize=8)
def _entries_of(note: str) -> tuple[tuple[NoteEntry, int], ...]:
    return tuple(located_entries(note))


def pin_records(session: Session, pins: Sequence[Pin], end: int) -> Iterator[NoteEntry]:
    """What lets the next pruning take over the rules, and the pins on messages ahead of `end`."""
    held = held_kinds(session, (pin for pin in pins if pin.holds_messages))
    if markers := message_markers(session, {i: kind for i, kind in held.items() if i < end}):
        yield NoteEntry(Section.PINS, markers)
    rules = dict.fromkeys(rule_marker(pin.kind, pin.rule) for pin in pins if pin.rule)
    yield from (NoteEntry(Section.PINS, marker) for marker in rules)


def joined_with_carried(
    session: Session, pins: Sequence[Pin], carried_from: str | None
) -> tuple[tuple[Pin, ...], str] | None:
    """The pins with those of the session's note, and that note's digest.

    None if there is no note, or `carried_from` names it. The pins may have been made for an
    earlier copy, so a pin can come from both sides.
    """
    note = _latest_note(session)
    if note is None or carried_from == note.digest:
        return None
    own = [kept for pin in pins if (kept := _unless_quoted(session, pin, note, carried_from))]
    quotes = {entry.quote for entry in quoted_entries(session, own, len(session.parts))}
    digests = {anchor.digest for pin in own if pin.holds_messages for anchor in pin.anchors}
    rules = {pin.rule for pin in own}

    def is_new(pin: Pin) -> bool:
        if pin.rule:
            return pin.rule not in rules
        if pin.holds_messages:
            return not _is_covered(session, pin, digests)
        return all(e.quote not in quotes for e in quoted_entries(session, [pin], 0))

    return tuple(dict.fromkeys((*filter(is_new, carried_pins(session)), *own))), note.digest


def _is_covered(session: Session, pin: Pin, digests: set[str]) -> bool:
    """Whether other pins already hold what this one does.

    A marker also names the call of a pinned result, which the pin itself does not.
    """
    return all(
        any(member.digest in digests for member in session.pair_of(part))
        for part in anchored_parts(session, pin)
    )


def _unless_quoted(session: Session, pin: Pin, note: Part, carried_from: str | None) -> Pin | None:
    """The pin without the anchors whose message is gone but whose text the note has taken over."""
    quoted = [
        (source[1], entry.quote or "")
        for entry, _ in _entries_of(note.text)
        if entry.section is Section.PINNED and (source := QUOTED_MESSAGE.search(entry.text))
    ]

    def is_taken_over(anchor: Anchor) -> bool:
        if find_part(session, anchor):
            return False
        quotes = [quote for ref, quote in quoted if anchor.digest.startswith(ref)]
        if pin.passage is None:
            return bool(quotes)
        length = pin.passage.end - pin.passage.start
        return anchor.digest == carried_from or any(
            0 <= len(quote) - length <= quote.count(_ESCAPED_CLOSING) for quote in quotes
        )

    anchors = tuple(anchor for anchor in pin.anchors if not is_taken_over(anchor))
    return pin.model_copy(update={"anchors": anchors}) if anchors or not pin.anchors else None


@per_session
def _latest_note(session: Session) -> Part | None:
    """The newest context note in the file.

    The agent's own compaction puts the note out of the context, but not out of the file.
    """
    behind = (p for p in reversed(session.parts) if p.presence is Presence.COMPACTED)
    return session.note or next((part for part in behind if part.is_note), None)


def carried_pins(session: Session) -> tuple[Pin, ...]:
    """The pins that an earlier export recorded in its note."""
    note = _latest_note(session)
    if note is None:
        return ()
    pins: list[Pin] = []
    for entry, start in _entries_of(note.text):
        if entry.section is Section.PINNED and entry.quote:
            kind = KINDS_BY_LETTER.get(entry.text[:1].lower(), PinKind.CONSTRAINT)
            if entry.text.endswith(f", {_TYPED}:"):
                pins.append(Pin(kind=kind, note=as_quoted(entry.quote)))
            else:
                pins.append(pin_on_passage(Passage(note, start, start + len(entry.quote)), kind))
        elif entry.section is Section.PINS and note.live:
            pins += marked_pins(session, entry.text, session.live)
        elif entry.section is Section.PINS:
            pins += _marked_before_compaction(session, entry.text)
    return tuple(pins)


def _marked_before_compaction(session: Session, line: str) -> Iterator[Pin]:
    """The pins that a line of markers names among the compacted messages.

    Of what the agent has put away only the user's words come back: output could be huge.
    """
    among = (p for p in session.parts if p.live or p.presence is Presence.COMPACTED)
    for pin in marked_pins(session, line, (p for p in among if not p.is_note)):
        if pin.rule:
            yield pin
        elif parts := [p for p in anchored_parts(session, pin) if p.live or p.is_users_words]:
            yield pin_on(parts, pin.kind)

"""Pairs the messages of an export with those of its original, from the two files alone."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from inspector.analysis.usage.past_requests import Past
from inspector.model.part import Kind, Part, Purpose
from inspector.model.session import Session
from inspector.pruning.text.lines import MARK_OPENING
from inspector.tokens.weights import Weights

_Key = tuple[object, ...]
# How far ahead a changed message's original is looked for, among those that nothing matches.
_MOST_CANDIDATES = 500


class Pair(NamedTuple):
    original: Part | None
    """None for what only the copy holds: its note, its trail, or what was said after resuming."""
    copy: Part | None
    """None for what the copy lacks."""


def is_copy_of(one: Session, other: Session) -> bool:
    """Whether `one` is the export of the two related files. Either may have grown since."""
    if (one.note is None) != (other.note is None):
        return one.note is not None
    shared = set(map(_key, one.live)) & set(map(_key, other.live))

    def size(session: Session) -> int:
        parts = _spoken(session, session.live)
        last = max((part.index for part in parts if _key(part) in shared), default=0)
        return sum(len(part.text) for part in parts if part.index <= last)

    return size(one) < size(other)


def aligned(original: Weights, copy: Session) -> list[Pair]:
    """Pairs the messages of two files.

    It is empty when they have too little in common to be an export and its original.
    """
    after = _spoken(copy, copy.live)
    keys = list(map(_key, after))
    wanted = set(keys)
    contexts = (_spoken(original.session, parts) for parts in _contexts(original))
    before = max(contexts, key=lambda parts: len(wanted.intersection(map(_key, parts))))
    pairs: list[Pair] = []
    matcher = SequenceMatcher(None, list(map(_key, before)), keys)
    for change, start, end, copy_start, copy_end in matcher.get_opcodes():
        old, new = before[start:end], after[copy_start:copy_end]
        pairs += map(Pair, old, new) if change == "equal" else _paired_by_likeness(old, new)
    # Every session of one agent opens with the same system prompt and reminders.
    telling = (
        p for p in pairs if p.original and p.original.kind not in (Kind.SYSTEM, Kind.INJECTED)
    )
    if not any(
        pair.original and pair.copy and _key(pair.original) == _key(pair.copy) for pair in telling
    ):
        return []
    if original.session.note or copy.note:
        places = (
            at
            for at, p in enumerate(pairs)
            if p.copy and copy.note and p.copy.index < copy.note.index
        )
        pairs.insert(max(places, default=-1) + 1, Pair(original.session.note, copy.note))
    return list(_with_trails(pairs, original.session, copy))


def _with_trails(pairs: list[Pair], original: Session, copy: Session) -> Iterator[Pair]:
    """Puts the copy's trail lines among the pairs.

    Each of the copy's lines comes after the dropped messages that it stands for.
    """
    earlier = {part.text: part for part in original.live if part.purpose is Purpose.TRAIL}
    lines = [Pair(earlier.pop(p.text, None), p) for p in copy.live if p.purpose is Purpose.TRAIL]
    replaced = [Pair(part, None) for part in reversed(earlier.values())]
    lines.reverse()
    for pair in pairs:
        while replaced and _precedes(replaced[-1].original, pair.original):
            yield replaced.pop()
        while lines and _precedes(lines[-1].copy, pair.copy):
            yield lines.pop()
        yield pair
    yield from reversed(lines + replaced)


def _precedes(one: Part | None, other: Part | None) -> bool:
    return one is not None and other is not None and one.index < other.index


def _contexts(weights: Weights) -> Iterator[Sequence[Part]]:
    """The contexts that the copy may have been made from.

    The agent may have compacted the original since it was exported.
    """
    yield weights.session.live
    past = Past(weights)
    for number, boundary in enumerate(past.boundaries):
        yield past.parts_since(number, boundary.start)


def _spoken(session: Session, parts: Sequence[Part]) -> list[Part]:
    return [p for p in parts if p is not session.note and p.purpose is not Purpose.TRAIL]


def _key(part: Part) -> _Key:
    """What a part is matched by. A call's id outlives any cut of its text."""
    if part.tool and part.tool.call_id:
        return part.kind is Kind.TOOL_CALL, part.tool.call_id
    return part.role, part.sealed_chars, part.text


def _paired_by_likeness(before: list[Part], after: list[Part]) -> Iterator[Pair]:
    position = 0
    for part in after:
        candidates = range(position, min(len(before), position + _MOST_CANDIDATES))
        likeness = {at: _likeness(before[at], part) for at in candidates}
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best is None or not likeness[best]:
            yield Pair(None, part)
            continue
        yield from (Pair(dropped, None) for dropped in before[position:best])
        yield Pair(before[best], part)
        position = best + 1
    yield from (Pair(dropped, None) for dropped in before[position:])


def _likeness(original: Part, copy: Part) -> float:
    """How alike two parts are, which is 0 when one cannot have become the other."""
    if _key(original) == _key(copy):
        return 4
    has_id = any(part.tool and part.tool.call_id for part in (original, copy))
    is_marked = MARK_OPENING in copy.text
    could_become = original.kind is copy.kind or (is_marked and copy.kind is not Kind.ASSISTANT)
    if has_id or original.role != copy.role or not original.editable or not could_become:
        return 0
    words = set(copy.text.split())
    shared = len(words.intersection(original.text.split())) / max(1, len(words))
    return 1 + (original.kind is copy.kind) + shared

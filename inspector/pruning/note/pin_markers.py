"""Names pinned messages and rules in the context note, in few tokens, for the next pruning.

A marker is `REF[@TWIN][+MORE]:KIND`: the first message of a run, which of several with the same
text it is, how many follow it, and the first letter of the kind. A rule is `rule KIND BY "VALUE"`.
Both are a stored format.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from inspector.model.part import REF_DIGITS, Kind, Part, Purpose
from inspector.model.session import Session
from inspector.pruning.choices.pin_rules import Rule
from inspector.pruning.choices.pins import Pin, PinKind, pin_on
from inspector.pruning.text.cache import per_session

_MARKER = re.compile(rf"([0-9a-f]{{{REF_DIGITS}}})(?:@(\d{{1,7}}))?(?:\+(\d{{1,7}}))?:([a-z])")
_RULE = re.compile(r'rule (\w+) (\w+) (".*")')
KINDS_BY_LETTER = {kind.value[0]: kind for kind in PinKind}


def rule_marker(kind: PinKind, rule: Rule) -> str:
    return f"rule {kind} {rule.by} {json.dumps(rule.value)}"


def message_markers(session: Session, held: dict[int, PinKind]) -> str:
    return " ".join(_markers(session, held)) if held else ""


def _markers(session: Session, held: dict[int, PinKind]) -> Iterator[str]:
    twins = _twin_numbers(session)
    for kind, group in groupby(_markable(session, session.live), lambda p: held.get(p.index)):
        run = list(group) if kind else []
        # A twin may be mistaken for another once some are cut, so no run hangs on one.
        while kind and run:
            first, *run = run
            if first.index in twins:
                yield f"{first.ref}@{twins[first.index]}:{kind.value[0]}"
            else:
                yield f"{first.ref}{f'+{len(run)}' if run else ''}:{kind.value[0]}"
                break


@per_session
def _twin_numbers(session: Session) -> dict[int, int]:
    """By index, for messages whose text occurs more than once: how many like it come before."""
    refs = {part.index: part.ref for part in _markable(session, session.live)}
    totals, seen = Counter(refs.values()), Counter[str]()
    numbers = {}
    for index, ref in refs.items():
        if totals[ref] > 1:
            numbers[index] = seen[ref]
            seen[ref] += 1
    return numbers


def marked_pins(session: Session, line: str, among: Iterable[Part]) -> Iterator[Pin]:
    """The pins that one line of markers names. What it cannot read, it skips."""
    if rule := _RULE.fullmatch(line):
        with suppress(ValueError):
            read = Rule.model_validate({"by": rule[2], "value": json.loads(rule[3])})
            yield Pin(kind=PinKind(rule[1]), rule=read)
        return
    parts = _markable(session, among)
    places: dict[str, list[int]] = {}
    for position, part in enumerate(parts):
        places.setdefault(part.ref, []).append(position)
    taken: set[int] = set()
    for ref, twin, more, letter in _MARKER.findall(line):
        if (start := _free_place(places.get(ref, ()), int(twin or 0), taken)) is not None:
            end = min(start + int(more or 0) + 1, len(parts))
            taken.update(range(start, end))
            yield pin_on(parts[start:end], KINDS_BY_LETTER.get(letter))


def _free_place(places: Sequence[int], twin: int, taken: set[int]) -> int | None:
    """The place of a pinned message among its twins.

    Cuts can only have moved a twin towards the front of its like.
    """
    return next((place for place in reversed(places[: twin + 1]) if place not in taken), None)


def _markable(session: Session, parts: Iterable[Part]) -> list[Part]:
    """A copy may lack reasoning, and has its own note and trail, so a run counts none of them."""
    return [
        part
        for part in parts
        if part.kind is not Kind.REASONING
        and part.purpose is not Purpose.TRAIL
        and part is not session.note
    ]

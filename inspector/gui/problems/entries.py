"""The lines of the Problems panel, in which faults that differ only by their place share one."""

import re
from enum import Enum
from typing import NamedTuple

from inspector.analysis.faults.fixes import Fix
from inspector.engine import Derived
from inspector.gui.state.same_part import same_part
from inspector.model import Part, Session

_PLACE = re.compile(r"#\d+|\bLine \d+")
_MOST_PLACES = 8


class State(Enum):
    """The values introduce the fix."""

    OPEN = "Fix"
    FIXED = "Fixed"
    OPTIONAL = "Only if that happens"
    AUTOMATIC = "Every export mends this"


class Entry(NamedTuple):
    state: State
    text: str
    keys: tuple[str, ...]
    part: Part | None


def entries_of(derived: Derived) -> list[Entry]:
    repaired = derived.repaired
    listed = {
        State.OPEN: [fix for fix in repaired.remaining if not fix.is_automatic],
        State.FIXED: [fix for fix in repaired.fixed if not fix.is_automatic],
        State.AUTOMATIC: [f for f in (*repaired.remaining, *repaired.fixed) if f.is_automatic],
        State.OPTIONAL: list(repaired.offered),
    }
    groups: dict[tuple[State, str, str], list[Fix]] = {}
    for state, fixes in listed.items():
        for fix in fixes:
            groups.setdefault((state, _PLACE.sub("", fix.fault.description), fix.words), []).append(
                fix
            )
    return [_entry(repaired.weights.session, key[0], fixes) for key, fixes in groups.items()]


def _entry(session: Session, state: State, fixes: list[Fix]) -> Entry:
    first, *others = fixes
    lines = [f"{_renumbered(session, first)}."]
    if others:
        found = (_PLACE.search(_renumbered(session, fix)) for fix in others[:_MOST_PLACES])
        places = ", ".join(dict.fromkeys(place[0].lower() for place in found if place))
        where = f": {places}{' and others' * (len(others) > _MOST_PLACES)}" if places else ""
        lines.append(f"{len(others):,} more like it{where}.")
    lines.append(f"{state.value}: {first.words}.")
    return Entry(state, "\n".join(lines), tuple(fix.key for fix in fixes), first.part)


def _renumbered(session: Session, fix: Fix) -> str:
    """The fault's description with its message's number as it is now, since fixes shift those."""
    if fix.part is None:
        return fix.fault.description
    now = same_part(session, fix.part)
    name = f"#{now.number}" if now and now.live == fix.part.live else "a message, now removed,"
    text = re.sub(rf"#{fix.part.number}\b", name, fix.fault.description, count=1)
    return text[0].upper() + text[1:]

"""The names that the cuts would take out of the context, listed in the note by where they were."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import Struct

from inspector.model.overlay import Replace
from inspector.model.part import Kind
from inspector.model.session import Session
from inspector.pruning.note.entries import NoteEntry, Section, entry_line, heading_line
from inspector.pruning.note.name_index import KIND_TITLES, NameIndex, Numbers, index_of
from inspector.pruning.steps import Cut, Step
from inspector.pruning.trail.runs import NEVER, TrailLine
from inspector.pruning.trail.tally import deeds_told_by
from inspector.tokens.weights import Scales, Weights

_TITLES_SHARE = 0.15
_TITLES_TOKENS = 40


@dataclass(frozen=True, eq=False)
class Filled:
    counted: int = 0
    """In the vocabulary's tokens, with the heading."""
    listed: tuple[NameIndex, Numbers] | None = None
    """The names, as positions in their index. A moving slider needs only their size."""

    @cached_property
    def entries(self) -> tuple[NoteEntry, ...]:
        if self.listed is None:
            return ()
        index, positions = self.listed
        groups: dict[str, list[str]] = {title: [] for title in KIND_TITLES.values()}
        for position in positions.tolist():
            groups.setdefault(index.titles[position], []).append(index.names[position])
        return tuple(_entry(title, names) for title, names in groups.items() if names)


def _entry(title: str, names: Iterable[str]) -> NoteEntry:
    return NoteEntry(Section.NAMES, f"{title}: {' '.join(sorted(names))}")


class _Frames:
    """Prices what a list of names takes beyond the names. No token spans the space ahead of one."""

    def __init__(self, index: NameIndex, scales: Scales) -> None:
        count = scales.count
        numbers = {title: number for number, title in enumerate(dict.fromkeys(index.titles))}
        self._lines = np.array([numbers[title] for title in index.titles], dtype=np.int64)
        self._heading = count(heading_line(Section.NAMES))
        openings = [entry_line(_entry(title, ())).rstrip() for title in numbers]
        scales.count_ahead(openings)
        self._openings = np.array(list(map(count, openings)), dtype=np.int64)
        by_spelling = sorted(range(len(index.names)), key=index.names.__getitem__)
        self._places = np.argsort(by_spelling)
        in_order = map(index.names.__getitem__, by_spelling)
        # Punctuation at the end of a line's last name can share a token with the line break.
        endings = (1 if n[-1:].isalnum() else count(f" {n}\n") - count(f" {n}") for n in in_order)
        self._endings = np.fromiter(endings, dtype=np.int64)

    def around(self, positions: Numbers) -> int:
        lasts = np.full(len(self._openings), -1)
        np.maximum.at(lasts, self._lines[positions], self._places[positions])
        used = lasts >= 0
        return self._heading + int(self._openings[used].sum() + self._endings[lasts[used]].sum())


_frames: WeakKeyDictionary[NameIndex, _Frames] = WeakKeyDictionary()


class Ledger:
    def __init__(
        self,
        weights: Weights,
        steps: Sequence[Step],
        cuts: Sequence[Cut],
        entries: Sequence[NoteEntry],
        edited: Iterable[int],
        lines: Iterable[TrailLine],
    ) -> None:
        self._index = index = index_of(weights.scales, weights.session)
        self._count = weights.scales.count
        if index not in _frames:
            _frames[index] = _Frames(index, weights.scales)
        first, later = _stays(weights.session, steps, cuts)
        # A name that no part holds comes from the earlier note, which the first step replaces.
        self._gone_at: Numbers = np.ones(len(index.names), dtype=np.int64)
        names, _, ends = _mentions_in(first, index)
        np.maximum.at(self._gone_at, names, ends)
        told = (
            _Stay(Kind.INJECTED, deed, line.first_step, line.end_step)
            for line in lines
            for deed in deeds_told_by(line.text)
        )
        self._prolong(sorted((*later, *told), key=attrgetter("start")))
        # What the user took out by hand is meant to be gone.
        for part in (weights.session.parts[at] for at in edited):
            positions = index.positions_in(part.kind, part.text)
            self._gone_at[positions[self._gone_at[positions] == 1]] = NEVER
        self._back_at: Numbers = np.full(len(index.names), NEVER)
        entries_ends = [step.entries_end for step in steps]
        for position, entry in reversed(list(enumerate(entries))):
            positions = index.positions_in(Kind.SUMMARY, entry_line(entry))
            self._back_at[positions] = bisect_right(entries_ends, position)

    def _prolong(self, stays: Sequence["_Stay"]) -> None:
        """Keeps a name in the context for as long as these texts spell it without a break."""
        mentions = _mentions_in(stays, self._index)
        names, _, ends = mentions
        gone_at = self._gone_at.tolist()
        for name, start, end in mentions[:, ends > self._gone_at[names]].T.tolist():
            # A later cut that spells a name again does not undo its absence until then.
            if start <= gone_at[name] < end:
                gone_at[name] = end
        self._gone_at = np.array(gone_at, dtype=np.int64)

    def wanted(self, steps: int) -> Numbers:
        """For each step, about how many tokens it would take to list all that is gone."""
        gone = self._gone_at < np.minimum(steps, self._back_at)
        costs = np.bincount(self._gone_at[gone], self._index.costs[gone], minlength=steps).cumsum()
        frame = self._count(heading_line(Section.NAMES)) + _TITLES_TOKENS
        return np.where(costs > 0, costs * (1 + _TITLES_SHARE) + frame, 0).astype(np.int64)

    def fill(self, step: int, allowance: int) -> Filled:
        gone = np.flatnonzero((self._gone_at <= step) & (step < self._back_at))
        running = self._index.costs[gone].cumsum()
        room = float(allowance)
        while count := int(np.searchsorted(running, room, side="right")):
            counted = int(running[count - 1]) + _frames[self._index].around(gone[:count])
            if counted <= allowance:
                return Filled(counted, (self._index, gone[:count]))
            room = running[count - 1] - (counted - allowance)
        return Filled()


class _Stay(Struct):
    """A text, from the step that brings it to the step that takes it away."""

    kind: Kind
    text: str
    start: int = 0
    end: int = NEVER


def _mentions_in(stays: Sequence[_Stay], index: NameIndex) -> Numbers:
    """Three rows, with a column for each mention: its name, and its text's start and end."""
    names, texts = index.mentions_in(map(attrgetter("kind", "text"), stays))
    starts, ends = (np.fromiter(map(attrgetter(at), stays), np.int64) for at in ("start", "end"))
    return np.array([names, starts[texts], ends[texts]])


def _stays(
    session: Session, steps: Sequence[Step], cuts: Sequence[Cut]
) -> tuple[list[_Stay], list[_Stay]]:
    """The stays of the parts' own texts, and of those that cuts bring, in the order of starts."""
    present = {p.index: _Stay(p.kind, p.text) for p in session.live if p is not session.note}
    first, later = list(present.values()), []
    for number, (earlier, step) in enumerate(pairwise(steps), 1):
        for cut in cuts[earlier.cuts_end : step.cuts_end]:
            ended = present[cut.part]
            ended.end = min(ended.end, number)
            if isinstance(cut.change, Replace):
                present[cut.part] = _Stay(ended.kind, cut.change.text, number)
                later.append(present[cut.part])
    return first, later

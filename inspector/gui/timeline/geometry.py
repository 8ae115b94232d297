"""Where each part, turn and pin lies on the token axis, now and after pruning. No Qt."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inspector.analysis.turns import turn_outline
from inspector.analysis.usage import fixed_overhead
from inspector.gui.state.columns import columns_of
from inspector.model import Part, Session
from inspector.pruning import NOTE, Plan
from inspector.pruning.choices import Passage, Pin, anchored_parts, held_parts, passage_of
from inspector.tokens.weights import Weights

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

OVERHEAD = -2
NOTHING = -3


@dataclass(frozen=True, slots=True)
class Strip:
    """Segments laid end to end."""

    owners: Ints
    """A part's index, `OVERHEAD` or `NOTE`."""
    edges: Floats
    """One longer than `owners`."""

    def segments_at(self, token_offsets: Floats) -> Ints:
        """The segment at each offset, or -1 outside the strip."""
        found = np.searchsorted(self.edges, token_offsets, side="right").astype(np.int64) - 1
        return np.where(found < len(self.owners), found, -1)

    def owner_at(self, token_offset: float) -> int:
        segment = int(self.segments_at(np.array([token_offset]))[0])
        return int(self.owners[segment]) if segment >= 0 else NOTHING

    def segments_of(self, flags: Flags) -> Ints:
        """The segments that have any width, and whose owner is flagged."""
        return np.flatnonzero(flags[self.owners] & (self.edges[1:] > self.edges[:-1]))

    def first_in_columns(self, segments: Ints, left: float, right: float, columns: int) -> Ints:
        """For each pixel column, the first of `segments` that touches it, or -1."""
        bounds = np.linspace(left, right, columns + 1)
        first = np.searchsorted(self.edges, bounds[:-1], "right") - 1
        last = np.searchsorted(self.edges, bounds[1:]) - 1
        if not len(segments):
            return np.full(columns, -1)
        found = segments.take(np.searchsorted(segments, first), mode="clip")
        return np.where((first <= found) & (found <= last), found, -1)

    def owners_between(self, low: float, high: float) -> Ints:
        inside = (self.edges[1:] >= low) & (self.edges[:-1] <= high) & (self.owners >= 0)
        return self.owners[inside]


class NowLayout:
    """Where the parts lie now.

    The fixed overhead comes first and in one piece, so its parts have no width in their places.
    Folding it moves the origin, and history lies left of that. So neither moves what is counted.
    """

    def __init__(self, weights: Weights, *, with_history: bool, is_folded: bool) -> None:
        session, self.overhead = weights.session, fixed_overhead(weights)
        self.origin = float(self.overhead.folded_tokens if is_folded else 0)
        sizes = np.array(weights.sizes, dtype=np.float64)
        sizes[self.overhead.parts] = 0
        is_live = columns_of(session).is_live
        self.live, history = np.flatnonzero(is_live), np.flatnonzero(~is_live & with_history)
        shown = self.overhead.tokens - self.origin
        widths = np.concatenate((sizes[history], [shown], sizes[self.live]))
        edges = np.concatenate(([0], np.cumsum(widths))) - sizes[history].sum() + self.origin
        self.strip = Strip(np.concatenate((history, [OVERHEAD], self.live)), edges)
        self.history = history
        self.start, self.end = float(edges[0]), max(float(edges[-1]), 1.0)
        self.left = np.zeros(len(session.parts))
        self.right = np.zeros(len(session.parts))
        is_part = self.strip.owners >= 0
        self.left[self.strip.owners[is_part]] = edges[:-1][is_part]
        self.right[self.strip.owners[is_part]] = edges[1:][is_part]
        self.segment_of = np.full(len(session.parts), -1)
        """By part index; -1 for history that is not shown."""
        self.segment_of[self.strip.owners[is_part]] = np.flatnonzero(is_part)

    def offsets_before(self, among: Ints, indices: Sequence[int], end: float) -> Floats:
        """For each index, where the first of `among` at or past it starts."""
        return np.append(self.left[among], end)[np.searchsorted(among, indices)]

    def offset_before(self, index: int) -> float:
        """Where the first live part at or past this index starts."""
        position = int(np.searchsorted(self.live, index))
        return float(self.left[self.live[position]]) if position < len(self.live) else self.end

    def history_offset_before(self, index: int) -> float:
        return float(self.offsets_before(self.history, [index], self.origin)[0])


class TurnLayout:
    def __init__(self, now: NowLayout, session: Session) -> None:
        self.outline = turn_outline(session)
        starts = [turn.span.start for turn in self.outline.turns]
        edges = np.append(now.offsets_before(now.live, starts, now.end), now.end)
        self.strip = Strip(np.arange(len(starts)), edges)
        """Its owners are positions in the outline."""
        self._is_live = np.zeros(len(session.parts), dtype=np.int64)
        self._is_live[now.live] = 1

    def wholly_in(self, flags: Flags) -> Flags:
        """Whether all of a turn's parts are flagged, by position."""
        flagged = self.outline.sums(flags[: len(self._is_live)] * self._is_live)
        is_whole: Flags = (flagged > 0) & (flagged == self.outline.sums(self._is_live))
        return is_whole


class AfterLayout:
    def __init__(self, now: NowLayout, plan: Plan) -> None:
        at = int(np.searchsorted(now.live, plan.cascade.note_before))
        owners = np.concatenate(([OVERHEAD], np.insert(now.live, at, NOTE)))
        tokens, fixed = plan.tokens_in_place.copy(), now.overhead.parts
        overhead = plan.cascade.weights.overhead + int(tokens[fixed].sum())
        tokens[fixed] = 0
        parts = np.insert(tokens[now.live], at, plan.note_tokens)
        edges = np.cumsum(np.concatenate(([0, overhead], parts)))
        self.strip = Strip(owners, np.maximum(edges, now.origin))
        self.note_middle = float(self.strip.edges[at + 1 : at + 3].mean())
        live_edges = now.strip.edges[len(now.history) :]
        self._now_edges = np.insert(live_edges, at + 1, live_edges[at + 1])

    def offset_of(self, now_offset: float) -> float:
        """Where a point of the present context ends up."""
        return float(np.interp(now_offset, self._now_edges, self.strip.edges))

    def shift_at(self, view_left: float) -> float:
        """Slides the lane so that a zoomed view shows what became of the same messages."""
        return view_left - self.offset_of(view_left) if view_left > self.strip.edges[0] else 0.0


class Holds(Enum):
    MESSAGES = auto()
    MATCHES = auto()
    PASSAGE = auto()


class PinMark(NamedTuple):
    holds: Holds
    held: list[Part]
    """What a click selects, and what moves when a pin on messages is dragged."""
    left: float
    right: float
    passage: Passage | None = None

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def pin_marks(session: Session, pins: tuple[Pin, ...], now: NowLayout) -> list[PinMark]:
    """Makes a mark for each unbroken run of what a pin holds, and none for hidden history."""
    marks = []
    for pin in pins:
        if passage := passage_of(session, pin):
            marks += _passage_marks(passage, now)
            continue
        held = np.array(list(held_parts(session, [pin])), dtype=np.int64)
        segments = np.sort(now.segment_of[held])
        segments = segments[segments >= 0]
        anchored = [] if pin.rule else anchored_parts(session, pin)
        is_anchored = np.zeros(len(now.strip.edges), dtype=bool)
        is_anchored[now.segment_of[[part.index for part in anchored]]] = True
        for run in np.split(segments, np.flatnonzero(np.diff(segments) > 1) + 1):
            # A call that is held only for its result's sake needs no pin of its own.
            if len(run) and (pin.rule or is_anchored[run].any()):
                left, right = now.strip.edges[[run[0], run[-1] + 1]].tolist()
                parts = anchored or [session.parts[index] for index in now.strip.owners[run]]
                marks.append(
                    PinMark(Holds.MATCHES if pin.rule else Holds.MESSAGES, parts, left, right)
                )
    return marks


def _passage_marks(passage: Passage, now: NowLayout) -> list[PinMark]:
    part = passage.part
    if now.segment_of[part.index] < 0:
        return []
    edges = now.left[part.index], now.right[part.index]
    left, right = np.interp([passage.start, passage.end], [0, len(part.text)], edges).tolist()
    return [PinMark(Holds.PASSAGE, [part], left, right, passage)]

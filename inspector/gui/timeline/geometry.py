"""Where each part and each pin lies on the token axis, now and after pruning. No Qt."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
    """Where the parts lie now. History is left of zero, so showing it moves nothing counted."""

    def __init__(self, weights: Weights, *, with_history: bool) -> None:
        session = weights.session
        sizes = np.array(weights.sizes, dtype=np.float64)
        self.live = np.array([part.index for part in session.live], dtype=np.int64)
        unsent = [part.index for part in session.parts if with_history and not part.live]
        history = np.array(unsent, dtype=np.int64)
        widths = np.concatenate((sizes[history], [weights.overhead], sizes[self.live]))
        edges = np.concatenate(([0], np.cumsum(widths))) - sizes[history].sum()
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
        position = int(np.searchsorted(self.history, index))
        return float(self.left[self.history[position]]) if position < len(self.history) else 0.0


class AfterLayout:
    def __init__(self, now: NowLayout, plan: Plan) -> None:
        at = int(np.searchsorted(now.live, plan.cascade.note_before))
        owners = np.concatenate(([OVERHEAD], np.insert(now.live, at, NOTE)))
        parts = np.insert(plan.tokens_in_place[now.live], at, plan.note_tokens)
        widths = np.concatenate(([0, plan.cascade.weights.overhead], parts))
        self.strip = Strip(owners, np.cumsum(widths).astype(np.float64))
        self.note_middle = float(self.strip.edges[at + 1 : at + 3].mean())
        live_edges = now.strip.edges[len(now.history) :]
        self._now_edges = np.insert(live_edges, at + 1, live_edges[at + 1])

    def offset_of(self, now_offset: float) -> float:
        """Where a point of the present context ends up."""
        return float(np.interp(now_offset, self._now_edges, self.strip.edges))

    def shift_at(self, view_left: float) -> float:
        """Slides the lane so that a zoomed view shows what became of the same messages."""
        return view_left - self.offset_of(view_left) if view_left > 0 else 0.0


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

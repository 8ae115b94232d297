"""Where the pins stand on the token axis. No Qt."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from inspector.gui.timeline.geometry import NowLayout
from inspector.model.part import Part
from inspector.model.session import Session
from inspector.pruning.choices.anchors import Passage
from inspector.pruning.choices.pins import Pin, anchored_parts, held_parts, passage_of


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
    """One for each unbroken run of what a pin holds, and none for history that is not shown."""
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

"""The conversation's rows, as arrays, since each move of the slider works them out anew. No Qt.

A row is named by a key, which sorts as the rows do and means the same under every plan.
"""

from collections.abc import Iterable
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from inspector.analysis.turns import OutlinedTurn, turn_outline
from inspector.gui.state.columns import columns_of
from inspector.model import Kind, Layer, Part, Purpose, Session
from inspector.pruning import Plan

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

SPOKEN = (Kind.USER, Kind.ASSISTANT)
_SLOTS = 8
_LINE_PX, _PX_PER_CHAR, _MOST_FOLDED_CHARS, _MOST_GUESSED_PX = 28, 0.3, 8000, 1_000_000


class Slot(IntEnum):
    """What a row holds. Rows at one part's index come in this order."""

    OVERHEAD = 0
    NOTE = 1
    TRAIL = 2
    """Trail lines that stand by themselves."""
    HEADING = 3
    RUN = 4
    """Rows of one `Lot` that follow each other, folded to one line."""
    PART = 5
    """A message, or a call with its result."""


class Lot(IntEnum):
    """Why a row may fold into a run."""

    NONE = 0
    DROPPED = 1
    OVERHEAD = 2
    INJECTED = 3


def key_of(index: int, slot: Slot = Slot.PART) -> int:
    return index * _SLOTS + slot


def index_of(key: int) -> int:
    return key // _SLOTS


def slot_of(key: int) -> Slot:
    return Slot(key % _SLOTS)


class Skeleton:
    """What the rows owe to the session alone."""

    def __init__(self, session: Session, shows_history: bool) -> None:
        self.session, self.shows_history = session, shows_history
        self.outline, parts = turn_outline(session), session.parts
        columns = columns_of(session)
        self.is_live, is_shown = columns.is_live, columns.is_live | shows_history
        self.is_spoken = columns.is_of(*SPOKEN) & is_shown
        self.is_call = columns.is_of(Kind.TOOL_CALL) & is_shown
        self.shown = np.flatnonzero(is_shown)
        is_with_call = is_shown & ~self.is_spoken & self.is_call[columns.leads]
        self.lead_of = np.where(is_with_call, columns.leads, np.arange(len(parts)))
        """By part index, the part that its row starts with."""
        self.leads = self.shown[self.lead_of[self.shown] == self.shown]
        self.chars = columns.chars * is_shown
        self.row_chars = np.bincount(self.lead_of, self.chars, len(parts))
        self.is_blank = columns.is_of(Kind.REASONING) & is_shown & (columns.chars == 0)
        """Reasoning that the file holds only in encrypted form, so there is nothing to read."""
        self.lots = np.zeros(len(parts), dtype=np.int64)
        """By part index, while it is not dropped."""
        injected = (parts[index] for index in np.flatnonzero(columns.is_of(Kind.INJECTED)))
        self.lots[[part.index for part in injected if _is_aside(session, part)]] = Lot.INJECTED
        self.lots[list(session.preamble)] = Lot.OVERHEAD
        starts = [turn.span.start for turn in self.outline.turns if turn.number]
        self.turn_starts = np.array(starts, dtype=np.int64)
        self.opens_turn = np.diff(self.turn_starts.searchsorted(self.leads, "right"), prepend=0) > 0

    def is_for(self, session: Session, shows_history: bool) -> bool:
        return session is self.session and shows_history == self.shows_history

    def mask_of(self, indices: Iterable[int]) -> Mask:
        mask = np.zeros(len(self.session.parts), dtype=bool)
        mask[np.fromiter(indices, dtype=np.int64)] = True
        return mask

    def turn_at(self, index: int) -> OutlinedTurn:
        return self.outline.turns[self.outline.position_of(index)]

    def members(self, lead: int) -> list[Part]:
        pair = self.session.pair_of(self.session.parts[lead])
        return [part for part in pair if self.lead_of[part.index] == lead]


def _is_aside(session: Session, part: Part) -> bool:
    """Whether injected text is beside the conversation, as a report or an attachment is not."""
    layer = session.layers[part.index]
    return (
        part.live
        and layer in (Layer.EVIDENCE, Layer.INSTRUCTIONS)
        and part.purpose is not Purpose.REPORT
    )


class Rows:
    """The rows of the session, with what a plan drops folded away.

    `opened` and `listed` hold the leads of the open rows, and of rows whose run is open. `found`
    marks the parts with a search hit, which show even within a folded run. Blank reasoning that
    stays has a row only while it is open.
    """

    def __init__(
        self, skeleton: Skeleton, plan: Plan, opened: set[int], listed: set[int], found: Mask
    ) -> None:
        self.skeleton, self.plan, leads = skeleton, plan, skeleton.leads
        stays = np.zeros(len(skeleton.lead_of), dtype=bool)
        stays[skeleton.lead_of[skeleton.shown[~plan.is_dropped[skeleton.shown]]]] = True
        self._lots = np.where(stays, skeleton.lots, Lot.DROPPED)
        in_run = self._lots[leads] != Lot.NONE
        opens_run = in_run & (skeleton.opens_turn | (np.diff(self._lots[leads], prepend=0) != 0))
        self._run_leads, run_of_each = leads[in_run], np.cumsum(opens_run)[in_run] - 1
        self._run_of = np.full(len(stays) + 1, -1)
        """By lead. The extra entry is for a line that has no dropped row to stand at."""
        self._run_of[self._run_leads] = run_of_each
        self._run_starts = np.append(np.flatnonzero(opens_run[in_run]), in_run.sum())
        self._places, last_members = plan.line_places
        last_leads = skeleton.lead_of[last_members]
        self._run_of_line = self._run_of[
            np.where(stays[last_leads] | (last_members < 0), -1, last_leads)
        ]
        self._is_folding = self._runs_among(self._run_of_line) | (np.diff(self._run_starts) > 1)
        self._is_listed = self._runs_among(self._run_of[list(opened | listed)])
        self._is_passed_over = skeleton.is_blank & stays & ~skeleton.mask_of(opened)
        hidden = self._is_passed_over.copy()
        hidden[self._run_leads] = (self._is_folding & ~self._is_listed)[run_of_each]
        hidden[skeleton.lead_of[found]] = False
        self._arrange(
            leads[~hidden[leads]],
            np.where(
                skeleton.mask_of(opened),
                skeleton.row_chars,
                np.minimum(skeleton.chars, _MOST_FOLDED_CHARS) * (skeleton.is_spoken & stays),
            ),
            skeleton.turn_starts * _SLOTS + Slot.HEADING,
            leads[opens_run][self._is_folding] * _SLOTS + Slot.RUN,
        )

    def __len__(self) -> int:
        return len(self.keys)

    def __contains__(self, key: int) -> bool:
        return bool(len(self)) and self.key_at(self.position_of(key)) == key

    def key_at(self, position: int) -> int:
        return int(self.keys[position])

    def position_of(self, key: int) -> int:
        """A row's position, or that of the row after it, or else that of the last."""
        return min(int(self.keys.searchsorted(key)), len(self) - 1)

    def beside(self, key: int, direction: int) -> int | None:
        position = self.position_of(key) + direction
        return self.key_at(position) if 0 <= position < len(self) else None

    def nearest(self, key: int) -> int:
        """The row itself, or the one that has taken it in, or the next."""
        if key not in self and slot_of(key) in (Slot.PART, Slot.RUN):
            lead = int(self.skeleton.lead_of[min(index_of(key), len(self.skeleton.lead_of) - 1)])
            run = self.run_around(lead)
            key = key_of(lead) if key_of(lead) in self or run is None else run
        return self.key_at(self.position_of(key))

    def run_around(self, lead: int) -> int | None:
        """The key of the run that a row folds into."""
        run = self._run_of[lead]
        if run < 0 or not self._is_folding[run]:
            return None
        return key_of(int(self._run_leads[self._run_starts[run]]), Slot.RUN)

    def lot_of(self, lead: int) -> Lot:
        return Lot(self._lots[lead])

    def is_gone(self, lead: int) -> bool:
        return self.lot_of(lead) is Lot.DROPPED

    def is_listed(self, key: int) -> bool:
        return bool(self._is_listed[self._run_of[index_of(key)]])

    def leads_in(self, key: int) -> Ints:
        """The rows that a run holds."""
        run = self._run_of[index_of(key)]
        leads: Ints = self._run_leads[self._run_starts[run] : self._run_starts[run + 1]]
        return leads

    def indices_in(self, key: int) -> Ints:
        """The parts that a row stands for."""
        skeleton, index = self.skeleton, index_of(key)
        match slot_of(key):
            case Slot.PART:
                return np.array([part.index for part in self.parts_in(key)], dtype=np.int64)
            case Slot.RUN:
                return np.flatnonzero(self._run_by_part == self._run_of[index])
            case Slot.HEADING:
                span = skeleton.turn_at(index).span
                return np.add(np.flatnonzero(skeleton.is_live[span.start : span.stop]), span.start)
        return np.zeros(0, dtype=np.int64)

    def passed_over(self, first: int, last: int) -> Ints:
        """The parts between two rows that no row stands for."""
        start = index_of(first)
        return np.add(np.flatnonzero(self._is_passed_over[start : index_of(last)]), start)

    def parts_in(self, key: int) -> list[Part]:
        return self.skeleton.members(index_of(key))

    def lines_in(self, key: int) -> list[int]:
        """The positions in the plan of the trail lines that a row shows."""
        if slot_of(key) is Slot.RUN:
            is_shown = self._run_of_line == self._run_of[index_of(key)]
        else:
            is_shown = (self._run_of_line < 0) & (self._places == index_of(key))
        return list(map(int, np.flatnonzero(is_shown)))

    @property
    def note_key(self) -> int:
        return key_of(self.plan.cascade.note_before, Slot.NOTE)

    @cached_property
    def _run_by_part(self) -> Ints:
        return np.where(self.skeleton.is_live, self._run_of[self.skeleton.lead_of], -1)

    def _runs_among(self, runs: Ints) -> Mask:
        return np.bincount(runs[runs >= 0], minlength=len(self._run_starts) - 1) > 0

    def _arrange(self, leads: Ints, chars: NDArray[np.number], *others: Ints) -> None:
        places = np.flatnonzero(np.bincount(self._places[self._run_of_line < 0]))
        lines = places * _SLOTS + Slot.TRAIL
        note = np.array([self.note_key] if self.plan.steps_taken else [], dtype=np.int64)
        keys = np.concatenate((leads * _SLOTS + Slot.PART, lines, note, *others))
        order = np.argsort(keys, kind="stable")
        heights = np.full(len(keys), float(_LINE_PX))
        heights[: len(leads)] += np.minimum(chars[leads] * _PX_PER_CHAR, _MOST_GUESSED_PX)
        self.keys: Ints = keys[order]
        self.guessed_tops = np.concatenate(([0], np.cumsum(heights[order])))
        """In pixels, with one more entry for the end. Only the scroll bar relies on them."""


class SentRows(Rows):
    """The rows of the copy: each part that stays, with the note and the trail in their places."""

    def __init__(self, skeleton: Skeleton, plan: Plan) -> None:
        self.skeleton, self.plan = skeleton, plan
        self._places, _ = plan.line_places
        self._run_of_line = np.full(len(self._places), -1)
        self._run_of, self._lots = np.full(len(skeleton.lots), -1), np.zeros_like(skeleton.lots)
        self._is_passed_over = skeleton.mask_of(())
        share = plan.part_tokens / np.maximum(plan.cascade.original_tokens, 1)
        overhead = [key_of(0, Slot.OVERHEAD)] if plan.cascade.weights.overhead else []
        self._arrange(
            np.flatnonzero(skeleton.is_live & ~plan.is_dropped),
            skeleton.chars * share,
            np.array(overhead, dtype=np.int64),
        )

    def nearest(self, key: int) -> int:
        if key not in self and index_of(key) < len(self.plan.session.parts):
            line = self.plan.line_for(self.plan.session.parts[index_of(key)])
            key = key_of(line.before, Slot.TRAIL) if line else key
        return self.key_at(self.position_of(key))

    def indices_in(self, key: int) -> Ints:
        if slot_of(key) is not Slot.TRAIL:
            return super().indices_in(key)
        spans = (self.plan.lines[at].span for at in self.lines_in(key))
        under = np.concatenate([np.arange(span.start, span.stop) for span in spans])
        return np.compress(self.plan.is_dropped[under], under)

    def parts_in(self, key: int) -> list[Part]:
        return [self.plan.session.parts[index_of(key)]]

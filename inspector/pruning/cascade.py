"""Every step that the stages could take, in order and priced. It never sees a budget."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inspector.model.overlay import Drop
from inspector.pruning.choices.protection import Lock, Outline
from inspector.pruning.ledger import Filled, Ledger
from inspector.pruning.note.entries import NoteEntry, Retrieval
from inspector.pruning.session_choices import Budget
from inspector.pruning.stages.stage import Pass, Stage
from inspector.pruning.steps import Cut as Cut
from inspector.pruning.steps import Step
from inspector.pruning.trail.runs import TrailLine
from inspector.pruning.user_cuts import TURNS
from inspector.tokens.weights import Weights
from inspector.tokens.window import NEAR, Window, window_for

Counts = NDArray[np.int64]
_LEDGER_SHARE = 0.09
# The agent adds the next prompt and its reminders before it decides whether to compact.
PROMPT_ROOM = 5000


def most_tokens_after(weights: Weights, step: Step) -> float:
    """The most that the context can hold after a step, whatever the ledger lists.

    The last term covers rounding.
    """
    size = weights.total - step.saved + weights.scaled(step.note_counted)
    return size + min(weights.scaled(step.ledger_room), size * _LEDGER_SHARE) + 2


@dataclass(frozen=True, slots=True)
class Round:
    """One stage's turn."""

    stage: Stage[Any]
    enabled: bool
    steps: range
    """Its steps, as positions in `Cascade.steps` after the empty one at 0."""

    @property
    def in_pass(self) -> Pass:
        return self.stage.in_pass


@dataclass(frozen=True, eq=False)
class Cascade:
    weights: Weights
    outline: Outline
    opening_end: int
    recent_start: int
    note_before: int
    locks: dict[int, Lock]
    pinned: set[int]
    rounds: tuple[Round, ...]
    steps: tuple[Step, ...]
    """Starts with an empty step, so a position is also the number of steps taken."""
    cuts: tuple[Cut, ...]
    entries: tuple[NoteEntry, ...]
    forced_savings: dict[str, int]
    """By stage name, what its unavoidable cuts save. They go with the first step."""
    first_step: int
    """1 when there is a step that no budget can avoid: manual edits, or pins to quote."""
    refused: tuple[int, ...]
    """Parts whose manual edit is not applied, since it would touch a locked part."""
    retrieval: Retrieval | None
    ledger: Ledger | None
    lines: tuple[TrailLine, ...]
    """Every wording of the trail's lines that any step gives."""
    chosen_window: int | None = None
    with_whole_turns: "Cascade | None" = None
    """The cascade if the user had not reduced, summarised or dropped the turns that they have."""

    @cached_property
    def agents_window(self) -> Window | None:
        """The window with its compaction point, if an agent will resume the copy."""
        return window_for(self.weights, self.chosen_window) if self.weights.session.limits else None

    @property
    def forced_saving(self) -> int:
        return sum(self.forced_savings.values())

    @property
    def manual_saving(self) -> int:
        return self.steps[1].saved - self.forced_saving if self.first_step else 0

    def size_after(self, step: int, ledger_counted: int = 0) -> int:
        if not step:
            return self.weights.total
        note = self.weights.scaled(self.steps[step].note_counted + ledger_counted)
        return self._without_earlier_note - self.steps[step].saved + note

    @cached_property
    def _without_earlier_note(self) -> int:
        note = self.weights.session.note
        return self.weights.total - (self.weights.tokens[note.index] if note else 0)

    @cached_property
    def _allowances(self) -> list[int]:
        """The room that each step reserves for the ledger, in the vocabulary's tokens."""
        if self.ledger is None:
            return [0] * len(self.steps)
        sizes = np.array([self.size_after(step) for step in range(len(self.steps))])
        most = (sizes - self.weights.overhead) * _LEDGER_SHARE / self.weights.calibration.scale
        room = np.minimum(most.astype(int), [max(0, step.ledger_room) for step in self.steps])
        allowances: list[int] = np.minimum(self.ledger.wanted(len(sizes)), room).tolist()
        return allowances

    def ledger_at(self, step: int, budget: int | None) -> Filled:
        """Fills the ledger for a step.

        A step seldom lands on the budget. The ledger may use the gap to double its room.
        """
        if self.ledger is None or not step:
            return Filled()
        gap = 0 if budget is None else budget - int(self.totals[step]) - 1
        extra = min(self._allowances[step], max(0, int(gap / self.weights.calibration.scale)))
        room = min(self._allowances[step] + extra, self.steps[step].ledger_room)
        return self.ledger.fill(step, room)

    @cached_property
    def totals(self) -> Counts:
        """The size of the context after each step, if the ledger takes all of its room."""
        sizes = map(self.size_after, range(len(self.steps)), self._allowances)
        return np.fromiter(sizes, dtype=np.int64)

    @cached_property
    def _lowest_so_far(self) -> Counts:
        # A step can add more to the note than it saves, so the totals alone are not sorted.
        return np.minimum.accumulate(self.totals[self.first_step :])

    @property
    def floor(self) -> int:
        return int(self._lowest_so_far[-1])

    def tokens_for(self, budget: Budget) -> int:
        """A preset's target falls by what it would have kept of the turns that the user took out.

        So those make the copy smaller, and the other turns neither pay for them nor fill the room.
        """
        tokens = budget.tokens_of(self.weights.total, self.floor)
        if budget.cut and (usual := self.with_whole_turns):
            target = usual.tokens_for(budget)
            step = usual.steps[usual.steps_to_fit(target)]
            left = {cut.part: cut.tokens_after for cut in usual.cuts[: step.cuts_end]}
            first = self.steps[self.first_step]
            taken = (cut.part for cut in self.cuts[: first.cuts_end] if cut.stage is TURNS)
            freed = sum(left.get(index, self.weights.tokens[index]) for index in taken)
            summaries = self.weights.scaled(max(0, first.note_counted - step.note_counted))
            tokens = max(self.floor, target - freed + summaries)
        return self._clear_of_compaction(tokens) if budget.cut else tokens

    def _clear_of_compaction(self, target: int) -> int:
        """Moves a preset's target, so that the agent does not compact the copy straight away.

        Evidence goes for room to work in. Anything dearer goes only to get below the point.
        """
        window = self.agents_window
        # A smaller context may be compacted earlier, and a plan lands below its target.
        point = window and window.compacts_at(int(target * NEAR))
        if not point:
            return target
        highest = point - PROMPT_ROOM - 1
        if self.floor <= highest:
            return min(target, highest, max(int(point * NEAR), self._evidence_floor))
        step = self.steps_to_fit(target)
        spared = self.short_of_compaction(step)
        return target if spared == step else int(self._lowest_so_far[spared - self.first_step])

    def short_of_compaction(self, step: int) -> int:
        """The last step up to this one that the agent leaves alone, if it leaves the source alone.

        An agent may compact a context of one size, and not a larger one.
        """
        window = self.agents_window
        if window is None or window.is_compacted(self.weights.total + PROMPT_ROOM):
            return step
        steps = range(step, self.first_step - 1, -1)
        return next((at for at in steps if not window.is_compacted(self.size_after(at))), step)

    def steps_to_fit(self, budget: int) -> int:
        """The fewest steps that fit. If none do, those that come closest by cutting evidence."""
        if budget < self.floor:
            budget = self._evidence_floor
        return self.first_step + int(np.searchsorted(-self._lowest_so_far, -budget))

    @property
    def _evidence_floor(self) -> int:
        return int(self._lowest_so_far[self._evidence_end - self.first_step])

    @cached_property
    def _evidence_end(self) -> int:
        """The last step ahead of instructions, answers and the last resort.

        Whoever switches all else off, or picks another strategy, has asked for those.
        """
        late = (Pass.LATE, Pass.LAST_RESORT)
        ends = [r.steps.stop for r in self.rounds if r.enabled and r.in_pass not in late]
        is_layered = any(round_.in_pass is Pass.LATE for round_ in self.rounds)
        return (max(ends) if ends and is_layered else len(self.steps)) - 1

    def lines_at(self, step: int) -> Counts:
        """The positions in `lines` of those that stand after this step, in the copy's order."""
        first, end, _, _, last_member = self.line_table
        standing = np.flatnonzero((first <= step) & (step < end))
        return standing[np.argsort(last_member[standing], kind="stable")]

    @cached_property
    def line_table(self) -> Counts:
        """Five rows: each line's first step, end step, place, tokens and last member."""
        rows = [(n.first_step, n.end_step, n.before, n.tokens, n.last_member) for n in self.lines]
        return np.array(rows, dtype=np.int64).reshape(-1, 5).T

    def parts_cut_in(self, round_: Round) -> list[int]:
        """The parts that a round's stage cuts, forced cuts in another stage's step included."""
        end = self.steps[round_.steps.stop - 1].cuts_end
        return [cut.part for cut in self.cuts[:end] if cut.stage is round_.stage]

    @cached_property
    def cut_parts(self) -> Counts:
        return np.array([cut.part for cut in self.cuts], dtype=np.int64)

    @cached_property
    def cut_tokens(self) -> Counts:
        return np.array([cut.tokens_after for cut in self.cuts], dtype=np.int64)

    @cached_property
    def cut_drops(self) -> NDArray[np.bool_]:
        return np.array([isinstance(cut.change, Drop) for cut in self.cuts], dtype=bool)

    @cached_property
    def original_tokens(self) -> Counts:
        return np.array(self.weights.tokens, dtype=np.int64)

    @cached_property
    def cuts_by_part(self) -> dict[int, list[int]]:
        positions: dict[int, list[int]] = {}
        for position, cut in enumerate(self.cuts):
            positions.setdefault(cut.part, []).append(position)
        return positions

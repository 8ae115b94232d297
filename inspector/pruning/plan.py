"""A cascade stopped at one step: what the preview shows and what an export writes."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from inspector.model.overlay import DROP, Change, Insertion, Overlay, Replace, Rewrite, in_order
from inspector.model.part import Part
from inspector.model.session import Session
from inspector.pruning.cascade import PROMPT_ROOM, Cascade, Counts, Cut, Round
from inspector.pruning.ledger import Filled
from inspector.pruning.note.entries import render_note
from inspector.pruning.session_choices import Budget
from inspector.pruning.trail.runs import TrailLine, is_member

NO_CUT = -1
NOTE = -1
"""Stands for the new context note where a part's index is expected."""


@dataclass(frozen=True, eq=False)
class Plan:
    cascade: Cascade
    steps_taken: int
    budget: int | None = None

    @cached_property
    def session(self) -> Session:
        return self.cascade.weights.session

    @property
    def tokens_before(self) -> int:
        return self.cascade.weights.total

    @property
    def tokens_after(self) -> int:
        return self.cascade.size_after(self.steps_taken, self.ledger.counted)

    @cached_property
    def ledger(self) -> Filled:
        return self.cascade.ledger_at(self.steps_taken, self.budget)

    @property
    def met(self) -> bool:
        return self.budget is None or self.tokens_after <= self.budget

    @property
    def compacts_at(self) -> int | None:
        """The size from which the agent compacts the copy; None if no agent does."""
        window = self.cascade.agents_window
        return window.compacts_at(self.tokens_after) if window else None

    @property
    def compacts_at_once(self) -> bool:
        """Whether the copy, with the next prompt, reaches that size."""
        return self.compacts_at is not None and self.tokens_after + PROMPT_ROOM >= self.compacts_at

    @property
    def compaction_warning(self) -> str | None:
        window, point = self.cascade.agents_window, self.compacts_at
        if not (window and point and self.compacts_at_once):
            return None
        agent, is_assumed = self.session.format_title, window.limits.is_assumed
        is_sure = not is_assumed and self.tokens_after >= point
        advice = f" Give a budget below {point - PROMPT_ROOM:,}." if point > PROMPT_ROOM else ""
        return (
            f"{agent} {'will' if is_sure else 'may'} compact this copy at once: it has about "
            f"{self.tokens_after:,} tokens, and compaction "
            f"{'is assumed to start' if is_assumed else 'starts'} at {point:,}.{advice}"
        )

    @property
    def cuts(self) -> tuple[Cut, ...]:
        return self.cascade.cuts[: self._cuts_end]

    @property
    def _cuts_end(self) -> int:
        return self.cascade.steps[self.steps_taken].cuts_end

    @cached_property
    def last_cut(self) -> Counts:
        """By part index, the position in `cuts` of the cut that decided it, or `NO_CUT`."""
        last = np.full(len(self.session.parts), NO_CUT, dtype=np.int64)
        np.maximum.at(last, self.cascade.cut_parts[: self._cuts_end], np.arange(self._cuts_end))
        return last

    @cached_property
    def part_tokens(self) -> Counts:
        """Each part's size in the copy, by index, without the note and the trail."""
        tokens = self.cascade.original_tokens.copy()
        is_cut = self.last_cut != NO_CUT
        tokens[is_cut] = self.cascade.cut_tokens[self.last_cut[is_cut]]
        if self.replaced_note:
            tokens[self.replaced_note.index] = 0
        return tokens

    @cached_property
    def is_dropped(self) -> NDArray[np.bool_]:
        """By part index, whether it is live and yet not in the copy."""
        dropped = np.zeros(len(self.session.parts), dtype=bool)
        is_cut = self.last_cut != NO_CUT
        dropped[is_cut] = self.cascade.cut_drops[self.last_cut[is_cut]]
        if self.replaced_note:
            dropped[self.replaced_note.index] = True
        return dropped

    @cached_property
    def tokens_in_place(self) -> Counts:
        """Each part's size in the copy, with a trail line credited to the last part that it stands
        for.
        """
        _, _, _, tokens, last_members = self.cascade.line_table[:, self._standing]
        in_place = self.part_tokens.copy()
        in_place[last_members] += tokens
        return in_place

    @cached_property
    def _standing(self) -> Counts:
        return self.cascade.lines_at(self.steps_taken)

    @cached_property
    def lines(self) -> list[TrailLine]:
        """The trail: a line for each run of dropped calls, in order."""
        return [self.cascade.lines[at] for at in self._standing.tolist()]

    @property
    def line_places(self) -> tuple[Counts, Counts]:
        """Each line's `before` and its `last_member`, in the order of `lines`."""
        _, _, places, _, last_members = self.cascade.line_table
        return places[self._standing], last_members[self._standing]

    @property
    def trail_tokens(self) -> int:
        return sum(line.tokens for line in self.lines)

    @cached_property
    def trail(self) -> list[Insertion]:
        return [Insertion(line.text, line.before) for line in self.lines]

    @property
    def insertions(self) -> list[Insertion]:
        """The note and the trail, in order."""
        return in_order(self.note, self.trail)

    def in_order(self) -> Iterator[Part | Insertion]:
        """The live parts, dropped ones included, with each insertion in its place."""
        waiting = self.insertions[::-1]
        for part in self.session.live:
            while waiting and waiting[-1].before <= part.index:
                yield waiting.pop()
            yield part
        yield from reversed(waiting)

    @property
    def trail_spans(self) -> dict[str, tuple[Part, ...]]:
        """By the digest that each line's ref starts, the parts that the line stands for."""
        return {line.digest: tuple(filter(self._is_told, self._under(line))) for line in self.lines}

    def line_for(self, part: Part) -> TrailLine | None:
        """The line that stands for a dropped part, if one does."""
        at = bisect_left(self.lines, part.index, key=lambda line: line.last_member)
        is_under = at < len(self.lines) and part.index in self.lines[at].span
        return self.lines[at] if is_under and self._is_told(part) else None

    def _under(self, line: TrailLine) -> tuple[Part, ...]:
        return self.session.parts[line.span.start : line.span.stop]

    def _is_told(self, part: Part) -> bool:
        at = self.last_cut.item(part.index)
        cut = None if at == NO_CUT else self.cascade.cuts[at]
        return cut is not None and cut.change == DROP and cut.stage.leaves_trail and is_member(part)

    def parts_differing_from(self, other: "Plan") -> list[int]:
        """The parts that differ between two plans for one session.

        Across cascades, any part may.
        """
        if other.cascade is not self.cascade:
            return [part.index for part in self.session.live]
        differs = (self.last_cut != other.last_cut) | (self.part_tokens != other.part_tokens)
        return list(map(int, np.flatnonzero(differs)))

    def cuts_of(self, part: Part) -> list[Cut]:
        positions = self.cascade.cuts_by_part.get(part.index, ())
        return [self.cascade.cuts[at] for at in positions if at < self._cuts_end]

    def text_of(self, part: Part) -> str | None:
        """A part's text in the copy, or None when it is not in the copy."""
        if not part.live or part is self.replaced_note:
            return None
        if (at := self.last_cut.item(part.index)) == NO_CUT:
            return part.text
        change = self.cascade.cuts[at].change
        return change.text if isinstance(change, Replace) else None

    @cached_property
    def replaced_note(self) -> Part | None:
        return self.session.note if self.steps_taken else None

    @property
    def note_tokens(self) -> int:
        counted = self.cascade.steps[self.steps_taken].note_counted + self.ledger.counted
        return self.cascade.weights.scaled(counted)

    @cached_property
    def note(self) -> Insertion | None:
        if not self.steps_taken:
            return None
        step = self.cascade.steps[self.steps_taken]
        entries = (e for e in self.cascade.entries[: step.entries_end] if e not in step.withdrawn)
        return Insertion(render_note((*entries, *self.ledger.entries)), self.cascade.note_before)

    @cached_property
    def overlay(self) -> Overlay:
        overlay: dict[int, Change] = {cut.part: cut.change for cut in self.cuts}
        if self.replaced_note:
            overlay[self.replaced_note.index] = DROP
        return overlay

    @property
    def stopped_in(self) -> Round | None:
        return next((r for r in self.cascade.rounds if self.steps_taken in r.steps), None)

    def saved_in(self, round_: Round) -> int:
        """What a round saves. Forced cuts ride on the first step but count for their own stage."""
        steps, forced = self.cascade.steps, self.cascade.forced_saving
        first, last = round_.steps.start - 1, min(self.steps_taken, round_.steps.stop - 1)
        saved = 0
        if last > first:
            saved = steps[last].saved - (steps[first].saved if first else forced)
        own_forced = self.cascade.forced_savings.get(round_.stage.name, 0)
        return saved + own_forced if self.steps_taken else saved

    def rewrite(self, new_id: str) -> Rewrite:
        weights = self.cascade.weights
        context_before = weights.overhead + np.concatenate(([0], np.cumsum(self.part_tokens)))
        context_before[self.cascade.note_before :] += self.note_tokens
        _, _, places, tokens, _ = self.cascade.line_table[:, self._standing]
        context_before += np.bincount(places, tokens, len(context_before)).cumsum().astype(np.int64)
        sizes, scale = context_before.tolist(), weights.calibration.scale
        return Rewrite(self.overlay, self.note, sizes, scale, new_id, trail=self.trail)


def plan_for(cascade: Cascade, budget: Budget | None) -> Plan:
    """The shortest run of steps that fits."""
    if budget is None:
        first, last = cascade.first_step, len(cascade.steps) - 1
        step = last if cascade.totals[last] < cascade.totals[first] else first
        return Plan(cascade, cascade.short_of_compaction(step))
    tokens = cascade.tokens_for(budget)
    return Plan(cascade, cascade.steps_to_fit(tokens), tokens)


def plan_after(cascade: Cascade, round_: Round, budget: int | None = None) -> Plan:
    """The session as one round leaves it, wherever the budget would stop."""
    steps = round_.steps.stop - 1
    return Plan(cascade, steps, budget)

"""Runs the stages. They only suggest; this widens, rejects and prices what they suggest."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from inspector.model.labels import one_line, short_path
from inspector.model.overlay import DROP, Change, Replace
from inspector.model.part import Action, Kind, Part
from inspector.model.progress import Progress, no_progress
from inspector.pruning import manual
from inspector.pruning.cascade import Cascade, Pass, Round, most_tokens_after
from inspector.pruning.choices import Budget, Choices, Strategy
from inspector.pruning.ledger import Ledger
from inspector.pruning.note import (
    Entry,
    GrowingNote,
    Retrieval,
    Section,
    parse_note,
)
from inspector.pruning.pin_carrying import pin_records, quoted_entries
from inspector.pruning.pins import held_parts
from inspector.pruning.protection import Lock, locks_for, outline_of
from inspector.pruning.stage import Draft, Reach, Stage, Suggestion
from inspector.pruning.stages import reasoning
from inspector.pruning.steps import Cut, Step
from inspector.pruning.strategies import protection_for, schedule_for
from inspector.pruning.summary_carrying import carried_over
from inspector.pruning.working_set import current_views, working_set
from inspector.tokens.weights import Weights

_MOST_FILES_NAMED = 30
_REBUILT_SECTIONS = (Section.PINNED, Section.PINS, Section.NAMES)
_OUTCOMES = frozenset(Kind) - {Kind.REASONING}
_BOUND_REASON = "this model refuses signed reasoning once anything before it has changed"


def run_cascade(
    weights: Weights,
    choices: Choices,
    progress: Progress = no_progress,
    retrieval: Retrieval | None = None,
    only_for: Budget | None = None,
) -> Cascade:
    """With `only_for`, it leaves out the last steps, which a plan for that budget cannot need."""
    budget = only_for.tokens_of(weights.total) if only_for else None
    return _Runner(weights, choices, retrieval).run(progress, budget)


def empty_cascade(weights: Weights, choices: Choices) -> Cascade:
    """Says what is protected and pinned, and has no step."""
    session, protection = weights.session, protection_for(choices)
    outline = outline_of(session, manual.end_of(session, choices))
    pinned = held_parts(session, choices.pins)
    return Cascade(
        weights=weights,
        outline=outline,
        opening_end=outline.opening_end(protection),
        recent_start=outline.recent_start(protection),
        note_before=outline.opening_end(protection),
        locks=locks_for(session, outline, protection, pinned),
        pinned=pinned,
        rounds=(),
        steps=(Step(cuts_end=0, entries_end=0, saved=0, note_counted=0),),
        cuts=(),
        entries=(),
        forced_saving=0,
        first_step=0,
        refused=(),
        retrieval=None,
        ledger=None,
    )


class _Runner:
    def __init__(self, weights: Weights, choices: Choices, retrieval: Retrieval | None) -> None:
        self.weights, self.session, self.choices = weights, weights.session, choices
        self.retrieval = retrieval
        self.outline = outline_of(self.session, manual.end_of(self.session, choices))
        self.protection = protection_for(choices)
        self.pinned = held_parts(self.session, choices.pins)
        self.locks = locks_for(self.session, self.outline, self.protection, self.pinned)
        self.edited: set[int] = set()
        self.refused: list[int] = []
        self.draft = Draft(weights, self.outline, list(weights.tokens), retrieval is not None)
        self.steps = [Step(cuts_end=0, entries_end=0, saved=0, note_counted=0)]
        self.cuts: list[Cut] = []
        self.saved = 0
        self.note = GrowingNote(weights.scales.count)
        self.files_shown_by = self._files_shown_by()

    def run(self, progress: Progress, budget: int | None) -> Cascade:
        protection = self.protection
        note_before = self._note_position()
        quotes_changed = self._open_note()
        self._drop_bound_reasoning(note_before)
        forced_saving = self.saved
        self._apply_edits()
        if quotes_changed or self.edited or self.choices.redactions:
            self._close_step()
        first_step = len(self.steps) - 1
        self.draft.held = self.locks.keys() | self.edited
        scopes = self._scopes()
        rounds = []
        schedule = schedule_for(self.choices)
        for number, (in_pass, stage, settings) in enumerate(schedule):
            progress("Planning cuts", number / len(schedule))
            first = len(self.steps)
            self.draft.scope = scopes[in_pass]
            if settings.enabled and not self._surely_fits(budget):
                for suggestion in stage.suggest(self.draft, settings):
                    self._consider(stage, suggestion)
                    if self._surely_fits(budget):
                        break
                # With nothing else cut before it, the reasoning is a step of its own.
                if stage is reasoning.STAGE and len(self.steps) == 1 and forced_saving:
                    self._close_step()
            rounds.append(Round(stage, in_pass, settings.enabled, range(first, len(self.steps))))
        return Cascade(
            weights=self.weights,
            outline=self.outline,
            opening_end=self.outline.opening_end(protection),
            recent_start=self.outline.recent_start(protection),
            note_before=note_before,
            locks=self.locks,
            pinned=self.pinned,
            rounds=tuple(rounds),
            steps=tuple(self.steps),
            cuts=tuple(self.cuts),
            entries=tuple(self.note.entries),
            forced_saving=forced_saving,
            first_step=first_step,
            refused=tuple(self.refused),
            retrieval=self.retrieval,
            ledger=self._ledger(),
        )

    def _surely_fits(self, budget: int | None) -> bool:
        if budget is None or len(self.steps) == 1:
            return False
        return most_tokens_after(self.weights, self.steps[-1]) <= budget

    def _ledger(self) -> Ledger | None:
        if self.choices.strategy is not Strategy.CASCADE:
            return None
        return Ledger(self.weights, self.steps, self.cuts, list(self.note.entries), self.edited)

    def _open_note(self) -> bool:
        """True when the note must be written even if nothing is cut."""
        session, end = self.session, self.outline.end
        earlier = list(parse_note(session.note.text)) if session.note else []
        quoted = quoted_entries(session, self.choices.pins, end)
        self.note.add(quoted)
        if self.retrieval:
            earlier = [entry for entry in earlier if entry.section is not Section.RETRIEVAL]
            self.note.add([Entry(Section.RETRIEVAL, self.retrieval.instruction)])
        kept = [entry for entry in earlier if entry.section not in _REBUILT_SECTIONS]
        most_tokens = dict(self.choices.settings("summary"))["most_tokens"]
        self.note.add(carried_over(self.weights, kept, most_tokens))
        self.note.add(pin_records(session, self.choices.pins, end))
        return set(quoted) != {entry for entry in earlier if entry.section is Section.PINNED}

    def _apply_edits(self) -> None:
        """They need not save anything, and no stage touches what they leave."""
        for stage, suggestion in manual.overriding(self.draft, self.choices):
            changes = self._widened(suggestion)
            self.locks = {i: lock for i, lock in self.locks.items() if i not in changes}
            self._take(stage, suggestion, self._priced(stage, suggestion, changes))
            self.edited.update(changes)
        self.draft.scope = self._middle()
        for suggestion in manual.suggestions(self.draft, self.choices, self.outline.end):
            changes = self._widened(suggestion)
            if any(index in self.locks for index in changes):
                self.refused += suggestion.overlay
            elif changes:
                self._take(
                    manual.STAGE, suggestion, self._priced(manual.STAGE, suggestion, changes)
                )
                self.edited.update(changes)
        for index in manual.vetoed_parts(self.session, self.choices) - self.edited:
            self.locks.setdefault(index, Lock.VETO)

    def _middle(self) -> list[Part]:
        taken = self.locks.keys() | self.edited
        return [part for part in self.session.live if part.index not in taken]

    def _scopes(self) -> dict[Pass, list[Part]]:
        middle = self._middle()
        working = working_set(self.weights, middle, self.outline.end)
        return {
            Pass.WHOLE: middle,
            Pass.OLDER: [part for part in middle if part.index not in working],
            Pass.WORKING_SET: [part for part in middle if part.index in working],
            Pass.LAST_RESORT: middle,
        }

    def _note_position(self) -> int:
        position = self.outline.opening_end(self.protection)
        if self.session.note and self.session.note.index < position:
            return self.session.note.index
        # A system message in mid-conversation must stay right ahead of the response.
        opening = [part for part in self.session.live if part.index < position]
        if any(part.kind is not Kind.SYSTEM for part in opening):
            while opening[-1].kind is Kind.SYSTEM:
                position = opening.pop().index
        return position

    def _drop_bound_reasoning(self, first_change: int) -> None:
        """The note is itself a change, so any export at all voids the signatures after it."""
        if not self.weights.scales.profile.binds_reasoning:
            return
        for part in self.session.live:
            if part.kind is Kind.REASONING and part.sealed_chars and part.index >= first_change:
                self._record(Cut(part.index, DROP, 0, reasoning.STAGE, _BOUND_REASON))
        if self.cuts:
            self.note.add([Entry(Section.CUTS, reasoning.STAGE.told_to_model)])

    def _consider(self, stage: Stage[Any], suggestion: Suggestion) -> None:
        changes = self._widened(suggestion)
        if not self.draft.held.isdisjoint(changes):
            return
        cuts = self._priced(stage, suggestion, changes)
        if sum(self.draft.tokens[cut.part] - cut.tokens_after for cut in cuts) > 0:
            self._take(stage, suggestion, cuts)
            self._close_step()

    def _priced(
        self, stage: Stage[Any], suggestion: Suggestion, changes: dict[int, Change]
    ) -> list[Cut]:
        return [
            Cut(index, change, self._price(index, change), stage, suggestion.reason)
            for index, change in sorted(changes.items())
        ]

    def _take(self, stage: Stage[Any], suggestion: Suggestion, cuts: list[Cut]) -> None:
        for cut in cuts:
            self._record(cut)
        self.note.add([Entry(Section.CUTS, stage.told_to_model), *suggestion.entries])
        if stage.reach is not Reach.LOSSLESS:
            self.note.add(entry for cut in cuts for entry in self.files_shown_by.get(cut.part, ()))

    def _widened(self, suggestion: Suggestion) -> dict[int, Change]:
        """A drop takes the rest of its pair along, and reasoning that would lead to nothing."""
        session, gone = self.session, self.draft.dropped
        changes = dict(suggestion.overlay)
        dropped = (session.parts[index] for index, change in changes.items() if change == DROP)
        for pair in session.pairs_of(dropped):
            changes.update({part.index: DROP for part in pair})
        written = [
            session.parts[index]
            for index, change in changes.items()
            if change == DROP and session.parts[index].response is not None
        ]
        for part in {part.response: part for part in written}.values():
            if all(changes.get(p.index) == DROP for p in self.draft.left_beside(part, _OUTCOMES)):
                thoughts = self.draft.left_beside(part, (Kind.REASONING,))
                changes.update({thought.index: DROP for thought in thoughts})
        for part in written:
            if part.kind is not Kind.REASONING:
                response = session.response_of(part)
                position = bisect_left(response, part.index, key=lambda member: member.index)
                while position and response[position - 1].tied_to_next:
                    position -= 1
                    changes[response[position].index] = DROP
        return {index: change for index, change in changes.items() if index not in gone}

    def _price(self, index: int, change: Change) -> int:
        if isinstance(change, Replace):
            return self.weights.price(self.session.parts[index], change.text)
        return 0

    def _record(self, cut: Cut) -> None:
        self.cuts.append(cut)
        self.saved += self.draft.tokens[cut.part] - cut.tokens_after
        self.draft.tokens[cut.part] = cut.tokens_after
        if isinstance(cut.change, Replace):
            self.draft.texts[cut.part] = cut.change.text
        else:
            self.draft.dropped.add(cut.part)

    def _close_step(self) -> None:
        self.steps.append(
            Step(len(self.cuts), len(self.note.entries), self.saved, self.note.counted)
        )

    def _files_shown_by(self) -> dict[int, list[Entry]]:
        """For each part that shows a recently used file as it stands, the entry naming the file."""
        shown: dict[int, list[Entry]] = {}
        for path, view in list(current_views(self.session).items())[-_MOST_FILES_NAMED:]:
            name = one_line(short_path(path, self.session.working_folder), 200)
            for part in self._showing(view):
                shown.setdefault(part.index, []).append(Entry(Section.FILES, name))
        return shown

    def _showing(self, view: list[Part]) -> Iterator[Part]:
        for call in view:
            is_read = call.tool is not None and call.tool.action is not Action.WRITE
            yield from self.session.pair_of(call) if is_read else (call,)

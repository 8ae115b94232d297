"""Runs the stages. They only suggest; this widens, rejects and prices what they suggest."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from msgspec import structs

from inspector.model.layers import Layer
from inspector.model.overlay import DROP, Change, Overlay, Replace
from inspector.model.part import Kind, Part
from inspector.model.progress import Progress, no_progress
from inspector.pruning import turn_cuts, user_cuts
from inspector.pruning.cascade import Cascade, Round, most_tokens_after
from inspector.pruning.choices.edits import EditKind
from inspector.pruning.choices.pins import held_parts
from inspector.pruning.choices.protection import Lock, locks_for, outline_of
from inspector.pruning.companions import widened, with_ended_work
from inspector.pruning.ledger import Ledger
from inspector.pruning.need.evidence import working_set
from inspector.pruning.note.cuts_told import CutsTold
from inspector.pruning.note.entries import GrowingNote, NoteEntry, Retrieval, Section, parse_note
from inspector.pruning.note.files_to_read import files_to_read
from inspector.pruning.note.pin_entries import pin_records, quoted_entries
from inspector.pruning.note.supplement import still_open
from inspector.pruning.session_choices import Budget, Choices, Strategy
from inspector.pruning.stages.evidence.agent_shortened import lasting_cuts
from inspector.pruning.stages.reason import Effect
from inspector.pruning.stages.registry import STAGES
from inspector.pruning.stages.stage import Draft, Pass, Stage, Suggestion, dropping
from inspector.pruning.steps import NO_STEP, Cut, Step
from inspector.pruning.strategies import STRATEGIES, protection_for, schedule_for
from inspector.pruning.supports import needed_supports, sparing_supports
from inspector.pruning.trail.runs import TrailLine
from inspector.tokens.weights import Weights

_REBUILT_SECTIONS = (Section.PINNED, Section.PINS, Section.NAMES, Section.FILES)
# In a huge session, small cuts share a step, so that a line is not worded again for each.
_MOST_STEPS = 4000


def run_cascade(
    weights: Weights,
    choices: Choices,
    progress: Progress = no_progress,
    retrieval: Retrieval | None = None,
    only_for: Budget | None = None,
    with_whole_turns: Cascade | None = None,
) -> Cascade:
    """Runs the stages, and returns every step that they could take, priced.

    With `only_for`, it leaves out the last steps, which a plan for that budget cannot need.
    `with_whole_turns` is the cascade of `choices.with_whole_turns()`, if that is known already.
    """
    budget = only_for.tokens_of(weights.total) if only_for and not only_for.cut else None
    cascade = _Runner(weights, choices, retrieval).run(progress, budget)
    if budget is not None or choices.same_cascade(usual := choices.with_whole_turns()):
        return cascade
    whole = with_whole_turns or _Runner(weights, usual, retrieval).run(progress, None)
    return replace(cascade, with_whole_turns=whole)


def empty_cascade(weights: Weights, choices: Choices) -> Cascade:
    """Says what is protected and pinned, and has no step."""
    session, protection = weights.session, protection_for(choices)
    outline = outline_of(session, user_cuts.end_of(session, choices))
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
        steps=(NO_STEP,),
        cuts=(),
        entries=(),
        forced_savings={},
        first_step=0,
        refused=(),
        retrieval=None,
        ledger=None,
        lines=(),
        chosen_window=choices.window,
    )


class _Runner:
    def __init__(self, weights: Weights, choices: Choices, retrieval: Retrieval | None) -> None:
        self.weights, self.session, self.choices = weights, weights.session, choices
        self.retrieval = retrieval
        self.outline = outline_of(self.session, user_cuts.end_of(self.session, choices))
        self.protection = protection_for(choices)
        self.pinned = held_parts(self.session, choices.pins)
        self.locks = locks_for(self.session, self.outline, self.protection, self.pinned)
        self.edited: set[int] = set()
        self.refused: list[int] = []
        self.draft = Draft(weights, self.outline, list(weights.tokens), retrieval is not None)
        self.steps = [NO_STEP]
        self.cuts: list[Cut] = []
        self.saved = 0
        self.note = GrowingNote(weights.scales.count)
        self.earlier = list(parse_note(self.session.note.text)) if self.session.note else []
        self.told = CutsTold(self.note, self.earlier)
        self.files = files_to_read(self.session, self.earlier)
        self.unclosed = False
        """Whether there are cuts that no step holds yet."""
        self.saved_at_last_step = 0

    def run(self, progress: Progress, budget: int | None) -> Cascade:
        protection = self.protection
        note_before = self._note_position()
        quotes_changed = self._open_note()
        forced = self._apply_forced(note_before)
        self._apply_edits()
        self.draft.held = self.locks.keys() | self.edited
        self._apply_turn_edits()
        for stage, suggestion in lasting_cuts(self.draft):
            before = self.saved
            self._take(stage, suggestion, self._priced(stage, suggestion, suggestion.overlay))
            forced[stage.name] = forced.get(stage.name, 0) + self.saved - before
        if quotes_changed or self.edited or self.choices.redactions:
            self._close_step()
            self._charge_for_trail()
        first_step = len(self.steps) - 1
        scopes = self._scopes()
        rounds = []
        schedule = schedule_for(self.choices)
        for number, (stage, settings) in enumerate(schedule):
            progress("Planning cuts", number / len(schedule))
            first = len(self.steps)
            self.draft.scope = scopes[stage.in_pass]
            if settings.enabled and not self._surely_fits(budget):
                for suggestion in stage.suggest(self.draft, settings):
                    self._consider(stage, suggestion)
                    if self._surely_fits(budget):
                        break
                # With nothing else cut before it, what a stage forces is a step of its own.
                is_due = len(self.steps) == 1 and stage.forces and forced.get(stage.name)
                if is_due or self.unclosed:
                    self._close_step()
            self._charge_for_trail()
            rounds.append(Round(stage, settings.enabled, range(first, len(self.steps))))
        lines = self.draft.trail.finish()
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
            forced_savings=forced,
            first_step=first_step,
            refused=tuple(self.refused),
            retrieval=self.retrieval,
            chosen_window=self.choices.window,
            ledger=self._ledger(lines),
            lines=lines,
        )

    def _surely_fits(self, budget: int | None) -> bool:
        if budget is None or len(self.steps) == 1:
            return False
        # The trail only adds to the size, so its price can wait until all else fits.
        if most_tokens_after(self.weights, self.steps[-1]) > budget:
            return False
        self._charge_for_trail()
        return most_tokens_after(self.weights, self.steps[-1]) <= budget

    def _ledger(self, lines: Iterable[TrailLine]) -> Ledger | None:
        if self.choices.strategy is not Strategy.CASCADE or not self.choices.ledger:
            return None
        entries = list(self.note.entries)
        reduced = turn_cuts.edited_parts(self.session, self.choices, EditKind.REDUCE)
        unwanted = self.edited.difference(part.index for part in reduced)
        return Ledger(self.weights, self.steps, self.cuts, entries, unwanted, lines)

    def _open_note(self) -> bool:
        """Starts the note, and returns whether it must be written even if nothing is cut."""
        session, end, earlier = self.session, self.outline.end, self.earlier
        quoted = quoted_entries(session, self.choices.pins, end)
        self.note.add(quoted)
        if self.retrieval:
            earlier = [entry for entry in earlier if entry.section is not Section.RETRIEVAL]
            self.note.add([NoteEntry(Section.RETRIEVAL, self.retrieval.instruction)])
        kept = [e for e in still_open(session, earlier) if e.section not in _REBUILT_SECTIONS]
        for stage in STAGES.values():
            if stage.carries_over:
                kept = stage.carries_over(self.weights, kept, self.choices.settings(stage.name))
        self.note.add(kept)
        self.note.add(self.files.carried)
        self.note.add(pin_records(session, self.choices.pins, end))
        return set(quoted) != {entry for entry in earlier if entry.section is Section.PINNED}

    def _apply_edits(self) -> None:
        """Makes the user's own cuts, and sets the locks that follow from the choices.

        They need not save anything, and no stage touches what they leave.
        """
        for stage, suggestion in user_cuts.overriding(self.draft, self.choices):
            changes = widened(self.draft, suggestion)
            self.locks = {i: lock for i, lock in self.locks.items() if i not in changes}
            self._take(stage, suggestion, self._priced(stage, suggestion, changes))
            self.edited.update(changes)
        for stage, asked in user_cuts.suggestions(self.draft, self.choices):
            suggestion = sparing_supports(self.draft, asked, leaves_trail=False)
            self.refused += asked.overlay.keys() - suggestion.overlay.keys()
            changes = widened(self.draft, suggestion)
            is_locked = any(index in self.locks for index in changes)
            if is_locked or needed_supports(self.draft, changes, leaves_trail=False):
                self.refused += suggestion.overlay
            elif changes:
                self._take(stage, suggestion, self._priced(stage, suggestion, changes))
                self.edited.update(changes)
        for index in user_cuts.vetoed_parts(self.session, self.choices) - self.edited:
            self.locks.setdefault(index, Lock.VETO)
        if STRATEGIES[self.choices.strategy].keeps_open_work:
            for part in self._middle():
                if self.session.layers[part.index] is Layer.OPEN_WORK:
                    self.locks[part.index] = Lock.OPEN_WORK

    def _apply_turn_edits(self) -> None:
        stage, before = user_cuts.TURNS, len(self.cuts)
        for suggestion in turn_cuts.suggestions(self.draft, self.choices, self.locks):
            cuts = self._priced(stage, suggestion, suggestion.overlay)
            self._take_with_trail(stage, suggestion, cuts)
        self._join_outdated_lines(stage)
        self.edited.update(cut.part for cut in self.cuts[before:])
        self.draft.held.update(self.edited)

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
            Pass.LATE: middle,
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

    def _apply_forced(self, first_change: int) -> dict[str, int]:
        """Makes the cuts that no copy can avoid, and returns their savings by stage name.

        The note is itself a change, so any export at all needs them.
        """
        savings = {}
        for stage in STAGES.values():
            before = self.saved
            for suggestion in stage.forces(self.draft, first_change) if stage.forces else ():
                self._take(stage, suggestion, self._priced(stage, suggestion, suggestion.overlay))
                savings[stage.name] = self.saved - before
        return savings

    def _consider(self, stage: Stage[Any], offered: Suggestion) -> None:
        is_by_need = stage.in_pass in (Pass.OLDER, Pass.WORKING_SET)
        if not (suggestion := with_ended_work(self.draft, offered) if is_by_need else offered):
            return
        suggestion = sparing_supports(self.draft, suggestion, leaves_trail=stage.leaves_trail)
        changes = widened(self.draft, suggestion)
        if not self.draft.held.isdisjoint(changes):
            return
        if needed_supports(self.draft, changes, leaves_trail=stage.leaves_trail):
            return
        cuts = self._priced(stage, suggestion, changes)
        saving = sum(self.draft.tokens[cut.part] - cut.tokens_after for cut in cuts)
        # The line for a first small call may cost more than it saves, but then serves the next.
        if saving <= 0 and not suggestion.shortens:
            return
        self._take_with_trail(stage, suggestion, cuts)
        self._join_outdated_lines(stage)
        is_large = self.saved - self.saved_at_last_step >= self.weights.total // _MOST_STEPS
        if is_large or suggestion.shortens:
            self._close_step()

    def _join_outdated_lines(self, stage: Stage[Any]) -> None:
        if outdated := self.draft.trail.outdated_lines():
            joining = dropping(outdated, "told again by a new line")
            self._take_with_trail(stage, joining, self._priced(stage, joining, joining.overlay))

    def _take_with_trail(self, stage: Stage[Any], suggestion: Suggestion, cuts: list[Cut]) -> None:
        trail, self.unclosed = self.draft.trail, True
        self._take(stage, suggestion, cuts)
        for cut in cuts:
            if cut.change == DROP:
                trail.drop(self.session.parts[cut.part], stage.leaves_trail)
        if suggestion.shortens:
            trail.shorten(*suggestion.shortens)

    def _priced(self, stage: Stage[Any], suggestion: Suggestion, changes: Overlay) -> list[Cut]:
        return [
            Cut(index, change, self._price(index, change), stage, suggestion.reason)
            for index, change in sorted(changes.items())
        ]

    def _take(self, stage: Stage[Any], suggestion: Suggestion, cuts: list[Cut]) -> None:
        for cut in cuts:
            self._record(cut)
        effect = suggestion.reason.effect
        left = {c.part for c in cuts if effect is Effect.SHORTENED and c.change != DROP}
        replaced = (cut.part for cut in cuts if cut.part not in left)
        self.told.tell(stage.told_by_effect.get(effect, stage.told_to_model), left, replaced)
        self.note.add(suggestion.entries)
        if stage.in_pass is not Pass.WHOLE:
            self.note.add(entry for cut in cuts for entry in self.files.by_part.get(cut.part, ()))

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
        self.draft.trail.settle(len(self.steps))
        note, saved = self.note, self.saved
        self.steps.append(
            Step(len(self.cuts), len(note.entries), saved, note.counted, note.room, note.withdrawn)
        )
        self.unclosed, self.saved_at_last_step = False, saved

    def _charge_for_trail(self) -> None:
        """Takes the trail's lines off the savings of the steps that have been closed since."""
        for number, tokens in self.draft.trail.priced_steps().items():
            step = self.steps[number]
            self.steps[number] = structs.replace(step, saved=step.saved - tokens)

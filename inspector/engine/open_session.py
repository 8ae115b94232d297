"""The open session that every front end drives."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from inspector.engine.caches import fill_for_showing, free_workings, weigh_for_pruning
from inspector.engine.choosing import Choosing
from inspector.engine.derived import (
    Derived,
    derive,
    prepare,
    uncut,
    with_matches_redacted,
    with_redactions,
    with_suggested_pins,
)
from inspector.engine.export import (
    CopyT,
    Exported,
    export_plan,
    free_name,
    hand_over,
    install_plan,
    kept_name,
    new_session_id,
    supplement_summary,
)
from inspector.engine.opened_file import OpenedFile, in_memory, open_file, open_named
from inspector.engine.persistence import ChoiceStore
from inspector.engine.redaction.anchor_moves import without_values
from inspector.engine.redaction.haystack import Haystack
from inspector.engine.starting_choices import (
    SavedUse,
    Start,
    choices_for_copy,
    idle_rules,
)
from inspector.errors import InspectorError
from inspector.jsonfile.document import ReadOptions
from inspector.model.progress import Progress, no_progress
from inspector.model.session import Installation, Session
from inspector.pruning.cascade import Cascade
from inspector.pruning.choices.pins import Pin
from inspector.pruning.choices.redactions import Redaction
from inspector.pruning.note.entries import Retrieval
from inspector.pruning.note.supplement import Room, Supplement
from inspector.pruning.plan import Plan, plan_for
from inspector.pruning.session_choices import Budget, Choices
from inspector.store.archive import Archive
from inspector.summarising.own_agent import Summariser
from inspector.tokens.weights import Weights, estimate, weigh

Derivation = Callable[[Progress], Derived]
"""Slow work that changes nothing in the session, so that any thread may run it."""
BatchPreview = Callable[[OpenedFile, Choices, Progress], Derived]
"""Derives what a connected agent's next batch would make of a file and the choices."""

# Less text is counted too quickly for an estimate to be more than a flicker.
LEAST_ESTIMATED_TOKENS = 200_000


class OpenSession(Choosing):
    """A session, the choices made about it, and the plan and the copies that follow from them.

    Choosing is quick, and leaves `derived` behind until the cascade has run again. A command runs
    it with `settle`. The window runs a `derivation` on another thread and hands `take` the result.
    """

    def __init__(self, opened: OpenedFile, start: Start, *, is_estimate: bool = False) -> None:
        super().__init__(opened, start)
        self._newest = opened
        """The file as last read, which `opened` becomes with its cascade."""
        self.is_estimate = is_estimate
        """The sizes go by the length of the texts, and no cut is planned yet."""
        self.batch_preview: BatchPreview | None = None
        """While it is set, `derivation` gives the next batch, and the settings have no say."""
        self._start = start
        self._derived = self._begun.basis
        self._is_derived = False
        self._plan: tuple[Budget | None, Plan] | None = None
        self._copy_id = new_session_id()

    @classmethod
    def of_file(
        cls,
        path: Path,
        options: ReadOptions | None = None,
        start: Start = Start(),  # noqa: B008
        progress: Progress = no_progress,
        *,
        for_pruning: bool = True,
    ) -> "OpenSession":
        """Reads and counts a file. No stage runs until a plan is asked for.

        With `for_pruning`, what the stages will need is read while the tokens are counted.
        """
        count = weigh_for_pruning if for_pruning else weigh
        return cls(open_file(path, options, progress, count), start)

    @classmethod
    def named(
        cls, name: Path, options: ReadOptions, start: Start, *, for_pruning: bool = True
    ) -> "OpenSession":
        """As `of_file`, for a file, a listed session's id or its start, or `latest`."""
        return cls(open_named(name, options, weigh_for_pruning if for_pruning else weigh), start)

    @classmethod
    def for_pinning(cls, name: Path, options: ReadOptions) -> "OpenSession":
        """As `named`, with its saved choices, which must be readable. It counts only if it must."""
        session = cls(open_named(name, options, estimate), Start(), is_estimate=True)
        if unreadable := session.opening_remarks():
            raise InspectorError(" ".join(unreadable))
        if session.choices.redactions or session.choices.repairs:
            # Pins name the messages as these leave them.
            session.settle()
        return session

    @classmethod
    def at_first_sight(
        cls,
        path: Path,
        options: ReadOptions,
        progress: Progress = no_progress,
        start: Start = Start(),  # noqa: B008
    ) -> "OpenSession":
        """Reads a file and only estimates its sizes, for a front end that shows it at once."""
        return cls(open_file(path, options, progress, estimate), start, is_estimate=True)

    @classmethod
    def of_messages(
        cls,
        weights: Weights,
        settings: Choices,
        pins: tuple[Pin, ...] = (),
        retrieval: Retrieval | None = None,
    ) -> "OpenSession":
        """Opens a conversation that is held in memory. Nothing is saved for it."""
        settings = settings.but(archive=retrieval is not None)
        return cls(in_memory(weights), Start(settings, SavedUse.NOTHING, pins, retrieval))

    # What follows from the choices

    @property
    def path(self) -> Path:
        return self.opened.path

    @property
    def is_worth_estimating(self) -> bool:
        """Whether counting takes a while, and an estimate shows no text that the choices change."""
        is_changed = self.choices.redactions or self.choices.repairs
        return self.opened.weights.total >= LEAST_ESTIMATED_TOKENS and not is_changed

    @property
    def derived(self) -> Derived:
        """The latest derivation; before the first, one that cuts nothing."""
        return self._derived or self._uncut

    @cached_property
    def _uncut(self) -> Derived:
        return uncut(self.opened, self.choices)

    @property
    def cascade(self) -> Cascade:
        return self.derived.cascade

    @property
    def weights(self) -> Weights:
        """The session with its sizes, as repairs and redactions leave it."""
        return self._derived.cascade.weights if self._derived else self.opened.weights

    @property
    def session(self) -> Session:
        return self.weights.session

    @property
    def is_settled(self) -> bool:
        """Whether `plan` reflects the choices and the file as last read."""
        return self._is_derived and self.derived.serves(self._newest, self.choices)

    @property
    def shows_batch(self) -> bool:
        """Whether `plan` is that of a connected agent's next batch."""
        return self.batch_preview is not None and self.derived.is_batch

    @property
    def settings(self) -> Choices:
        """The choices whose budget, protection and stages the plan follows."""
        return self.derived.choices if self.shows_batch else self.choices

    @property
    def plan(self) -> Plan:
        """The latest cascade, stopped at the chosen budget."""
        budget, known = self.settings.budget, self._plan
        if not known or known[0] != budget or known[1].cascade is not self.cascade:
            known = self._plan = budget, plan_for(self.cascade, budget)
        return known[1]

    @property
    def unpruned_plan(self) -> Plan:
        """The user's own edits, repairs and redactions, and no stage's cut."""
        return Plan(self.cascade, self.cascade.first_step)

    def opening_remarks(self) -> list[str]:
        """Says where the starting choices are not what was asked for, or do nothing."""
        return [*self._begun.remarks, *idle_rules(self.opened.weights.session, self._start.pins)]

    def warnings(self) -> list[str]:
        """Names each choice that does not do what it was made for."""
        return self.derived.warnings()

    def _without_redacted(self, choices: Choices) -> Choices:
        return without_values(choices, self._derived.redacted if self._derived else ())

    def take_file(self, opened: OpenedFile) -> None:
        """Takes the same file, read again. It is shown once a derivation has been taken."""
        self._newest, self._store = opened, ChoiceStore(opened)

    # Deriving

    def settle(self, progress: Progress = no_progress) -> Plan:
        """Brings the plan up to date on this thread, running the stages only as far as needed."""
        if not self.is_settled:
            self.take(self._derivation(self.choices.budget)(progress))
        return self.plan

    def derivation(self) -> Derivation:
        """The work that gives the whole cascade for the present choices, ready to be shown."""
        work = self._derivation(None, self.batch_preview)
        return lambda progress: fill_for_showing(work(progress))

    def _derivation(self, only_for: Budget | None, batch: BatchPreview | None = None) -> Derivation:
        opened, choices, is_estimate = self._newest, self.choices, self.is_estimate
        earlier, retrieval = self._reusable, self._start.retrieval

        def work(progress: Progress) -> Derived:
            counted = opened
            if is_estimate:
                weights = weigh_for_pruning(opened.weights.session, progress)
                counted = replace(opened, weights=weights)
            if batch:
                return batch(counted, choices, progress)
            return derive(counted, choices, earlier, progress, only_for, retrieval)

        return work

    @property
    def _reusable(self) -> Derived | None:
        return self._derived if self._newest is self.opened else None

    def take(self, derived: Derived) -> None:
        """Shows the result of a derivation. The choices may have moved on since it began."""
        if self.is_estimate:
            self._newest, self.is_estimate = derived.opened, False
        self.opened, self._derived, self._is_derived = derived.opened, derived, True

    def pinning_suggested(self) -> Derivation:
        """The work that pins all that is suggested for a settled plan, in its `asked`."""
        derived, choices, settings = self.derived, self.choices, self.settings
        batch = self.batch_preview

        def work(progress: Progress) -> Derived:
            pinned = with_suggested_pins(derived, settings, progress)
            if batch:
                pinned = batch(derived.opened, choices.but(pins=pinned.asked.pins), progress)
            return fill_for_showing(pinned)

        return work

    def pin_suggested(self, progress: Progress = no_progress) -> None:
        """Pins the rules, decisions, open errors and tickets that the plan would lose."""
        self.settle(progress)
        derived = with_suggested_pins(self.derived, self.choices, progress)
        self.choose(derived.asked, "pin all suggested")
        self.take(derived)

    def redacting(
        self, find: Callable[[Haystack], list[str]], removed: Iterable[Redaction] = ()
    ) -> Callable[[Progress], Choices]:
        """The work that gives the choices with the values found redacted, and others no longer."""
        cleaner, choices, removed = self.derived.cleaner, self.choices, tuple(removed)

        def work(progress: Progress) -> Choices:
            values = find(cleaner.haystack)
            if not (values or removed):
                raise InspectorError("The file does not hold that text as it is shown.")
            return with_redactions(cleaner, choices, values, removed, progress)

        return work

    def redact_matches(self, patterns: Sequence[str]) -> list[str]:
        """Redacts what the patterns match, and gives a warning for each that matches nothing."""
        if not patterns:
            return []
        choices, basis, warnings = with_matches_redacted(self._repaired(), self.choices, patterns)
        self.choose(choices, "redaction")
        self._take_basis(basis)
        return warnings

    def summarise_with(self, summariser: Summariser) -> bool:
        """Has a model write the plan's summary; False if the plan stops before it summarises."""
        # It brings asyncio along, which would slow every start.
        from inspector.summarising.model_summary import with_model_summary

        self.settle()
        self.derived.require_redactions()
        summarised = with_model_summary(self.cascade, self.derived.choices, summariser)
        return summarised is not self.derived.choices and self.choose(summarised, "summary")

    def mended_plan(self) -> Plan:
        """The plan of a repair, which cuts nothing but the signed parts that a redaction voids."""
        if self.choices.redactions:
            self.settle()
        else:
            self._take_basis(self._repaired())
        return self.unpruned_plan

    def _repaired(self) -> Derived:
        return prepare(self._newest, self.choices, self._reusable)

    def _take_basis(self, basis: Derived) -> None:
        """Keeps a repaired session for the next derivation to start from."""
        self.opened, self._derived, self._is_derived = basis.opened, basis, False

    def free_workings(self) -> None:
        """Frees what the stages have cached, for a caller that runs no further cascade."""
        free_workings(self.weights)

    # Delivering

    @property
    def installation(self) -> Installation | None:
        """Where `install` would put the next copy; None if no agent lists such sessions."""
        return self.session.source.installation(self._copy_id, os.environ)

    def kept_name(self, to: str | None = None) -> str:
        """The source's name, for a copy in another folder, as far as the format allows it."""
        return kept_name(self.session, self.path, self._copy_id, to)

    def free_name(self, folder: Path, to: str | None = None) -> str:
        """A name for the next copy that no file in `folder` has."""
        return free_name(self.session, self.path, self._copy_id, folder, to)

    def export(
        self,
        plan: Plan,
        target: Path,
        *,
        to: str | None = None,
        overwrite: bool = False,
        progress: Progress = no_progress,
    ) -> Exported:
        """Writes a verified copy to a file, converted if `to` names a conversion."""
        write = partial(export_plan, plan, self.path, target, to=to, overwrite=overwrite)
        return self._deliver(plan, write, progress)

    def install(self, plan: Plan, progress: Progress = no_progress) -> Exported:
        """Puts a verified copy into its agent's own list of sessions."""
        return self._deliver(plan, partial(install_plan, plan, self.path), progress)

    def hand_over(
        self,
        plan: Plan,
        read_back: Callable[[bytes], tuple[CopyT, Session]],
        archive: Archive | None = None,
    ) -> CopyT:
        """Gives a copy that stays in memory, after the checks of an export.

        `read_back` turns the copy's JSON into what the caller will send, and reads that again.
        """
        return hand_over(plan, self.path, read_back, archive, self._behind(plan).redacted)

    def supplement(self, room: Room, *, is_done: bool, archives: bool = True) -> Supplement:
        """Archives what the agent's own summary takes, and gives the note that goes with it.

        With `is_done`, the summary has been written.
        """
        plan = self.unpruned_plan
        derived = self._behind(plan)
        choices, redacted = derived.choices, derived.redacted
        return supplement_summary(
            plan, choices, self.path, redacted, room, is_done=is_done, archives=archives
        )

    def _behind(self, plan: Plan) -> Derived:
        """The derivation that a plan comes from, if a copy may be made of it."""
        derived = self.derived
        if plan.cascade is not derived.cascade or derived.is_batch:
            raise InspectorError("Nothing was written, because the choices have changed meanwhile.")
        derived.require_redactions()
        return derived

    def _deliver(self, plan: Plan, write: Callable[..., Exported], progress: Progress) -> Exported:
        derived = self._behind(plan)
        exported = write(self._copy_id, redacted=derived.redacted, progress=progress)
        self._copy_id = new_session_id()
        for_copy = choices_for_copy(plan, derived, self._begun.unapplied_pins)
        if exported.path:
            self._store.save_for_copy(exported.path, for_copy, has_note=plan.note is not None)
        return replace(exported, remarks=[*derived.repaired.remarks, *exported.remarks])

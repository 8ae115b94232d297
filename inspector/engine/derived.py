"""Derives the cascade from an opened file and the choices: repair, then redaction, then stages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse

from inspector.analysis.losses.remains import Remains
from inspector.analysis.losses.suggestions import pins_in_order, possible_pins, suggested_pins
from inspector.engine.attempts import unapplied_edits
from inspector.engine.opened_file import OpenedFile
from inspector.engine.redaction.anchor_moves import RedactedPair, followed, without_values
from inspector.engine.redaction.cleaner import Cleaner
from inspector.engine.redaction.haystack import Haystack
from inspector.engine.redaction.leftovers import archived_texts, pieces_left
from inspector.engine.repair import Repaired, apply_fixes
from inspector.errors import InspectorError
from inspector.model.labels import counted
from inspector.model.progress import Progress, no_progress
from inspector.pruning.cascade import Cascade
from inspector.pruning.choices.pins import lost_pins_warning
from inspector.pruning.choices.redactions import Redaction, Scrubber
from inspector.pruning.note.entries import Retrieval
from inspector.pruning.plan import plan_for
from inspector.pruning.runner import empty_cascade, run_cascade
from inspector.pruning.session_choices import Budget, Choices
from inspector.pruning.text.spellings import plain_spellings
from inspector.store.retrieval import retrieval_for
from inspector.tokens.weights import Weights

_PINNING_ROUNDS = 3


@dataclass(frozen=True, slots=True)
class Derived:
    """What follows from a file and the choices, the budget aside."""

    opened: OpenedFile
    asked: Choices
    choices: Choices
    """`asked`, with the redacted values taken out of all that was typed."""
    repaired: Repaired
    cascade: Cascade
    cleaner: Cleaner
    redacted: tuple[str, ...] = ()
    """The values that must appear in nothing that is written. They are never stored."""
    lost_redactions: tuple[Redaction, ...] = ()
    only_archived: tuple[str, ...] = ()
    """Those of `redacted` that an earlier export has cut, so that no choice can point at them."""
    only_for: Budget | None = None
    """Set when the stages ran no further than this budget needs."""
    is_batch: bool = False
    """It previews a connected agent's batch, so `choices` has the policy's settings."""
    uncuttable: frozenset[int] = frozenset()
    """The indices of the parts that such a batch keeps, since the agent cannot take their cuts."""

    def serves(self, opened: OpenedFile, choices: Choices) -> bool:
        """Whether the cascade is the one that this file and these choices would give."""
        is_far_enough = self.only_for in (None, choices.budget)
        is_same = choices.same_cascade(self.asked) or choices.same_cascade(self.choices)
        return opened is self.opened and is_far_enough and is_same

    @property
    def redacted_count(self) -> int:
        """How many values are redacted. Each counts once, whatever codes split it."""
        return len({min(plain_spellings(value), key=len) for value in self.redacted})

    def warnings(self) -> list[str]:
        """Names each choice that does not do what it was made for."""
        lost_pins = lost_pins_warning(self.cascade.weights.session, self.choices.pins)
        edits = unapplied_edits(self.cascade, self.choices)
        return list(filter(None, (self._lost_redactions_warning(), lost_pins, *edits)))

    def require_redactions(self) -> None:
        """Refuses to go on while a redaction is lost. Call it before any text leaves."""
        if warning := self._lost_redactions_warning():
            raise InspectorError(f"Nothing was written. {warning}")

    def _lost_redactions_warning(self) -> str | None:
        if not self.lost_redactions:
            return None
        return (
            f"The source changed under {counted(len(self.lost_redactions), 'redaction')}, whose "
            "value may show again; remove it under Edit > Redact, and redact the value anew."
        )


def derive(
    opened: OpenedFile,
    choices: Choices,
    earlier: Derived | None = None,
    progress: Progress = no_progress,
    only_for: Budget | None = None,
    retrieval: Retrieval | None = None,
) -> Derived:
    """Repairs, redacts and runs the stages, reusing what it can of an `earlier` result.

    `only_for` is as in `run_cascade`. `retrieval` stands in for the session's own archive.
    """
    repaired, cleaner = _repaired(opened, choices, earlier, progress)
    found = cleaner.values_of(choices.redactions)
    values, lost = tuple(found.values()), tuple(r for r in choices.redactions if r not in found)
    weights, clean = cleaner.cleaned(values, progress), without_values(choices, values)
    opened.forget_records()
    archived = earlier.only_archived if earlier else ()
    if not clean.archive:
        retrieval = None
    elif retrieval is None:
        as_read, redacts = opened.weights.session, bool(values or archived)
        retrieval = retrieval_for(weights.session, opened.path, as_read, clean, redacts=redacts)
    usual = _with_whole_turns(earlier, weights, clean, retrieval) if earlier else None
    return Derived(
        opened,
        choices,
        clean,
        replace(repaired, weights=weights),
        run_cascade(weights, clean, progress, retrieval, only_for, usual),
        cleaner,
        redacted=(*values, *archived),
        lost_redactions=lost,
        only_archived=archived,
        # A share of what may be cut is known only once every stage has run.
        only_for=None if only_for and only_for.cut else only_for,
    )


def _with_whole_turns(
    earlier: Derived, weights: Weights, choices: Choices, retrieval: Retrieval | None
) -> Cascade | None:
    """The cascade that a preset's target is measured by, if only turns have been edited since."""
    cascade = earlier.cascade.with_whole_turns or earlier.cascade
    is_complete = cascade.rounds and earlier.only_for is None
    if not (is_complete and cascade.weights is weights and cascade.retrieval == retrieval):
        return None
    is_same = choices.with_whole_turns().same_cascade(earlier.choices.with_whole_turns())
    return cascade if is_same else None


def _repaired(
    opened: OpenedFile, choices: Choices, earlier: Derived | None, progress: Progress
) -> tuple[Repaired, Cleaner]:
    if earlier and earlier.choices.repairs == choices.repairs:
        return earlier.repaired, earlier.cleaner
    repaired = apply_fixes(opened, choices.repairs, progress)
    return repaired, Cleaner(opened, repaired)


def uncut(opened: OpenedFile, choices: Choices) -> Derived:
    """The session as it was read. It looks for no problem and runs no stage, so it is quick."""
    as_read = Repaired(opened.weights, (), (), (), (), opened.options, None)
    cascade = empty_cascade(opened.weights, choices)
    return Derived(opened, choices, choices, as_read, cascade, Cleaner(opened, as_read))


def prepare(opened: OpenedFile, choices: Choices, earlier: Derived | None = None) -> Derived:
    """Repairs the session and runs no stage. The result serves `derive` as `earlier`."""
    if earlier and earlier.choices.repairs == choices.repairs and not earlier.cascade.rounds:
        return earlier
    repaired, cleaner = _repaired(opened, choices, earlier, no_progress)
    repaired = replace(repaired, weights=cleaner.cleaned(()))
    cascade, archived = empty_cascade(repaired.weights, choices), earlier and earlier.only_archived
    return Derived(
        opened, choices, choices, repaired, cascade, cleaner, only_archived=archived or ()
    )


def with_redactions(
    cleaner: Cleaner,
    choices: Choices,
    added: Iterable[str],
    removed: Iterable[Redaction] = (),
    progress: Progress = no_progress,
) -> Choices:
    """Adds and removes redactions. It is the one way to, since pins and edits must follow."""
    unwanted = set(removed)
    kept = tuple(redaction for redaction in choices.redactions if redaction not in unwanted)
    found = cleaner.values_of(choices.redactions)
    known = [value for redaction, value in found.items() if redaction not in unwanted]
    whole = list(added)
    wanted = [*whole, *pieces_left(cleaner.unredacted(()), whole)]
    fresh = [v for v in dict.fromkeys(wanted) if v not in known and cleaner.haystack.holds(v)]
    redactions, values = (*kept, *map(cleaner.haystack.redaction_of, fresh)), (*known, *fresh)
    old, new = (
        RedactedPair(
            cleaner.cleaned(these, progress).session, cleaner.unredacted(these), Scrubber(these)
        )
        for these in (tuple(found.values()), values)
    )
    return without_values(followed(choices, old, new).but(redactions=redactions), values)


def with_matches_redacted(
    basis: Derived, choices: Choices, patterns: Sequence[str]
) -> tuple[Choices, Derived, list[str]]:
    """Redacts what the patterns match in the file or its archive.

    It gives the choices, what to derive them from, and a warning for each idle pattern.
    """
    opened, haystack = basis.opened, basis.cleaner.haystack
    archived = Haystack((), archived_texts(opened.weights.session, opened.path))
    matches = [haystack.values_of_pattern(p) + archived.values_of_pattern(p) for p in patterns]
    if values := dict.fromkeys(value for found in matches for value in found):
        only_archived = dict.fromkeys((*basis.only_archived, *filterfalse(haystack.holds, values)))
        basis = replace(basis, only_archived=tuple(only_archived))
        choices = with_redactions(basis.cleaner, choices, values)
    idle = (number for number, found in enumerate(matches, 1) if not found)
    return choices, basis, [f"Nothing matches pattern {number} to redact." for number in idle]


def with_suggested_pins(derived: Derived, choices: Choices, progress: Progress) -> Derived:
    """Pins all that is suggested for the plan at the budget of `choices`.

    Pins take room, so the cut goes further and may reach what was safe: it looks again. The last
    round pins all that could ever be suggested, which leaves nothing to reach.
    """
    choices, accepted = without_values(choices, derived.redacted), []
    derived = replace(derived, asked=choices)
    for round_ in range(1, _PINNING_ROUNDS + 1):
        progress("Pinning", round_ / _PINNING_ROUNDS)
        plan = plan_for(derived.cascade, choices.budget)
        if not (found := suggested_pins(plan)):
            break
        accepted += possible_pins(Remains(plan)) if round_ == _PINNING_ROUNDS else found
        pinned = choices.but(pins=tuple(dict.fromkeys((*choices.pins, *pins_in_order(accepted)))))
        retrieval, only_for = derived.cascade.retrieval, derived.only_for
        derived = derive(derived.opened, pinned, derived, progress, only_for, retrieval)
    return derived

"""From an opened file and the choices to the cascade, for the window and the API alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse

from inspector.engine.opened_file import OpenedFile
from inspector.engine.redaction.anchor_moves import RedactedPair, followed, without_values
from inspector.engine.redaction.cleaner import Cleaner
from inspector.engine.redaction.haystack import Haystack
from inspector.engine.redaction.leftovers import archived_texts, pieces_left
from inspector.engine.repair import Repaired, apply_fixes
from inspector.engine.unapplied_edits import unapplied_edits
from inspector.errors import InspectorError
from inspector.model.labels import counted
from inspector.model.progress import Progress, no_progress
from inspector.pruning.cascade import Cascade
from inspector.pruning.choices.pins import lost_pins_warning
from inspector.pruning.choices.redactions import Redaction, Scrubber
from inspector.pruning.runner import empty_cascade, run_cascade
from inspector.pruning.session_choices import Budget, Choices
from inspector.pruning.text.spellings import plain_spellings
from inspector.store.retrieval import retrieval_for


@dataclass(frozen=True, slots=True)
class Derived:
    """What follows from a file and the choices, the budget aside."""

    choices: Choices
    repaired: Repaired
    cascade: Cascade
    cleaner: Cleaner
    redacted: tuple[str, ...] = ()
    """The values that must appear in nothing that is written. They are never stored."""
    lost_redactions: tuple[Redaction, ...] = ()
    only_archived: tuple[str, ...] = ()
    """Those of `redacted` that an earlier export has cut, so that no choice can point at them."""

    @property
    def redacted_count(self) -> int:
        """A value counts once, whatever codes split it here and there."""
        return len({min(plain_spellings(value), key=len) for value in self.redacted})

    def warnings(self) -> list[str]:
        """Each choice that does not do what it was made for."""
        lost_pins = lost_pins_warning(self.cascade.weights.session, self.choices.pins)
        edits = unapplied_edits(self.cascade, self.choices)
        return list(filter(None, (self._lost_redactions_warning(), lost_pins, *edits)))

    def require_redactions(self) -> None:
        """Call it before anything is written."""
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
) -> Derived:
    """`only_for` is as in `run_cascade`."""
    if earlier and earlier.choices.repairs == choices.repairs:
        repaired, cleaner = earlier.repaired, earlier.cleaner
    else:
        repaired = apply_fixes(opened, choices.repairs.__contains__, progress)
        cleaner = Cleaner(opened, repaired)
    found = cleaner.values_of(choices.redactions)
    values, lost = tuple(found.values()), tuple(r for r in choices.redactions if r not in found)
    weights, choices = cleaner.cleaned(values, progress), without_values(choices, values)
    retrieval = None
    if choices.archive:
        retrieval = retrieval_for(weights.session, opened.path, opened.weights.session, choices)
    cascade = run_cascade(weights, choices, progress, retrieval, only_for)
    archived = earlier.only_archived if earlier else ()
    repaired = replace(repaired, weights=weights)
    return Derived(choices, repaired, cascade, cleaner, (*values, *archived), lost, archived)


def uncut(opened: OpenedFile, choices: Choices) -> Derived:
    """Quick, since it looks for no problem, repairs and redacts nothing, and runs no stage."""
    return prepare(opened, choices, Repaired(opened.weights, (), (), (), (), opened.options, None))


def prepare(opened: OpenedFile, choices: Choices, repaired: Repaired | None = None) -> Derived:
    """Repaired but not yet redacted or cut, to pass to `derive` as `earlier`."""
    repaired = repaired or apply_fixes(opened, choices.repairs.__contains__)
    cascade = empty_cascade(repaired.weights, choices)
    return Derived(choices, repaired, cascade, Cleaner(opened, repaired))


def with_redactions(
    cleaner: Cleaner,
    choices: Choices,
    added: Iterable[str],
    removed: Iterable[Redaction] = (),
    progress: Progress = no_progress,
) -> Choices:
    """The one way to change `Choices.redactions`, since pins and edits must follow."""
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


def redact_patterns(
    opened: OpenedFile, choices: Choices, patterns: Sequence[str], earlier: Derived | None = None
) -> tuple[Derived, list[str]]:
    """`derive` with what the patterns match redacted too, and a warning for each idle pattern.

    The cascade serves only the budget in the choices.
    """
    derived = derive(opened, choices, earlier, only_for=choices.budget)
    if not patterns:
        return derived, []
    haystack = derived.cleaner.haystack
    archived = Haystack((), archived_texts(opened.weights.session, opened.path))
    matches = [haystack.values_of_pattern(p) + archived.values_of_pattern(p) for p in patterns]
    if values := dict.fromkeys(value for found in matches for value in found):
        derived = replace(derived, only_archived=tuple(filterfalse(haystack.holds, values)))
        choices = with_redactions(derived.cleaner, choices, values)
        derived = derive(opened, choices, derived, only_for=choices.budget)
    return derived, [
        f"Nothing matches pattern {number} to redact."
        for number, found in enumerate(matches, 1)
        if not found
    ]

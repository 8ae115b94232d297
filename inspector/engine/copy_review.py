"""From two files to the review of an export, trying the choices that may have made it."""

from collections.abc import Iterator
from pathlib import Path

from inspector.analysis.review.alignment import is_copy_of
from inspector.analysis.review.differences import ExportReview, review_export
from inspector.engine.derived import Derived, derive
from inspector.engine.opened_file import OpenedFile, open_file
from inspector.engine.persistence import ChoiceStore
from inspector.engine.starting_choices import Start, starting_choices
from inspector.errors import InspectorError
from inspector.model.progress import Progress, no_progress
from inspector.model.session import Session
from inspector.pruning.cascade import Cascade
from inspector.pruning.note.entries import Retrieval, Section, parse_note
from inspector.pruning.note.pin_entries import carried_pins
from inspector.pruning.presets import PRESETS
from inspector.pruning.runner import run_cascade


def review_files(
    opened: OpenedFile, derived: Derived, other: Path, progress: Progress = no_progress
) -> ExportReview:
    """Compares the open file with another, of which either may be the export."""
    second = open_file(other, None, progress)
    if other.resolve() == opened.path.resolve():
        raise InspectorError(f"{other} is the open file; choose its export or its original.")
    copy = second.weights
    if is_copy_of(opened.weights.session, copy.session):
        copy, derived = derived.cascade.weights, _as_saved(second, progress)
    original = derived.cascade.weights
    candidates = _candidates(derived.cascade, copy.session, progress)
    return review_export(original, copy, candidates)


def _as_saved(opened: OpenedFile, progress: Progress) -> Derived:
    return derive(
        opened, starting_choices(opened, Start(), ChoiceStore(opened)).choices, None, progress
    )


def _candidates(own: Cascade, copy: Session, progress: Progress) -> Iterator[tuple[str, Cascade]]:
    yield "the original's present choices", own
    entries = parse_note(copy.note.text) if copy.note else ()
    # Marks carry refs only when the export was archived; which archive changes no cut.
    retrieval = next(
        (Retrieval("", e.text) for e in entries if e.section is Section.RETRIEVAL), None
    )
    for preset in PRESETS.values():
        # The copy's pins point at content, so they find the same messages in the original.
        choices = preset.choices.but(pins=tuple(p for p in carried_pins(copy) if p.holds_messages))
        yield f"the {preset.title} preset", run_cascade(own.weights, choices, progress, retrieval)

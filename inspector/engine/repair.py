"""Fixes faults by writing the session anew in memory, so that what follows reads a sound one."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import accumulate

from inspector.analysis.faults.fixes import Fix, needed_fixes, offered_fixes
from inspector.engine.opened_file import OpenedFile
from inspector.errors import InspectorError
from inspector.formats.registry import read_document
from inspector.jsonfile.document import Document, ReadOptions, load_document
from inspector.model.faults import FaultKind
from inspector.model.overlay import DROP, Change, Drop, Insertion, Rewrite
from inspector.model.part import Kind
from inspector.model.progress import Progress, no_progress
from inspector.pruning.note.entries import NoteEntry, Section, render_note
from inspector.tokens.weights import Weights, weigh_again

EVERY_FAULT = "*"
"""Among the keys, it stands for each fault, those that other fixes uncover included."""
_MISSING_START = NoteEntry(
    Section.CUTS, "The start of the conversation, which the file did not hold."
)
# The export gives the copy its real id.
INTERIM_ID = "00000000-0000-4000-8000-000000000000"
# One fix can uncover another, as when a link brings back history with an open call in it.
_MOST_ROUNDS = 5


@dataclass(frozen=True, eq=False)
class Repaired:
    weights: Weights
    fixed: tuple[Fix, ...]
    remaining: tuple[Fix, ...]
    offered: tuple[Fix, ...]
    remarks: tuple[str, ...]
    """What the repaired session leaves out."""
    options: ReadOptions
    document: Document | None
    """What the session was read from, if that is no longer the file."""


def apply_fixes(
    opened: OpenedFile, keys: Collection[str], progress: Progress = no_progress
) -> Repaired:
    """Applies the fixes that have these keys."""

    def wanted(key: str) -> bool:
        return key in keys or (EVERY_FAULT in keys and key != FaultKind.ENCRYPTED)

    weights, fixes = opened.weights, needed_fixes(opened.weights)
    fixed: dict[str, Fix] = {}
    remarks: tuple[str, ...] = ()
    options, document = opened.options, None
    links = [p for p in fixes if p.fault.kind is FaultKind.BROKEN_LINK and wanted(p.key)]
    if links:
        fixed |= {fix.key: fix for fix in links}
        options = replace(options, relink=True)
        weights = weigh_again(weights, opened.read_with(options, progress))
        fixes = needed_fixes(weights)
    for _ in range(_MOST_ROUNDS):
        fixes += offered_fixes(weights.session)
        chosen = [fix for fix in fixes if wanted(fix.key)]
        if not chosen and not (fixed and weights.session.file_faults):
            break
        progress("Repairing", 0)
        # Writing mends whatever lay in the file and not in its parts, asked for or not.
        in_the_file = {fault.description for fault in weights.session.file_faults}
        fixed |= {p.key: p for p in fixes if wanted(p.key) or p.fault.description in in_the_file}
        written = weights.session.source.write(_rewrite(weights, chosen))
        remarks += written.remarks
        try:
            options, document = opened.options, load_document(written.data, progress)
            weights = weigh_again(weights, read_document(document, options, progress), progress)
        except InspectorError as error:
            raise InspectorError(f"Cannot repair {opened.path}: once mended, {error}.") from error
        fixes = needed_fixes(weights)
    remaining = tuple(fix for fix in fixes if fix.fault.kind is not FaultKind.ENCRYPTED)
    unfixed = {fix.key for fix in fixes}
    done = tuple(fix for fix in fixed.values() if fix.key not in unfixed)
    offered = tuple(offered_fixes(weights.session))
    return Repaired(weights, done, remaining, offered, remarks, options, document)


def _rewrite(weights: Weights, fixes: list[Fix]) -> Rewrite:
    session = weights.session
    overlay = {index: change for fix in fixes for index, change in fix.changes.items()}
    answers = {i: text for p in fixes for i, text in p.answers.items() if i not in overlay}
    openings = [p.part for p in fixes if p.fault.kind is FaultKind.STARTS_WITH_ASSISTANT and p.part]
    note = Insertion(render_note([_MISSING_START]), openings[0].index) if openings else None
    corrections = [each for fix in fixes for each in fix.corrections.items()]
    changed = [*overlay, *answers, *dict(corrections), *(part.index for part in openings)]
    if changed and weights.scales.profile.binds_reasoning:
        first, needed = min(changed), session.bound_to_reasoning
        later = (part for part in session.live if part.index > first and part.index not in needed)
        overlay |= {p.index: DROP for p in later if p.kind is Kind.REASONING and p.sealed_chars}
    sizes = [_size(weights, index, overlay.get(index)) for index in range(len(session.parts))]
    context_before = list(accumulate(sizes, initial=weights.overhead))
    scale = weights.calibration.scale
    moved = [fix.insertion for fix in fixes if fix.insertion]
    return Rewrite(
        overlay,
        note,
        context_before,
        scale,
        INTERIM_ID,
        answers=answers,
        trail=moved,
        corrections=corrections,
    )


def _size(weights: Weights, index: int, change: Change | None) -> int:
    if change is None:
        return weights.tokens[index]
    return (
        0 if isinstance(change, Drop) else weights.price(weights.session.parts[index], change.text)
    )

"""Brings what the window saved for a session into a command."""

from dataclasses import dataclass, field

from inspector.engine.derived import Derived, prepare, with_redactions
from inspector.engine.edit_attempts import way_through
from inspector.engine.opened_file import OpenedFile
from inspector.errors import InspectorError
from inspector.jsonfile.input import STANDARD_INPUT
from inspector.model.session import Session
from inspector.pruning.choices.edits import EditKind, ExactAnchor, part_at, parts_at
from inspector.pruning.choices.protection import Lock, Protection
from inspector.pruning.choices.redactions import Redaction
from inspector.pruning.note.pin_entries import with_carried_pins
from inspector.pruning.runner import empty_cascade
from inspector.pruning.session_choices import Choices
from inspector.store.saved_choices import saved_for_file
from inspector.tokens.weights import Weights


@dataclass(frozen=True, slots=True)
class Saved:
    own: Choices = field(default_factory=Choices)
    others: tuple[Redaction, ...] = ()
    """Those of the file's other conversations, whose records a copy may hold too."""

    @property
    def edits(self) -> int:
        own = self.own
        return len(own.edits) + len(own.summaries) + len(own.repairs) + bool(own.ends_after)

    @property
    def redactions(self) -> tuple[Redaction, ...]:
        return tuple(dict.fromkeys((*self.own.redactions, *self.others)))

    def counts(self) -> dict[str, int]:
        """As `PruneReport` names them."""
        return {
            "saved_pins": len(self.own.pins),
            "saved_edits": self.edits,
            "saved_redactions": len(self.redactions),
        }


def saved_for(opened: OpenedFile, *, ignored: bool) -> Saved:
    if ignored or opened.path == STANDARD_INPUT:
        return Saved()
    try:
        found = saved_for_file(opened.path)
    except InspectorError as error:
        advice = "They may hold a redaction, so mend or delete that file, or use --ignore-saved."
        raise InspectorError(f"Nothing was written. {error} {advice}") from error
    own = found.pop(opened.options.conversation, Choices())
    return Saved(own, tuple(each for choices in found.values() for each in choices.redactions))


def with_saved(
    opened: OpenedFile, given: Choices, saved: Saved
) -> tuple[Choices, Derived, list[str]]:
    """The choices of both, what to derive them from, and a remark for each setting that gave way.

    The settings are the given ones, and so is the edit where both edit one message.
    """
    as_read = opened.weights.session
    own = with_carried_pins(as_read, saved.own)
    if saved.own.carried_from and not given.carried_from:
        # A carried pin that the user removed in the window stays removed.
        given = given.but(carried_from=own.carried_from)
    given = with_carried_pins(as_read, given)
    repairs = tuple(dict.fromkeys((*given.repairs, *own.repairs)))
    basis = prepare(opened, given.but(repairs=repairs))
    if saved == Saved():
        return given, basis, []
    cleaner = basis.cleaner
    wanted = (*given.redactions, *saved.redactions)
    found = cleaner.values_of(wanted)
    if found:
        # Each side's anchors name the parts as its own redactions leave them.
        given, own = (with_redactions(cleaner, side, found.values()) for side in (given, own))
    weights = cleaner.cleaned(tuple(cleaner.values_of(given.redactions).values()))
    session = weights.session
    edited = {part.index for part in parts_at(session, (edit.anchor for edit in given.edits))}
    summarised = {place for summary in given.summaries for place in summary.anchors}
    edits = (e for e in own.edits if not (p := part_at(session, e.anchor)) or p.index not in edited)
    summaries = (summary for summary in own.summaries if summarised.isdisjoint(summary.anchors))
    both = given.but(
        pins=tuple(dict.fromkeys((*given.pins, *own.pins))),
        edits=tuple(dict.fromkeys((*given.edits, *edits))),
        summaries=(*given.summaries, *summaries),
        ends_after=_earlier(session, given.ends_after, own.ends_after),
        redactions=tuple(
            dict.fromkeys((*given.redactions, *(r for r in wanted if r not in found)))
        ),
        repairs=repairs,
        archive=given.archive and own.archive,
    )
    protection = _making_way(weights, both, own)
    remarks = []
    if given.archive and not own.archive:
        remarks.append("Nothing is archived, as you chose in the window.")
    if protection != given.protection:
        remarks.append("Fewer responses are protected, to make way for the edits that you saved.")
    return both.but(protection=protection), basis, remarks


def _earlier(session: Session, *ends: ExactAnchor | None) -> ExactAnchor | None:
    """One that is lost comes last, and is reported if there is no other."""

    def position(place: ExactAnchor) -> int:
        return part.index if (part := part_at(session, place)) else len(session.parts)

    return min(filter(None, ends), key=position, default=None)


def _making_way(weights: Weights, both: Choices, saved: Choices) -> Protection:
    """The edges move as far as the saved edits need, and no further than the user moved them."""
    places = [edit.anchor for edit in saved.edits if edit.kind is not EditKind.KEEP]
    places += (place for summary in saved.summaries for place in summary.anchors)
    if not places:
        return both.protection
    cascade = empty_cascade(weights, both.but(pins=()))
    parts = parts_at(weights.session, places)
    held = [part for part in parts if cascade.locks.get(part.index) in (Lock.OPENING, Lock.RECENT)]
    way = way_through(cascade, both.but(pins=()), held)
    needed = way.choices.protection if way else both.protection
    return Protection(
        **{
            name: min(count, max(getattr(needed, name), getattr(saved.protection, name)))
            for name, count in both.protection
        }
    )

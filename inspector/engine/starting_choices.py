"""Builds the choices that a session opens with: settings, saved choices, carried and added pins."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import TypeVar

from inspector.engine.attempts import way_through
from inspector.engine.derived import Derived, prepare, with_redactions
from inspector.engine.opened_file import OpenedFile
from inspector.engine.persistence import ChoiceStore, Saved, with_standing
from inspector.engine.redaction.anchor_moves import without_values
from inspector.engine.repair import EVERY_FAULT
from inspector.errors import InspectorError
from inspector.model.faults import FaultKind
from inspector.model.session import Session
from inspector.pruning.choices.edits import EditKind, ExactAnchor, part_at, parts_at
from inspector.pruning.choices.pin_rules import parts_matching
from inspector.pruning.choices.pins import Pin
from inspector.pruning.choices.protection import Lock, Protection
from inspector.pruning.note.entries import Retrieval
from inspector.pruning.note.pin_entries import joined_with_carried
from inspector.pruning.plan import Plan
from inspector.pruning.presets import AGGRESSIVE, MODERATE
from inspector.pruning.runner import empty_cascade
from inspector.pruning.session_choices import Choices, parse_budget
from inspector.pruning.stages.registry import STAGES
from inspector.pruning.strategies import strategy_named
from inspector.store.saved_choices import read_choices
from inspector.store.saved_presets import find_preset
from inspector.tokens.weights import Weights

ReadT = TypeVar("ReadT")


class SavedUse(Enum):
    """How much of what was saved for a session a front end takes."""

    ALL = auto()
    """The saved choices replace the settings. If they cannot be read, a remark says so."""
    DECISIONS = auto()
    """Pins, edits, repairs and redactions join the settings. They must be readable."""
    REDACTIONS = auto()
    """Only the redactions do. They must be readable."""
    NOTHING = auto()


@dataclass(frozen=True, slots=True)
class Start:
    """What a front end brings to a session. The defaults are the window's."""

    settings: Choices = MODERATE.choices
    saved: SavedUse = SavedUse.ALL
    pins: tuple[Pin, ...] = ()
    """Pins to add to those of the settings."""
    retrieval: Retrieval | None = None
    """How the agent gets cut text back, where that is not through the session's own archive."""
    as_saved: Choices | None = None
    """Stands in for the session's saved choices and its project's pins, which may lag behind."""

    @classmethod
    def of_repair(cls, *, drop_encrypted: bool, ignore_saved: bool) -> "Start":
        """Fixes every fault and runs no stage."""
        settings = Choices(
            stages={name: {"enabled": False} for name in STAGES},
            archive=False,
            repairs=(EVERY_FAULT, FaultKind.ENCRYPTED) if drop_encrypted else (EVERY_FAULT,),
        )
        return cls(settings, SavedUse.NOTHING if ignore_saved else SavedUse.REDACTIONS)


@dataclass(frozen=True, slots=True)
class Begun:
    """The choices that a session opens with, and what came of building them."""

    choices: Choices
    saved: Saved = Saved()  # noqa: RUF009
    remarks: tuple[str, ...] = ()
    basis: Derived | None = None
    """The repaired session, where joining the saved choices needed it."""
    unapplied_pins: tuple[Pin, ...] = ()
    """Saved pins that are not among the choices, and that a copy is to have all the same."""


def settings_for(
    budget: int | str | None, preset: str | None, strategy: str | None, choices_file: Path | None
) -> Choices:
    """The settings that a command's arguments name. A budget alone means the aggressive preset."""
    default = MODERATE if budget is None else AGGRESSIVE
    choices = default.choices if choices_file is None else read_choices(choices_file)
    if preset is not None:
        choices = find_preset(preset).applied_to(choices)
    if strategy is not None:
        choices = choices.but(strategy=strategy_named(strategy))
    return choices if budget is None else choices.but(budget=parse_budget(str(budget)))


def starting_choices(opened: OpenedFile, start: Start, store: ChoiceStore) -> Begun:
    """Joins the settings, the saved choices, the added pins and those that a note carries."""
    saved, remarks = _saved_for(start, store)
    given = (start.saved is SavedUse.ALL and saved.own) or start.settings
    given = with_standing(given.but(pins=(*given.pins, *start.pins)), saved.standing)
    if start.saved is SavedUse.DECISIONS and saved != Saved():
        return _with_decisions(opened, given, saved)
    if start.saved is SavedUse.REDACTIONS:
        return _with_saved_redactions(opened, given, saved)
    return Begun(with_carried_pins(opened.weights.session, given), saved, remarks)


def with_carried_pins(session: Session, choices: Choices) -> Choices:
    """Adds the pins of an earlier export's note, once, so that a removed one stays removed."""
    joined = joined_with_carried(session, choices.pins, choices.carried_from)
    return choices.but(pins=joined[0], carried_from=joined[1]) if joined else choices


def choices_for_copy(plan: Plan, derived: Derived, unapplied: tuple[Pin, ...]) -> Choices | None:
    """What to save for a copy so that it keeps its pins; None if its note holds them all.

    Pins travel in the context note, and a copy with nothing cut has none.
    """
    own = with_standing(derived.choices, ()) if plan.note is None else Choices()
    pins = tuple(dict.fromkeys((*own.pins, *unapplied)))
    session = plan.session
    if not pins or (not unapplied and pins == with_carried_pins(session, Choices()).pins):
        return None
    clean = without_values(derived.choices.but(pins=pins), derived.redacted)
    return MODERATE.choices.but(pins=clean.pins, carried_from=own.carried_from)


def idle_rules(session: Session, pins: Iterable[Pin]) -> list[str]:
    """A warning for each rule that matches no message."""
    return [
        f"Nothing matches {pin.rule.value!r}, so it pins nothing."
        for pin in pins
        if pin.rule and not parts_matching(session, pin.rule.value, pin.rule.by)
    ]


def _saved_for(start: Start, store: ChoiceStore) -> tuple[Saved, tuple[str, ...]]:
    if (use := start.saved) is SavedUse.NOTHING:
        return Saved(), ()
    if given := start.as_saved:
        pins = tuple(pin for pin in given.pins if pin.is_standing)
        return Saved(with_standing(given, ()), store.others(), pins), ()
    remarks: list[str] = []

    def read(load: Callable[[], ReadT], risk: str) -> ReadT | None:
        try:
            return load()
        except InspectorError as error:
            if use is not SavedUse.ALL:
                advice = (
                    f"They may hold {risk}, so mend or delete that file, or use --ignore-saved."
                )
                raise InspectorError(f"Nothing was written. {error} {advice}") from error
            remarks.append(f"{error} That file is kept as it is.")
            return None

    own = read(store.own, "a redaction")
    others = () if use is SavedUse.ALL else read(store.others, "a redaction")
    standing = () if use is SavedUse.REDACTIONS else read(store.standing, "a pin")
    return Saved(own, others or (), standing or ()), tuple(remarks)


def _with_saved_redactions(opened: OpenedFile, given: Choices, saved: Saved) -> Begun:
    basis = prepare(opened, given)
    choices = with_carried_pins(basis.repaired.weights.session, given)
    if saved.redactions:
        found = basis.cleaner.values_of(saved.redactions)
        lost = tuple(redaction for redaction in saved.redactions if redaction not in found)
        choices = with_redactions(basis.cleaner, choices.but(redactions=lost), found.values())
    return Begun(choices, saved, (), basis, saved.own.pins if saved.own else ())


def _with_decisions(opened: OpenedFile, given: Choices, saved: Saved) -> Begun:
    """Joins the saved decisions to the given choices, with a remark for each setting that gave way.

    The settings are the given ones, and so is the edit where both edit one message.
    """
    as_read = opened.weights.session
    own = with_carried_pins(as_read, saved.own or Choices())
    if saved.own and saved.own.carried_from and not given.carried_from:
        # A carried pin that the user removed in the window stays removed.
        given = given.but(carried_from=own.carried_from)
    given = with_carried_pins(as_read, given)
    repairs = tuple(dict.fromkeys((*given.repairs, *own.repairs)))
    basis = prepare(opened, given.but(repairs=repairs))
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
    return Begun(both.but(protection=protection), saved, tuple(remarks), basis)


def _earlier(session: Session, *ends: ExactAnchor | None) -> ExactAnchor | None:
    """The earliest of the ends. One that is lost comes last, and is reported if it is alone."""

    def position(place: ExactAnchor) -> int:
        return part.index if (part := part_at(session, place)) else len(session.parts)

    return min(filter(None, ends), key=position, default=None)


def _making_way(weights: Weights, both: Choices, saved: Choices) -> Protection:
    """Moves the edges as far as the saved edits need, and no further than the user moved them."""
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

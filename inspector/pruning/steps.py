"""The units of a cascade."""

from typing import Any

from msgspec import Struct

from inspector.model.overlay import Change
from inspector.pruning.note.entries import NoteEntry
from inspector.pruning.stages.reason import Reason
from inspector.pruning.stages.stage import Stage


class Cut(Struct, frozen=True, gc=False):
    """One change to one part, priced, with the stage that made it and why."""

    part: int
    change: Change
    tokens_after: int
    stage: Stage[Any]
    reason: Reason


class Step(Struct, frozen=True):
    """A group of cuts that is applied whole or not at all.

    Each figure is a running total up to and including it.
    """

    cuts_end: int
    entries_end: int
    saved: int
    """By the cuts, less what the trail's lines take."""
    note_counted: int
    """The note without its ledger, in the vocabulary's tokens."""
    ledger_room: int
    """What the note's cap leaves for the ledger, in the same tokens."""
    withdrawn: frozenset[NoteEntry] = frozenset()
    """The entries ahead of `entries_end` that the note leaves out."""


NO_STEP = Step(cuts_end=0, entries_end=0, saved=0, note_counted=0, ledger_room=0)

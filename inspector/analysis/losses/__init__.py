"""Finds what a copy lacks. `forgotten` puts it all in order."""

from inspector.analysis.losses.floor import explain_floor, overridden_locks
from inspector.analysis.losses.forgotten import NOTHING_LOST, Forgotten, forgotten_by
from inspector.analysis.losses.lost_item import LossKind, Lost
from inspector.analysis.losses.suggestions import suggested_pins
from inspector.analysis.losses.task import TaskWarning

__all__ = [
    "NOTHING_LOST",
    "Forgotten",
    "LossKind",
    "Lost",
    "TaskWarning",
    "explain_floor",
    "forgotten_by",
    "overridden_locks",
    "suggested_pins",
]

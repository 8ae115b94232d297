"""The changes that the panels and dialogs make to the pins, each one step of undo.

A change to a standing pin is not, since it belongs to the project.
"""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QToolTip

from inspector.gui.pins.row_list import Command
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import tooltip
from inspector.model import Part
from inspector.pruning.choices import Pin, held_parts

TITLE_CHARS = 160
HINT_CHARS = 600


def add_pins(workspace: Workspace, pins: Iterable[Pin], name: str = "pin") -> None:
    workspace.change_pins(list(pins), (), name)


def replace_pin(workspace: Workspace, old: Pin, new: Pin) -> None:
    workspace.change_pins([new], [old], "edit pin")


def remove_pin(workspace: Workspace, removed: Pin) -> None:
    workspace.change_pins((), [removed], "unpin")


def toggle_pin(workspace: Workspace) -> None:
    workspace.toggle_pin()
    by_rule = held_parts(workspace.session, (pin for pin in workspace.choices.pins if pin.rule))
    if workspace.selection and workspace.selection <= by_rule:
        QToolTip.showText(QCursor.pos(), tooltip("A rule holds this. Change the rule under Pins."))


def pin_command(run: Callable[[], object]) -> Command:
    return Command("Pin it", run, (Qt.Key.Key_P, Qt.Key.Key_Space), "map-marker-plus-outline")


def place_of(part: Part) -> str:
    return f"#{part.number}" if part.live else f"#{part.number}, in history"

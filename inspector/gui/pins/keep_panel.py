"""What must survive: the two protected edges, and the pins."""

from itertools import pairwise

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QMenu, QSpinBox, QToolButton, QWidget

from inspector.gui.pins.dialogs import NoteDialog, RuleDialog
from inspector.gui.pins.pin_rows import pin_row
from inspector.gui.pins.row_list import RowList
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import STRETCH, column, label, named, on_theme_change, row
from inspector.gui.widgets.theme import icon, theme
from inspector.pruning.choices.pins import Pin
from inspector.pruning.choices.protection import Protection

_SPIN_FRAME_PX = 34


class KeepPanel(QWidget):
    count_changed = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._listed: tuple[Pin, ...] = ()
        self.opening = named(QSpinBox(minimum=0, maximum=999), "Opening responses to protect")
        self.opening.setToolTip("Responses to protect after the system prompt and the task")
        self.recent = named(QSpinBox(minimum=1, maximum=999), "Recent responses to protect")
        self.recent.setToolTip("The most recent model responses to protect, with their results")
        self.pins = RowList(
            "Pins",
            "No pins yet. Select a message and press P, or Shift+P for a passage."
            " + adds a note or a rule.",
        )
        self.add = self._add_button()
        edges = row(
            label("Protect first"),
            self.opening,
            label("last"),
            self.recent,
            label("responses", "muted"),
            STRETCH,
            self.add,
            spacing=4,
        )
        self.setLayout(column(edges, self.pins, spacing=4, margin=4))
        self.setFocusProxy(self.pins)
        # A tab gives the focus to its first control, and a spin box would swallow the letter keys.
        for first, second in pairwise((self.pins, self.opening, self.recent, self.add)):
            self.setTabOrder(first, second)
        for spin in (self.opening, self.recent):
            spin.setFixedWidth(spin.fontMetrics().horizontalAdvance("999") + _SPIN_FRAME_PX)
            spin.setKeyboardTracking(False)
            spin.valueChanged.connect(self._protect)
        workspace.choices_changed.connect(self._refresh)
        workspace.session_changed.connect(self._list_pins)
        self._refresh()

    @property
    def count(self) -> int:
        return len(self._listed)

    def _add_button(self) -> QToolButton:
        made, menu = named(QToolButton(), "Pin a note or a rule"), QMenu(self)
        menu.addAction("Pin a &note…\tN", lambda: NoteDialog(self, self._workspace).open())
        menu.addAction("Pin by &rule…", lambda: RuleDialog(self, self._workspace).open())
        made.setToolTip("Pin a note, or pin by pattern, tool or path")
        made.clicked.connect(lambda: menu.popup(made.mapToGlobal(made.rect().bottomLeft())))
        on_theme_change(made, lambda: made.setIcon(icon("plus", theme().pin)))
        return made

    def _protect(self) -> None:
        protection = Protection(
            opening_responses=self.opening.value(), recent_responses=self.recent.value()
        )
        self._workspace.choose(
            self._workspace.choices.but(protection=protection), "protection", dragging=False
        )

    def _refresh(self) -> None:
        choices = self._workspace.choices
        for spin, value in zip(
            (self.opening, self.recent), dict(choices.protection).values(), strict=True
        ):
            if spin.value() != value:
                with QSignalBlocker(spin):
                    spin.setValue(value)
        if choices.pins != self._listed:
            self._list_pins()

    def _list_pins(self) -> None:
        earlier, self._listed = self._listed, self._workspace.choices.pins
        self.pins.show_rows([pin_row(self, self._workspace, pin) for pin in self._listed])
        if earlier and self._listed[:-1] == earlier:
            self.pins.scrollToBottom()
        self.count_changed.emit(self.count)

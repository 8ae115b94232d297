"""The sentences and tickets that the export would lose without a pin."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from inspector.analysis.losses import Lost, suggested_pins
from inspector.errors import InspectorError
from inspector.gui.pins.lost_rows import lost_row
from inspector.gui.pins.row_list import RowList
from inspector.gui.state.worker import (
    PAUSE_MS,
    Worker,
)
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import STRETCH, button, column, label, row
from inspector.model.labels import compact_number

_LOOKING = "Looking…"
_NOTHING = (
    "Nothing needs a pin. Rules, decisions, open errors, pitfalls and tickets show here when the"
    " export would lose them."
)


class SuggestedPanel(QWidget):
    count_changed = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.suggestions: list[Lost] | None = None
        self.list = RowList("Suggested pins", _LOOKING)
        self.size_note = label(look="muted")
        self.pin_all = button("Pin all", workspace.pin_suggested, "tray")
        self.pin_all.hide()
        footer = row(self.size_note, STRETCH, self.pin_all)
        self.setLayout(column(self.list, footer, spacing=4, margin=4))
        self.setFocusProxy(self.list)
        self._search = Worker(self)
        workspace.plan_changed.connect(self._refresh)
        workspace.session_changed.connect(lambda: self._take(None, _LOOKING))
        self._refresh()

    @property
    def count(self) -> int:
        return len(self.suggestions or ())

    def _refresh(self) -> None:
        if self._workspace.is_settled:
            plan = self._workspace.budget_plan
            self._search.start(
                lambda _: suggested_pins(plan), self._take, self._fail, after_ms=PAUSE_MS
            )
        else:
            self._search.cancel()

    def _fail(self, error: InspectorError) -> None:
        self._take(None, str(error))

    def _take(self, suggestions: list[Lost] | None, when_empty: str = _NOTHING) -> None:
        self.suggestions, self.list.when_empty = suggestions, when_empty
        weights, shown = self._workspace.weights, suggestions or []
        self.list.show_rows([lost_row(self._workspace, lost) for lost in shown])
        tokens = weights.scaled(sum(weights.scales.count(lost.text) for lost in shown))
        self.size_note.setText(f"{compact_number(tokens)} tokens of text" if tokens else "")
        self.pin_all.setVisible(bool(shown))
        self.count_changed.emit(self.count)

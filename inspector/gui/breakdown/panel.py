"""A treemap and a table of the context by kind, tool, file and turn."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from inspector.analysis.usage import present_context
from inspector.gui.breakdown.view import BreakdownView
from inspector.gui.state.jumps import jump_to
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import column
from inspector.tokens.weights import Weights

# It waits for the budget's slider to rest.
_REFRESH_MS = 80


class BreakdownPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._weights: Weights | None = None
        self.view = BreakdownView(shows_pruning=True)
        self.setLayout(column(self.view, margin=6))
        self.setFocusProxy(self.view)
        self._pause = QTimer(self, singleShot=True, interval=_REFRESH_MS)
        self._pause.timeout.connect(self._refresh)
        self.view.chosen.connect(self._select)
        self.view.opened.connect(self._open)
        workspace.plan_changed.connect(self._follow_plan)
        workspace.selection_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _follow_plan(self) -> None:
        if self._weights is not self._workspace.weights:
            # The rows' indices mean nothing in the new session.
            self._refresh()
        elif self.isVisible():
            self._pause.start()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        workspace = self._workspace
        if self._weights is not workspace.weights:
            self._weights = workspace.weights
            self.view.show_context(present_context(workspace.weights), workspace.plan)
        self.view.show_state(workspace.plan, workspace.selection)

    def _select(self, indices: list[int]) -> None:
        self._workspace.select(indices, indices[0] if indices else None)

    def _open(self, indices: list[int]) -> None:
        session = self._workspace.session
        jump_to(self._workspace, session, [session.parts[index] for index in indices])

"""Each recorded request with its tokens, its list price and the room that it left."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from inspector.analysis.usage import (
    PRICE_NOTE,
    REQUEST_HEADINGS,
    Bill,
    Request,
    bill_of,
    describe_totals,
    request_cells,
)
from inspector.analysis.usage.past_requests import past_requests
from inspector.gui.past.actions import show_compaction
from inspector.gui.past.curve import RequestCurve
from inspector.gui.past.moment_dialog import show_context_at
from inspector.gui.state.worker import (
    Worker,
)
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import button, column, row, tooltip
from inspector.gui.widgets.sentence import Sentence
from inspector.gui.widgets.tables import ROOT, Index, style_table
from inspector.gui.widgets.theme import theme
from inspector.tokens.weights import Weights
from inspector.tokens.window import window_for

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class RequestModel(QAbstractTableModel):
    requests: tuple[Request, ...] = ()

    def show_requests(self, requests: list[Request]) -> None:
        self.beginResetModel()
        self.requests = tuple(requests)
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.requests)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(REQUEST_HEADINGS)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole:
            return REQUEST_HEADINGS[section]
        return _RIGHT if role == Qt.ItemDataRole.TextAlignmentRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        request = self.requests[index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return request_cells(request)[index.column()]
            case Qt.ItemDataRole.TextAlignmentRole:
                return _RIGHT
            case Qt.ItemDataRole.ForegroundRole if not request.live:
                return QColor(theme().muted)
            case Qt.ItemDataRole.ToolTipRole:
                place = "A subagent's request." if request.subagent else "No longer in the context."
                return tooltip(request.model or "", "" if request.live else place)
        return None


class UsagePanel(QWidget):
    """The Usage tab. It is priced only once shown, since the price table is slow to load."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._priced: tuple[Weights, int] | None = None
        self._worker = Worker(self)
        self.rows = RequestModel(self)
        self.totals = Sentence()
        self.curve = RequestCurve(44)
        self.table = QTableView()
        self.table.setModel(self.rows)
        style_table(self.table, "Requests")
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for position in (0, len(REQUEST_HEADINGS) - 1):
            self.table.horizontalHeader().setSectionResizeMode(
                position, QHeaderView.ResizeMode.Fixed
            )
            self.table.setColumnWidth(position, self.fontMetrics().horizontalAdvance("88888") + 6)
        self.then = button("Context then…", self._look_back)
        self.then.setToolTip("See the context as it was at the selected request (Enter)")
        self.compaction = button("Compaction…", lambda: show_compaction(workspace))
        self.compaction.setToolTip("See what the agent's own compaction kept and dropped")
        picker = row(self.curve, self.then, self.compaction)
        picker.setStretch(0, 1)
        self.setLayout(column(self.totals, picker, self.table, spacing=4, margin=6))
        self.setFocusProxy(self.table)
        self.table.clicked.connect(self._show_response)
        self.table.activated.connect(self._look_back)
        self.table.selectionModel().currentRowChanged.connect(self._follow_row)
        self.curve.picked.connect(self._follow_curve)
        self.curve.opened.connect(self._look_back)
        workspace.choices_changed.connect(self._price)
        workspace.session_changed.connect(self._price)

    def showEvent(self, event: QShowEvent) -> None:
        self._price()

    def _price(self) -> None:
        if not self.isVisible():
            return
        # From the file as it is: a repair replaces recorded usage by an estimate.
        weights = self._workspace.opened.weights
        window = window_for(weights, self._workspace.choices.window).tokens
        self.compaction.setVisible(bool(self._workspace.link.summaries))
        if (weights, window) != self._priced:
            if self._priced is None:
                self.totals.setText("Pricing the requests…")
            self._priced = weights, window
            self._worker.start(
                lambda progress: bill_of(weights.session, window, progress=progress),
                self._show_requests,
                self._show_failure,
            )

    def _show_requests(self, bill: Bill) -> None:
        requests, current = bill.requests, self.curve.current
        self.rows.show_requests(requests)
        self.then.setEnabled(True)
        self.curve.show_requests(past_requests(self._workspace.opened.weights.session))
        if current is not None:
            self.table.selectRow(current)
        self.table.setVisible(bool(requests))
        for widget in (self.curve, self.then):
            widget.setVisible(bool(self.curve.requests))
        self.totals.setText(
            describe_totals(bill.totals)
            if requests or bill.totals.unread_subagent_runs
            else "This file records no usage."
        )
        self.totals.setToolTip(tooltip(self.totals.text(), PRICE_NOTE))

    def _show_failure(self, error: Exception) -> None:
        self.totals.setText(str(error))

    def _follow_row(self, index: QModelIndex) -> None:
        # The rows past the curve's end are of runs in other files, whose context is not here.
        is_elsewhere = index.row() >= len(self.curve.requests)
        self.curve.mark(index.row() if index.isValid() and not is_elsewhere else None)
        self.then.setEnabled(not is_elsewhere)

    def _follow_curve(self, position: int) -> None:
        self.table.selectRow(position)
        self._show_response(self.table.currentIndex())

    def _look_back(self) -> None:
        if (requests := self.curve.requests) and self.then.isEnabled():
            position = -1 if self.curve.current is None else self.curve.current
            show_context_at(self, self._workspace, requests[position].usage)

    def _show_response(self, index: QModelIndex) -> None:
        parts = self._workspace.opened.weights.session.parts
        if index.isValid() and (number := self.rows.requests[index.row()].message) <= len(parts):
            self._workspace.go_to_same(parts[number - 1])

"""The strategies side by side at one budget."""

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from inspector.analysis.replay.comparison import Comparison, StrategyResult, compare
from inspector.errors import InspectorError
from inspector.gui.state.worker import PAUSE_MS, Worker
from inspector.gui.state.workspace import Workspace
from inspector.gui.strategies.model import FITS, StrategiesModel
from inspector.gui.widgets.builders import ElidedLabel, button, column, row
from inspector.gui.widgets.tables import style_table
from inspector.model import Progress
from inspector.model.labels import compact_number
from inspector.pruning import STRATEGIES, Budget, Choices, Strategy

_MEASURE = "Names and lines: what later calls used that an earlier prune loses."
_NO_ARCHIVE = "With the archive off, none of it can be retrieved."
_Result = tuple[Choices, Comparison, list[StrategyResult]]


class StrategiesPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._worker = Worker(self, while_shown=True)
        self._compared: tuple[Choices, Comparison] | None = None
        self._inputs: object = None
        self.rows = StrategiesModel(self)
        self.table = QTableView()
        self.table.setModel(self.rows)
        style_table(self.table, "Strategies")
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.verticalHeader().setMinimumSectionSize(self.fontMetrics().height() + 1)
        self.table.verticalHeader().setMaximumSectionSize(self.fontMetrics().height() * 2)
        self.table.horizontalHeader().setSectionResizeMode(FITS, QHeaderView.ResizeMode.Stretch)
        self.status = ElidedLabel("muted")
        self.apply_button = button("Apply", self._apply)
        footer = row(self.status, self.apply_button)
        footer.setStretchFactor(self.status, 1)
        self.setLayout(column(self.table, footer, spacing=2, margin=4))
        # It is shown wide, and must not widen the other tabs at the detail pane's cost.
        self.setMinimumWidth(1)
        self.setFocusProxy(self.table)
        self.table.selectionModel().currentRowChanged.connect(self._offer)
        self.table.activated.connect(self._apply)
        self.table.clicked.connect(self._show_loss)
        workspace.plan_changed.connect(self._follow)
        self._follow()
        self._offer()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Fits the rows' height, so that all the strategies are in view at once."""
        rows = self.table.verticalHeader()
        room = self.table.height() - self.table.horizontalHeader().sizeHint().height()
        height = max(rows.minimumSectionSize(), room // self.rows.rowCount())
        rows.setDefaultSectionSize(min(height, rows.maximumSectionSize()))

    def _follow(self) -> None:
        workspace = self._workspace
        if self.rows.applied is not workspace.choices.strategy:
            self.rows.applied = workspace.choices.strategy
            self.rows.refresh()
            self._fit_columns()
            self._offer()
        inputs = (workspace.weights, workspace.cascade.retrieval, _neutral(workspace))
        if inputs != self._inputs:
            self._inputs = inputs
            self._work_out()
            if not self.rows.is_stale:
                self.rows.is_stale = True
                self.rows.refresh()

    @property
    def is_settled(self) -> bool:
        return not self._worker.is_busy

    def showEvent(self, event: QShowEvent) -> None:
        self._fit_columns()

    def _work_out(self) -> None:
        workspace, known = self._workspace, None
        weights, retrieval = workspace.weights, workspace.cascade.retrieval
        choices = _neutral(workspace)
        if self._compared and choices.same_cascade(self._compared[0]):
            known = self._compared[1]
        self.status.setText("Comparing…")

        def run(progress: Progress) -> _Result:
            comparison = known
            if comparison is None or not comparison.is_of(weights, retrieval):
                comparison = compare(weights, choices, progress, retrieval)
            return choices, comparison, comparison.at(choices.budget, progress)

        self._worker.start(run, self._show_result, self._show_failure, after_ms=PAUSE_MS)

    def _show_result(self, result: _Result) -> None:
        choices, comparison, outcomes = result
        self._compared = (choices, comparison)
        self.rows.outcomes, self.rows.is_stale = tuple(outcomes), False
        self.rows.refresh()
        self._fit_columns()
        total = comparison.weights.total
        budget = compact_number(choices.budget.tokens_of(total)) if choices.budget else None
        scope = f"From {compact_number(total)} to {budget}." if budget else "With no budget."
        remark = (
            _MEASURE
            if comparison.cascades[Strategy.RETRIEVE].retrieval
            else f"{_MEASURE} {_NO_ARCHIVE}"
        )
        self.status.setText(f"{scope} {remark}")

    def _show_failure(self, error: InspectorError) -> None:
        self.status.setText(str(error))

    def _fit_columns(self) -> None:
        for position in range(FITS):
            self.table.resizeColumnToContents(position)
            self.table.setColumnWidth(position, self.table.columnWidth(position) + 8)

    def _selected(self) -> Strategy:
        current = self.table.currentIndex()
        return self.rows.strategy_at(current.row()) if current.isValid() else self.rows.applied

    def _offer(self) -> None:
        strategy = self._selected()
        self.apply_button.setEnabled(strategy is not self.rows.applied)
        self.apply_button.setToolTip(STRATEGIES[strategy].description)

    def _apply(self) -> None:
        workspace, strategy = self._workspace, self._selected()
        self.table.setFocus()
        workspace.preview(None)
        choices = _neutral(workspace).but(strategy=strategy)
        workspace.adjust(choices, "change strategy")

    def _show_loss(self, index: QModelIndex) -> None:
        """Selects the messages that needed what is lost, so that the timeline shows them."""
        if not self.rows.is_stale and (loss := self.rows.loss_at(index)):
            self._workspace.select(loss.lost.values())


def _neutral(workspace: Workspace) -> Choices:
    """The choices that are compared. Which strategy is applied changes nothing in them.

    Each strategy may cut a different amount, so a share of that becomes a number of tokens.
    """
    budget = workspace.choices.budget
    if budget and budget.cut:
        budget = Budget(tokens=workspace.budget_plan.budget or 1)
    return workspace.choices.model_copy(update={"strategy": Strategy.CASCADE, "budget": budget})

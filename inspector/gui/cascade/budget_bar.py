"""The preset and the budget."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QSlider, QSpinBox, QWidget

from inspector.errors import UsageError
from inspector.gui.cascade.preset_box import PresetBox
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import label, named, row
from inspector.pruning import Budget, parse_budget


class _TokensBox(QSpinBox):
    """Takes a budget as the command line does: 80000, 80k or 50%."""

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        is_whole = self._tokens_in(text) is not None
        state = QValidator.State.Acceptable if is_whole else QValidator.State.Intermediate
        return state, text, position

    def valueFromText(self, text: str) -> int:
        return self._tokens_in(text) or self.value()

    def _tokens_in(self, text: str) -> int | None:
        typed, locale = text.removesuffix(self.suffix()).strip(), self.locale()
        tokens, is_number = locale.toInt(typed)
        try:
            budget = parse_budget(
                str(tokens) if is_number else typed.replace(locale.decimalPoint(), ".")
            )
        except UsageError:
            return None
        return max(1, min(budget.tokens_of(self.maximum()), self.maximum()))


class BudgetBar(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._drag_has_changed = False
        self.preset = PresetBox(workspace)
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Budget")
        self.tokens = named(_TokensBox(suffix=" tokens"), "Budget in tokens")
        self.tokens.setToolTip("Type tokens (80000, 80k) or a share (50%)")
        self.tokens.setGroupSeparatorShown(True)
        self.tokens.setKeyboardTracking(False)
        self.tokens.setSingleStep(1000)
        layout = row(self.preset, label("Budget", "muted"), self.slider, self.tokens, spacing=10)
        layout.setStretchFactor(self.slider, 1)
        self.setLayout(layout)
        self.slider.valueChanged.connect(self._choose_budget)
        self.slider.sliderReleased.connect(self._end_drag)
        self.tokens.valueChanged.connect(self._choose_budget)
        workspace.plan_changed.connect(self._refresh)
        self._refresh()

    def _choose_budget(self, tokens: int) -> None:
        choices = self._workspace.choices.but(budget=Budget(tokens=tokens))
        self._workspace.adjust(choices, "budget", dragging=self._drag_has_changed)
        self._drag_has_changed = self.slider.isSliderDown()

    def _end_drag(self) -> None:
        self._drag_has_changed = False

    def _refresh(self) -> None:
        plan = self._workspace.budget_plan
        self.setEnabled(not self._workspace.is_estimate)
        total = max(plan.tokens_before, 1)
        self.slider.setSingleStep(max(1, total // 100))
        self.slider.setPageStep(max(1, total // 10))
        for control in (self.slider, self.tokens):
            with QSignalBlocker(control):
                # Even an unchanged range makes Qt lay out and repaint the whole window.
                if (control.minimum(), control.maximum()) != (1, total):
                    control.setRange(1, total)
                control.setValue(plan.budget or plan.tokens_after)

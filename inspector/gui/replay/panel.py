"""The recorded curve beside the one that automatic pruning would give."""

from dataclasses import replace
from functools import cached_property

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QSpinBox, QWidget

from inspector.errors import InspectorError
from inspector.gui.replay.plot import ReplayPlot
from inspector.gui.state.worker import PAUSE_MS, Worker
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    label,
    named,
    row,
    tooltip,
)
from inspector.live.replay import (
    AGGRESSIVENESS,
    ASSUMPTIONS,
    PRESERVE_RECENT,
    Policy,
    Recording,
    ReplayReport,
    comparison_rows,
    recording_of,
    replay_report,
    trial_window,
)
from inspector.model import Progress
from inspector.model.labels import compact_number
from inspector.tokens.window import THRESHOLD, window_for

_FIGURE_ROWS, _FIGURE_COLUMNS = 4, 4
_MOST_WINDOW = 100_000_000


class ReplayPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._worker = Worker(self, while_shown=True)
        self._recording: Recording | None = None
        self._is_window_chosen = False
        self._inputs: object = None
        self._remark = ""
        self.window_tokens = _spin("Window, in tokens", 1, _MOST_WINDOW, self._own_window)
        self.window_tokens.setGroupSeparatorShown(True)
        self.window_tokens.setStepType(QSpinBox.StepType.AdaptiveDecimalStepType)
        self.threshold = _spin("Prune past this share of the window", 5, 100, THRESHOLD * 100, "%")
        self.aggressiveness = _spin(
            "The share that a batch frees", 5, 100, AGGRESSIVENESS * 100, "%"
        )
        self.preserve_recent = _spin("Newest responses to keep whole", 1, 999, PRESERVE_RECENT)
        self.own_window = button("", self._use_own_window, "link")
        self.own_window.hide()
        self.status = ElidedLabel("muted")
        self.cells = [[label() for _ in range(_FIGURE_COLUMNS)] for _ in range(_FIGURE_ROWS)]
        controls = row(
            *(label("Prune past"), self.threshold, label("of"), self.window_tokens),
            *(label("by"), self.aggressiveness, label("keeping the last"), self.preserve_recent),
            label("responses"),
            STRETCH,
            self.own_window,
            spacing=6,
        )
        self._middle = row(column(self._figures(), STRETCH), spacing=14)
        layout = column(controls, self._middle, self.status, spacing=6, margin=6)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        # It is shown wide, and must not widen the other tabs at the detail pane's cost.
        self.setMinimumWidth(1)
        self.window_tokens.valueChanged.connect(self._choose_window)
        for spin in (self.threshold, self.aggressiveness, self.preserve_recent):
            spin.valueChanged.connect(self._work_out)
        self.setFocusProxy(self.threshold)
        workspace.plan_changed.connect(self._follow)
        self._follow()

    @cached_property
    def plot(self) -> ReplayPlot:
        """The plot, made on first use to keep opening a session quick."""
        plot = ReplayPlot()
        plot.pointed.connect(self._describe)
        plot.chosen.connect(self._go_to)
        return plot

    @property
    def _own_window(self) -> int:
        workspace = self._workspace
        return window_for(workspace.opened.weights, workspace.choices.window).tokens

    def _figures(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setHorizontalSpacing(12)
        headings = [label(), label("◆ Recorded", "muted"), label("▼ Pruned", "good"), label()]
        lines: list[list[QLabel]] = [headings, *self.cells]
        for down, line in enumerate(lines):
            for across, cell in enumerate(line):
                side = Qt.AlignmentFlag.AlignRight if across else Qt.AlignmentFlag.AlignLeft
                cell.setToolTip(tooltip(ASSUMPTIONS))
                grid.addWidget(cell, down, across, side)
        for title, _, pruned, change in self.cells:
            for cell, look in ((title, "muted"), (pruned, "heading"), (change, "muted")):
                cell.setProperty("look", look)
        return grid

    @property
    def is_settled(self) -> bool:
        return not self._worker.is_busy

    def showEvent(self, event: QShowEvent) -> None:
        if self.plot.parent() is None:
            self._middle.insertWidget(0, self.plot, 1)
            self.setTabOrder(self.own_window, self.plot)

    def _work_out(self) -> None:
        # From the file as it is: a repair replaces recorded usage by an estimate.
        opened, known = self._workspace.opened, self._recording
        if known and known.weights is not opened.weights:
            known = None
        may_shrink = not self._is_window_chosen
        policy = Policy(
            self._own_window if may_shrink else self.window_tokens.value(),
            self.threshold.value() / 100,
            self.preserve_recent.value(),
            self.aggressiveness.value() / 100,
            self._workspace.choices.pins,
        )
        self.status.setText("Replaying…")

        def run(progress: Progress) -> tuple[Recording, ReplayReport]:
            recording, used = known or recording_of(opened.weights), policy
            sizes = [request.tokens for request in recording.requests]
            if may_shrink and len(sizes) > 1 and max(sizes) <= policy.limit:
                used = replace(policy, window=trial_window(recording, policy.threshold))
            return recording, replay_report(str(opened.path), recording, used, progress)

        self._worker.start(run, self._show_result, self._show_failure, after_ms=PAUSE_MS)

    def _show_result(self, result: tuple[Recording, ReplayReport]) -> None:
        self._recording, report = result
        own = self._own_window
        with QSignalBlocker(self.window_tokens):
            self.window_tokens.setValue(min(report.window, _MOST_WINDOW))
        self.own_window.setText(f"Use its own {compact_number(own)} window")
        self.own_window.setVisible(report.window != own)
        for line, texts in zip(self.cells, comparison_rows(report), strict=True):
            for cell, text in zip(line, texts, strict=True):
                cell.setText(text)
        remarks = [*report.warnings, "The curves are the tokens in each request."]
        if report.requests and report.recorded.peak_tokens <= own * report.threshold:
            shown = ", so this is a smaller one" if report.window < own else ""
            remarks.insert(
                0,
                f"This session never passed {report.threshold:.0%} of its "
                f"{compact_number(own)} window{shown}.",
            )
        self._remark = " ".join(remarks)
        self.plot.show_report(report)

    def _show_failure(self, error: InspectorError) -> None:
        self._remark = str(error)
        self._describe(None)

    def _describe(self, position: int | None) -> None:
        if position is None or self.plot.report is None:
            self.status.setText(self._remark)
            return
        request = self.plot.report.requests[position]
        about = "about " if request.recorded_is_estimate else ""
        own = " after the agent compacted" if request.recorded_compaction else ""
        cut = f" after a batch cut {request.tokens_cut:,}" if request.tokens_cut else ""
        self.status.setText(
            f"Request {position + 1}, at #{request.message}: {about}{request.recorded_tokens:,} "
            f"tokens as recorded{own}; about {request.pruned_tokens:,} pruned{cut}."
        )

    def _go_to(self, position: int) -> None:
        if self.plot.report and self._recording:
            number = self.plot.report.requests[position].message
            self._workspace.go_to_same(self._recording.weights.session.parts[number - 1])

    def _choose_window(self) -> None:
        self._is_window_chosen = True
        self._work_out()

    def _use_own_window(self) -> None:
        self.window_tokens.setValue(min(self._own_window, _MOST_WINDOW))

    def _follow(self) -> None:
        workspace = self._workspace
        inputs = (workspace.opened, workspace.choices.pins, workspace.choices.window)
        if inputs != self._inputs:
            self._inputs = inputs
            self._work_out()


def _spin(name: str, least: int, most: int, value: float, suffix: str = "") -> QSpinBox:
    spin = named(QSpinBox(minimum=least, maximum=most, suffix=suffix), name)
    spin.setValue(min(round(value), most))
    spin.setSingleStep(5 if suffix else 1)
    spin.setKeyboardTracking(False)
    spin.setToolTip(name)
    return spin

"""The size of each request, as recorded and under a policy."""

from collections.abc import Sequence
from typing import cast

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame

from inspector.gui.widgets.builders import on_theme_change
from inspector.gui.widgets.theme import small_font, theme, translucent
from inspector.live.replay import ReplayReport
from inspector.model.labels import compact_number

_HEADROOM = 1.12
_STEPS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class _WholeAxis(pg.AxisItem):  # type: ignore[misc]
    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [compact_number(value) if value == int(value) else "" for value in values]


class ReplayPlot(pg.PlotWidget):  # type: ignore[misc]
    pointed = Signal(object)
    """The position of a request, or None."""
    chosen = Signal(int)

    def __init__(self) -> None:
        axes = {side: _WholeAxis(side, maxTickLength=0) for side in ("left", "bottom")}
        super().__init__(axisItems=axes, enableMenu=False)
        self.report: ReplayReport | None = None
        self._pointed: int | None = None
        self.setAccessibleName("Size of each request, recorded and pruned")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumHeight(90)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.getAxis("left").setWidth(44)
        for axis in axes.values():
            axis.setStyle(maxTickLevel=0, maxTextLevel=0)
            axis.setTickDensity(1.5)
        self.recorded, self.pruned = pg.PlotCurveItem(), pg.PlotCurveItem()
        self.batches = pg.ScatterPlotItem(symbol="t", size=11, pen=None)
        self.compactions = pg.ScatterPlotItem(symbol="d", size=11, pen=None)
        self._limit = pg.InfiniteLine(angle=0, label=" ", labelOpts={"position": 0.005})
        self._limit.label.anchors = [(0, 1), (0, 1)]
        self._limit.label.setFont(small_font())
        self._cursor = pg.InfiniteLine()
        for line in (self._limit, self._cursor):
            line.hide()
        marks = (self._limit, self._cursor, self.compactions, self.batches)
        for item in (self.recorded, self.pruned, *marks):
            self.addItem(item)
        on_theme_change(self, self._restyle)

    def show_report(self, report: ReplayReport) -> None:
        self.report, requests = report, report.requests
        numbers = list(range(1, len(requests) + 1))
        recorded = [request.recorded_tokens for request in requests]
        pruned = [request.pruned_tokens for request in requests]
        self.recorded.setData(numbers, recorded, antialias=True)
        self.pruned.setData(numbers, pruned, antialias=True, fillLevel=0)
        # A mark stands on the peak that its curve falls from.
        cut = [at for at, request in enumerate(requests) if request.tokens_cut]
        self.batches.setData([max(at, 1) for at in cut], [pruned[max(at - 1, 0)] for at in cut])
        own = [at for at, request in enumerate(requests) if request.recorded_compaction]
        self.compactions.setData(own, [recorded[at - 1] for at in own])
        limit = report.window * report.threshold
        self._limit.show()
        self._limit.setValue(limit)
        self._limit.label.setFormat(f"{report.threshold:.0%} of {compact_number(report.window)}")
        self.setXRange(1, max(2, len(requests)), padding=0.01)
        self.setYRange(0, max(limit, *recorded, *pruned, 1) * _HEADROOM, padding=0)
        self._point_at(None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._position_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._position_at(event.position()))
        if self._pointed is not None:
            self.chosen.emit(self._pointed)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """Keeps the release from pyqtgraph, which saw no press."""

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def event(self, event: QEvent) -> bool:
        """Claims the arrows, which would otherwise go to the window's shortcuts."""
        is_key = event.type() == QEvent.Type.ShortcutOverride
        if is_key and cast(QKeyEvent, event).key() in _STEPS:
            event.accept()
            return True
        return bool(super().event(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in _STEPS:
            self._point_at(0 if self._pointed is None else self._pointed + _STEPS[key])
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._pointed is not None:
            self.chosen.emit(self._pointed)
        else:
            event.ignore()

    def _position_at(self, point: QPointF) -> int:
        return round(float(self.getViewBox().mapSceneToView(point).x())) - 1

    def _point_at(self, position: int | None) -> None:
        count = len(self.report.requests) if self.report else 0
        self._pointed = None if position is None or not count else min(max(position, 0), count - 1)
        self._cursor.setVisible(self._pointed is not None)
        self._cursor.setValue((self._pointed or 0) + 1)
        self.pointed.emit(self._pointed)

    def _restyle(self) -> None:
        colours = theme()
        self.setBackground(colours.card)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setTextPen(colours.muted)
            axis.setPen(colours.border)
            axis.setTickFont(small_font())
        self.recorded.setPen(pg.mkPen(colours.muted, width=1.5))
        self.pruned.setPen(pg.mkPen(colours.good, width=2))
        self.pruned.setBrush(translucent(colours.good, 0.12))
        self.batches.setBrush(colours.good)
        self.compactions.setBrush(colours.muted)
        self._limit.setPen(pg.mkPen(colours.warning, style=Qt.PenStyle.DashLine))
        self._limit.label.setColor(colours.warning)
        self._cursor.setPen(pg.mkPen(colours.accent))

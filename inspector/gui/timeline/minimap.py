"""The whole session in one strip, with the timeline's view as a window on it."""

from operator import is_

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QWidget

from inspector.gui.timeline.bands import flag_image, widened
from inspector.gui.timeline.frame import Frame
from inspector.gui.timeline.plot import TimelinePlot
from inspector.gui.widgets.badges import draw_pin
from inspector.gui.widgets.theme import theme, translucent

_HANDLE_PX = 5
_WIDTH_PX = 180


class Minimap(QWidget):
    def __init__(self, plot: TimelinePlot) -> None:
        super().__init__()
        self._plot, self._content = plot, plot.content
        self._fixed_end: float | None = None
        """While an edge is dragged or a new window is drawn, the end that stays."""
        self._grip = 0.0
        self._shown: tuple[object, ...] = ()
        self.setFixedSize(_WIDTH_PX, 18)
        self.setMouseTracking(True)
        self.setAccessibleName("Minimap")
        self.setToolTip(
            "The whole session. Drag the frame to pan, or drag outside it to draw a new one."
        )
        plot.view_changed.connect(self.update)
        plot.content.changed.connect(self._follow_content)
        plot.content.finder.changed.connect(self.update)

    @property
    def frame(self) -> Frame:
        area = QRectF(0, 3, self.width(), self.height() - 6)
        return Frame(area, self._content.now.start, self._content.now.end)

    def _follow_content(self) -> None:
        """It shows no cuts, so a move of the budget leaves it as it is."""
        content, earlier = self._content, self._shown
        self._shown = content.now, content.colours, content.selected, content.pin_offsets
        if not (earlier and all(map(is_, earlier, self._shown))):
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        frame, view, content = self.frame, self._plot.frame, self._content
        area = frame.area
        size_px = round(area.width() * self.devicePixelRatio()), 1
        x0, x1 = frame.x_px(view.left), frame.x_px(view.right)
        with QPainter(self) as painter:
            painter.drawImage(
                area, content.band(content.now.strip, (frame.left, frame.right), size_px)
            )
            for left, right, opacity in (
                (area.left(), x0, 0.75),
                (x0, x1, 0.25),
                (x1, area.right(), 0.75),
            ):
                painter.fillRect(
                    QRectF(left, 0, right - left, self.height()), translucent(theme().card, opacity)
                )
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme().muted), 1))
            painter.drawRoundedRect(
                QRectF(x0 + 0.5, 1.5, max(x1 - x0 - 1, 2), self.height() - 3), 3, 3
            )
            self._paint_marks(painter, frame)

    def _paint_marks(self, painter: QPainter, frame: Frame) -> None:
        content, strip, area = self._content, self._content.now.strip, frame.area
        for flags, colour, box in (
            (content.found, theme().warning, area.adjusted(0, -2, 0, 2)),
            (content.selected, theme().text, area.adjusted(0, area.height() + 1, 0, 3)),
        ):
            if len(content.segments_of(strip, flags)):
                found = content.columns_with(
                    strip, flags, (frame.left, frame.right), int(area.width())
                )
                painter.drawImage(box, flag_image(widened(found), colour))
        for offset in content.pin_offsets[frame.thinned(content.pin_offsets, 6)].tolist():
            draw_pin(painter, QPointF(frame.x_px(offset), area.bottom()), 0.7)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._plot.scroll_by(event, None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._fixed_end = None
        self._plot.fit_all()

    def _other_end(self, x_px: float) -> float | None:
        view = self._plot.frame
        ends = ((view.left, view.right), (view.right, view.left))
        return next(
            (far for near, far in ends if abs(self.frame.x_px(near) - x_px) <= _HANDLE_PX), None
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        frame, view = self.frame, self._plot.frame
        offset = frame.token_offset(event.position().x())
        self._fixed_end, self._grip = self._other_end(event.position().x()), offset - view.left
        shows_all = view.right - view.left >= (frame.right - frame.left) * 0.999
        if self._fixed_end is None and (shows_all or not view.left <= offset <= view.right):
            self._fixed_end = offset
            self._plot.pan(offset - (view.left + view.right) / 2)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        frame, x_px = self.frame, event.position().x()
        offset = min(max(frame.token_offset(x_px), frame.left), frame.right)
        if not event.buttons():
            on_edge = self._other_end(x_px) is not None
            self.setCursor(Qt.CursorShape.SizeHorCursor if on_edge else Qt.CursorShape.ArrowCursor)
        elif self._fixed_end is None:
            self._plot.pan(offset - self._grip - self._plot.frame.left)
        elif abs(x_px - frame.x_px(self._fixed_end)) > _HANDLE_PX:
            self._plot.show_range(*sorted((self._fixed_end, offset)))

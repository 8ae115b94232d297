"""The recorded size of each request, as bars to pick from."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from inspector.analysis.usage.past_requests import PastRequest
from inspector.gui.widgets.builders import tooltip
from inspector.gui.widgets.theme import blend, small_font, theme
from inspector.model import Presence
from inspector.model.labels import PRESENCE_NAMES, compact_number

_GUTTER_PX = 38


class RequestCurve(QWidget):
    picked = Signal(int)
    """Carries a position among the requests."""
    opened = Signal()

    def __init__(self, height_px: int) -> None:
        super().__init__()
        self.requests: Sequence[PastRequest] = ()
        self.current: int | None = None
        self.setFont(small_font())
        self.setFixedHeight(height_px)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Size of each request")

    def show_requests(self, requests: Sequence[PastRequest]) -> None:
        self.requests = requests
        self.mark(None)

    def mark(self, position: int | None) -> None:
        self.current = position
        self.update()

    def pick(self, position: int) -> None:
        position = min(max(position, 0), len(self.requests) - 1)
        if self.requests and position != self.current:
            self.mark(position)
            self.picked.emit(position)

    def x_of(self, position: float) -> float:
        return _GUTTER_PX + position * (self.width() - _GUTTER_PX) / max(1, len(self.requests))

    def _position_at(self, x_px: float) -> int:
        share = (x_px - _GUTTER_PX) / max(1, self.width() - _GUTTER_PX)
        return min(max(int(share * len(self.requests)), 0), len(self.requests) - 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme()
        peak = max((request.usage.prompt_tokens for request in self.requests), default=0)
        if not peak:
            return
        live, past = (blend(colours.card, c, 0.65) for c in (colours.accent, colours.muted))
        gap_px = 1 if self.x_of(1) - self.x_of(0) >= 4 else 0
        # One bar to a pixel is all that can be seen.
        step = max(1, len(self.requests) // self.width())

        def bar(position: int, span: int = 1) -> QRectF:
            height = self.height() * self.requests[position].usage.prompt_tokens / peak
            left, right = round(self.x_of(position)), round(self.x_of(position + span))
            return QRectF(left, self.height() - height, max(1, right - left - gap_px), height)

        with QPainter(self) as painter:
            for position in range(0, len(self.requests), step):
                is_live = self.requests[position].presence is Presence.LIVE
                painter.fillRect(bar(position, step), live if is_live else past)
            if self.current is not None:
                box = bar(self.current)
                painter.fillRect(QRectF(box.center().x(), 0, 1, box.top()), QColor(colours.text))
                painter.fillRect(box, QColor(colours.text))
            painter.setPen(QColor(colours.accent if self.hasFocus() else colours.muted))
            axis, right = QRectF(0, 0, _GUTTER_PX - 6, self.height()), Qt.AlignmentFlag.AlignRight
            painter.drawText(axis, right | Qt.AlignmentFlag.AlignTop, compact_number(peak))
            painter.drawText(axis, right | Qt.AlignmentFlag.AlignBottom, "0")

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent) or not self.requests:
            return super().event(event)
        position = self._position_at(event.pos().x())
        usage, presence = self.requests[position]
        size = f"Request {position + 1:,}: {usage.prompt_tokens:,} tokens"
        where = "" if presence is Presence.LIVE else f"It is {PRESENCE_NAMES[presence]}."
        QToolTip.showText(event.globalPos(), tooltip(size, where), self)
        return True

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pick(self._position_at(event.position().x()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        at, key, every = self.current or 0, Qt.Key, len(self.requests)
        moves = {key.Key_Left: at - 1, key.Key_Right: at + 1, key.Key_Home: 0, key.Key_End: every}
        if event.key() in moves:
            self.pick(moves[key(event.key())])
        elif event.key() in (key.Key_Return, key.Key_Enter):
            self.opened.emit()
        else:
            super().keyPressEvent(event)

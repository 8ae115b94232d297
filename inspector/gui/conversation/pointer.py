"""What the mouse does in the conversation: clicks, text selection and dragged pins."""

import time

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QDropEvent, QHelpEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from inspector.gui.conversation.content.strips import Button, Line, Text
from inspector.gui.conversation.highlight import PARAGRAPH, WORD, Caret, Highlight, unit_at
from inspector.gui.conversation.scroller import GUTTER_PX, Placed
from inspector.gui.conversation.selector import Selector
from inspector.gui.conversation.transcript import Transcript
from inspector.gui.pins.drag import (
    drag_pin,
    dragged_pin,
    drop_pin,
    drop_pin_on_passage,
    is_drag,
    parts_of_pin_on,
)
from inspector.gui.pins.pinner import toggle_pin
from inspector.gui.state.fates import hover_lines
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import tooltip
from inspector.gui.widgets.keys import key_text

_EDGE_PX, _MOST_EDGE_STEP_PX, _EDGE_MS = 14, 80, 30
_LEFT = Qt.MouseButton.LeftButton


class Pointer(QObject):
    """Filters the events of the conversation's viewport."""

    commanded = Signal(int, str)
    """A button was clicked, on the row with this key."""

    def __init__(
        self, viewport: QWidget, workspace: Workspace, transcript: Transcript, selector: Selector
    ) -> None:
        super().__init__(viewport)
        self._viewport, self._workspace = viewport, workspace
        self._transcript, self._selector, self._attention = transcript, selector, selector.attention
        self._text_start: Caret | None = None
        self._pin_press: QPoint | None = None
        self._double_clicked_at = 0.0
        self._edge_timer = QTimer(self, interval=_EDGE_MS)
        self._edge_timer.timeout.connect(self._select_on)
        viewport.setMouseTracking(True)
        viewport.setAcceptDrops(True)
        viewport.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            self._follow_mouse(event)
        elif isinstance(event, QDropEvent):
            self._follow_drag(event)
        elif isinstance(event, QHelpEvent):
            QToolTip.showText(
                event.globalPos(), self._hint_at(QPointF(event.pos())), self._viewport
            )
        elif event.type() in (QEvent.Type.Leave, QEvent.Type.DragLeave):
            self._attention.pointer = self._attention.aimed_at = None
            self._attention.aims_at_passage = False
        else:
            return False
        self._viewport.update()
        return True

    def placed_at(self, point: QPointF) -> Placed | None:
        scroller = self._transcript.scroller
        if (stuck := scroller.stuck) and point.y() < stuck.box.bottom():
            return stuck
        placed = scroller.at(point.y())
        return placed if placed and placed.box.top() <= point.y() <= placed.box.bottom() else None

    def _follow_mouse(self, event: QMouseEvent) -> None:
        point = self._attention.pointer = event.position()
        if event.type() == QEvent.Type.MouseMove:
            self._move(event)
        elif event.type() == QEvent.Type.MouseButtonRelease:
            self._edge_timer.stop()
            if self._pin_press is not None:
                toggle_pin(self._workspace)
            self._text_start = self._pin_press = None
        elif event.button() == _LEFT and (placed := self.placed_at(point)):
            self._press(placed, event)

    def _press(self, placed: Placed, event: QMouseEvent) -> None:
        selector, key, point = self._selector, placed.spot.key, event.position()
        strip, highlight, modifiers = placed.strip, self._attention.highlight, event.modifiers()
        is_double = event.type() == QEvent.Type.MouseButtonDblClick
        since_double_ms = (time.monotonic() - self._double_clicked_at) * 1000
        if modifiers & Qt.KeyboardModifier.ShiftModifier and highlight:
            selector.highlight(Highlight(highlight.anchor, self._caret_at(placed, point)))
        elif modifiers & Qt.KeyboardModifier.ShiftModifier:
            selector.extend_to(key)
        elif modifiers & Qt.KeyboardModifier.ControlModifier:
            selector.toggle(key)
        elif self._is_in_gutter(placed, point):
            selector.choose(key)
            self._pin_press = point.toPoint()
        elif button := self._button_at(placed, point):
            # The row under a second click may be another, which the first has moved there.
            if not is_double:
                selector.choose(key)
                self.commanded.emit(key, button.text)
        elif isinstance(strip, Line) and strip.is_open is not None:
            selector.choose(key)
            if not is_double:
                selector.fold(key, not strip.is_open)
        elif isinstance(strip, Text) and (
            is_double or (highlight and since_double_ms < QApplication.doubleClickInterval())
        ):
            self._double_clicked_at = time.monotonic() * is_double
            unit = WORD if is_double else PARAGRAPH
            selector.highlight(unit_at(strip, self._caret_at(placed, point), unit))
        else:
            selector.choose(key, strip.part)
            self._text_start = self._caret_at(placed, point)

    def _move(self, event: QMouseEvent) -> None:
        point, workspace = event.position(), self._workspace
        if not event.buttons() & _LEFT:
            self._viewport.setCursor(self._shape_at(point))
        elif self._text_start:
            self._edge_timer.start()
            self._select_to(point)
        elif self._pin_press is not None and is_drag(self._pin_press, event):
            pinned = (part for part in workspace.selected_parts if part.index in workspace.pinned)
            self._pin_press = None
            if (part := next(pinned, None)) and (held := parts_of_pin_on(workspace, part)):
                drag_pin(self._viewport, workspace, held)

    def _select_on(self) -> None:
        """Scrolls while text is being selected beyond an edge."""
        if (point := self._attention.pointer) is not None and self._scroll_at_edge(point, 0):
            self._select_to(point)

    def _scroll_at_edge(self, point: QPointF, edge_px: float) -> bool:
        inside = min(max(point.y(), edge_px), self._viewport.height() - edge_px)
        if beyond := round(point.y() - inside):
            self._transcript.scroll(min(max(beyond, -_MOST_EDGE_STEP_PX), _MOST_EDGE_STEP_PX))
        return bool(beyond)

    def _select_to(self, point: QPointF) -> None:
        start, rows = self._text_start, self._transcript.rows
        if start and start.spot.key in rows and (placed := self._transcript.scroller.at(point.y())):
            self._selector.highlight(Highlight(start, self._caret_at(placed, point)))

    def _follow_drag(self, event: QDropEvent) -> None:
        workspace, attention, point = self._workspace, self._attention, event.position()
        data = dragged_pin(event, workspace)
        if event.type() == QEvent.Type.DragEnter or data is None:
            event.setAccepted(data is not None)
            return
        if event.type() == QEvent.Type.DragMove:
            self._scroll_at_edge(point, _EDGE_PX)
        placed = self.placed_at(point)
        indices = self._transcript.rows.indices_in(placed.spot.key).tolist() if placed else []
        attention.aimed_at = placed.spot.key if placed and indices else None
        attention.aims_at_passage = bool(placed and self._is_on_passage(placed, point))
        event.setAccepted(bool(indices))
        if event.type() == QEvent.Type.Drop and placed and indices:
            if attention.aims_at_passage and workspace.passage:
                drop_pin_on_passage(data, workspace.passage)
            else:
                if not self._selector.is_selected(placed.spot.key):
                    self._selector.choose(placed.spot.key)
                drop_pin(data, workspace.session.parts[indices[0]])
            attention.aimed_at, attention.aims_at_passage = None, False
            event.acceptProposedAction()

    def _is_on_passage(self, placed: Placed, point: QPointF) -> bool:
        """Anywhere on its lines will do, since a few words are hard to hit."""
        strip, passage = placed.strip, self._workspace.passage
        if not (passage and isinstance(strip, Text) and strip.part is passage.part):
            return False
        [shown], y = strip.piece.text.showing([passage[1:]]), point.y() - placed.box.top()
        return any(strip.box_of(a).top() - 3 <= y <= strip.box_of(b).bottom() + 3 for a, b in shown)

    def _caret_at(self, placed: Placed, point: QPointF) -> Caret:
        if not isinstance(placed.strip, Text):
            return Caret(placed.spot)
        return Caret(placed.spot, placed.strip.offset_at(point - placed.box.topLeft()))

    def _is_in_gutter(self, placed: Placed, point: QPointF) -> bool:
        left = self._transcript.scroller.frame_of(placed.card).left()
        return bool(placed.card.parts) and left - GUTTER_PX <= point.x() < left

    def _button_at(self, placed: Placed, point: QPointF) -> Button | None:
        boxes = (
            placed.strip.button_boxes(placed.box, True) if isinstance(placed.strip, Line) else ()
        )
        return next((button for button, box in boxes if box.contains(point)), None)

    def _shape_at(self, point: QPointF) -> Qt.CursorShape:
        if placed := self.placed_at(point):
            opens = isinstance(placed.strip, Line) and placed.strip.is_open is not None
            if opens or self._is_in_gutter(placed, point) or self._button_at(placed, point):
                return Qt.CursorShape.PointingHandCursor
            if isinstance(placed.strip, Text):
                return Qt.CursorShape.IBeamCursor
        return Qt.CursorShape.ArrowCursor

    def _hint_at(self, point: QPointF) -> str:
        if (placed := self.placed_at(point)) is None:
            return ""
        strip, card = placed.strip, placed.card
        if self._is_in_gutter(placed, point):
            return tooltip(f"Pin or unpin ({key_text('P')})")
        if isinstance(strip, Text):
            return strip.hint_at(point - placed.box.topLeft())
        if button := self._button_at(placed, point):
            return tooltip(button.hint)
        parts = [strip.part] if strip.part else card.parts[-1:] if isinstance(strip, Line) else []
        return tooltip(*(hover_lines(self._workspace, parts[0]) if parts else card.hint))

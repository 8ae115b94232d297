"""The timeline's gestures, which replace pyqtgraph's own, and its tooltips."""

from dataclasses import dataclass
from enum import Enum, auto

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from inspector.analysis.usage import CATEGORY_HINTS
from inspector.gui.messages.menu import show_message_menu
from inspector.gui.pins.drag import drag_pin, dragged_pin, drop_pin, is_drag
from inspector.gui.state.fates import hover_lines
from inspector.gui.state.workspace import Workspace
from inspector.gui.timeline.geometry import OVERHEAD, Holds, PinMark
from inspector.gui.timeline.keys import move, wasd_letter
from inspector.gui.timeline.plot import TimelinePlot
from inspector.gui.timeline.requests import describe_request
from inspector.gui.timeline.scene import Scene
from inspector.gui.widgets.builders import tooltip
from inspector.model import Part
from inspector.model.labels import counted, one_line
from inspector.pruning import NOTE

_Modifier = Qt.KeyboardModifier
_PINCH = Qt.NativeGestureType.ZoomNativeGesture


class _Gesture(Enum):
    SELECT = auto()
    PAN = auto()
    PIN = auto()
    EDGE = auto()


@dataclass(slots=True)
class _Press:
    gesture: _Gesture
    point: QPoint
    token_offset: float
    edge: int = 0
    kept: frozenset[int] = frozenset()
    """With Ctrl, a drag adds to this."""
    has_moved: bool = False
    has_changed: bool = False


class TimelineView(TimelinePlot):
    def __init__(self, content: Scene) -> None:
        super().__init__(content)
        self._workspace = content.workspace
        self._press: _Press | None = None
        self.setAcceptDrops(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Timeline")
        self._workspace.reveal_requested.connect(self.reveal)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, button = event.position(), event.button()
        if button not in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            return
        edge = self.edge_at(point)
        if button == Qt.MouseButton.MiddleButton or event.modifiers() & _Modifier.ShiftModifier:
            gesture = _Gesture.PAN
        elif self.pin_at(point):
            gesture = _Gesture.PIN
        else:
            gesture = _Gesture.SELECT if edge is None else _Gesture.EDGE
        adds = event.modifiers() & _Modifier.ControlModifier
        kept = self._workspace.selection if adds else frozenset()
        offset = self.frame.token_offset(point.x())
        self._press = _Press(gesture, point.toPoint(), offset, edge or 0, kept)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        press, point = self._press, event.position()
        if press is None:
            self._show_cursor(point)
            return
        press.has_moved = press.has_moved or is_drag(press.point, event)
        if not press.has_moved:
            return
        offset = self.frame.token_offset(point.x())
        match press.gesture:
            case _Gesture.PAN:
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
                self.pan(press.token_offset - offset)
            case _Gesture.EDGE:
                self._move_edge(press, offset)
            case _Gesture.SELECT:
                self._select_between(press, offset)
            case _Gesture.PIN:
                self._press = None
                mark = self.pin_at(QPointF(press.point))
                if mark and mark.holds is Holds.MESSAGES:
                    drag_pin(self, self._workspace, mark.held)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, self._press = self._press, None
        if press and not press.has_moved and event.button() == Qt.MouseButton.LeftButton:
            self._click(event.position(), event.modifiers())
        self._show_cursor(event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.owner_at(event.position()) >= 0:
            self.fit_selection()
        elif not self.request_at(event.position()):
            self.fit_all()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.scroll_by(event, self.frame.token_offset(event.position().x()))

    def event(self, event: QEvent) -> bool:
        """Takes W, A, S and D by their place, before any action can take them by their letter."""
        is_offered = event.type() == QEvent.Type.ShortcutOverride
        if is_offered and isinstance(event, QKeyEvent) and wasd_letter(event):
            event.accept()
            return True
        return bool(super().event(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Handles W, A, S and D.

        Other keys are actions of the timeline's panel; pyqtgraph has other uses for them.
        """
        if letter := wasd_letter(event):
            move(self, letter, is_repeat=event.isAutoRepeat())
        else:
            event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        mark = self.pin_at(QPointF(event.pos()))
        owner = mark.held[0].index if mark else self.owner_at(QPointF(event.pos()))
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        if by_mouse and owner >= 0 and owner not in self._workspace.selection:
            self._workspace.select([part.index for part in mark.held] if mark else [owner])
        show_message_menu(self, self._workspace, event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(
                event.globalPos(), tooltip(*self.hover_text(QPointF(event.pos()))), self
            )
            return True
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == _PINCH:
            self.zoom(max(0.1, 1 + event.value()), self.frame.token_offset(event.position().x()))
            return True
        return bool(super().viewportEvent(event))

    def hover_text(self, point: QPointF) -> tuple[str, ...]:
        return hint_at(self, point)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(dragged_pin(event, self._workspace) is not None)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        target = self._pinnable_at(event.position())
        self._aim_at(target)
        event.setAccepted(target is not None)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._aim_at(None)

    def dropEvent(self, event: QDropEvent) -> None:
        self._aim_at(None)
        data, target = dragged_pin(event, self._workspace), self._pinnable_at(event.position())
        if data and target:
            drop_pin(data, target)
            event.acceptProposedAction()

    def _pinnable_at(self, point: QPointF) -> Part | None:
        owner = self.owner_at(point)
        return self._workspace.session.parts[owner] if owner >= 0 else None

    def _aim_at(self, part: Part | None) -> None:
        self.drop_target = part.index if part else None
        self.redraw()

    def _hover(self, index: int | None) -> None:
        if index != self.hovered:
            self.hovered = index
            self.redraw()

    def _show_cursor(self, point: QPointF) -> None:
        shape, mark, owner = Qt.CursorShape.ArrowCursor, self.pin_at(point), self.owner_at(point)
        self._hover(owner if owner >= 0 and not mark else None)
        if mark and mark.holds is Holds.MESSAGES:
            shape = Qt.CursorShape.OpenHandCursor
        elif mark or self.request_at(point):
            shape = Qt.CursorShape.PointingHandCursor
        elif self.edge_at(point) is not None:
            shape = Qt.CursorShape.SplitHCursor
        viewport: QWidget = self.viewport()
        viewport.setCursor(shape)
        if QToolTip.isVisible():
            QToolTip.showText(
                viewport.mapToGlobal(point.toPoint()), tooltip(*self.hover_text(point)), self
            )

    def _click(self, point: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        workspace, mark = self._workspace, self.pin_at(point)
        owner = self.owner_at(point)
        if mark and mark.passage:
            workspace.go_to_passage(mark.passage)
        elif mark:
            workspace.select(
                part.index for part in mark.held if part.live or workspace.shows_history
            )
        elif usage := self.request_at(point):
            from inspector.gui.past.moment_dialog import show_context_at

            show_context_at(self, workspace, usage)
        elif owner < 0:
            workspace.select((), NOTE if owner == NOTE else None)
        elif modifiers & _Modifier.ControlModifier:
            selection = workspace.selection ^ {owner}
            workspace.select(selection, owner if owner in selection else None)
        elif modifiers & _Modifier.ShiftModifier and workspace.current is not None:
            low, high = sorted((workspace.current, owner))
            listed = self.content.finder.listed
            between = listed[(low <= listed) & (listed <= high)].tolist()
            workspace.select(between, workspace.current)
        else:
            workspace.select([owner])

    def _select_between(self, press: _Press, offset: float) -> None:
        strip, shift = self.content.now.strip, 0.0
        if press.point.y() >= self.frame.after.top():
            strip, shift = self.content.after.strip, self.content.after.shift_at(self.frame.left)
        low, high = sorted((press.token_offset - shift, offset - shift))
        owners = strip.owners_between(low, high)
        passing = owners[self.content.finder.passing[owners]]
        self._workspace.select(press.kept.union(passing.tolist()))

    def _move_edge(self, press: _Press, offset: float) -> None:
        """Snaps to the nearest place where the session can be divided."""
        workspace, outline = self._workspace, self._workspace.cascade.outline
        stops = outline.exchange_starts if press.edge else outline.opening_ends
        if not stops:
            return
        now = self.content.now
        nearest = int(abs(now.offsets_before(now.live, stops, now.end) - offset).argmin())
        change = (
            {"recent_responses": len(stops) - nearest}
            if press.edge
            else {"opening_responses": nearest}
        )
        protection = workspace.choices.protection.model_copy(update=change)
        if protection != workspace.choices.protection:
            workspace.choose(
                workspace.choices.but(protection=protection),
                "protection",
                dragging=press.has_changed,
            )
            press.has_changed = True


def hint_at(plot: TimelinePlot, point: QPointF) -> tuple[str, ...]:
    workspace, owner = plot.content.workspace, plot.owner_at(point)
    if mark := plot.pin_at(point):
        return _pin_hint(workspace, mark)
    if plot.edge_at(point) is not None:
        return ("Drag to change how much is protected.",)
    if usage := plot.request_at(point):
        return describe_request(usage)
    if owner == OVERHEAD:
        return (f"{workspace.weights.overhead:,} tokens", CATEGORY_HINTS["overhead"])
    if owner == NOTE:
        return ("The context note tells the model what was cut, and quotes pinned text.",)
    if owner < 0:
        return ()
    hits = int(plot.content.finder.hit_counts[owner])
    lines = hover_lines(workspace, workspace.session.parts[owner])
    return (*lines, counted(hits, "search hit")) if hits else lines


def _pin_hint(workspace: Workspace, mark: PinMark) -> tuple[str, ...]:
    if mark.passage:
        return "A pinned passage, quoted in the context note:", one_line(mark.passage.text, 90)
    lines = hover_lines(workspace, mark.held[0])
    if mark.holds is Holds.MATCHES:
        return lines
    return *lines[:2], "Drag the pin to another message, or off the timeline to remove it."

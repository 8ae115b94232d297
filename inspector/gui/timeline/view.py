"""The timeline's gestures, which replace pyqtgraph's own."""

from collections.abc import Sequence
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

from inspector.gui.messages.menu import show_message_menu
from inspector.gui.pins.drag import drag_pin, dragged_pin, drop_pin, is_drag
from inspector.gui.timeline.geometry import OVERHEAD, Holds
from inspector.gui.timeline.hints import hint_at
from inspector.gui.timeline.keys import move, wasd_letter
from inspector.gui.timeline.plot import TimelinePlot
from inspector.gui.timeline.scene import Scene
from inspector.gui.turns.selection import show_turn_menu
from inspector.gui.widgets.builders import tooltip
from inspector.model import Part
from inspector.pruning import NOTE

_Modifier = Qt.KeyboardModifier
_PINCH = Qt.NativeGestureType.ZoomNativeGesture


class _Gesture(Enum):
    SELECT = auto()
    TURNS = auto()
    SCROLL = auto()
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
        elif self.is_on_track(point):
            gesture = _Gesture.SCROLL
        elif self.turn_at(point) is not None:
            gesture = _Gesture.TURNS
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
            case _Gesture.TURNS:
                low, high = sorted((press.token_offset, offset))
                positions = self.content.turns.strip.owners_between(low, high).tolist()
                self._select_turns(positions, press.kept)
            case _Gesture.SCROLL:
                self._scroll_to(offset)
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
        self._hover(None, None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self.owner_at(point) >= 0 or self.turn_at(point) is not None:
            self.fit_selection()
        elif not self.request_at(point):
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
        if by_mouse and (position := self.turn_at(QPointF(event.pos()))) is not None:
            if not self.content.selected_turns[position]:
                self._select_turns([position])
            turn = self.content.turns.outline.turns[position]
            show_turn_menu(self, self._workspace, turn, event.globalPos())
            return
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
        target = self.landing_at(event.position())
        self._aim_at(target)
        event.setAccepted(target is not None)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._aim_at(None)

    def dropEvent(self, event: QDropEvent) -> None:
        self._aim_at(None)
        data, target = dragged_pin(event, self._workspace), self.landing_at(event.position())
        if data and target:
            drop_pin(data, target)
            event.acceptProposedAction()

    def _aim_at(self, part: Part | None) -> None:
        if part is not self.drop_target:
            self.drop_target = part
            self.redraw()

    def _hover(self, index: int | None, turn: int | None) -> None:
        if (index, turn) != (self.hovered, self.hovered_turn):
            self.hovered, self.hovered_turn = index, turn
            self.redraw()

    def _show_cursor(self, point: QPointF) -> None:
        shape, mark, owner = Qt.CursorShape.ArrowCursor, self.pin_at(point), self.owner_at(point)
        self._hover(owner if owner >= 0 and not mark else None, self.turn_at(point))
        folds = owner == OVERHEAD and self.content.now.overhead.folded_tokens
        if mark and mark.holds is Holds.MESSAGES:
            shape = Qt.CursorShape.OpenHandCursor
        elif self.batch_at(point):
            shape = Qt.CursorShape.PointingHandCursor
        elif not mark and self.edge_at(point) is not None:
            shape = Qt.CursorShape.SplitHCursor
        elif mark or folds or self.request_at(point) or self.is_on_track(point):
            shape = Qt.CursorShape.PointingHandCursor
        viewport: QWidget = self.viewport()
        viewport.setCursor(shape)
        if QToolTip.isVisible():
            QToolTip.showText(
                viewport.mapToGlobal(point.toPoint()), tooltip(*self.hover_text(point)), self
            )

    def _click(self, point: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        workspace, mark = self._workspace, self.pin_at(point)
        owner = self.owner_at(point)
        if self.is_on_track(point):
            self._scroll_to(self.frame.token_offset(point.x()))
        elif (position := self.turn_at(point)) is not None:
            self._click_turn(position, modifiers)
        elif mark and mark.passage:
            workspace.go_to_passage(mark.passage)
        elif mark:
            workspace.select(
                part.index for part in mark.held if part.live or workspace.shows_history
            )
        elif batch := self.batch_at(point):
            from inspector.gui.connections.batch_window import show_batch

            show_batch(workspace, batch)
        elif usage := self.request_at(point):
            from inspector.gui.past.moment_dialog import show_context_at

            show_context_at(self, workspace, usage)
        elif owner == OVERHEAD:
            self.content.set_folded(not self.content.is_folded)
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

    def _click_turn(self, position: int, modifiers: Qt.KeyboardModifier) -> None:
        workspace, outline = self._workspace, self.content.turns.outline
        current = workspace.current
        if modifiers & _Modifier.ControlModifier and self.content.selected_turns[position]:
            workspace.select(workspace.selection.difference(outline.turns[position].span))
        elif modifiers & _Modifier.ControlModifier:
            self._select_turns([position], workspace.selection)
        elif modifiers & _Modifier.ShiftModifier and current is not None and current >= 0:
            anchor = outline.position_of(current)
            step = 1 if position >= anchor else -1
            self._select_turns(range(anchor, position + step, step))
        else:
            self._select_turns([position])

    def _select_turns(self, positions: Sequence[int], kept: frozenset[int] = frozenset()) -> None:
        """Adds whole turns to `kept`, and makes the first one's prompt current."""
        if turns := [self.content.turns.outline.turns[position] for position in positions]:
            indices = (part.index for turn in turns for part in turn.parts)
            self._workspace.select(kept.union(indices), turns[0].head.index)

    def _scroll_to(self, offset: float) -> None:
        now = self.content.now
        owner = now.strip.owner_at(min(max(offset, now.start), now.end - 0.5))
        if owner >= 0 or len(now.live):
            self._workspace.scroll_requested.emit(owner if owner >= 0 else int(now.live[0]))

    def _select_between(self, press: _Press, offset: float) -> None:
        strip, shift = self.lane_at(QPointF(press.point))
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
        if protection != workspace.settings.protection:
            workspace.adjust(
                workspace.choices.but(protection=protection),
                "protection",
                dragging=press.has_changed,
            )
            press.has_changed = True

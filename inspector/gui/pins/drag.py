"""Dragging pins: from the tray onto a message, from one message to another, and off to remove."""

from collections.abc import Sequence

from PySide6.QtCore import QByteArray, QMimeData, QPoint, QSize, Qt
from PySide6.QtGui import QCursor, QDrag, QDropEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QPushButton, QWidget

from inspector.gui.pins.pinner import add_pins, toggle_pin
from inspector.gui.state.fates import passages_in
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.badges import pin_pixmap
from inspector.gui.widgets.builders import on_theme_change, tooltip
from inspector.model import Part
from inspector.pruning.choices import Passage, anchored_parts, held_parts, pin_on_passage

MIME_TYPE = "application/x-session-inspector-pin"
_DRAG_START_PX = 5
_PIN_PX = 26


class PinData(QMimeData):
    """Means something only inside this process, and to the session that it came from."""

    def __init__(self, workspace: Workspace, held: Sequence[Part] = ()) -> None:
        super().__init__()
        self.workspace, self.held = workspace, tuple(held)
        self.setData(MIME_TYPE, QByteArray())


def dragged_pin(event: QDropEvent, workspace: Workspace) -> PinData | None:
    data = event.mimeData()
    return data if isinstance(data, PinData) and data.workspace is workspace else None


def is_drag(press: QPoint, event: QMouseEvent) -> bool:
    return (event.position().toPoint() - press).manhattanLength() > _DRAG_START_PX


def parts_of_pin_on(workspace: Workspace, part: Part) -> list[Part]:
    """What moves when the pin that holds this part is picked up. A rule does not move."""
    session = workspace.session
    movable = (pin for pin in workspace.choices.pins if pin.holds_messages)
    holding = (pin for pin in movable if part.index in held_parts(session, [pin]))
    return next((anchored_parts(session, pin) for pin in holding), [])


def drag_pin(source: QWidget, workspace: Workspace, held: Sequence[Part] = ()) -> None:
    drag = QDrag(source)
    drag.setMimeData(PinData(workspace, held))
    drag.setPixmap(pin_pixmap(_PIN_PX))
    drag.setHotSpot(QPoint(_PIN_PX // 2, _PIN_PX))
    if drag.exec(Qt.DropAction.MoveAction) == Qt.DropAction.IgnoreAction and held:
        # Within the window the page takes a stray pin, so an ignored drag there was cancelled.
        outside = not source.window().frameGeometry().contains(QCursor.pos())
        if outside and not QApplication.mouseButtons():
            workspace.unpin(held)


def drop_pin(data: PinData, target: Part) -> None:
    """Pins where a pin was dropped: on a message, or on all of a selection that holds it."""
    workspace = data.workspace
    if target not in data.held:
        in_selection = target.index in workspace.selection
        onto = workspace.selected_parts if in_selection else [target]
        if data.held:
            workspace.move_pin(data.held, onto)
        else:
            workspace.pin(onto)
        if not in_selection:
            workspace.go_to(target.index)


def drop_pin_on_passage(data: PinData, passage: Passage) -> None:
    workspace = data.workspace
    with workspace.as_one_step("pin passage"):
        workspace.unpin(data.held)
        if passage not in passages_in(workspace, passage.part):
            add_pins(workspace, [pin_on_passage(passage)], "pin passage")


class PinTray(QPushButton):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Drag to pin")
        self._workspace = workspace
        self._press = QPoint()
        self.setProperty("look", "tray")
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAccessibleName("Pin the selection")
        self.setToolTip(
            tooltip(
                "Drag this onto a message or a selected passage, to keep it word for word.",
                "A click, or P, pins the selection.",
                "A pin binds this export, not the agent's own later compaction.",
            )
        )
        self.setIconSize(QSize(16, 16))
        on_theme_change(self, lambda: self.setIcon(pin_pixmap(16)))
        self.clicked.connect(lambda: toggle_pin(workspace))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (
            event.buttons() & Qt.MouseButton.LeftButton
            and self.isDown()
            and is_drag(self._press, event)
        ):
            self.setDown(False)
            drag_pin(self, self._workspace)

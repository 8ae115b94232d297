"""The list inside the cascade panel: its columns, its keys and the dragging of its rows."""

from PySide6.QtCore import (
    QEvent,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from inspector.gui.pins.drag import is_drag
from inspector.gui.widgets.badges import BADGE_PX
from inspector.gui.widgets.theme import theme

NAME, SAVING, SETTINGS = range(3)
ROW_PX = 22


class StageTree(QTreeWidget):
    row_activated = Signal(object, int)
    """A row and a column, for a click beside the row's switch. Enter counts for the last column."""
    moved = Signal(object, object)
    """A row, and the row whose place it is to take."""

    def __init__(self) -> None:
        super().__init__()
        self._held: QTreeWidgetItem | None = None
        self._press = QPoint()
        self._target: QTreeWidgetItem | None = None
        self.setAccessibleName("Stages of the cascade")
        self.setColumnCount(3)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setIndentation(0)
        self.setExpandsOnDoubleClick(False)
        self.setIconSize(QSize(BADGE_PX, BADGE_PX))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(20)
        self.header().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(SAVING, self.fontMetrics().horizontalAdvance("not needed") + 8)
        self.setColumnWidth(SETTINGS, 22)

    def clear(self) -> None:
        self._held = self._target = None
        super().clear()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show_selected()

    def _show_selected(self) -> None:
        """Keeps the chosen row in view as its description takes room, but not under a press."""
        for item in [] if self._held else self.selectedItems():
            self.scrollToItem(item)

    def move_current(self, rows: int) -> None:
        if (item := self.currentItem()) and (peers := self._peers(item)):
            position = peers.index(item) + rows
            if 0 <= position < len(peers):
                self.moved.emit(item, peers[position])

    def _peers(self, item: QTreeWidgetItem) -> list[QTreeWidgetItem]:
        """The rows of the item's group, among which it may move."""
        group = item.parent()
        return list(filter(None, map(group.child, range(group.childCount())))) if group else []

    def selectionCommand(
        self, index: QModelIndex | QPersistentModelIndex, event: QEvent | None = None
    ) -> QItemSelectionModel.SelectionFlag:
        """Keeps a click on a switch or on the settings from starting a preview."""
        if isinstance(event, QMouseEvent) and (
            index.column() == SETTINGS or event.position().x() < ROW_PX
        ):
            return QItemSelectionModel.SelectionFlag.NoUpdate
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space:
            return QItemSelectionModel.SelectionFlag.NoUpdate
        return super().selectionCommand(index, event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (item := self.currentItem()):
            self.row_activated.emit(item, SETTINGS)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._press = event.position().toPoint()
            self._held = self.itemAt(self._press)
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Qt's own drag would move the row itself, where only the choices may."""
        peers = self._peers(self._held) if self._held else []
        if not (
            peers and event.buttons() & Qt.MouseButton.LeftButton and is_drag(self._press, event)
        ):
            super().mouseMoveEvent(event)
            return
        y_px = event.position().y()
        nearest = min(peers, key=lambda row: abs(self.visualItemRect(row).center().y() - y_px))
        self._target = None if nearest is self._held else nearest
        self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, target = self._held, self._target
        self._held = self._target = None
        self.viewport().unsetCursor()
        super().mouseReleaseEvent(event)
        self._show_selected()
        if held and target:
            self.viewport().update()
            self.moved.emit(held, target)
        elif held and self._press.x() >= ROW_PX:
            self.row_activated.emit(held, self.columnAt(self._press.x()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Takes it as one more press, so that a quick second click folds a group again."""
        self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._held and self._target:
            box = self.visualItemRect(self._target)
            is_above = box.top() < self.visualItemRect(self._held).top()
            with QPainter(self.viewport()) as painter:
                y_px = box.top() if is_above else box.bottom() - 1
                painter.fillRect(0, y_px, self.viewport().width(), 2, QColor(theme().accent))

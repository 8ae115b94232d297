"""The list inside the cascade panel: its columns, its keys and the dragging of its rows."""

from PySide6.QtCore import (
    QEvent,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from inspector.gui.widgets.badges import BADGE_PX
from inspector.gui.widgets.theme import theme

NAME, SAVING, SETTINGS = range(3)
ROW_PX = 20
GROUP = Qt.ItemDataRole.UserRole
"""Rows with the same value in this role can change places."""


class StageTree(QTreeWidget):
    settings_wanted = Signal(object)
    moved = Signal(object, object)
    """A row, and the row whose place it is to take."""

    def __init__(self) -> None:
        super().__init__()
        self._held: QTreeWidgetItem | None = None
        self._target: QTreeWidgetItem | None = None
        self.setAccessibleName("Stages of the cascade")
        self.setColumnCount(3)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setIconSize(QSize(BADGE_PX, BADGE_PX))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(20)
        self.header().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(SAVING, self.fontMetrics().horizontalAdvance("stops here  −88.8k") + 12)
        self.setColumnWidth(SETTINGS, 26)

    def clear(self) -> None:
        self._held = self._target = None
        super().clear()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_headings()

    def fit_headings(self) -> None:
        """Hides the headings where height is short, since the stages matter more."""
        rows = [row for row in map(self.topLevelItem, range(self.topLevelItemCount())) if row]
        headings = [row for row in rows if row.isFirstColumnSpanned()]
        listed = (row for row in rows if row in headings or not row.isHidden())
        is_short = sum(row.sizeHint(NAME).height() for row in listed) > self.viewport().height()
        for heading in headings:
            heading.setHidden(is_short)

    def move_current(self, rows: int) -> None:
        if item := self.currentItem():
            neighbour = self.topLevelItem(self.indexOfTopLevelItem(item) + rows)
            if neighbour in self._peers(item):
                self.moved.emit(item, neighbour)

    def _peers(self, item: QTreeWidgetItem) -> list[QTreeWidgetItem]:
        group, rows = (
            item.data(NAME, GROUP),
            map(self.topLevelItem, range(self.topLevelItemCount())),
        )
        return [row for row in rows if row and group and row.data(NAME, GROUP) == group]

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
            self.settings_wanted.emit(item)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._held = self.itemAt(event.position().toPoint())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Qt's own drag would move the row itself, where only the choices may."""
        peers = self._peers(self._held) if self._held else []
        if not peers or not event.buttons() & Qt.MouseButton.LeftButton:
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
        if held and target:
            self.viewport().update()
            self.moved.emit(held, target)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._held and self._target:
            box = self.visualItemRect(self._target)
            is_above = box.top() < self.visualItemRect(self._held).top()
            with QPainter(self.viewport()) as painter:
                y_px = box.top() if is_above else box.bottom() - 1
                painter.fillRect(0, y_px, self.viewport().width(), 2, QColor(theme().accent))

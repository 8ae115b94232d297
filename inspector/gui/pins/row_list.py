"""A list whose rows jump when clicked, and carry their own buttons, keys and menu."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QToolTip

from inspector.gui.pins.rows import Command, Row, RowDelegate
from inspector.gui.widgets.builders import tooltip
from inspector.gui.widgets.theme import theme

_ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_EMPTY_MARGIN_PX = 12
_LEAST_LINES = 5


class RowList(QListWidget):
    def __init__(self, name: str, when_empty: str) -> None:
        super().__init__()
        self.rows: Sequence[Row] = ()
        self.when_empty = when_empty
        self._delegate = RowDelegate(self, lambda position: self.rows[position])
        self.setItemDelegate(self._delegate)
        self.setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setMouseTracking(True)
        self.setMinimumHeight(self.fontMetrics().lineSpacing() * _LEAST_LINES)

    def show_rows(self, rows: Sequence[Row]) -> None:
        """Keeps the place, so that one row after another can be dealt with."""
        current, scrolled = self.currentRow(), self.verticalScrollBar().value()
        self.clear()
        self.rows = rows
        for row in rows:
            QListWidgetItem(", ".join(filter(None, (row.title, row.chip, row.detail))), self)
        self.doItemsLayout()
        self.setCurrentRow(min(current, len(rows) - 1))
        self.verticalScrollBar().setValue(scrolled)
        self.setAccessibleDescription("" if rows else self.when_empty)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows:
            box = self.viewport().rect().adjusted(_EMPTY_MARGIN_PX, 0, -_EMPTY_MARGIN_PX, 0)
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(box, flags, self.when_empty)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.indexAt(point)
        if event.button() != Qt.MouseButton.LeftButton or not index.isValid():
            super().mousePressEvent(event)
            return
        row = self.rows[index.row()]
        chip = row.chip_box(self.visualRect(index))
        if command := self._button_at(point):
            command.run()
        elif chip.contains(point):
            self._pop_up(chip.bottomLeft(), row.chip_commands)
        else:
            self.setCurrentRow(index.row())
            if row.activate:
                row.activate()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(event.position().toPoint())

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._point_at(QPoint(-1, -1))
        elif isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), self._hint_at(event.pos()), self)
            return True
        return super().viewportEvent(event)

    def event(self, event: QEvent) -> bool:
        """The page has actions on the same keys, which would act on the selected message."""
        is_override = event.type() == QEvent.Type.ShortcutOverride
        if is_override and isinstance(event, QKeyEvent) and self._is_own_key(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row = self._current()
        if not self._is_own_key(event):
            super().keyPressEvent(event)
        elif row and event.key() in _ENTER_KEYS and row.activate:
            row.activate()
        elif row and (command := next((c for c in row.commands if event.key() in c.keys), None)):
            command.run()

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here."""

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if row := self._current():
            by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
            where = event.pos() if by_mouse else self.visualItemRect(self.currentItem()).center()
            jump = (Command("Go there", row.activate),) if row.activate and row.commands else ()
            self._pop_up(where, (*jump, *row.commands), row.chip_commands)

    def _is_own_key(self, event: QKeyEvent) -> bool:
        keys = {key for row in self.rows for command in row.commands for key in command.keys}
        is_plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        return is_plain and event.key() in (*keys, *_ENTER_KEYS)

    def _current(self) -> Row | None:
        return self.rows[self.currentRow()] if self.currentRow() >= 0 else None

    def _point_at(self, point: QPoint) -> None:
        self._delegate.pointer = point
        self.viewport().update()

    def _button_at(self, point: QPoint) -> Command | None:
        index = self.indexAt(point)
        buttons = self.rows[index.row()].buttons(self.visualRect(index)) if index.isValid() else ()
        return next((command for command, box in buttons if box.contains(point)), None)

    def _hint_at(self, point: QPoint) -> str:
        if command := self._button_at(point):
            return tooltip(f"{command.text} ({_key_name(command)})")
        index = self.indexAt(point)
        return tooltip(*self.rows[index.row()].hint) if index.isValid() else ""

    def _pop_up(self, point: QPoint, *groups: Sequence[Command]) -> None:
        if not any(groups):
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for group in groups:
            menu.addSeparator()
            for command in group:
                menu.addAction(f"{command.text}\t{_key_name(command)}", command.run)
        menu.popup(self.viewport().mapToGlobal(point))


def _key_name(command: Command) -> str:
    return QKeySequence(command.keys[0]).toString() if command.keys else ""

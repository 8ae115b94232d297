"""A list whose rows jump when clicked, and carry their own buttons, keys and menu."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QPoint, QRect, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFontMetrics,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
    QWidget,
)

from inspector.gui.widgets.builders import tooltip
from inspector.gui.widgets.theme import icon, small_font, theme, translucent

_PAD_PX = 4
_ICON_PX = 16
_BUTTON_PX = 26
_CHIP_ARROW_PX = 12
_TEXT_LEFT_PX = _ICON_PX + 3 * _PAD_PX
_LINE = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_EMPTY_MARGIN_PX = 12
_LEAST_LINES = 5


class Command(NamedTuple):
    text: str
    run: Callable[[], object]
    keys: tuple[Qt.Key, ...] = ()
    icon: str = ""
    """With one it is a button on the row, as well as a line of the row's menu."""


@dataclass(frozen=True, slots=True)
class Row:
    title: str
    detail: str = ""
    """A second line. Without it the row is one line."""
    aside: str = ""
    """Stands at the right of the title."""
    icon: str = ""
    ink: str = "muted"
    """The icon's colour, as a field of the theme."""
    hint: tuple[str, ...] = ()
    activate: Callable[[], object] | None = None
    commands: tuple[Command, ...] = ()
    chip: str = ""
    """Leads the second line, and opens a menu of `chip_commands`."""
    chip_commands: tuple[Command, ...] = ()
    is_heading: bool = False

    def buttons(self, box: QRect) -> list[tuple[Command, QRect]]:
        shown = [command for command in self.commands if command.icon]
        left = box.right() - len(shown) * _BUTTON_PX
        return [
            (command, QRect(left + place * _BUTTON_PX, box.top(), _BUTTON_PX, box.height()))
            for place, command in enumerate(shown)
        ]

    def chip_box(self, box: QRect) -> QRect:
        if not self.chip:
            return QRect()
        metrics = QFontMetrics(small_font())
        width = metrics.horizontalAdvance(self.chip) + _CHIP_ARROW_PX + 2 * _PAD_PX
        top = box.bottom() - _PAD_PX + 1 - metrics.height()
        return QRect(box.left() + _TEXT_LEFT_PX - 1, top, width, metrics.height())


class RowDelegate(QStyledItemDelegate):
    def __init__(self, parent: QWidget, row_at: Callable[[int], Row]) -> None:
        super().__init__(parent)
        self._row_at = row_at
        self.pointer = QPoint(-1, -1)

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        second = QFontMetrics(small_font()).height() + 1 if self._row_at(index.row()).detail else 0
        return QSize(1, option.fontMetrics.height() + second + 2 * _PAD_PX)

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        row, box = self._row_at(index.row()), option.rect
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            _fill(painter, box, QColor(theme().selection))
        elif box.contains(self.pointer) and row.activate:
            _fill(painter, box, QColor(theme().raised))
        if row.icon:
            place = QRect(box.left() + _PAD_PX, box.top(), _ICON_PX, box.height())
            icon(row.icon, getattr(theme(), row.ink)).paint(painter, place)
        right = self._draw_buttons(painter, row, box)
        self._draw_texts(painter, row, box, right, option)
        painter.restore()

    def _draw_buttons(self, painter: QPainter, row: Row, box: QRect) -> int:
        """Returns where the text must end."""
        buttons = row.buttons(box)
        for command, place in buttons:
            is_aimed_at = place.contains(self.pointer)
            glyph = QRect(0, 0, _ICON_PX, _ICON_PX)
            glyph.moveCenter(place.center())
            if is_aimed_at:
                _fill(painter, glyph.adjusted(-3, -3, 3, 3), translucent(theme().pin, 0.18))
            icon(command.icon, theme().pin if is_aimed_at else theme().muted).paint(painter, glyph)
        return buttons[0][1].left() if buttons else box.right() - _PAD_PX

    def _draw_texts(
        self, painter: QPainter, row: Row, box: QRect, right: int, option: QStyleOptionViewItem
    ) -> None:
        left = box.left() + _TEXT_LEFT_PX
        line = QRect(left, box.top() + _PAD_PX, right - left, option.fontMetrics.height())
        painter.setFont(small_font())
        painter.setPen(QColor(theme().muted))
        if row.detail:
            height = painter.fontMetrics().height()
            second = QRect(left, box.bottom() - _PAD_PX + 1 - height, right - left, height)
            if row.chip:
                second.setLeft(row.chip_box(box).right() + 2 * _PAD_PX)
            _write(painter, second, row.detail)
        if row.aside:
            aside = QRect(line)
            aside.setLeft(right - painter.fontMetrics().horizontalAdvance(row.aside) - _PAD_PX)
            _write(painter, aside, row.aside)
            line.setRight(aside.left() - _PAD_PX)
        if row.chip:
            self._draw_chip(painter, row, row.chip_box(box))
        painter.setFont(small_font(bold=True) if row.is_heading else option.font)
        painter.setPen(QColor(getattr(theme(), row.ink) if row.is_heading else theme().text))
        is_path = "/" in row.title and " " not in row.title
        _write(painter, line, row.title, keep_end=is_path)

    def _draw_chip(self, painter: QPainter, row: Row, chip: QRect) -> None:
        _fill(painter, chip, translucent(theme().pin, 0.3 if chip.contains(self.pointer) else 0.13))
        painter.setPen(QColor(theme().pin))
        _write(painter, chip.adjusted(_PAD_PX, 0, 0, 0), row.chip)
        arrow = QRect(chip.right() - _CHIP_ARROW_PX, chip.top(), _CHIP_ARROW_PX, chip.height())
        icon("chevron-down", theme().pin).paint(painter, arrow)


def _fill(painter: QPainter, box: QRect, colour: QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(box, 4, 4)


def _write(painter: QPainter, box: QRect, text: str, *, keep_end: bool = False) -> None:
    mode = Qt.TextElideMode.ElideLeft if keep_end else Qt.TextElideMode.ElideRight
    painter.drawText(box, _LINE, painter.fontMetrics().elidedText(text, mode, box.width()))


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
        """Claims the rows' keys from the page, whose actions would act on the selected message."""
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

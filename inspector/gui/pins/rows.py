"""The rows of the three panels, and how they are drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from inspector.gui.widgets.theme import icon, small_font, theme, translucent

_PAD_PX = 4
_ICON_PX = 16
_BUTTON_PX = 26
_CHIP_ARROW_PX = 12
_TEXT_LEFT_PX = _ICON_PX + 3 * _PAD_PX
_LINE = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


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

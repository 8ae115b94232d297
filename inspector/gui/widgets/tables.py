"""The look of every table, and a sortable one for any rows, described by its columns."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from inspector.gui.widgets.badges import draw_swatch
from inspector.gui.widgets.builders import tooltip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
RowT = TypeVar("RowT")
_Role = Qt.ItemDataRole
_SWATCH_PX = 12
_LEADING_NUMBER = re.compile(r"#?([0-9]{1,9}) ")


def style_table(table: QTableView, name: str) -> None:
    table.setAccessibleName(name)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 9)
    table.horizontalHeader().setHighlightSections(False)
    table.horizontalHeader().setSectionsClickable(False)
    table.horizontalHeader().setMinimumSectionSize(20)


@dataclass(frozen=True, slots=True)
class Column(Generic[RowT]):
    heading: str
    value: Callable[[RowT], str | int | float]
    """Sorts the rows. A float is a share."""
    widest: str = ""
    """Sets the width; without it the column takes what is left."""
    picture: Callable[[RowT], QPixmap | None] | None = None
    colour: Callable[[RowT], str | None] | None = None
    amount: Callable[[RowT], int] | None = None
    """Sorts in place of `value`, for a text that tells an amount."""

    def sort_key(self, row: RowT) -> Any:
        """Texts go without regard to case, and one that opens with a number goes by that."""
        value = (self.amount or self.value)(row)
        if not isinstance(value, str):
            return value
        number = _LEADING_NUMBER.match(value)
        return int(number[1]) if number else -1, value.casefold()

    @property
    def alignment(self) -> Qt.AlignmentFlag:
        is_number = self.widest[:1].isdigit()
        side = Qt.AlignmentFlag.AlignRight if is_number else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter

    def text(self, row: RowT) -> str:
        value = self.value(row)
        if isinstance(value, float):
            return "<1%" if 0 < value < 0.005 else f"{value:.0%}"
        return f"{value:,}" if isinstance(value, int) else value


def swatch(category: str) -> QPixmap:
    ratio = QApplication.primaryScreen().devicePixelRatio()
    pixmap = QPixmap(round(_SWATCH_PX * ratio), round(_SWATCH_PX * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        draw_swatch(painter, 1, _SWATCH_PX / 2, category)
    return pixmap


class _Model(QAbstractTableModel):
    def __init__(self, columns: Sequence[Column[Any]], parent: QObject) -> None:
        super().__init__(parent)
        self.columns = columns
        self.rows: list[Any] = []
        self.arrows: dict[int, str] = {}

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == _Role.DisplayRole:
            return self.columns[section].heading + self.arrows.get(section, "")
        return self.columns[section].alignment if role == _Role.TextAlignmentRole else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        row, column = self.rows[index.row()], self.columns[index.column()]
        match role:
            case _Role.DisplayRole:
                return column.text(row)
            case _Role.TextAlignmentRole:
                return column.alignment
            case _Role.DecorationRole if column.picture:
                return column.picture(row)
            case _Role.ForegroundRole if column.colour and (colour := column.colour(row)):
                return QColor(colour)
            case _Role.ToolTipRole if isinstance(column.value(row), str):
                return tooltip(column.text(row))
        return None


class SortedTable(QTableView, Generic[RowT]):
    chosen = Signal()
    """The user changed which rows are selected, or clicked one again."""
    opened = Signal()
    """A double click, or Enter."""

    def __init__(self, name: str, columns: Sequence[Column[RowT]], sorted_by: int = 0) -> None:
        super().__init__()
        self._model = _Model(columns, self)
        self._is_quiet = False
        self.setModel(self._model)
        style_table(self, name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        header = self.horizontalHeader()
        header.setSectionsClickable(True)
        for position, column in enumerate(columns):
            if column.widest:
                width_px = self.fontMetrics().horizontalAdvance(column.widest)
                self.setColumnWidth(position, width_px + 18)
            else:
                header.setSectionResizeMode(position, QHeaderView.ResizeMode.Stretch)
        self._sorted_by, self._is_descending = sorted_by, self._starts_descending(sorted_by)
        self._show_order()
        header.sectionClicked.connect(self.sort_by)
        self.selectionModel().selectionChanged.connect(self._announce)
        self.clicked.connect(self._announce)
        self.doubleClicked.connect(self.opened)

    @property
    def rows(self) -> list[RowT]:
        return self._model.rows

    @property
    def selected(self) -> list[RowT]:
        spans = self.selectionModel().selection()
        ranges = (range(spans.at(n).top(), spans.at(n).bottom() + 1) for n in range(spans.count()))
        return [self.rows[row] for row in sorted({row for rows in ranges for row in rows})]

    def show_rows(self, rows: Sequence[RowT]) -> None:
        key = self._model.columns[self._sorted_by].sort_key
        self._model.beginResetModel()
        self._model.rows = sorted(rows, key=key, reverse=self._is_descending)
        self._model.endResetModel()

    def mark(self, row: RowT | None) -> None:
        """Selects a row without announcing it."""
        position = next((at for at, each in enumerate(self.rows) if each is row), None)
        self._is_quiet = True
        self.clearSelection()
        if position is not None:
            self.selectRow(position)
        self._is_quiet = False

    def sort_by(self, position: int) -> None:
        is_again = position == self._sorted_by
        descending = not self._is_descending if is_again else self._starts_descending(position)
        self._sorted_by, self._is_descending = position, descending
        selected = self.selected
        self.show_rows(self.rows)
        self.mark(selected[0] if selected else None)
        self.scrollToTop()
        self._show_order()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here."""

    def _starts_descending(self, position: int) -> bool:
        column = self._model.columns[position]
        return bool(column.amount) or (column.widest[:1].isdigit() and column.heading != "#")

    def _show_order(self) -> None:
        """Qt's own indicator would lie on top of a heading that is set to the right."""
        self._model.arrows = {self._sorted_by: " ↓" if self._is_descending else " ↑"}
        self.horizontalHeader().viewport().update()

    def _announce(self) -> None:
        if not self._is_quiet:
            self.chosen.emit()

"""The message table, for sorting and filtering. It shares the selection, and takes pins."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, QPointF, Qt
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QHeaderView, QTableView

from inspector.gui.messages.delegate import MessageDelegate
from inspector.gui.messages.menu import show_message_menu
from inspector.gui.messages.model import Column, MessageModel
from inspector.gui.pins.drag import drag_pin, dragged_pin, drop_pin, is_drag, parts_of_pin_on
from inspector.gui.search.filter_menu import describe_filters
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.actions import ActionSpec, Menu, make_action
from inspector.gui.widgets.tables import Index, style_table
from inspector.gui.widgets.theme import theme
from inspector.model import Part

_WIDEST = {
    Column.PIN: "n",
    Column.KIND: "m  Tool result",
    Column.TOKENS: "↓ Tokens",
    Column.AFTER: "↓ 88,888",
    Column.FATE: "mm shortened",
}
_SCROLL_MARGIN_PX = 10
_NARROW_EMS = 60


class MessageTable(QTableView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._syncing = False
        self._current_id: str | None = None
        self._top_index: int | None = None
        self._pressed_pin: tuple[QPoint, Part] | None = None
        self.rows = MessageModel(workspace, self)
        self._delegate = MessageDelegate(workspace, self.rows, self)
        self.setModel(self.rows)
        self.setItemDelegate(self._delegate)
        style_table(self, "Messages")
        # The header would ask the model about every selected row each time that it is painted.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(self.rows, self))
        self.horizontalHeader().setSectionsClickable(True)
        self.horizontalHeader().sectionClicked.connect(self._sort_by)
        finder = self.rows.finder
        finder.views.append(self)
        for text, direction, shift in (("Next hit", 1, ""), ("Previous hit", -1, "Shift+")):
            keys = f"{shift}Return", f"{shift}Enter"
            make_action(self, ActionSpec(text, partial(finder.step, direction), keys), local=True)
        self.setAcceptDrops(True)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalHeader().setSectionResizeMode(Column.WHAT, QHeaderView.ResizeMode.Stretch)
        for column, text in _WIDEST.items():
            self.setColumnWidth(column, self.fontMetrics().horizontalAdvance(text) + 14)
        for column in Column:
            name = f"Sort by {column.name.lower()}"
            make_action(self, ActionSpec(name, partial(self._sort_by, column), menu=Menu.VIEW))
        self._fit_numbers()
        self.selectionModel().selectionChanged.connect(self._publish_selection)
        workspace.selection_changed.connect(self._follow_selection)
        workspace.reveal_requested.connect(self._reveal)
        self.rows.modelAboutToBeReset.connect(self._remember_top)
        self.rows.modelReset.connect(self._follow_rows)

    def part_at(self, point: QPointF) -> Part | None:
        row = self.rowAt(int(point.y()))
        return self.rows.part(row) if row >= 0 else None

    def _sort_by(self, section: int) -> None:
        self.rows.sort_by(Column(section))
        self.scrollToTop()

    def _publish_selection(self) -> None:
        if self._syncing:
            return
        spans = self.selectionModel().selection()
        ranges = (spans.at(n) for n in range(spans.count()))
        listed, row = self.rows.listed, self.currentIndex().row()
        indices = {i for span in ranges for i in listed[span.top() : span.bottom() + 1].tolist()}
        current = self.rows.part(row).index if row >= 0 else None
        self._syncing = True
        self._workspace.select(indices, current if current in indices else None)
        self._syncing = False
        if self._workspace.current is not None:
            self._workspace.reveal_requested.emit(self._workspace.current)

    def _follow_selection(self) -> None:
        """Scrolls only to a newly chosen message, and not each time that the file grows."""
        self.viewport().update()
        current = self._workspace.current
        part = None if current is None or current < 0 else self._workspace.session.parts[current]
        is_new, self._current_id = part and part.id != self._current_id, part.id if part else None
        if not self._syncing:
            self._show_selection()
            if part and is_new:
                self._reveal(part.index)

    def _show_selection(self) -> None:
        workspace, model = self._workspace, self.selectionModel()
        chosen = self.rows.finder.facets.mask_of(workspace.selection)[self.rows.listed]
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).tolist()
        selection = QItemSelection()
        for first, end in zip(edges[::2], edges[1::2], strict=True):
            selection.select(self.rows.index(first, 0), self.rows.index(end - 1, len(Column) - 1))
        self._syncing = True
        if workspace.current is not None and workspace.current in workspace.selection:
            index = self.rows.index(self.rows.row_of(workspace.current), Column.WHAT)
            self.setAutoScroll(False)
            model.setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
            self.setAutoScroll(True)
        model.select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._syncing = False

    def _reveal(self, part_index: int) -> None:
        index = self.rows.index(self.rows.row_of(part_index), Column.WHAT)
        if not self.viewport().rect().contains(self.visualRect(index).center()):
            self.scrollTo(index, QTableView.ScrollHint.PositionAtCenter)

    def _remember_top(self) -> None:
        # The first whole row: at the end of the list, the one at the top edge is only a sliver.
        row = self.verticalScrollBar().value()
        self._top_index = self.rows.part(row).index if 0 < row < self.rows.rowCount() else None

    def _follow_rows(self) -> None:
        self._fit_numbers()
        self._show_selection()
        self.updateGeometries()
        top = 0 if self._top_index is None else self.rows.row_of(self._top_index)
        self.verticalScrollBar().setValue(top)

    def _fit_numbers(self) -> None:
        widest = "8" * len(str(len(self._workspace.session.parts)))
        self.setColumnWidth(Column.NUMBER, self.fontMetrics().horizontalAdvance(widest) + 14)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Hides the size after the cut when narrow, since what a message is matters more."""
        super().resizeEvent(event)
        self.setColumnHidden(
            Column.AFTER, self.width() < _NARROW_EMS * self.fontMetrics().horizontalAdvance("m")
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not len(self.rows.listed):
            filters = describe_filters(self.rows.finder.filters)
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme().muted))
                centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(
                    self.viewport().rect(), centred, f"No message passes the filters.\n{filters}"
                )

    def dataChanged(self, first: Index, last: Index, roles: Sequence[int] = ()) -> None:
        """Repaints the changed rows alone; for several cells, Qt would repaint the whole table."""
        top, bottom = self.rowViewportPosition(first.row()), self.rowViewportPosition(last.row())
        self.viewport().update(
            0, top, self.viewport().width(), bottom - top + self.rowHeight(last.row())
        )

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here."""

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        show_message_menu(self, self._workspace, event.globalPos())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        part = self.part_at(event.position())
        on_pin = (
            self.columnAt(int(event.position().x())) == Column.PIN
            and event.button() == Qt.MouseButton.LeftButton
        )
        is_pinned = part is not None and part.index in self._workspace.pinned
        self._pressed_pin = (
            (event.position().toPoint(), part) if part and on_pin and is_pinned else None
        )
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_pin is None or not event.buttons():
            super().mouseMoveEvent(event)
        elif is_drag(self._pressed_pin[0], event):
            part, self._pressed_pin = self._pressed_pin[1], None
            if held := parts_of_pin_on(self._workspace, part):
                drag_pin(self, self._workspace, held)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(dragged_pin(event, self._workspace) is not None)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        y, bar = event.position().y(), self.verticalScrollBar()
        bar.setValue(
            bar.value()
            + (y > self.viewport().height() - _SCROLL_MARGIN_PX)
            - (y < _SCROLL_MARGIN_PX)
        )
        part = self.part_at(event.position())
        self._aim_at(self.rows.row_of(part.index) if part else None)
        event.setAccepted(self._delegate.drop_row is not None)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._aim_at(None)

    def dropEvent(self, event: QDropEvent) -> None:
        self._aim_at(None)
        data, part = dragged_pin(event, self._workspace), self.part_at(event.position())
        if data and part:
            drop_pin(data, part)
            event.acceptProposedAction()

    def _aim_at(self, row: int | None) -> None:
        self._delegate.drop_row = row
        self.viewport().update()

"""The list of turns, which shares the selection and follows the reading position."""

from collections.abc import Callable
from math import sqrt
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelection,
    QItemSelectionModel,
    QObject,
    QRect,
    QRectF,
    QSize,
    Qt,
)
from PySide6.QtGui import QColor, QContextMenuEvent, QFontMetrics, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from inspector.analysis.turns import TurnState, turn_outline
from inspector.gui.state.turn_standing import TurnStanding
from inspector.gui.state.workspace import Workspace
from inspector.gui.turns.selection import (
    select_turns,
    selected_turns,
    show_turn_menu,
)
from inspector.gui.widgets.builders import directed, named, tooltip
from inspector.gui.widgets.tables import ROOT, Index
from inspector.gui.widgets.theme import small_font, theme, translucent
from inspector.model.labels import compact_number

_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag
_PADDING_PX, _EDGE_PX, _BAR_PX = 4, 3, 64
_SLIGHT_SHARE = 0.005


class TurnModel(QAbstractListModel):
    """A row for each turn. The lists that it holds go by the same positions."""

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._standing: TurnStanding | None = None
        self.outline = turn_outline(workspace.session)
        self._measure()
        workspace.plan_changed.connect(self._follow_plan)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.outline.turns)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        at, turn = index.row(), self.outline.turns[index.row()]
        if role == _Role.DisplayRole:
            return turn.label
        if role not in (_Role.ToolTipRole, _Role.AccessibleTextRole):
            return None
        lines = (
            turn.label,
            f"{self.before[at]:,} tokens now, and {self.after[at]:,} in the copy.",
            f"{self.states[at].capitalize()} by you." if self.states[at] else "",
            self.finished[at].why if at in self.finished else "",
        )
        return tooltip(*lines) if role == _Role.ToolTipRole else " ".join(filter(None, lines))

    def sizes_text(self, at: int) -> str:
        before, after = compact_number(self.before[at]), compact_number(self.after[at])
        return before if before == after else f"{before} → {after}"

    def ends_finished_work(self, at: int) -> bool:
        return self.outline.turns[at] is self.finished[at].turns[-1]

    def _follow_plan(self) -> None:
        if (outline := turn_outline(self._workspace.session)) is not self.outline:
            self.beginResetModel()
            self.outline = outline
            self._measure()
            self.endResetModel()
        else:
            self._measure()

    def _measure(self) -> None:
        plan, standing = self._workspace.plan, self._workspace.standing
        self.after: list[int] = self.outline.tokens_after(plan).tolist()
        if standing is not self._standing:
            self._standing, self.states, at = standing, standing.states, self.outline.position_of
            self.before: list[int] = self.outline.tokens_before(plan).tolist()
            self.largest = max((1, *self.before))
            self.finished = {at(t.head.index): w for w in standing.finished for t in w.turns}


class TurnList(QListView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        named(self, "Turns")
        self._workspace, self._is_syncing = workspace, False
        self._current: int | None = None
        self._painted: tuple[object, list[int]] = None, []
        self.being_read = range(0)
        """The positions of the turns that the conversation has on screen."""
        self.rows = TurnModel(workspace, self)
        self.setModel(self.rows)
        self.setItemDelegate(_TurnDelegate(self))
        self.setUniformItemSizes(True)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().selectionChanged.connect(self._publish_selection)
        # A row also shows as selected for one of its messages. A click then selects all of them.
        self.clicked.connect(self._publish_selection)
        self.activated.connect(self._publish_selection)
        workspace.selection_changed.connect(self._follow_selection)
        workspace.in_view_changed.connect(self._follow_reading)
        workspace.plan_changed.connect(self._follow_plan)
        self._follow_plan()

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here."""

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        index = self.currentIndex() if by_key else self.indexAt(event.pos())
        if index.isValid():
            turn = self.rows.outline.turns[index.row()]
            show_turn_menu(self, self._workspace, turn, event.globalPos())

    def _publish_selection(self) -> None:
        if self._is_syncing:
            return
        turns, at = self.rows.outline.turns, self.currentIndex().row()
        chosen = sorted(index.row() for index in self.selectedIndexes())
        current = turns[at] if at in chosen else None
        self._is_syncing = True
        select_turns(self._workspace, [turns[position] for position in chosen], current)
        self._is_syncing = False
        if current:
            self._workspace.reveal_requested.emit(current.head.index)
            self._workspace.scroll_requested.emit(current.head.index)

    def _follow_plan(self) -> None:
        """Hides an opening that holds next to nothing besides the fixed overhead."""
        if turns := self.rows.outline.turns:
            is_slight = self.rows.before[0] <= _SLIGHT_SHARE * self._workspace.plan.tokens_before
            is_empty = is_slight and not turns[0].number and len(turns) > 1
            if is_empty != self.isRowHidden(0):
                self.setRowHidden(0, is_empty)
        (cascade, earlier), after = self._painted, self.rows.after
        self._painted = self._workspace.cascade, after
        if cascade is not self._workspace.cascade:
            self.viewport().update()
            return
        # Painting the unchanged rows too would take an eighth of a slider move's frame.
        self._update_rows(lambda at: after[at] != earlier[at])

    def _update_rows(self, has_changed: Callable[[int], bool]) -> None:
        """Repaints those of the rows on screen that have changed."""
        screen = self.viewport().rect()
        first, last = (self.indexAt(end).row() for end in (screen.topLeft(), screen.bottomLeft()))
        for at in range(max(first, 0), last + 1 if last >= 0 else self.rows.rowCount()):
            if has_changed(at):
                self.update(self.rows.index(at))

    def _follow_selection(self) -> None:
        workspace, outline = self._workspace, self.rows.outline
        is_new, self._current = workspace.current != self._current, workspace.current
        if self._is_syncing:
            return
        selection = QItemSelection()
        for turn in selected_turns(workspace):
            index = self.rows.index(outline.position_of(turn.head.index))
            selection.select(index, index)
        self._is_syncing = True
        if is_new and workspace.current is not None and workspace.current >= 0:
            index = self.rows.index(outline.position_of(workspace.current))
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_syncing = False

    def _follow_reading(self) -> None:
        shown, position_of = self._workspace.in_view, self.rows.outline.position_of
        read = range(position_of(shown[0]), position_of(shown[-1]) + 1) if shown else range(0)
        if read != self.being_read:
            earlier, self.being_read = self.being_read, read
            # Under the pointer, a row that moved would take the next click in another's place.
            if read and not self.underMouse():
                at = self.currentIndex().row()
                self.scrollTo(self.rows.index(at if at in read else read[0]))
            self._update_rows(lambda at: (at in read) != (at in earlier))


class _TurnDelegate(QStyledItemDelegate):
    """Paints a turn's number and title, and under them its size and what becomes of it."""

    def __init__(self, view: TurnList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        lines_px = option.fontMetrics.height() + QFontMetrics(small_font()).height()
        return QSize(1, lines_px + 2 * _PADDING_PX)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        rows, at, colours, metrics = self._view.rows, index.row(), theme(), option.fontMetrics
        turn, state, box = rows.outline.turns[at], rows.states[at], QRect(option.rect)
        painter.save()
        self._paint_ground(painter, option, at)
        box.adjust(_EDGE_PX + 2, _PADDING_PX, -_EDGE_PX - _PADDING_PX, -_PADDING_PX)
        number_px = metrics.horizontalAdvance("8" * len(str(rows.rowCount())))
        painter.setPen(QColor(colours.accent if at in self._view.being_read else colours.muted))
        number = QRect(box.left(), box.top(), number_px, metrics.height())
        painter.drawText(number, _Align.AlignRight, str(turn.number or ""))
        box.setLeft(number.right() + 8)
        font = painter.font()
        font.setStrikeOut(state in (TurnState.DROPPED, TurnState.CUT_OFF))
        painter.setFont(font)
        painter.setPen(
            QColor(colours.muted if font.strikeOut() or not turn.number else colours.text)
        )
        title = metrics.elidedText(directed(turn.title), Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, _Align.AlignLeft | Qt.TextFlag.TextSingleLine, title)
        box.setTop(box.top() + metrics.height())
        self._paint_sizes(painter, box, at)
        painter.restore()

    def _paint_ground(self, painter: QPainter, option: QStyleOptionViewItem, at: int) -> None:
        box, colours = option.rect, theme()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor(colours.selection))
        elif option.state & QStyle.StateFlag.State_MouseOver:
            painter.fillRect(box, QColor(colours.raised))
        if at in self._view.rows.finished:
            height_px = box.height() - _PADDING_PX * self._view.rows.ends_finished_work(at)
            painter.fillRect(box.right() - 1, box.top(), 2, height_px, QColor(colours.good))
        if at in self._view.being_read:
            painter.fillRect(box.left(), box.top(), _EDGE_PX, box.height(), QColor(colours.accent))

    def _paint_sizes(self, painter: QPainter, box: QRect, at: int) -> None:
        """Writes the sizes, and at the right the turn's state, or else its bar."""
        rows, colours = self._view.rows, theme()
        painter.setFont(small_font())
        painter.setPen(QColor(colours.muted))
        sizes = rows.sizes_text(at)
        painter.drawText(box, _Align.AlignLeft, sizes)
        box.setLeft(box.left() + painter.fontMetrics().horizontalAdvance(sizes) + 6)
        word, ink = rows.states[at].value, colours.accent
        if not word and (work := rows.finished.get(at)) and rows.ends_finished_work(at):
            word, ink = "committed" if work.is_latest else "finished", colours.good
        if word:
            painter.setPen(QColor(ink))
            word = painter.fontMetrics().elidedText(word, Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box, _Align.AlignRight, word)
        elif box.width() >= _BAR_PX:
            self._paint_bar(painter, box, at)

    def _paint_bar(self, painter: QPainter, box: QRect, at: int) -> None:
        """It is as long as the turn is large, and filled by the share that is left."""
        rows = self._view.rows
        whole_px = max(2, _BAR_PX * sqrt(rows.before[at] / rows.largest))
        left_px = whole_px * min(1, rows.after[at] / max(1, rows.before[at]))
        for width_px, opacity in ((whole_px, 0.3), (left_px, 1)):
            bar = QRectF(box.right() - width_px, box.center().y() - 1, width_px, 4)
            painter.fillRect(bar, translucent(theme().muted, opacity))

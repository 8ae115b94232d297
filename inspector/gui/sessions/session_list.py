"""The searchable table of the installed agents' sessions."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QShowEvent
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from inspector.formats.registry import AGENTS
from inspector.gui.sessions.session_model import Column, Row, SessionModel
from inspector.gui.widgets.builders import STRETCH, ElidedLabel, column, label, named, row
from inspector.gui.widgets.filter_box import FilterBox
from inspector.gui.widgets.theme import theme
from inspector.model.labels import counted
from inspector.tokens.window import NEAR

_WIDTHS_IN_DIGITS = {Column.PROJECT: 20, Column.AGENT: 14, Column.CHANGED: 12, Column.CONTEXT: 22}
_BAR_PX = 64


class SessionList(QFrame):
    chosen = Signal(object)

    def __init__(self, when_empty: QWidget) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.rows = SessionModel(self)
        self.table = self._table()
        self.search = FilterBox("Search by title, project or agent", self.table)
        self.search.setMinimumWidth(300)
        self.count = ElidedLabel("muted")
        self.headline, self._advice = label(look="heading"), label(look="muted", wrap=True)
        self._when_empty = when_empty
        self._empty = QWidget()
        for text in (self.headline, self._advice):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._empty.setLayout(
            column(
                STRETCH,
                self.headline,
                self._advice,
                row(STRETCH, when_empty, STRETCH),
                STRETCH,
                spacing=12,
                margin=40,
            )
        )
        header = row(label("Your sessions", "heading"), self.count, self.search, spacing=10)
        header.setStretchFactor(self.count, 1)
        self.setLayout(column(header, self.table, self._empty, margin=12))
        self._current: Row | None = None
        self.search.textChanged.connect(self._search)
        self.search.returnPressed.connect(lambda: self._choose(self.table.currentIndex()))
        self.table.clicked.connect(self._choose)
        self.table.activated.connect(self._choose)
        self.rows.modelAboutToBeReset.connect(self._hold_current)
        self.rows.state_changed.connect(self._refresh)
        self.setFocusProxy(self.search)

    def showEvent(self, event: QShowEvent) -> None:
        self.rows.look()

    def _table(self) -> QTableView:
        table = named(QTableView(showGrid=False, wordWrap=False), "Your sessions")
        table.setModel(self.rows)
        table.setItemDelegateForColumn(Column.CONTEXT, _FullnessDelegate(table))
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setTabKeyNavigation(False)
        table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 16)
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setSectionResizeMode(Column.SESSION, QHeaderView.ResizeMode.Stretch)
        for section, digits in _WIDTHS_IN_DIGITS.items():
            header.resizeSection(section, self.fontMetrics().horizontalAdvance("0" * digits))
        header.setSortIndicator(Column.CHANGED, Qt.SortOrder.DescendingOrder)
        table.setSortingEnabled(True)
        return table

    def _search(self, query: str) -> None:
        self.table.setCurrentIndex(QModelIndex())
        self.rows.search(query)
        self.table.scrollToTop()

    def _hold_current(self) -> None:
        """Notes the current row, unless it is the top one, which gives way to a newer session."""
        position = self.table.currentIndex().row()
        self._current = self.rows.shown[position] if position > 0 else None

    def _refresh(self) -> None:
        rows, found, shown = self.rows, len(self.rows.found), len(self.rows.shown)
        total = counted(found, "session") if shown == found else f"{shown:,} of {found:,}"
        self.count.setText(rows.problem or (f"{total}, looking…" if rows.is_looking else total))
        self.table.setVisible(bool(shown))
        self._empty.setVisible(not shown)
        self._when_empty.setVisible(not found and not rows.is_looking)
        self._explain_emptiness()
        if shown and not self.table.currentIndex().isValid():
            held = self._current.stored.id if self._current else None
            position = next((n for n, each in enumerate(rows.shown) if each.stored.id == held), 0)
            self.table.setAutoScroll(False)
            self.table.setCurrentIndex(rows.index(position, 0))
            self.table.setAutoScroll(True)

    def _explain_emptiness(self) -> None:
        *others, last = (agent.TITLE for agent in AGENTS.values())
        if self.rows.is_looking:
            headline, advice = "Looking for sessions…", ""
        elif self.rows.found:
            headline, advice = "No session matches", "Try fewer words, or Esc to see them all."
        else:
            headline = "No agent has left a session here yet"
            advice = (
                f"Sessions of {', '.join(others)} and {last} appear in this list by themselves.\n"
                "Open any other saved conversation as a file, or drop it on this window."
            )
        self.headline.setText(headline)
        self._advice.setText(advice)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(self.rows.shown[index.row()].place)


class _FullnessDelegate(QStyledItemDelegate):
    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        super().paint(painter, option, index)
        share = index.data(Qt.ItemDataRole.UserRole).share
        if share is None:
            return
        track = QRectF(option.rect.right() - _BAR_PX - 8, option.rect.center().y() - 2, _BAR_PX, 6)
        filled = QRectF(track.x(), track.y(), max(4, _BAR_PX * min(share, 1)), track.height())
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        colour = theme().warning if share >= NEAR else theme().accent
        for bar, fill in ((track, theme().border), (filled, colour)):
            painter.setBrush(QColor(fill))
            painter.drawRoundedRect(bar, 3, 3)
        painter.restore()

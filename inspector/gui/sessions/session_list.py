"""The searchable table of the installed agents' sessions."""

from PySide6.QtCore import QEvent, QModelIndex, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QTableView, QWidget

from inspector.formats.registry import AGENTS, agent_title
from inspector.gui.sessions.cells import FullnessDelegate, TitleDelegate
from inspector.gui.sessions.entry_menu import EntryActions
from inspector.gui.sessions.session_model import Column, Row, SessionModel
from inspector.gui.widgets.builders import STRETCH, ElidedLabel, button, column, label, named, row
from inspector.gui.widgets.filter_box import FilterBox
from inspector.model.labels import counted
from inspector.store.window_settings import ListOrder, Preferences, usable_settings

_RUNNING_POLL_MS = 3000
_WIDTHS_IN_DIGITS = {Column.PROJECT: 20, Column.AGENT: 14, Column.CHANGED: 12, Column.CONTEXT: 22}


class SessionList(QFrame):
    chosen = Signal(object)
    sorted = Signal(object)
    """Carries the `ListOrder` that the user has chosen."""

    def __init__(self, when_empty: QWidget) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.rows = SessionModel(self)
        self.table = self._table()
        self.search = FilterBox("Search titles, projects and text", self.table)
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
        self.stop_button = button("Stop", self.rows.hits.stop, "link")
        heading = label("Your sessions", "heading")
        header = row(heading, self.count, self.stop_button, self.search, spacing=10)
        header.setStretchFactor(self.count, 1)
        self.remark = ElidedLabel("muted")
        self.remark.hide()
        self.setLayout(column(header, self.table, self._empty, self.remark, margin=12))
        self.entry_actions = EntryActions(self, self._current_row, self._choose_current)
        self.entry_actions.said.connect(self._say)
        self.entry_actions.trashed.connect(self.rows.look)
        self.table.selectionModel().currentChanged.connect(self.entry_actions.refresh)
        self.table.horizontalHeader().sortIndicatorChanged.connect(self._announce_order)
        for widget in (self.table, self.table.viewport(), self.search):
            widget.installEventFilter(self)
        self._current: Row | None = None
        self.search.textChanged.connect(self._search)
        self.search.returnPressed.connect(self._choose_current)
        self.table.clicked.connect(self._choose)
        self.table.activated.connect(self._choose)
        self.rows.modelAboutToBeReset.connect(self._hold_current)
        self.rows.state_changed.connect(self._refresh)
        self.setFocusProxy(self.search)
        self._poll = QTimer(self, interval=_RUNNING_POLL_MS)
        self._poll.timeout.connect(self.rows.look_for_running)

    def showEvent(self, event: QShowEvent) -> None:
        self.rows.look()
        self.rows.look_for_running()
        self._poll.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._poll.stop()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Shows the menu of a row. Its key does so from the search field too."""
        if not isinstance(event, QContextMenuEvent):
            return False
        table, where = self.table, event.globalPos()
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            where = table.viewport().mapToGlobal(table.visualRect(table.currentIndex()).center())
        elif watched is table.viewport() and table.indexAt(event.pos()).isValid():
            table.setCurrentIndex(table.indexAt(event.pos()))
        else:
            return False
        if self._current_row():
            self.entry_actions.menu().popup(where)
        return True

    def _table(self) -> QTableView:
        table = named(QTableView(showGrid=False, wordWrap=False), "Your sessions")
        table.setModel(self.rows)
        table.setItemDelegateForColumn(Column.CONTEXT, FullnessDelegate(table))
        table.setItemDelegateForColumn(Column.SESSION, TitleDelegate(table))
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setTabKeyNavigation(False)
        table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        table.verticalHeader().hide()
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setSectionResizeMode(Column.SESSION, QHeaderView.ResizeMode.Stretch)
        for section, digits in _WIDTHS_IN_DIGITS.items():
            header.resizeSection(section, self.fontMetrics().horizontalAdvance("0" * digits))
        order, ways = usable_settings(Preferences).list_order, Qt.SortOrder
        way = ways.DescendingOrder if order.descends else ways.AscendingOrder
        header.setSortIndicator(Column[order.column.upper()], way)
        table.setSortingEnabled(True)
        return table

    def _search(self, query: str) -> None:
        self.remark.hide()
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
        self.count.setText(rows.problem or rows.hits.problem or total + self._activity())
        self.stop_button.setVisible(rows.hits.is_searching)
        lines_px = self.fontMetrics().height() * (2 if rows.excerpts else 1)
        self.table.verticalHeader().setDefaultSectionSize(lines_px + 16)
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

    def _activity(self) -> str:
        hits = self.rows.hits
        if hits.is_searching or hits.is_stopped:
            doing = "searching the text" if hits.is_searching else "stopped"
            return ", {}: {:,} of {:,} read".format(doing, *hits.progress)
        return ", looking…" if self.rows.is_looking else ""

    def _explain_emptiness(self) -> None:
        *others, last = map(agent_title, AGENTS.values())
        if self.rows.is_looking:
            headline, advice = "Looking for sessions…", ""
        elif self.rows.hits.is_searching:
            headline, advice = "Searching the text of your sessions…", ""
        elif self.rows.found:
            headline, advice = "No session matches", "Try a shorter phrase, or Esc to see them all."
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
            self.chosen.emit(self.rows.place_at(index.row()))

    def _choose_current(self) -> None:
        self._choose(self.table.currentIndex())

    def _current_row(self) -> Row | None:
        position = self.table.currentIndex().row()
        return self.rows.shown[position] if 0 <= position < len(self.rows.shown) else None

    def _say(self, text: str) -> None:
        self.remark.setText(text)
        self.remark.show()

    def _announce_order(self, section: int, way: Qt.SortOrder) -> None:
        descends = way == Qt.SortOrder.DescendingOrder
        fields = {"column": Column(section).name.lower(), "descends": descends}
        self.sorted.emit(ListOrder.model_validate(fields))

"""One archive: its texts that match a query, and the log of what was retrieved from it."""

from datetime import datetime
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QHeaderView, QSplitter, QTabWidget, QTreeWidget, QTreeWidgetItem

from inspector.errors import InspectorError
from inspector.gui.archive.reader import Reader
from inspector.gui.state.worker import (
    Worker,
)
from inspector.gui.widgets.builders import named, tooltip
from inspector.model import Progress
from inspector.model.labels import one_line
from inspector.store.archive import Archive, LoggedQuery, Match, best_position, local_time, readable

_Found = tuple[Archive | None, str, list[Match], int, list[LoggedQuery]]

_MOST_ROWS = 500
_MOST_MATCHES = 60
_LEAD_CHARS = 12
_NO_QUERIES = (
    "Nothing has been retrieved yet.\n\n"
    "When the agent asks for cut text, as its context note tells it to, each query is listed here."
)


class Scope(NamedTuple):
    """Narrows the browser to the texts with these refs, and the queries from this time on."""

    refs: frozenset[str]
    since: datetime

    def holds(self, query: LoggedQuery) -> bool:
        return datetime.fromisoformat(query.time) >= self.since


class Browser(QSplitter):
    def __init__(self) -> None:
        super().__init__(childrenCollapsible=False)
        self._archive: Archive | None = None
        self._query = ""
        self._worker = Worker(self)
        self._matches: list[Match] = []
        self._queries: list[LoggedQuery] = []
        self.matches = _table("Archived texts", "Message", "Text")
        self.matches.setHeaderHidden(True)
        self.log = _table("Retrieval log", "When", "Query", "Returned")
        self.lists = QTabWidget()
        self.lists.addTab(self.matches, "Cut text")
        self.lists.addTab(self.log, "Retrieved")
        self.reader = Reader()
        self.addWidget(self.lists)
        self.addWidget(self.reader)
        self.setSizes([500, 500])
        self.lists.currentChanged.connect(self._read)
        for table in (self.matches, self.log):
            table.currentItemChanged.connect(self._read)

    @property
    def is_settled(self) -> bool:
        return not self._worker.is_busy

    def search(self, archive: Archive, query: str, scope: Scope | None = None) -> None:
        if query != self._query:
            self.lists.setCurrentWidget(self.matches)
        most = _MOST_MATCHES if query.strip() else _MOST_ROWS

        def find(progress: Progress) -> _Found:
            queries = [asked for asked in archive.queries() if not scope or scope.holds(asked)]
            return archive, query, *archive.browse(query, most, scope and scope.refs), queries

        self._worker.start(find, self._fill, self._fail)

    def _fail(self, error: InspectorError) -> None:
        self._fill((None, "", [], 0, []))
        self.reader.say(str(error))

    def _fill(self, found: _Found) -> None:
        archive, query, matches, total, queries = found
        # A new line in the log must not move what the user is reading.
        is_same = (query, matches) == (self._query, self._matches) and bool(matches)
        self._archive, self._query = archive, query
        self._matches, self._queries = matches, queries[:_MOST_ROWS]
        if not is_same:
            _set_rows(self.matches, [(m.label, _gist(m.excerpt, query)) for m in matches])
        _set_rows(self.log, [(local_time(q.time), q.query, q.returned) for q in self._queries])
        count = f"{total:,}" if total == len(matches) else f"first {len(matches)} of {total:,}"
        self.lists.setTabText(0, f"{'Matches' if query.strip() else 'Cut text'} ({count})")
        self.lists.setTabText(1, f"Retrieved ({len(queries):,})")
        if not is_same or self.lists.currentWidget() is self.log:
            self._read()

    def _read(self) -> None:
        if self._archive is None:
            return
        if self.lists.currentWidget() is self.log:
            if self._queries:
                asked = self._queries[self.log.currentIndex().row()]
                self.reader.show_answer(self._archive, asked.query, asked.page)
            else:
                self.reader.say(_NO_QUERIES)
        elif self._matches:
            match = self._matches[self.matches.currentIndex().row()]
            self.reader.show_answer(self._archive, match.ref, match.page, self._query)
        else:
            self.reader.say("No cut text matches. Try other words, a path, or a ref.")


def _gist(excerpt: str, query: str) -> str:
    text = readable(excerpt)
    start = max(0, best_position(text, query.strip()) - _LEAD_CHARS)
    return f"…{text[start:]}" if start else text


def _table(name: str, *headings: str) -> QTreeWidget:
    table = named(QTreeWidget(), name)
    table.setRootIsDecorated(False)
    table.setUniformRowHeights(True)
    table.setHeaderLabels(headings)
    table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return table


def _set_rows(table: QTreeWidget, rows: list[tuple[str, ...]]) -> None:
    with QSignalBlocker(table):
        table.clear()
        for cells in rows:
            item = QTreeWidgetItem(table, [one_line(cell, 200) for cell in cells])
            item.setSizeHint(0, QSize(0, table.fontMetrics().height() + 8))
            for column in range(len(cells)):
                item.setToolTip(column, tooltip(item.text(column)))
        if first := table.topLevelItem(0):
            table.setCurrentItem(first)

"""The installed agents' sessions as rows, found in the background."""

import os
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from enum import IntEnum
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QObject,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor

from inspector.engine import Entry, Excerpt, entries
from inspector.errors import InspectorError
from inspector.gui.sessions.text_hits import TextHits
from inspector.gui.state.place import Place
from inspector.gui.state.worker import (
    Worker,
)
from inspector.gui.widgets.builders import directed, tooltip
from inspector.gui.widgets.tables import ROOT, Index
from inspector.gui.widgets.theme import theme
from inspector.live.monitor import running_sessions
from inspector.model import Progress
from inspector.model.labels import compact_number, one_line, plain_title
from inspector.tokens.window import describe_point

_Role = Qt.ItemDataRole
_FIRST_BATCH = 50
_BATCH_SECONDS = 1
_AGES = ((365 * 86_400, "y"), (30 * 86_400, "mo"), (86_400, "d"), (3600, "h"), (60, "min"))
_LATEST_DATE = 32_000_000_000


class Column(IntEnum):
    SESSION = 0
    PROJECT = 1
    AGENT = 2
    CHANGED = 3
    CONTEXT = 4


EXCERPT, IS_UNDER_SOURCE, IS_RUNNING = (_Role.UserRole + n for n in (1, 2, 3))


class Row:
    def __init__(self, entry: Entry) -> None:
        self.entry, self.stored, self.agent = entry, entry.stored, entry.agent_title
        self.source: Row | None = None
        """For one of our copies, the listed session that it stems from."""
        stored, fullness, agent = self.stored, entry.fullness, self.agent
        self.title = plain_title(stored.title or "", 200)
        # This kind of path knows both separators.
        self.project = one_line(PureWindowsPath(stored.project or "").name, 60)
        self.tokens, self.window = fullness.tokens or 0, fullness.window
        self.share = self.window.share_used(self.tokens) if self.window else None
        """How far it is on its way to compaction."""
        self.words = " ".join((self.title, stored.project or "", agent, stored.id)).casefold()

    @property
    def key(self) -> tuple[str, str]:
        return self.entry.agent.NAME, self.stored.id

    @property
    def place(self) -> Place:
        if self.stored.path is None:
            return Place.in_database(self.stored.export_arguments, self.title)
        return Place(self.stored.path, title=self.title)

    def is_blank(self, column: int) -> bool:
        return not (self.title, self.project, True, True, self.tokens)[column]

    def text(self, column: int) -> str:
        size = compact_number(self.tokens) if self.tokens else "–"
        return (
            directed(self.title) or "Untitled",
            self.project,
            self.agent,
            age_of(time.time() - self.stored.modified),
            size if self.share is None else f"{size} · {self.share:.0%}",
        )[column]

    def hint(self, column: int) -> str:
        if column == Column.CHANGED:
            changed = datetime.fromtimestamp(min(max(self.stored.modified, 86_400), _LATEST_DATE))
            return tooltip(f"{changed:%Y-%m-%d %H:%M}")
        if column != Column.CONTEXT:
            return tooltip(self.title, self.stored.project or "", str(self.stored.path or ""))
        if not self.tokens:
            return "No usage is recorded near its end. Open it to count."
        if self.window is None:
            return f"{self.tokens:,} tokens at the last recorded request"
        point = self.window.compacts_at(self.tokens)
        clause = describe_point(
            self.agent, f"{point:,}" if point else None, self.window.point_source
        )
        return tooltip(
            f"{self.tokens:,} of {self.window.tokens:,} tokens at the last recorded request",
            f"{clause}: {self.share:.0%} of the way there" if point else clause,
        )


_SORT_KEYS: dict[int, Callable[[Row], Any]] = {
    Column.SESSION: lambda row: row.title.casefold(),
    Column.PROJECT: lambda row: row.project.casefold(),
    Column.AGENT: lambda row: row.agent.casefold(),
    Column.CHANGED: lambda row: row.stored.modified,
    Column.CONTEXT: lambda row: (row.share or 0, row.tokens),
}


def _link_copies(rows: list[Row]) -> None:
    """Gives each copy its source. A copy of a copy joins the first source that is listed."""
    by_key = {key: row for row in rows for key in row.entry.keys}
    for row in (row for row in rows if row.entry.own_copy):
        line = [row]
        while copy := line[-1].entry.own_copy:
            source = next((by_key[key] for key in copy.source if key in by_key), None)
            if source is None or source in line:
                break
            line.append(source)
        row.source = line[-1] if len(line) > 1 else None


def _grouped(rows: list[Row]) -> list[Row]:
    """Puts copies under their source, and each such group where its first member was."""
    present = set(rows)
    groups: dict[Row, list[Row]] = {}
    for row in rows:
        head = row.source if row.source and row.source in present else row
        group = groups.setdefault(head, [])
        group.insert(0 if row is head else len(group), row)
    return [row for group in groups.values() for row in group]


def age_of(seconds: float) -> str:
    ages = (f"{int(seconds // length)} {unit} ago" for length, unit in _AGES if seconds >= length)
    return next(ages, "just now")


class SessionModel(QAbstractTableModel):
    """Sorts and filters by itself: a proxy model would call into Python for each comparison."""

    state_changed = Signal()
    finished = Signal()
    _batch_found = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.found: list[Row] = []
        self.shown: list[Row] = []
        self.is_looking = self._must_look_again = False
        self.problem = ""
        self.excerpts: dict[Row, Excerpt] = {}
        self.hits = TextHits(self)
        self.hits.changed.connect(self._show_hits)
        self._query = ""
        self._named: list[Row] = []
        """The rows whose title, project or agent has the query's words, in order."""
        self._others: list[Row] = []
        self._present: set[Row] = set()
        self._column, self._descends = int(Column.CHANGED), True
        self._running: frozenset[tuple[str, str]] = frozenset()
        self._worker, self._running_worker = Worker(self), Worker(self)
        self._batch_found.connect(self._add)

    def look(self) -> None:
        """Lists the sessions again. A list on screen stays as it is until the new one is whole."""
        # The look that is under way may have passed a folder before the change.
        self._must_look_again = self.is_looking
        if self.is_looking:
            return
        self.is_looking, self.problem = True, ""
        environment, is_first = dict(os.environ), not self.found
        self._worker.start(partial(self._find, environment, is_first), self._finish, self._fail)
        self.state_changed.emit()

    def look_for_running(self) -> None:
        """Marks the sessions that run in a connected agent, and lists any that is new."""
        if not self._running_worker.is_busy:
            self._running_worker.start(lambda _: running_sessions(), self._mark, self._fail)

    def _mark(self, running: frozenset[tuple[str, str]]) -> None:
        if running == self._running:
            return
        started, self._running = running - self._running, running
        if self.shown:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.shown) - 1, 0))
        if not (self.is_looking or started <= {row.key for row in self.found}):
            self.look()

    def search(self, query: str) -> None:
        self._query = query
        self._arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._column, self._descends = column, order == Qt.SortOrder.DescendingOrder
        self._arrange()

    def place_at(self, position: int) -> Place:
        row = self.shown[position]
        return replace(row.place, phrase=self.hits.phrase.text if row in self.excerpts else "")

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(Column)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == _Role.InitialSortOrderRole and section in (Column.CHANGED, Column.CONTEXT):
            return Qt.SortOrder.DescendingOrder.value
        is_title = role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return Column(section).name.capitalize() if is_title else None

    def data(self, index: Index, role: int = 0) -> Any:
        if not index.isValid():
            return None
        row, column = self.shown[index.row()], index.column()
        if role == _Role.DisplayRole:
            return row.text(column)
        if role == _Role.ToolTipRole:
            return row.hint(column)
        if role == _Role.ForegroundRole and (column != Column.SESSION or not row.title):
            return QColor(theme().muted)
        if role == EXCERPT:
            return self.excerpts.get(row)
        if role == _Role.AccessibleDescriptionRole:
            return "Running. " * (row.key in self._running) + "".join(self.excerpts.get(row, ()))
        if role == IS_RUNNING:
            return row.key in self._running
        if role == IS_UNDER_SOURCE:
            return row.source in self._present
        return row if role == _Role.UserRole else None

    def _find(self, environment: dict[str, str], in_batches: bool, progress: Progress) -> list[Row]:
        rows: list[Row] = []
        sent, due = 0, time.monotonic() + _BATCH_SECONDS
        for entry in entries(environment):
            rows.append(Row(entry))
            if len(rows) == _FIRST_BATCH or time.monotonic() >= due:
                progress("Looking", 0)
                if in_batches:
                    self._batch_found.emit(rows[sent:])
                sent, due = len(rows), time.monotonic() + _BATCH_SECONDS
        return rows

    def _add(self, rows: list[Row]) -> None:
        self.found += rows
        _link_copies(self.found)
        self._arrange()

    def _finish(self, rows: list[Row]) -> None:
        self.found, self.is_looking = rows, False
        _link_copies(rows)
        self._arrange()
        if self._must_look_again:
            self.look()
        else:
            self.finished.emit()

    def _fail(self, error: InspectorError) -> None:
        self.problem = str(error)
        self._finish(self.found)

    def _arrange(self) -> None:
        """Sorts by the column, newest first among equals, and with blank cells last either way."""
        rows = sorted(self.found, key=_SORT_KEYS[Column.CHANGED], reverse=True)
        rows.sort(key=_SORT_KEYS[self._column], reverse=self._descends)
        rows.sort(key=lambda row: row.is_blank(self._column))
        self._named = rows
        for word in self._query.casefold().split():
            self._named = [row for row in self._named if word in row.words]
        named = set(self._named)
        self._others = [row for row in rows if row not in named]
        self.hits.search(self._query, [row.entry for row in self._others])
        self._show(self._found_in_text())

    def _found_in_text(self) -> dict[Row, Excerpt]:
        return {row: found for row in self._others if (found := self.hits.excerpt_of(row.entry))}

    def _show_hits(self) -> None:
        if (excerpts := self._found_in_text()) != self.excerpts:
            self._show(excerpts)
        else:
            self.state_changed.emit()

    def _show(self, excerpts: dict[Row, Excerpt]) -> None:
        """Hits in the text come last, so that they push no row from under the pointer."""
        self.beginResetModel()
        self.excerpts, self.shown = excerpts, _grouped([*self._named, *excerpts])
        self._present = set(self.shown)
        self.endResetModel()
        self.state_changed.emit()

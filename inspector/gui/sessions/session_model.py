"""The installed agents' sessions as rows, found in the background."""

import os
import time
from collections.abc import Callable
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

from inspector.errors import InspectorError
from inspector.formats.kit.agent_folders import Environment, StoredSession
from inspector.gui.state.place import Place
from inspector.gui.state.worker import (
    Worker,
)
from inspector.gui.widgets.builders import directed, tooltip
from inspector.gui.widgets.tables import ROOT, Index
from inspector.gui.widgets.theme import theme
from inspector.model import Progress
from inspector.model.labels import compact_number, gist, one_line
from inspector.store.agent_sessions import Fullness, found_sessions, fullness_of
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


class Row:
    def __init__(self, agent: str, stored: StoredSession, fullness: Fullness) -> None:
        self.agent, self.stored = agent, stored
        self.title = gist(stored.title or "", 200)
        # This kind of path knows both separators.
        self.project = one_line(PureWindowsPath(stored.project or "").name, 60)
        self.tokens, self.window = fullness.tokens or 0, fullness.window
        self.share = self.window.share_used(self.tokens) if self.window else None
        """How far it is on its way to compaction."""
        self.words = " ".join((self.title, stored.project or "", agent, stored.id)).casefold()

    @property
    def place(self) -> Place:
        if self.stored.path is None:
            return Place.in_database(self.stored.export_arguments, self.title)
        return Place(self.stored.path, title=self.title)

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
        self._words: list[str] = []
        self._column, self._descends = int(Column.CHANGED), True
        self._worker = Worker(self)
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

    def search(self, query: str) -> None:
        self._words = query.casefold().split()
        self._arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._column, self._descends = column, order == Qt.SortOrder.DescendingOrder
        self._arrange()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(Column)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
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
        return row if role == _Role.UserRole else None

    def _find(self, environment: Environment, in_batches: bool, progress: Progress) -> list[Row]:
        rows: list[Row] = []
        sent, due = 0, time.monotonic() + _BATCH_SECONDS
        for agent, stored in found_sessions(environment):
            rows.append(Row(agent.TITLE, stored, fullness_of(agent.NAME, stored, environment)))
            if len(rows) == _FIRST_BATCH or time.monotonic() >= due:
                progress("Looking", 0)
                if in_batches:
                    self._batch_found.emit(rows[sent:])
                sent, due = len(rows), time.monotonic() + _BATCH_SECONDS
        return rows

    def _add(self, rows: list[Row]) -> None:
        self.found += rows
        self._arrange()

    def _finish(self, rows: list[Row]) -> None:
        self.found, self.is_looking = rows, False
        self._arrange()
        if self._must_look_again:
            self.look()
        else:
            self.finished.emit()

    def _fail(self, error: InspectorError) -> None:
        self.problem = str(error)
        self._finish(self.found)

    def _arrange(self) -> None:
        rows = self.found
        for word in self._words:
            rows = [row for row in rows if word in row.words]
        newest_first = sorted(rows, key=_SORT_KEYS[Column.CHANGED], reverse=True)
        self.beginResetModel()
        self.shown = sorted(newest_first, key=_SORT_KEYS[self._column], reverse=self._descends)
        self.endResetModel()
        self.state_changed.emit()

"""The rows of the message table."""

from enum import IntEnum
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt

from inspector.gui.search.filter_menu import describe_filters
from inspector.gui.search.finder import finder_of
from inspector.gui.state.fates import fate_of, hover_lines, size_of
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import tooltip
from inspector.gui.widgets.tables import ROOT, Index
from inspector.model import Part
from inspector.model.labels import KIND_NAMES, describe


class Column(IntEnum):
    PIN = 0
    NUMBER = 1
    KIND = 2
    WHAT = 3
    TOKENS = 4
    AFTER = 5
    FATE = 6


_HEADINGS = ("", "#", "Kind", "What", "Tokens", "After", "Fate")
NUMERIC = (Column.NUMBER, Column.TOKENS, Column.AFTER)


class MessageModel(QAbstractTableModel):
    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.finder = finder_of(workspace)
        self._session, self.listed = workspace.session, self.finder.listed
        """The index of each row's part."""
        self._plan, self._pinned = workspace.plan, workspace.pinned
        workspace.plan_changed.connect(self._follow_plan)
        self.finder.changed.connect(self._follow_finder)

    def part(self, row: int) -> Part:
        return self._session.parts[int(self.listed[row])]

    def row_of(self, index: int) -> int:
        """A part's row, or for one that is not listed, the row that it would come before."""
        return int(self.listed.searchsorted(index))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.listed)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(Column)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            side = Qt.AlignmentFlag.AlignRight if section in NUMERIC else Qt.AlignmentFlag.AlignLeft
            return side | Qt.AlignmentFlag.AlignVCenter
        filters = self.finder.filters
        if section == Column.WHAT and filters and role == Qt.ItemDataRole.DisplayRole:
            shown = f"{len(self.listed):,} of {len(self._workspace.shown_parts):,}"
            return f"{shown}: {describe_filters(filters)}"
        return _HEADINGS[section] if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        part = self.part(index.row())
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(*hover_lines(self._workspace, part))
        return (
            self.text(part, Column(index.column())) if role == Qt.ItemDataRole.DisplayRole else None
        )

    def text(self, part: Part, column: Column) -> str:
        workspace = self._workspace
        match column:
            case Column.PIN:
                return "Pinned" if part.index in workspace.pinned else ""
            case Column.NUMBER:
                return str(part.number)
            case Column.KIND:
                return KIND_NAMES[part.kind]
            case Column.WHAT:
                return describe(part, workspace.session.working_folder)
            case Column.TOKENS:
                return size_of(workspace, part)
            case Column.AFTER:
                after = int(workspace.plan.part_tokens[part.index])
                return "" if after == workspace.weights.tokens[part.index] else f"{after:,}"
            case Column.FATE:
                return fate_of(workspace, part).word

    def _follow_finder(self) -> None:
        session, listed = self._workspace.session, self.finder.listed
        if session is self._session and np.array_equal(listed, self.listed):
            self._report(0, len(listed) - 1)
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, Column.WHAT, Column.WHAT)
            return
        self.beginResetModel()
        self._session, self.listed, self._plan = session, listed, self._workspace.plan
        self.endResetModel()

    def _follow_plan(self) -> None:
        earlier, repinned = self._plan, self._pinned ^ self._workspace.pinned
        self._plan, self._pinned = self._workspace.plan, self._workspace.pinned
        if self._plan.cascade is not earlier.cascade:
            self._report(0, len(self.listed) - 1)
        # Painting cells is the slowest part of a budget move, so only changed rows are reported.
        elif changed := [*self._plan.parts_differing_from(earlier), *repinned]:
            self._report(self.row_of(min(changed)), self.row_of(max(changed) + 1) - 1)

    def _report(self, first: int, last: int) -> None:
        if first <= last:
            self.dataChanged.emit(self.index(first, 0), self.index(last, len(Column) - 1))

"""The rows of the message table."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray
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
_BY_PLAN = (Column.PIN, Column.AFTER, Column.FATE)
_MOST_FIRST = (*_BY_PLAN, Column.TOKENS)


class MessageModel(QAbstractTableModel):
    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.finder = finder_of(workspace)
        self._session, self.listed = workspace.session, self.finder.listed
        """The index of each row's part."""
        self.sorted_by, self.descends = Column.NUMBER, False
        self._plan, self._pinned = workspace.plan, workspace.pinned
        workspace.plan_changed.connect(self._follow_plan)
        self.finder.changed.connect(self._follow_finder)

    def part(self, row: int) -> Part:
        return self._session.parts[int(self.listed[row])]

    def row_of(self, index: int) -> int:
        """A part's row. For one that is not listed, a row near where it would be."""
        if self._is_in_order:
            return int(self.listed.searchsorted(index))
        return int(np.argmax(self.listed == index)) if len(self.listed) else 0

    def sort_by(self, column: Column) -> None:
        """Sorts by a column, with the most first, or turns the order round."""
        is_again = column is self.sorted_by
        self.descends = not self.descends if is_again else column in _MOST_FIRST
        self.sorted_by = column
        self._follow_finder()

    @property
    def _is_in_order(self) -> bool:
        return self.sorted_by is Column.NUMBER and not self.descends

    def _sorted(self, listed: NDArray[np.int64]) -> NDArray[np.int64]:
        """Messages that rank alike stay in the session's order."""
        if self._is_in_order:
            return listed
        _, ranks = np.unique(self._sort_keys()[listed], return_inverse=True)
        return listed[np.argsort(-ranks if self.descends else ranks, kind="stable")]

    def _sort_keys(self) -> NDArray[Any]:
        workspace, parts = self._workspace, self._workspace.session.parts
        match self.sorted_by:
            case Column.PIN:
                return self.finder.facets.mask_of(workspace.pinned)
            case Column.NUMBER:
                return np.arange(len(parts))
            case Column.KIND | Column.WHAT:
                return np.array([self.text(part, self.sorted_by).casefold() for part in parts])
            case Column.TOKENS:
                return np.array(workspace.weights.sizes)
            case Column.AFTER:
                return workspace.plan.part_tokens
            case Column.FATE:
                # By the order of the cascade, so that the cuts of each stage lie together.
                return workspace.plan.last_cut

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
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        # Qt's own arrow would lie over a heading that is set to the right.
        is_sorted = section == self.sorted_by and not self._is_in_order
        arrow, filters = ("↓ " if self.descends else "↑ ") * is_sorted, self.finder.filters
        if section == Column.WHAT and filters:
            shown = f"{len(self.listed):,} of {len(self._workspace.shown_parts):,}"
            return f"{arrow}{shown}: {describe_filters(filters)}"
        return arrow + _HEADINGS[section]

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
        session, listed = self._workspace.session, self._sorted(self.finder.listed)
        if session is self._session and np.array_equal(listed, self.listed):
            self._report(0, len(listed) - 1)
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(Column) - 1)
            return
        self.beginResetModel()
        self._session, self.listed, self._plan = session, listed, self._workspace.plan
        self.endResetModel()

    def _follow_plan(self) -> None:
        earlier, repinned = self._plan, self._pinned ^ self._workspace.pinned
        self._plan, self._pinned = self._workspace.plan, self._workspace.pinned
        if self.sorted_by in _BY_PLAN:
            self._follow_finder()
        elif self._plan.cascade is not earlier.cascade or not self._is_in_order:
            self._report(0, len(self.listed) - 1)
        # Painting cells is the slowest part of a budget move, so only changed rows are reported.
        elif changed := [*self._plan.parts_differing_from(earlier), *repinned]:
            self._report(self.row_of(min(changed)), self.row_of(max(changed) + 1) - 1)

    def _report(self, first: int, last: int) -> None:
        if first <= last:
            self.dataChanged.emit(self.index(first, 0), self.index(last, len(Column) - 1))

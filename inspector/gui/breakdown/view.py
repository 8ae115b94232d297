"""A treemap and a table of any context, with the choice of how to group it."""

from collections.abc import Collection

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QSplitter, QToolButton, QWidget

from inspector.analysis.usage import Context, Group, Grouping, groups_of, headline
from inspector.gui.breakdown.treemap import Tile, Treemap
from inspector.gui.widgets.builders import ElidedLabel, column, label, named, row
from inspector.gui.widgets.tables import Column, SortedTable, swatch
from inspector.gui.widgets.theme import theme
from inspector.pruning import Plan

_USE_COLUMN, _AFTER_COLUMN = 1, 4


class BreakdownView(QWidget):
    chosen = Signal(object)
    """Carries part indices, heaviest first."""
    opened = Signal(object)

    def __init__(self, *, shows_pruning: bool) -> None:
        super().__init__()
        self.grouping = Grouping.TOOL
        self._shows_pruning = shows_pruning
        self._context: Context | None = None
        self._total = 1
        self._plan: Plan | None = None
        self._indices: list[int] = []
        self.headline = ElidedLabel("heading")
        self.treemap = Treemap()
        self.table = SortedTable("Breakdown", self._columns(), sorted_by=2)
        self.table.setColumnHidden(_AFTER_COLUMN, not shows_pruning)
        self._buttons = QButtonGroup(self)
        self.buttons = {grouping: self._button(grouping) for grouping in Grouping}
        header = row(self.headline, label("Group by", "muted"), *self.buttons.values(), spacing=4)
        header.setStretchFactor(self.headline, 1)
        halves = QSplitter(childrenCollapsible=False, handleWidth=8)
        halves.addWidget(self.treemap)
        halves.addWidget(self.table)
        halves.setSizes([420, 580])
        layout = column(header, halves, spacing=4)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.table)
        self.treemap.picked.connect(self._choose_tile)
        self.table.chosen.connect(self._choose_rows)
        self.treemap.opened.connect(self._open)
        self.table.opened.connect(self._open)

    def _columns(self) -> list[Column[Group]]:
        def remark_colour(group: Group) -> str:
            return theme().warning if group.reads > 1 else theme().muted

        return [
            Column("What", lambda group: group.name, picture=lambda group: swatch(group.category)),
            Column(
                "Use",
                lambda g: g.remark,
                "read",
                colour=remark_colour,
                amount=lambda g: g.reads or g.calls,
            ),
            Column("Tokens", lambda group: group.tokens, "8888888 "),
            Column("Share", lambda group: group.tokens / self._total, "88888 "),
            Column("After", lambda g: g.tokens_after(self._plan) if self._plan else 0, "888,888"),
        ]

    def _button(self, grouping: Grouping) -> QToolButton:
        made = named(QToolButton(), f"Group by {grouping}")
        made.setText(grouping.title())
        made.setCheckable(True)
        made.setChecked(grouping is self.grouping)
        made.toggled.connect(lambda is_on: self._group_by(grouping) if is_on else None)
        self._buttons.addButton(made)
        return made

    def show_context(self, context: Context, plan: Plan | None = None) -> None:
        self._context, self._plan, self._total = context, plan, max(1, context.total)
        marked = {group.key for group in self.table.selected}
        scrolled = self.table.verticalScrollBar().value()
        self._group_by(self.grouping)
        group = next((group for group in self.table.rows if group.key in marked), None)
        self.table.mark(group)
        self._indices = group.indices if group else []
        self.table.verticalScrollBar().setValue(scrolled)

    def show_state(self, plan: Plan | None, selection: Collection[int]) -> None:
        self._plan = plan
        self.treemap.show_state(plan, selection)
        self.table.viewport().update()

    def _group_by(self, grouping: Grouping) -> None:
        self.grouping, self._indices = grouping, []
        elide = Qt.TextElideMode
        self.table.setTextElideMode(
            elide.ElideLeft if grouping is Grouping.FILE else elide.ElideRight
        )
        if self._context:
            groups = groups_of(self._context, grouping, with_note=self._shows_pruning)
            self.headline.setText(headline(groups, grouping, self._context.total))
            self.treemap.show_groups(self._context, groups)
            self.table.show_rows(groups)
            widest = max((group.remark for group in groups), key=len, default="Use")
            self.table.setColumnWidth(
                _USE_COLUMN, self.fontMetrics().horizontalAdvance(widest) + 18
            )

    def _choose_tile(self, tile: Tile) -> None:
        self.table.mark(tile.group)
        self.table.setFocus()
        self._indices = [member.part.index for member in tile.members]
        self.chosen.emit(self._indices)

    def _choose_rows(self) -> None:
        self._indices = [index for group in self.table.selected for index in group.indices]
        self.chosen.emit(self._indices)

    def _open(self) -> None:
        if self._indices:
            self.opened.emit(self._indices)

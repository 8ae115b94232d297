"""The menu of filters. It stays open while they are ticked, so that several can be set."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QMenu, QWidget

from inspector.gui.search.filters import FateFilter, Filters
from inspector.gui.search.finder import Finder
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import menu_text
from inspector.model.labels import KIND_NAMES, one_line

_LEAST_SIZES = (0, 100, 500, 1000, 5000, 10_000)
_MOST_TOOLS = 30


def describe_filters(filters: Filters) -> str:
    clauses = (
        " or ".join(sorted(KIND_NAMES[kind] for kind in filters.kinds)),
        " or ".join(sorted(one_line(tool, 40) for tool in filters.tools)),
        " or ".join(sorted(filters.fates)),
        f"{filters.least_tokens:,} tokens or more" if filters.least_tokens else "",
        "With a hit" if filters.only_hits else "",
    )
    return " · ".join(filter(None, clauses))


class _TickMenu(QMenu):
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        action = self.actionAt(event.position().toPoint())
        if action and action.isCheckable():
            action.trigger()
        else:
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        action = self.activeAction()
        if event.key() == Qt.Key.Key_Space and action and action.isCheckable():
            action.trigger()
        else:
            super().keyPressEvent(event)


class FilterMenu(_TickMenu):
    def __init__(self, parent: QWidget, workspace: Workspace, finder: Finder) -> None:
        super().__init__(parent)
        self._workspace, self._finder = workspace, finder
        self.sections = {name: _TickMenu(name, self) for name in ("Kind", "Tool", "Fate", "Size")}
        for section in self.sections.values():
            self.addMenu(section)
        self._sizes = QActionGroup(self)
        self._only_hits = _tick(self, "Only messages with a hit", False, self._keep_only_hits)
        self.addSeparator()
        self.aboutToShow.connect(self.fill)

    def fill(self) -> None:
        facets, filters = self._finder.facets, self._finder.filters
        shown = facets.live | self._workspace.shows_history
        for section in self.sections.values():
            section.clear()
        kinds = {kind: int(shown[found].sum()) for kind, found in facets.by_kind.items()}
        self._list("Kind", "kinds", kinds, KIND_NAMES.__getitem__)
        tools = {tool: int(shown[found].sum()) for tool, found in facets.by_tool.items()}
        busiest = [*sorted(tools, key=lambda tool: -tools[tool])[:_MOST_TOOLS], *filters.tools]
        self._list("Tool", "tools", {tool: tools.get(tool, 0) for tool in busiest}, str)
        plan, pinned = self._workspace.plan, self._workspace.pinned
        fates = {f: int((facets.with_fate(f, plan, pinned) & shown).sum()) for f in FateFilter}
        self._list("Fate", "fates", fates, str)
        for size in _LEAST_SIZES:
            text = f"{size:,} tokens or more" if size else "Any size"
            choose = partial(self._choose_size, size)
            self._sizes.addAction(
                _tick(self.sections["Size"], text, size == filters.least_tokens, choose)
            )
        self._only_hits.setChecked(filters.only_hits)

    def _list(
        self, title: str, field: str, counts: Mapping[Any, int], name: Callable[[Any], str]
    ) -> None:
        section, chosen = self.sections[title], getattr(self._finder.filters, field)
        for value, count in counts.items():
            if count or value in chosen:
                text = f"{menu_text(one_line(name(value), 40))}\t{count:,}"
                _tick(section, text, value in chosen, partial(self._toggle, field, value))
        section.setEnabled(not section.isEmpty())

    def _toggle(self, field: str, value: object, ticked: bool) -> None:
        chosen = getattr(self._finder.filters, field) - {value}
        self._change(**{field: chosen | {value} if ticked else chosen})

    def _choose_size(self, size: int, ticked: bool) -> None:
        self._change(least_tokens=size)

    def _keep_only_hits(self, ticked: bool) -> None:
        self._change(only_hits=ticked)

    def _change(self, **changes: Any) -> None:
        self._finder.set_filters(replace(self._finder.filters, **changes))


def _tick(menu: QMenu, text: str, ticked: bool, changed: Callable[[bool], None]) -> QAction:
    action = menu.addAction(text)
    action.setCheckable(True)
    action.setChecked(ticked)
    action.triggered.connect(lambda: changed(action.isChecked()))
    return action

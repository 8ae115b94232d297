"""Where a page's panels lie: its areas, their tabs and the dividers between them."""

from collections.abc import Mapping
from functools import partial
from typing import cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QSplitter, QTabWidget, QWidget

from inspector.gui.shell.panels import Area, Panel
from inspector.gui.widgets.builders import column, framed, named
from inspector.store.window_settings import Layout

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_HANDLE_PX = 8
# A count of problems, the button in the corner and the margins.
_BESIDE_TABS_PX = 76
_LEAST_LOWER_PX = 150
# The divider beside each area, and which side of it the area is on.
_SIDES = {
    Area.LISTS: ("detail", 0),
    Area.DETAIL: ("detail", 1),
    Area.CASCADE: ("cascade", 0),
    Area.KEEP: ("cascade", 1),
}


class Arrangement(QWidget):
    """The timeline among the areas, which are empty cards until they are filled."""

    divider_moved = Signal(str, object)
    """Its name, and the sizes on either side."""
    tabs_moved = Signal(str, object)
    """The area's name in the layout, and the names of its panels in their new order."""

    def __init__(self, parent: QWidget, timeline: QWidget) -> None:
        super().__init__(parent)
        self.splitters: dict[str, QSplitter] = {}
        self.tabs: dict[Area, QTabWidget] = {}
        self.cards: dict[Area, QWidget] = {}
        self._usual_sizes: dict[str, list[int]] = {}
        self._panels: dict[QWidget, Panel] = {}
        # From the outside in, since Qt styles a widget anew whenever one around it is moved.
        self.setLayout(column(whole := self._split("side", _ACROSS, 1080, 330)))
        whole.addWidget(left := self._split("timeline", _DOWN, 300, 400))
        whole.addWidget(right := self._split("cascade", _DOWN, 420, 290))
        left.addWidget(timeline)
        left.addWidget(lower := self._split("detail", _ACROSS, 660, 400))
        for area, (divider, _) in _SIDES.items():
            self.cards[area] = framed(column(margin=4))
            self.splitters[divider].addWidget(self.cards[area])
        lower.setMinimumHeight(_LEAST_LOWER_PX)
        right.setStretchFactor(1, 1)
        right.setMinimumWidth(
            self.fontMetrics().horizontalAdvance("Trim large outputs stops here −88.8M") + 122
        )
        whole.setStretchFactor(0, 1)

    def fill(self, area: Area, widgets: Mapping[Panel, QWidget]) -> None:
        """Puts in the area those of the panels that belong there."""
        own = {widget: panel for panel, widget in widgets.items() if panel.area is area}
        self._panels.update(own)
        content = self._tabs_of(area, own) if len(own) > 1 else next(iter(own))
        card, (divider, side) = self.cards[area], _SIDES[area]
        if content.property("look") == "card":
            self.cards[area] = content
            self.splitters[divider].replaceWidget(side, content)
            card.deleteLater()
        else:
            cast(QLayout, card.layout()).addWidget(content)
        if area is Area.LISTS:
            card.setMinimumWidth(self.tabs[area].tabBar().sizeHint().width() + _BESIDE_TABS_PX)

    def bring_forward(self, widget: QWidget) -> None:
        """Chooses a panel's tab, if it has one."""
        for tabs in self.tabs.values():
            if tabs.indexOf(widget) >= 0:
                tabs.setCurrentWidget(widget)

    def restore(self, layout: Layout) -> None:
        """Follows a saved layout. What that does not name is as usual, and such tabs come last."""
        for name, splitter in self.splitters.items():
            splitter.setSizes(list(layout.splitters.get(name, self._usual_sizes[name])))
        self.blockSignals(True)
        for area, tabs in self.tabs.items():
            usual = {p.name: widget for widget, p in self._panels.items() if p.area is area}
            saved = (name for name in layout.tabs.get(area.name.lower(), ()) if name in usual)
            for position, name in enumerate(dict.fromkeys((*saved, *usual))):
                tabs.tabBar().moveTab(tabs.indexOf(usual[name]), position)
        self.blockSignals(False)

    def _split(self, name: str, orientation: Qt.Orientation, *sizes_px: int) -> QSplitter:
        splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=_HANDLE_PX)
        self.splitters[name], self._usual_sizes[name] = splitter, list(sizes_px)
        splitter.splitterMoved.connect(
            lambda: self.divider_moved.emit(name, tuple(splitter.sizes()))
        )
        return splitter

    def _tabs_of(self, area: Area, panels: Mapping[QWidget, Panel]) -> QTabWidget:
        self.tabs[area] = tabs = named(QTabWidget(self.cards[area], movable=True), area.value)
        named(tabs.tabBar(), area.value)
        for widget, panel in panels.items():
            tabs.setTabToolTip(tabs.addTab(widget, panel.title), panel.key)
            if hasattr(widget, "count_changed") and hasattr(widget, "count"):
                widget.count_changed.connect(partial(self._show_count, widget))
                self._show_count(widget, widget.count)
        tabs.tabBar().tabMoved.connect(lambda: self._tell_order(area))
        if area is Area.LISTS:
            tabs.currentChanged.connect(self._make_room)
        return tabs

    def _show_count(self, widget: QWidget, count: int) -> None:
        panel = self._panels[widget]
        tabs, text = self.tabs[panel.area], f"{panel.title} ({count:,})" if count else panel.title
        tabs.setTabText(tabs.indexOf(widget), text)

    def _tell_order(self, area: Area) -> None:
        panels = (widget for widget, panel in self._panels.items() if panel.area is area)
        in_order = sorted(panels, key=self.tabs[area].indexOf)
        self.tabs_moved.emit(area.name.lower(), tuple(self._panels[w].name for w in in_order))

    def _make_room(self) -> None:
        in_front = self._panels[self.tabs[Area.LISTS].currentWidget()]
        self.cards[Area.DETAIL].setHidden(in_front.is_wide)

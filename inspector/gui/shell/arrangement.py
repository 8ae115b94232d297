"""Where a page's panels lie: its areas and the dividers between them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QSplitter, QWidget

from inspector.gui.shell.panel_tabs import PanelTabs
from inspector.gui.shell.panels import Area, Panel
from inspector.gui.widgets.builders import column, framed
from inspector.store.window_settings import Layout, Tabs

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_HANDLE_PX = 6
_LEAST_LOWER_PX = 240
_MOST_TIMELINE_PX = 190


class Arrangement(QWidget):
    """The timeline above the areas, which are empty until they are filled.

    The turns show beside the first of the main panels, and the detail beside those that ask for
    it. All three share a card, so that the main tabs hold still as the other two come and go.
    """

    divider_moved = Signal(str, object)
    """Its name, and the sizes on either side."""
    tabs_changed = Signal(str, object)
    """The area's name in the layout, and its `Tabs`."""
    folding_changed = Signal(str, object)
    """A panel's name, and those of its groups that are unfolded."""

    def __init__(self, parent: QWidget, timeline: QWidget, panels: Sequence[Panel]) -> None:
        super().__init__(parent)
        self.splitters: dict[str, QSplitter] = {}
        self.tabs: dict[Area, PanelTabs] = {}
        self.areas: dict[Area, QWidget] = {}
        self._usual_sizes: dict[str, list[int]] = {}
        self._unfolders: dict[str, Callable[[Collection[str]], None]] = {}
        self._panels, self._saved = panels, Layout()
        self._home = next(panel for panel in panels if panel.area is Area.MAIN)
        timeline_px = min(timeline.sizeHint().height(), _MOST_TIMELINE_PX)
        # From the outside in, since Qt styles a widget anew whenever one around it is moved.
        self.setLayout(column(whole := self._split("timeline", _DOWN, timeline_px, 600)))
        whole.addWidget(timeline)
        whole.addWidget(lower := self._split("side", _ACROSS, 940, 320))
        lower.addWidget(card := framed(column(margin=4, spacing=2)))
        self._main_column = _column_of(card)
        self.side = self._split("cascade", _DOWN, 220, 200)
        lower.addWidget(self.side)
        self._main_column.addWidget(reading := self._split("turns", _ACROSS, 250, 690), 1)
        self._add(Area.TURNS, reading)
        reading.addWidget(listing := self._split("detail", _ACROSS, 560, 380))
        self._add(Area.MAIN, listing)
        self._add(Area.DETAIL, listing)
        self._add(Area.CASCADE, self.side)
        self._add(Area.KEEP, self.side)
        for splitter, growing in ((whole, 1), (lower, 0), (reading, 1)):
            splitter.setStretchFactor(growing, 1)
        for splitter in (reading, listing):
            splitter.setProperty("look", "ruled")
        lower.setMinimumHeight(_LEAST_LOWER_PX)
        self.side.setMinimumWidth(
            self.fontMetrics().horizontalAdvance("Shorten large outputs stops here −88.8M") + 70
        )
        self._make_room(self._home)

    def fill(self, area: Area, widgets: Mapping[Panel, QWidget]) -> None:
        """Puts in the area those of the panels that belong there."""
        own = {widget: panel for panel, widget in widgets.items() if panel.area is area}
        inside = _column_of(self.areas[area])
        for widget in own:
            if widget.property("look") == "card":
                widget.setProperty("look", "")
            if hasattr(widget, "unfold") and hasattr(widget, "folding_changed"):
                name = own[widget].name
                self._unfolders[name] = widget.unfold
                widget.unfold(self._saved.unfolded.get(name, ()))
                widget.folding_changed.connect(partial(self.folding_changed.emit, name))
        if len(own) > 1:
            self.tabs[area] = tabs = PanelTabs(area.value, own, self.areas[area])
            (self._main_column if area is Area.MAIN else inside).insertLayout(0, tabs.head)
            inside.addWidget(tabs)
            if area is Area.MAIN:
                tabs.currentChanged.connect(lambda: self._make_room(tabs.front))
            self._restore_tabs(area)
            tabs.rearranged.connect(lambda: self.tabs_changed.emit(area.name.lower(), tabs.state))
        elif own:
            inside.addWidget(next(iter(own)))

    def bring_forward(self, widget: QWidget) -> None:
        """Chooses a panel's tab, and that of a main panel beside which its area shows."""
        for tabs in self.tabs.values():
            if widget in tabs.panels:
                tabs.setCurrentWidget(widget)
        for area in (Area.TURNS, Area.DETAIL):
            if self.areas[area].isAncestorOf(widget) and self.areas[area].isHidden():
                main = self.tabs[Area.MAIN]
                hosts = (host for host, panel in main.panels.items() if self._shows(area, panel))
                main.setCurrentWidget(next(hosts))

    def show_messages(self) -> None:
        """Returns to the first main panel, unless the one in front shows a message's text too."""
        main = self.tabs[Area.MAIN]
        if not main.front.has_detail:
            main.setCurrentIndex(0)

    def restore(self, layout: Layout) -> None:
        """Follows a saved layout. What that does not name is as usual."""
        self._saved = layout
        for name, splitter in self.splitters.items():
            splitter.setSizes(list(layout.splitters.get(name, self._usual_sizes[name])))
        for area in self.tabs:
            self._restore_tabs(area)
        for name, unfold in self._unfolders.items():
            unfold(layout.unfolded.get(name, ()))

    def _restore_tabs(self, area: Area) -> None:
        self.blockSignals(True)
        self.tabs[area].restore(self._saved.areas.get(area.name.lower(), Tabs()))
        self.blockSignals(False)

    def _split(self, name: str, orientation: Qt.Orientation, *sizes_px: int) -> QSplitter:
        splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=_HANDLE_PX)
        self.splitters[name], self._usual_sizes[name] = splitter, list(sizes_px)
        splitter.splitterMoved.connect(
            lambda: self.divider_moved.emit(name, tuple(splitter.sizes()))
        )
        return splitter

    def _add(self, area: Area, splitter: QSplitter) -> None:
        is_card = splitter is self.side
        self.areas[area] = framed(
            column(margin=4 if is_card else 0, spacing=2), "card" if is_card else ""
        )
        splitter.addWidget(self.areas[area])
        if not self._has_panels(area):
            self.areas[area].hide()

    def _has_panels(self, area: Area) -> bool:
        return any(panel.area is area for panel in self._panels)

    def _shows(self, area: Area, front: Panel) -> bool:
        is_wanted = front is self._home if area is Area.TURNS else front.has_detail
        return is_wanted and self._has_panels(area)

    def _make_room(self, front: Panel) -> None:
        for area in (Area.TURNS, Area.DETAIL):
            self.areas[area].setVisible(self._shows(area, front))


def _column_of(frame: QWidget) -> QBoxLayout:
    return cast(QBoxLayout, frame.layout())

"""The tabs of an area that has several panels."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QStackedWidget, QTabBar, QToolButton, QWidget

from inspector.gui.shell.panels import Panel
from inspector.gui.widgets.builders import STRETCH, named, on_theme_change, row, set_look
from inspector.gui.widgets.keys import key_text
from inspector.gui.widgets.theme import icon, theme
from inspector.store.window_settings import Tabs


class PanelTabs(QStackedWidget):
    """Shows one panel at a time. Its `head` is apart, so that it can span more than the panels.

    A tucked panel has no tab until it is asked for, and keeps it until that is closed or
    another tucked panel takes its place.
    """

    rearranged = Signal()

    def __init__(self, name: str, panels: Mapping[QWidget, Panel], parent: QWidget) -> None:
        super().__init__(parent)
        self.panels = panels
        self._widgets = {panel.name: widget for widget, panel in panels.items()}
        self.bar = named(QTabBar(parent, movable=True, drawBase=False, expanding=False), name)
        self.more = self._more_button()
        self._corners = {widget: widget.corner for widget in panels if hasattr(widget, "corner")}
        self.head = row(self.bar, self.more, STRETCH, *self._corners.values(), spacing=2)
        self.more.setVisible(any(panel.is_tucked for panel in panels.values()))
        for widget in panels:
            self.addWidget(widget)
            if hasattr(widget, "count_changed"):
                widget.count_changed.connect(partial(self._show_count, widget))
        self.restore(Tabs())
        self.bar.currentChanged.connect(self._follow_bar)
        self.bar.tabMoved.connect(self.rearranged)
        self.currentChanged.connect(self._follow_stack)

    @property
    def front(self) -> Panel:
        return list(self.panels.values())[self.currentIndex()]

    @property
    def corners(self) -> list[QWidget]:
        return list(self._corners.values())

    @property
    def front_widget(self) -> QWidget:
        return self._widgets[self.front.name]

    @property
    def state(self) -> Tabs:
        return Tabs(order=self._names(), front=self.front.name)

    def title_of(self, widget: QWidget) -> str:
        title, count = self.panels[widget].title, getattr(widget, "count", 0)
        return f"{title} ({count:,})" if count and hasattr(widget, "count_changed") else title

    def restore(self, saved: Tabs) -> None:
        """Follows saved tabs. A panel that they do not name comes last, unless it is tucked."""
        usual = [panel.name for panel in self.panels.values() if not panel.is_tucked]
        names = [name for name in dict.fromkeys((*saved.order, *usual)) if name in self._widgets]
        surplus = [name for name in names if name not in usual][1:]
        names = [name for name in names if name not in surplus]
        self.bar.blockSignals(True)
        while self.bar.count():
            self.bar.removeTab(0)
        for name in names:
            self._add_tab(name)
        # A tucked panel was opened for one session, and is no first screen for the next.
        front = saved.front if saved.front in usual else next(n for n in names if n in usual)
        self.bar.setCurrentIndex(names.index(front))
        self.bar.blockSignals(False)
        self.setCurrentWidget(self._widgets[front])

    def close_tab(self, name: str) -> None:
        if self.front.name == name:
            self.setCurrentIndex(0)
        self.bar.removeTab(self._names().index(name))
        self.rearranged.emit()

    def _names(self) -> tuple[str, ...]:
        return tuple(self.bar.tabData(position) for position in range(self.bar.count()))

    def _add_tab(self, name: str) -> None:
        widget = self._widgets[name]
        panel, position = self.panels[widget], self.bar.addTab(self.title_of(widget))
        self.bar.setTabData(position, name)
        self.bar.setTabToolTip(position, key_text(panel.key))
        if panel.is_tucked:
            close = named(QToolButton(), f"Close {panel.title}")
            set_look(close, "close")
            close.clicked.connect(partial(self.close_tab, name))
            self.bar.setTabButton(position, QTabBar.ButtonPosition.RightSide, close)

    def _follow_bar(self, position: int) -> None:
        self.setCurrentWidget(self._widgets[self.bar.tabData(position)])

    def _follow_stack(self) -> None:
        if self.front.name not in self._names():
            self._add_tab(self.front.name)
        self.bar.setCurrentIndex(self._names().index(self.front.name))
        if self.front.is_tucked:
            for panel in self.panels.values():
                if panel.is_tucked and panel is not self.front and panel.name in self._names():
                    self.bar.removeTab(self._names().index(panel.name))
        # Qt would choose the first control, and a spin box swallows the letter keys.
        front, focus = self.front_widget, self.window().focusWidget()
        if front.focusProxy() and focus and self.isAncestorOf(focus):
            front.setFocus()
        for widget, corner in self._corners.items():
            corner.setVisible(widget is self.currentWidget())
        self.rearranged.emit()

    def _show_count(self, widget: QWidget, _count: int) -> None:
        if (name := self.panels[widget].name) in self._names():
            self.bar.setTabText(self._names().index(name), self.title_of(widget))

    def _more_button(self) -> QToolButton:
        more = QToolButton(self.parentWidget())
        more.setText("More")
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        set_look(more, "quiet")
        on_theme_change(more, lambda: more.setIcon(icon("chevron-down", theme().muted)))
        more.setMenu(menu := QMenu(more))
        menu.aboutToShow.connect(partial(self._list_tucked, menu))
        return more

    def _list_tucked(self, menu: QMenu) -> None:
        menu.clear()
        for widget, panel in self.panels.items():
            if panel.is_tucked:
                text = f"{self.title_of(widget)}\t{key_text(panel.key)}"
                menu.addAction(text, partial(self.setCurrentWidget, widget))

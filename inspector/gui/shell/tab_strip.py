"""The tabs beside the menus: the list of sessions, then each one that is open."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QMouseEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from inspector.gui.widgets.builders import menu_text, on_theme_change, tooltip
from inspector.gui.widgets.theme import icon, theme
from inspector.model.labels import one_line

_TITLE_CHARS = 32
_NARROWEST_TAB_PX = 150


class TabStrip(QTabBar):
    """The tabs in the header. A QTabWidget's would take a row of their own above the pages."""

    close_requested = Signal(object)
    shown_changed = Signal()

    def __init__(self, home: QWidget) -> None:
        super().__init__(tabsClosable=True, movable=True, expanding=False, drawBase=False)
        self.setProperty("look", "documents")
        self.setAccessibleName("Open sessions")
        self.setElideMode(Qt.TextElideMode.ElideRight)
        self.setSelectionBehaviorOnRemove(QTabBar.SelectionBehavior.SelectPreviousTab)
        self.stack = QStackedWidget()
        self._home = home
        self.add(home, "Sessions")
        for side in QTabBar.ButtonPosition:
            self.setTabButton(0, side, None)
        on_theme_change(self, self._restyle)
        self.currentChanged.connect(self._follow)
        self.tabCloseRequested.connect(self._request_close)

    @property
    def widgets(self) -> list[QWidget]:
        return [self.tabData(position) for position in range(self.count())]

    def add(self, widget: QWidget, title: str, hint: str = "") -> None:
        self.stack.addWidget(widget)
        self.setTabData(self.addTab(""), widget)
        self.describe(widget, title, hint)

    def describe(self, widget: QWidget, title: str, *hints: str) -> None:
        position = self.widgets.index(widget)
        self.setTabText(position, menu_text(one_line(title, _TITLE_CHARS)))
        self.setTabToolTip(position, tooltip(one_line(title, 200), *hints))

    def remove(self, widget: QWidget) -> None:
        self.removeTab(self.widgets.index(widget))
        self.stack.removeWidget(widget)
        widget.deleteLater()

    def show_tab(self, widget: QWidget) -> None:
        self.setCurrentIndex(self.widgets.index(widget))

    def step(self, direction: int) -> None:
        self.setCurrentIndex((self.currentIndex() + direction) % self.count())

    def flag(self, widget: QWidget) -> None:
        """Marks a tab as having news, until it is looked at."""
        if widget is not self.stack.currentWidget():
            self.setTabIcon(self.widgets.index(widget), icon("alert-circle", theme().warning))

    def minimumTabSizeHint(self, position: int) -> QSize:
        """Keeps a tab readable, so that many tabs scroll and do not shrink to a letter each."""
        size = self.tabSizeHint(position)
        return QSize(min(size.width(), _NARROWEST_TAB_PX), size.height())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.MiddleButton:
            self._request_close(self.tabAt(event.position().toPoint()))
        super().mouseReleaseEvent(event)

    def _restyle(self) -> None:
        self.setTabIcon(self.widgets.index(self._home), icon("view-list-outline"))

    def _request_close(self, position: int) -> None:
        if position >= 0 and self.tabData(position) is not self._home:
            self.close_requested.emit(self.tabData(position))

    def _follow(self, position: int) -> None:
        widget = self.tabData(position)
        if widget is not self._home:
            self.setTabIcon(position, QIcon())
        self.stack.setCurrentWidget(widget)
        widget.setFocus()
        self.shown_changed.emit()

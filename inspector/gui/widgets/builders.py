"""Small builders that keep the look alike, and session text as text."""

import html
import re
from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from inspector.gui.widgets.theme import theme
from inspector.model.labels import printable

STRETCH = None
_UNWRAPPED_CHARS = 100
_PATH_LINE = re.compile(r"(?:\S+ )?(?!\w+://)[^\s/\\]*[/\\]\S+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_WidgetT = TypeVar("_WidgetT", bound=QWidget)
_Item = QWidget | QLayout | None


def label(text: str = "", look: str = "", *, wrap: bool = False) -> QLabel:
    """Makes a plain-text label. Qt would else render what looks like HTML, and load its images."""
    made = QLabel(printable(text))
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setWordWrap(wrap)
    made.setProperty("look", look)
    return made


class ElidedLabel(QLabel):
    """One line that gives way when there is no room, with the whole text as its tooltip.

    It keeps the text from QLabel, which would lay the window out anew at every change.
    """

    def __init__(self, look: str = "") -> None:
        super().__init__(" ")
        self._text = ""
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("look", look)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if printable(text) != self._text:
            self._text = printable(text)
            self.setAccessibleName(self._text)
            self.setToolTip(tooltip(text))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics = self.fontMetrics()
        text = directed(metrics.elidedText(self._text, Qt.TextElideMode.ElideRight, self.width()))
        left_px = metrics.boundingRect(self.rect(), self.alignment(), text).left()
        # A taller fallback font, as for Arabic, would push a centred line out of the label.
        baseline_px = (self.height() - metrics.height()) // 2 + metrics.ascent()
        with QPainter(self) as painter:
            painter.drawText(left_px, baseline_px, text)


def directed(line: str) -> str:
    """Lets a line that opens in Arabic or Hebrew read from the right, in a left-to-right view."""
    return f"\u2068{line}\u2069" if _RIGHT_TO_LEFT.search(line) else line


def elision_for(line: str) -> Qt.TextElideMode:
    """Which end of a line gives way. A path, alone or after its tool, keeps its file's name."""
    is_path = _PATH_LINE.fullmatch(line)
    return Qt.TextElideMode.ElideLeft if is_path else Qt.TextElideMode.ElideRight


def named(widget: _WidgetT, name: str) -> _WidgetT:
    """Names a widget for screen readers."""
    widget.setAccessibleName(name)
    return widget


def give_focus(panel: QWidget) -> None:
    """Focuses the panel's own choice of control, or else its largest, or else the panel."""
    inside = [
        widget
        for widget in panel.findChildren(QWidget)
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        and widget.isVisible()
        and widget.isEnabled()
    ]
    has_choice = panel.focusProxy() or panel.focusPolicy() & Qt.FocusPolicy.TabFocus
    largest = max(inside, key=lambda widget: widget.width() * widget.height(), default=panel)
    (panel if has_choice else largest).setFocus(Qt.FocusReason.ShortcutFocusReason)


def order_tab_stops(*groups: QWidget) -> None:
    """Makes Tab visit these widgets, and what is inside each, in this order.

    Qt's own order is that in which the widgets joined the window.
    """
    inside = (widget for group in groups for widget in (group, *group.findChildren(QWidget)))
    stops = [
        widget
        for widget in dict.fromkeys(inside)
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        and not widget.focusProxy()
        and any(group.isAncestorOf(widget) for group in groups)
    ]
    for earlier, later in pairwise(stops):
        QWidget.setTabOrder(earlier, later)


def set_look(widget: QWidget, look: str) -> None:
    if widget.property("look") != look:
        widget.setProperty("look", look)
        widget.style().polish(widget)


def tooltip(*lines: str) -> str:
    escaped = [html.escape(printable(line)) for line in lines if line]
    # Qt wraps rich text at a narrow width, which suits only long lines.
    wrapping = "nowrap" if all(len(line) <= _UNWRAPPED_CHARS for line in lines) else "normal"
    return f"<qt style='white-space:{wrapping}'>{'<br>'.join(escaped)}</qt>" if escaped else ""


def menu_text(text: str) -> str:
    """Escapes a text for a menu, where an ampersand would mark a shortcut."""
    return directed(printable(text).replace("&", "&&"))


def button(text: str, clicked: Callable[[], object], look: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setProperty("look", look)
    made.clicked.connect(clicked)
    return made


def tool_button(action: QAction, *, with_text: bool = False) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setIconSize(QSize(19, 19))
    if with_text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def row(*items: _Item, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, spacing, margin)


def column(*items: _Item, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margin)


def _filled(layout: QBoxLayout, items: tuple[_Item, ...], spacing: int, margin: int) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if isinstance(item, QWidget):
            layout.addWidget(item)
        elif item is STRETCH:
            layout.addStretch()
        else:
            layout.addLayout(item)
    return layout


def framed(layout: QLayout, look: str = "card") -> QFrame:
    frame = QFrame()
    frame.setProperty("look", look)
    frame.setLayout(layout)
    return frame


def on_theme_change(widget: QWidget, restyle: Callable[[], None]) -> None:
    """Calls `restyle` now and after each change, for colours that no style sheet reaches."""
    widget.installEventFilter(_ThemeWatcher(widget, restyle))
    restyle()


class _ThemeWatcher(QObject):
    def __init__(self, parent: QWidget, restyle: Callable[[], None]) -> None:
        super().__init__(parent)
        self._restyle, self._theme = restyle, theme()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # Qt also sends this each time that a widget, or one around it, gets a new parent.
        if theme() is not self._theme and event.type() == QEvent.Type.StyleChange:
            self._theme = theme()
            self._restyle()
        return False

"""A remark that floats over the page, with at most one thing to do about it."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QWidget

from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import button, label, menu_text, row
from inspector.gui.widgets.keys import key_text
from inspector.model.labels import printable

_SHOWN_MS = 12_000
_MOST_WIDTH_PX = 720
_MARGIN_PX = 28
_OFFER_KEY = "Alt+Return"


class Toast(QFrame):
    """A remark with an offer.

    It goes at the next change of the choices, which the offer was for.
    """

    def __init__(self, page: QWidget, workspace: Workspace) -> None:
        super().__init__(page)
        self.setProperty("look", "remark")
        self._page = page
        self._accept: Callable[[], object] | None = None
        self.text = label(wrap=True)
        self.offer = button("", self._take_offer)
        layout = row(self.text, self.offer, button("Dismiss", self.hide, "link"), spacing=14)
        layout.setContentsMargins(16, 10, 16, 10)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self._timer = QTimer(self, singleShot=True, interval=_SHOWN_MS)
        self._timer.timeout.connect(self.hide)
        workspace.choices_changed.connect(self.hide)
        workspace.session_changed.connect(self.hide)
        page.installEventFilter(self)
        self.hide()

    def say(self, text: str, offer: str = "", accept: Callable[[], object] | None = None) -> None:
        self._accept = accept
        self.text.setText(printable(text))
        self.offer.setText(f"{menu_text(offer)}  ({key_text(_OFFER_KEY)})")
        self.offer.setShortcut(_OFFER_KEY)
        self.offer.setVisible(accept is not None)
        self._place()
        self.show()
        self.raise_()
        self._timer.start(_SHOWN_MS * (3 if accept else 1))
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def _take_offer(self) -> None:
        self.hide()
        if self._accept:
            self._accept()

    def _place(self) -> None:
        one_line_px = self.text.fontMetrics().horizontalAdvance(self.text.text()) + 8
        wanted = self.sizeHint().width() - self.text.sizeHint().width() + one_line_px
        width = min(wanted, _MOST_WIDTH_PX, self._page.width() - 2 * _MARGIN_PX)
        height = self.heightForWidth(width)
        left, top = (self._page.width() - width) // 2, self._page.height() - height - _MARGIN_PX
        self.setGeometry(left, top, width, height)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.isVisible():
            self._place()
        return False

"""Shows where the keyboard has put the focus, on widgets that do not show it themselves."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QRegion
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFrame,
    QLineEdit,
    QMenu,
    QMenuBar,
    QTabBar,
    QWidget,
)

# The style sheet marks these.
_CONTROLS = (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QMenu,
    QMenuBar,
    QTabBar,
)
_RING_PX = 3


class FocusRing(QFrame):
    """Lies over the edge of a view until that loses the focus."""

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self.setProperty("look", "focus")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._fit(view)
        self.show()
        view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.hide()
            self.deleteLater()
        elif event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self._fit(watched)
        return False

    def _fit(self, view: QWidget) -> None:
        self.setGeometry(whole := view.rect())
        # Without the hole, each repaint of the view would be one of the ring too.
        hole = whole.adjusted(_RING_PX, _RING_PX, -_RING_PX, -_RING_PX)
        self.setMask(QRegion(whole).subtracted(QRegion(hole)))


def ring_the_focus(_earlier: QWidget | None, widget: QWidget | None) -> None:
    """A slot for the application's `focusChanged`."""
    if widget is None:
        return
    window, by_keys = widget.window(), Qt.WidgetAttribute.WA_KeyboardFocusChange
    if QApplication.mouseButtons() != Qt.MouseButton.NoButton:
        # Qt sets it at the first Tab or shortcut, and never takes it back.
        window.setAttribute(by_keys, False)
    if window.testAttribute(by_keys) and widget is not window and not isinstance(widget, _CONTROLS):
        FocusRing(widget)

"""A search field that steers the list below it, so that the hands stay on the keys."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QDialog, QLineEdit

from inspector.gui.widgets.builders import on_theme_change
from inspector.gui.widgets.theme import icon, theme

_STEERING = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class FilterBox(QLineEdit):
    def __init__(self, purpose: str, view: QAbstractItemView) -> None:
        super().__init__(placeholderText=purpose)
        self._view = view
        self.setAccessibleName(purpose)
        glass = self.addAction(icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        on_theme_change(self, lambda: glass.setIcon(icon("magnify", theme().muted)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _STEERING:
            QApplication.sendEvent(self._view, event)
        elif (
            event.key() == Qt.Key.Key_Escape
            and self.text()
            and not isinstance(self.window(), QDialog)
        ):
            self.clear()
        else:
            super().keyPressEvent(event)

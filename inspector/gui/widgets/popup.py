"""A small window that closes on Esc or on a click outside it."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QDialog, QWidget


class Popup(QDialog):
    """Takes the keyboard while it shows, with the focus on its first control."""

    def __init__(self, parent: QWidget, name: str) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setProperty("look", "popup")
        self.setAccessibleName(name)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not self.focusWidget():
            self.focusNextChild()

    def event(self, event: QEvent) -> bool:
        """Claims Esc. Qt counts a popup as inside its parent, whose own Esc would take the key."""
        is_offered = event.type() == QEvent.Type.ShortcutOverride
        if (
            is_offered
            and isinstance(event, QKeyEvent)
            and event.matches(QKeySequence.StandardKey.Cancel)
        ):
            event.accept()
            return True
        return super().event(event)

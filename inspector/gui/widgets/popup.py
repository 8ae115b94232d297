"""A small window that closes on Esc or on a click outside it."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDialog, QWidget


class Popup(QDialog):
    """Takes the keyboard while it shows. As a dialog, it gives its first control the focus."""

    def __init__(self, parent: QWidget, name: str) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setProperty("look", "popup")
        self.setAccessibleName(name)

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

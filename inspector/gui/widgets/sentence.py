"""A label for words that must be read in full."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent

from inspector.gui.widgets.builders import ElidedLabel

_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignVCenter


class Sentence(ElidedLabel):
    """Takes more lines where one is too few, and lays the window out anew only then."""

    def setText(self, text: str) -> None:
        if text != self.text():
            super().setText(text)
            self.setToolTip("")
            self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.rect(), _WRAPPED, self.text())

    def _fit(self) -> None:
        # Until it is laid out it has no width to wrap at.
        if self.isVisible() or self.testAttribute(Qt.WidgetAttribute.WA_Resized):
            room = QRect(0, 0, self.width(), 0)
            height = self.fontMetrics().boundingRect(room, _WRAPPED, self.text() or " ").height()
            if height != self.minimumHeight():
                self.setFixedHeight(height)

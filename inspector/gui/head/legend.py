"""What fills the context: the heaviest kinds, in the timeline's colours."""

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from inspector.analysis.usage import CATEGORY_HINTS, CATEGORY_NAMES
from inspector.gui.widgets.badges import draw_swatch
from inspector.gui.widgets.builders import tooltip
from inspector.gui.widgets.theme import theme
from inspector.model.labels import compact_number

_LEAD = "Filled by"
_MOST_KINDS = 3
_SWATCH_PX, _GAP_PX = 14, 12
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._sizes: dict[str, int] = {}
        self.setFixedHeight(self.fontMetrics().height())

    def show_sizes(self, sizes: dict[str, int]) -> None:
        self._sizes = dict(sorted(sizes.items(), key=lambda entry: -entry[1]))
        self.setAccessibleName(f"{_LEAD} {', '.join(map(self._name, self._sizes))}")
        self.setFixedWidth(max((int(box.right()) for box, _ in self.entries()), default=0))
        self.update()

    def entries(self) -> list[tuple[QRectF, str]]:
        """The box and the kind of each of the heaviest. The tooltip lists them all."""
        width_of = self.fontMetrics().horizontalAdvance
        entries, x = [], width_of(_LEAD) + _GAP_PX
        for category in list(self._sizes)[:_MOST_KINDS]:
            box = QRectF(x, 0, _SWATCH_PX + width_of(self._name(category)) + 1, self.height())
            entries.append((box, category))
            x = int(box.right()) + _GAP_PX
        return entries

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        under = next((name for box, name in self.entries() if box.contains(event.pos())), "")
        hint = tooltip(*map(self._name, self._sizes), CATEGORY_HINTS.get(under, ""))
        QToolTip.showText(event.globalPos(), hint, self)
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QColor(theme().muted))
            painter.drawText(self.rect(), _MIDDLE, _LEAD)
            painter.setPen(QColor(theme().text))
            for box, category in self.entries():
                draw_swatch(painter, box.left(), box.center().y(), category)
                painter.drawText(box.adjusted(_SWATCH_PX, 0, 0, 0), _MIDDLE, self._name(category))

    def _name(self, category: str) -> str:
        return f"{CATEGORY_NAMES[category]} {compact_number(self._sizes[category])}"

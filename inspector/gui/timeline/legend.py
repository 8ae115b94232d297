"""The timeline's legend."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from inspector.analysis.usage import CATEGORY_NAMES, Composition
from inspector.gui.timeline.scene import Scene
from inspector.gui.widgets.badges import draw_swatch
from inspector.gui.widgets.theme import small_font, theme

_SWATCH_PX, _GAP_PX = 15, 14
_CUT = "Cut"


class Legend(QWidget):
    """Lists the kinds, heaviest first, as far as there is room."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self._scene = scene
        self.setFont(small_font())
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setAccessibleName("Legend")
        self.setToolTip("Width is tokens, what is hatched is cut, and ▾ marks your words.")
        scene.extent_changed.connect(self._follow_weights)
        self._follow_weights()

    def _follow_weights(self) -> None:
        sizes = Composition(self._scene.workspace.weights).now
        self.entries = {
            category: CATEGORY_NAMES[category]
            for category in sorted(sizes, key=lambda category: -sizes[category])
            if category != "overhead"
        }
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, middle, x = self.fontMetrics(), self.height() / 2, 0
        room_px = self.width() - metrics.horizontalAdvance(_CUT) - _SWATCH_PX - _GAP_PX
        heat = {"": "Teal is light, red is heavy"}
        with QPainter(self) as painter:
            painter.setPen(QColor(theme().muted))

            def write(text: str, left: int) -> None:
                box = QRectF(left, 0, self.width(), self.height())
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)

            for category, text in (heat if self._scene.heat else self.entries).items():
                width = _SWATCH_PX + metrics.horizontalAdvance(text)
                if x + width > room_px:
                    break
                if category:
                    draw_swatch(painter, x, middle, category)
                write(text, x + _SWATCH_PX)
                x += width + _GAP_PX
            painter.setBrush(QBrush(QColor(theme().muted), Qt.BrushStyle.BDiagPattern))
            painter.drawRect(QRectF(x, middle - 5, 9, 9))
            write(_CUT, x + _SWATCH_PX)

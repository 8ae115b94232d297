"""What the painters of the lanes and of their marks share."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from inspector.gui.timeline.frame import Frame
from inspector.gui.timeline.scene import Scene
from inspector.gui.widgets.builders import directed, elision_for
from inspector.gui.widgets.theme import theme

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class Canvas:
    def __init__(self, painter: QPainter, scene: Scene, frame: Frame) -> None:
        self.painter, self.scene, self.frame = painter, scene, frame
        self.workspace, self.colours = scene.workspace, theme()
        self.shift = scene.after.shift_at(frame.left)

    def span(self, row: QRectF, left: float, right: float) -> QRectF:
        x0, x1 = self.frame.x_px(left), self.frame.x_px(right)
        return QRectF(x0, row.top(), max(x1 - x0, 2), row.height())

    def width_px(self, text: str) -> int:
        return self.painter.fontMetrics().horizontalAdvance(text)

    def text(self, box: QRectF, text: str) -> None:
        metrics = self.painter.fontMetrics()
        fitted = metrics.elidedText(directed(text), elision_for(text), int(box.width()))
        self.painter.drawText(box, _LEFT, fitted)

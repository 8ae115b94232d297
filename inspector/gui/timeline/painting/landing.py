"""Shows what a dragged pin will land on."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen

from inspector.gui.state.workspace import Workspace
from inspector.gui.timeline.painting.canvas import Canvas
from inspector.gui.widgets.badges import draw_pin
from inspector.gui.widgets.theme import ink_on
from inspector.model import Part
from inspector.model.labels import KIND_NAMES, compact_number, counted, describe

_PADDING_PX = 8


def landing_parts(workspace: Workspace, target: Part) -> list[Part]:
    """What a pin that is dropped on this part would hold."""
    if target.index in workspace.selection and len(workspace.selection) > 1:
        return workspace.selected_parts
    return list(workspace.session.pair_of(target))


def landing_words(workspace: Workspace, target: Part) -> str:
    parts = landing_parts(workspace, target)
    tokens = compact_number(sum(workspace.weights.sizes[part.index] for part in parts))
    if target.index in workspace.selection and len(workspace.selection) > 1:
        return f"Pin the {counted(len(parts), 'selected message')} · {tokens} tokens"
    what = "your prompt" if target.is_users_words else KIND_NAMES[target.kind].lower()
    return f"Pin {what}: {describe(target, workspace.session.working_folder, 60)} · {tokens} tokens"


class LandingPainter(Canvas):
    def paint(self, target: Part) -> None:
        frame, now, painter, pin = self.frame, self.scene.now, self.painter, self.colours.pin
        painter.setPen(QPen(QColor(pin), 2, j=Qt.PenJoinStyle.MiterJoin))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRects(
            [
                self.span(frame.now, now.left[part.index], now.right[part.index])
                for part in landing_parts(self.workspace, target)
            ]
        )
        x = frame.x_px((now.left[target.index] + now.right[target.index]) / 2)
        x = min(max(x, frame.area.left()), frame.area.right())
        draw_pin(painter, QPointF(x, frame.now.top() - 2), hollow=True)
        # Under the lane, since the dragged pin hides what is above the pointer.
        words = landing_words(self.workspace, target)
        width = min(self.width_px(words) + 2 * _PADDING_PX + 2, frame.area.width())
        left = min(max(x - width / 2, frame.area.left()), frame.area.right() - width)
        box = QRectF(left, frame.after.top() - 2, width, painter.fontMetrics().height() + 6)
        painter.setPen(QPen(QColor(pin), 2))
        painter.drawLine(QPointF(x, frame.now.bottom()), QPointF(x, box.top()))
        painter.setBrush(QColor(pin))
        painter.drawRoundedRect(box, 5, 5)
        painter.setPen(ink_on(QColor(pin)))
        self.text(box.adjusted(_PADDING_PX, 0, -_PADDING_PX, 0), words)

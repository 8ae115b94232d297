"""The timeline as it is shown: its range, its theme and its colours."""

from PySide6.QtCore import QBuffer, QPoint
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QWidget

from inspector.gui.timeline.view import TimelineView
from inspector.gui.widgets.theme import theme
from inspector.pruning.plan import Plan
from inspector.sharing import timeline_svg
from inspector.sharing.palette import Palette

_PNG_SCALE = 2
_MARGIN_PX = 12


def png_of(view: QWidget) -> bytes:
    """Drawn anew at twice the size, so that it stays sharp in a document."""
    width_px, height_px = view.width() + 2 * _MARGIN_PX, view.height() + 2 * _MARGIN_PX
    image = QImage(width_px * _PNG_SCALE, height_px * _PNG_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PNG_SCALE)
    image.fill(QColor(theme().card))
    with QPainter(image) as painter:
        QWidget.render(view, painter, QPoint(_MARGIN_PX, _MARGIN_PX))
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def svg_of(view: TimelineView, plan: Plan) -> str:
    """Qt's own SVG would hold the lanes as embedded bitmaps."""
    shown = theme()
    palette = Palette(
        shown.card, shown.text, shown.muted, shown.accent, shown.pin, shown.categories, shown.ramp
    )
    rows = view.content.colours[: len(plan.session.parts)].astype("uint8")
    colours = {index: f"#{row.tobytes().hex()}" for index, row in enumerate(rows)}
    extent = view.frame.left, view.frame.right
    return timeline_svg(plan, palette, extent, colours, with_legend=not view.content.heat)

"""The marks that the timeline, the table and the panels all draw alike."""

from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPixmap
from PySide6.QtWidgets import QApplication

from inspector.gui.widgets.theme import icon, ink_on, small_font, theme
from inspector.pruning import STAGES

VETO = "veto"
_OTHER = "other"
_SIGNS = {"manual": "pencil", "redaction": "eye-off", VETO: "check-bold", _OTHER: "content-cut"}
"""For what is no stage of the cascade, an icon in place of a number."""
BADGE_NAMES = (*STAGES, *_SIGNS)
STAGE_NUMBERS = {name: number for number, name in enumerate(BADGE_NAMES, 1)}
"""A number names its stage, so it stays the same when the stages are reordered."""
PIN_HEIGHT_PX = 19
_PIN_RADIUS_PX = 6.5
BADGE_PX = 17


def stage_number(name: str) -> int:
    return STAGE_NUMBERS.get(name, STAGE_NUMBERS[_OTHER])


def stage_colour(name: str) -> QColor:
    if name not in STAGES:
        return QColor(theme().accent)
    return theme().on_ramp((STAGE_NUMBERS[name] - 1) / (len(STAGES) - 1))


def draw_stage_badge(painter: QPainter, box: QRectF, name: str, *, faint: bool = False) -> None:
    colour = QColor(theme().border) if faint else stage_colour(name)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(box, 4, 4)
    painter.setFont(small_font(bold=True))
    draw_stage_sign(painter, box, name, QColor(theme().muted) if faint else ink_on(colour))
    painter.restore()


def draw_stage_sign(painter: QPainter, box: QRectF, name: str, ink: QColor) -> None:
    if name in STAGES:
        painter.setPen(ink)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(STAGE_NUMBERS[name]))
    else:
        corner = (box.center() - QPointF(6, 6)).toPoint()
        sign = icon(_SIGNS.get(name, _SIGNS[_OTHER]), ink.name())
        sign.paint(painter, corner.x(), corner.y(), 12, 12)


def draw_pin(painter: QPainter, tip: QPointF, size: float = 1.0, *, hollow: bool = False) -> None:
    """Draws a pin, which is hollow if it holds only a passage."""
    radius, height = _PIN_RADIUS_PX * size, PIN_HEIGHT_PX * size
    centre = tip - QPointF(0, height - radius)
    shape = QPainterPath(tip)
    shape.arcTo(QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius), -32, 244)
    shape.closeSubpath()
    inside, edge = (theme().card, theme().pin) if hollow else (theme().pin, theme().card)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(edge), 1.3 if hollow else 1))
    painter.setBrush(QColor(inside))
    painter.drawPath(shape)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(edge))
    painter.drawEllipse(centre, radius * 0.36, radius * 0.36)
    painter.restore()


@cache
def prompt_pixmap(colour: str) -> QPixmap:
    pixmap = _blank(8)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawPolygon([QPointF(0, 2), QPointF(8, 2), QPointF(4, 8)])
    return pixmap


def _blank(side_px: int) -> QPixmap:
    ratio = QApplication.primaryScreen().devicePixelRatio()
    pixmap = QPixmap(round(side_px * ratio), round(side_px * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap


def pin_pixmap(side_px: int) -> QPixmap:
    pixmap = _blank(side_px)
    with QPainter(pixmap) as painter:
        draw_pin(painter, QPointF(side_px / 2, side_px), (side_px - 1) / PIN_HEIGHT_PX)
    return pixmap


def stage_pixmap(name: str, *, faint: bool) -> QPixmap:
    pixmap = _blank(BADGE_PX)
    with QPainter(pixmap) as painter:
        draw_stage_badge(painter, QRectF(0, 0, BADGE_PX, BADGE_PX), name, faint=faint)
    return pixmap


def draw_swatch(painter: QPainter, left: float, middle: float, category: str) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme().categories[category]))
    painter.drawRoundedRect(QRectF(left, middle - 5, 10, 10), 2.5, 2.5)
    painter.restore()

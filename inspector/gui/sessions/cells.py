"""Paints the session list's titles, with their hits, and its bars."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from inspector.engine import Excerpt
from inspector.gui.sessions.session_model import EXCERPT, IS_RUNNING, IS_UNDER_SOURCE
from inspector.gui.widgets.tables import Index
from inspector.gui.widgets.theme import theme, translucent
from inspector.tokens.window import NEAR

_BAR_PX, _MARGIN_PX, _INDENT_PX = 64, 4, 22
_RUNNING = "● Running"
_LINE = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


class TitleDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        excerpt, metrics, colours = index.data(EXCERPT), option.fontMetrics, theme()
        box = option.rect.adjusted(_MARGIN_PX, 0, -_MARGIN_PX, 0)
        painter.save()
        painter.setClipRect(option.rect)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.selection))
        line = QRect(box)
        if excerpt:
            line.setHeight(metrics.height())
            line.moveBottom(box.center().y())
        if index.data(IS_UNDER_SOURCE):
            left, middle = line.left() + _MARGIN_PX, line.center().y()
            painter.setPen(QColor(colours.muted))
            painter.drawLine(left, box.top(), left, middle)
            painter.drawLine(left, middle, left + _INDENT_PX // 2, middle)
            line.setLeft(line.left() + _INDENT_PX)
        if index.data(IS_RUNNING):
            painter.setPen(QColor(colours.good))
            painter.drawText(line, _LINE, _RUNNING)
            line.setLeft(line.left() + metrics.horizontalAdvance(_RUNNING) + 2 * _MARGIN_PX)
        painter.setPen(index.data(Qt.ItemDataRole.ForegroundRole) or QColor(colours.text))
        title = metrics.elidedText(index.data(), Qt.TextElideMode.ElideRight, line.width())
        painter.drawText(line, _LINE, title)
        if excerpt:
            _paint_excerpt(painter, line.translated(0, line.height()), Excerpt(*excerpt))
        painter.restore()


def _paint_excerpt(painter: QPainter, line: QRect, excerpt: Excerpt) -> None:
    metrics, colours, elide = painter.fontMetrics(), theme(), Qt.TextElideMode
    before = metrics.elidedText(excerpt.before, elide.ElideLeft, line.width() // 3)
    if before != excerpt.before and " " in before.rstrip():
        before = f"…{before.partition(' ')[2]}"
    for text, is_hit in ((before, False), (excerpt.phrase, True), (excerpt.after, False)):
        shown = metrics.elidedText(text, elide.ElideRight, line.width())
        width_px = metrics.horizontalAdvance(shown)
        if is_hit:
            mark = QRect(line.left(), line.top(), width_px, line.height())
            painter.fillRect(mark, translucent(colours.warning, 0.25))
        painter.setPen(QColor(colours.text if is_hit else colours.muted))
        painter.drawText(line, _LINE, shown)
        line.setLeft(line.left() + width_px)


class FullnessDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        share = index.data(Qt.ItemDataRole.UserRole).share
        if share is None:
            return
        track = QRectF(option.rect.right() - _BAR_PX - 8, option.rect.center().y() - 2, _BAR_PX, 6)
        filled = QRectF(track.x(), track.y(), max(4, _BAR_PX * min(share, 1)), track.height())
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        colour = theme().warning if share >= NEAR else theme().accent
        for bar, fill in ((track, theme().border), (filled, colour)):
            painter.setBrush(QColor(fill))
            painter.drawRoundedRect(bar, 3, 3)
        painter.restore()

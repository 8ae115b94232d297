"""Paints the message table's cells."""

from math import sqrt

from PySide6.QtCore import QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from inspector.gui.messages.model import NUMERIC, Column, MessageModel
from inspector.gui.state.fates import Outcome, fate_of, passages_in
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.badges import BADGE_PX, draw_pin, draw_stage_badge, draw_swatch
from inspector.gui.widgets.builders import directed
from inspector.gui.widgets.tables import Index
from inspector.gui.widgets.theme import theme, translucent
from inspector.model import Part

_PADDING_PX = 6
_FULL_BAR_TOKENS = 8000


class MessageDelegate(QStyledItemDelegate):
    def __init__(self, workspace: Workspace, model: MessageModel, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace, self._model = workspace, model
        self.drop_row: int | None = None

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, part, column = theme(), self._model.part(index.row()), Column(index.column())
        cell = QRectF(option.rect)
        if index.row() == self.drop_row:
            painter.fillRect(cell, translucent(colours.pin, 0.3))
        elif part.index in self._workspace.selection:
            painter.fillRect(cell, QColor(colours.selection))
        if column is Column.PIN:
            is_whole = part.index in self._workspace.pinned
            if is_whole or passages_in(self._workspace, part):
                tip = QPointF(cell.center().x(), cell.center().y() + 8)
                draw_pin(painter, tip, 0.84, hollow=not is_whole)
            return
        box = cell.adjusted(_PADDING_PX, 0, -_PADDING_PX, 0)
        is_gone = not self._workspace.plan.part_tokens[part.index]
        ink = colours.muted if is_gone or column is Column.NUMBER else colours.text
        if column is Column.KIND:
            draw_swatch(painter, box.left(), box.center().y(), part.kind)
            box.setLeft(box.left() + 16)
        elif column is Column.TOKENS:
            share = min(1, sqrt(self._workspace.weights.sizes[part.index] / _FULL_BAR_TOKENS))
            bar = QRectF(
                box.right() - share * box.width(), cell.bottom() - 4, share * box.width(), 2
            )
            painter.fillRect(bar, QColor(colours.categories[part.kind]))
        elif column is Column.FATE:
            ink = self._paint_fate(painter, box, part)
        text = self._model.text(part, column)
        if column is Column.WHAT:
            self._paint_hits(painter, box, part)
            text = option.fontMetrics.elidedText(
                directed(text), Qt.TextElideMode.ElideRight, int(box.width())
            )
        side = Qt.AlignmentFlag.AlignRight if column in NUMERIC else Qt.AlignmentFlag.AlignLeft
        painter.setPen(QColor(ink))
        painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter, text)

    def _paint_hits(self, painter: QPainter, box: QRectF, part: Part) -> None:
        """Draws how often the search finds something here, and makes room for that in `box`."""
        if hits := int(self._model.finder.hit_counts[part.index]):
            width = painter.fontMetrics().horizontalAdvance(str(hits)) + 10
            chip = QRectF(box.right() - width, box.center().y() - BADGE_PX / 2, width, BADGE_PX)
            painter.fillRect(chip, translucent(theme().warning, 0.25))
            painter.setPen(QColor(theme().warning))
            painter.drawText(chip, Qt.AlignmentFlag.AlignCenter, str(hits))
            box.setRight(chip.left() - 4)

    def _paint_fate(self, painter: QPainter, box: QRectF, part: Part) -> str:
        """Draws the stage's badge, makes room for it in `box`, and returns the text's colour."""
        fate, colours = fate_of(self._workspace, part), theme()
        if fate.stage:
            badge = QRectF(box.left(), box.center().y() - BADGE_PX / 2, BADGE_PX, BADGE_PX)
            draw_stage_badge(painter, badge, fate.stage)
            box.setLeft(badge.right() + 5)
        inks = {
            Outcome.PINNED: colours.pin,
            Outcome.PROTECTED: colours.accent,
            Outcome.CUT: colours.text,
        }
        return inks.get(fate.outcome, colours.muted)

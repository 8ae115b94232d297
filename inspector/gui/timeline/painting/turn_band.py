"""Draws the band of turns, and the stretch that the conversation has on screen."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from inspector.gui.timeline.bands import column_segments, image_of, packed, rgb, runs
from inspector.gui.timeline.frame import Frame
from inspector.gui.timeline.painting.canvas import Canvas
from inspector.gui.timeline.scene import Scene
from inspector.gui.widgets.theme import blend, theme, translucent
from inspector.model.labels import compact_number

_LEAST_NUMBERED_PX = 13
_LEAST_TITLE_PX = 30
_LEAST_TITLE_BESIDE_SIZES_PX = 56
_LEAST_SEPARATED_PX = 5
_PADDING_PX = 6


def paint_in_view(painter: QPainter, scene: Scene, frame: Frame) -> None:
    """Marks the stretch that the conversation has on screen, like a scroll bar's thumb."""
    if (box := scene.in_view_box(frame)).isEmpty():
        return
    accent, track = theme().accent, frame.track
    lens = QRectF(box.left(), track.bottom(), box.width(), frame.now.top() - track.bottom())
    painter.fillRect(lens, translucent(accent, 0.16))
    painter.fillRect(box.adjusted(0, track.height() - 3, 0, 0), QColor(accent))


class TurnPainter(Canvas):
    def paint(self, hovered: int | None) -> None:
        frame, turns, colours = self.frame, self.scene.turns, self.colours
        row, plain = frame.turns, blend(colours.raised, colours.border, 0.45)
        positions = column_segments(turns.strip, frame.left, frame.right, int(row.width()))
        if not turns.outline.turns:
            return
        inks = (plain, blend(plain, colours.muted, 0.2), colours.selection, colours.card)
        shades = np.where(self.scene.selected_turns[positions], 2, positions == hovered)
        shades[positions < 0] = 3
        spans = [span for span in runs(positions, _LEAST_SEPARATED_PX) if positions[span[0]] >= 0]
        for _, end in spans:
            shades[end - 2 : end] = 3
        pixels = packed(np.array([rgb(ink) for ink in inks]))[shades]
        self.painter.drawImage(row, image_of(pixels[np.newaxis]))
        for start, end in spans:
            if end - start >= _LEAST_NUMBERED_PX:
                box = QRectF(row.left() + start, row.top(), end - start - 2, row.height())
                self._label(box, int(positions[start]))

    def _label(self, box: QRectF, position: int) -> None:
        turn, painter = self.scene.turns.outline.turns[position], self.painter
        number = str(turn.number or "")
        number_px = self.width_px(number)
        title_px = box.width() - number_px - 3 * _PADDING_PX
        painter.setPen(QColor(self.colours.muted))
        if title_px < _LEAST_TITLE_PX:
            if number_px + 2 <= box.width():
                self.text(box.adjusted((box.width() - number_px) / 2, 0, 4, 0), number)
            return
        self.text(box.adjusted(_PADDING_PX, 0, 0, 0), number)
        before, after = self.scene.turn_sizes(position)
        sizes = compact_number(before) + (f" → {compact_number(after)}" if after != before else "")
        if state := self.scene.turn_state(position):
            sizes = f"{state} · {sizes}"
        sizes_px = self.width_px(sizes) + _PADDING_PX
        if title_px - sizes_px >= _LEAST_TITLE_BESIDE_SIZES_PX:
            self.text(box.adjusted(box.width() - sizes_px, 0, 0, 0), sizes)
            title_px -= sizes_px
        painter.setPen(QColor(self.colours.muted if state.is_cut else self.colours.text))
        left = box.left() + number_px + 2 * _PADDING_PX
        self.text(QRectF(left, box.top(), title_px, box.height()), turn.title)

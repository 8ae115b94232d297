"""Draws the lanes, with what is selected, found and pinned in them."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen

from inspector.analysis.usage import OVERHEAD_NAME
from inspector.gui.timeline.bands import (
    column_segments,
    flag_image,
    image_of,
    runs,
    widened,
)
from inspector.gui.timeline.frame import STAGE_ROW_PX
from inspector.gui.timeline.geometry import OVERHEAD, Strip
from inspector.gui.timeline.painting.canvas import Canvas
from inspector.gui.widgets.badges import BADGE_NAMES, draw_stage_sign, stage_colour
from inspector.gui.widgets.theme import blend, ink_on, translucent
from inspector.model.labels import compact_number, describe
from inspector.pruning import NOTE

_LEAST_LABELLED_PX = 58
_LEAST_SIGNED_PX = 15
_LEAST_SPLIT_PX = 150


class LanePainter(Canvas):
    def paint(self, hovered: int | None) -> None:
        scene, frame = self.scene, self.frame
        self._lane(scene.now.strip, frame.now, 0, is_now=True)
        self._lane(scene.after.strip, frame.after, self.shift, is_now=False)
        self._stage_row()
        self._flags()
        if not frame.requests.isEmpty():
            image = scene.requests.image((frame.left, frame.right), *self._size_px(frame.requests))
            self.painter.drawImage(frame.requests, image)
        if hovered is not None:
            box = self.span(frame.now, scene.now.left[hovered], scene.now.right[hovered])
            self._outline([box], self.colours.text, 1)

    def _size_px(self, row: QRectF) -> tuple[int, int]:
        ratio = self.painter.device().devicePixelRatio()
        return max(round(row.width() * ratio), 1), max(round(row.height() * ratio), 1)

    def _outline(self, boxes: list[QRectF], colour: str, width_px: int = 2) -> None:
        self.painter.setPen(QPen(QColor(colour), width_px, j=Qt.PenJoinStyle.MiterJoin))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawRects([box.adjusted(0, -1, 0, 1) for box in boxes])

    def _lane(self, strip: Strip, row: QRectF, shift: float, *, is_now: bool) -> None:
        scene, view = self.scene, (self.frame.left - shift, self.frame.right - shift)
        self.painter.drawImage(row, scene.band(strip, view, self._size_px(row), hatched=is_now))
        segments = column_segments(strip, *view, int(row.width()))
        for start, end in runs(segments, _LEAST_LABELLED_PX):
            is_split = is_now and strip.owners[segments[start]] == OVERHEAD and self._splits()
            if segments[start] >= 0 and not is_split:
                box = QRectF(row.left() + start, row.top(), end - start, row.height())
                self._label(box, int(strip.owners[segments[start]]), is_now=is_now)
        self._overhead(row, shift, is_now=is_now)
        if self.workspace.selection:
            selected = scene.columns_with(strip, scene.selected, view, int(row.width()))
            boxes = [
                QRectF(row.left() + a, row.top(), b - a, row.height())
                for a, b in runs(selected)
                if selected[a]
            ]
            self._outline(boxes, self.colours.text)

    def _label(self, box: QRectF, owner: int, *, is_now: bool) -> None:
        weights, plan = self.workspace.weights, self.workspace.plan
        if owner == OVERHEAD:
            text, tokens = OVERHEAD_NAME, self.scene.now.overhead.tokens
        elif owner == NOTE:
            text, tokens = "Context note", plan.note_tokens
        else:
            text = describe(weights.session.parts[owner], weights.session.working_folder)
            tokens = weights.sizes[owner] if is_now else int(plan.tokens_in_place[owner])
        self._write(box, owner, text, tokens, is_now=is_now)

    def _splits(self) -> bool:
        """Whether the fixed overhead is unfolded, and wide enough to show its sections."""
        now = self.scene.now
        width_px = self.frame.x_px(now.overhead.tokens) - self.frame.x_px(0)
        return not now.origin and width_px >= _LEAST_SPLIT_PX and bool(now.overhead.split)

    def _overhead(self, row: QRectF, shift: float, *, is_now: bool) -> None:
        """Draws a break in the fixed overhead while it is folded, and else its sections."""
        now, card = self.scene.now, QColor(self.colours.card)
        box = self.span(row, now.origin + shift, now.overhead.tokens + shift)
        if now.origin:
            x, teeth = box.left() + 2, range(0, int(row.height()) + 4, 4)
            edge = [QPointF(x + (2 if y % 8 else -2), row.top() + y) for y in teeth]
            corners = [QPointF(x - 2, edge[-1].y()), QPointF(x - 2, row.top())]
            self.painter.save()
            self.painter.setClipRect(row)
            self.painter.setPen(Qt.PenStyle.NoPen)
            self.painter.setBrush(card)
            self.painter.drawPolygon(edge + corners)
            self.painter.restore()
        elif is_now and self._splits():
            offset, colour = 0, QColor(*map(int, self.scene.colours[OVERHEAD]))
            for number, (name, tokens) in enumerate(now.overhead.split.items()):
                section = self.span(row, offset, offset + tokens).intersected(row)
                offset += tokens
                self.painter.fillRect(
                    section.adjusted(0, 0, -1, 0), blend(colour, card, number % 2 * 0.25)
                )
                if section.width() >= self.width_px(name) + 10:
                    self._write(section, OVERHEAD, name, tokens, is_now=True)
            # Above the lane, where a section is named however narrow it is.
            sizes = (f"{name} {compact_number(n)}" for name, n in now.overhead.split.items())
            above = self.span(self.frame.turns, max(self.frame.left, 0), now.overhead.tokens)
            self.painter.setPen(QColor(self.colours.muted))
            self.text(above.adjusted(0, 0, -6, 0), " · ".join(sizes))

    def _write(self, box: QRectF, owner: int, text: str, tokens: int, *, is_now: bool) -> None:
        ink = ink_on(QColor(*map(int, self.scene.colours[owner])))
        line_px = self.painter.fontMetrics().height()
        hatched_px = box.height() * (1 - self.scene.kept_share[owner]) if is_now else 0
        lines = (text, compact_number(tokens))[: max(1, int((box.height() - 4) // line_px))]
        for number, line in enumerate(lines):
            place = QRectF(
                box.left() + 7, box.top() + 3 + number * line_px, box.width() - 10, line_px
            )
            edge = box.top() + hatched_px
            on_hatching = place.center().y() < edge
            if hatched_px and place.top() < edge < place.bottom() and self.scene.is_lit[owner]:
                # No one ink reads on both grounds, so the line gets a ground of its own.
                on_hatching, width_px = True, min(place.width(), self.width_px(line))
                ground = QRectF(place.left() - 2, place.top(), width_px + 4, line_px)
                self.painter.fillRect(ground, translucent(self.colours.card, 0.8))
            if not self.scene.is_lit[owner]:
                self.painter.setPen(QColor(self.colours.muted))
            else:
                self.painter.setPen(QColor(self.colours.text) if on_hatching else ink)
            self.text(place, line)

    def _stage_row(self) -> None:
        row, strip = self.frame.stages, self.scene.now.strip
        segments = column_segments(strip, self.frame.left, self.frame.right, int(row.width()))
        numbers = np.where(segments >= 0, self.scene.stage_numbers[strip.owners[segments]], 0)
        self.painter.drawImage(row, image_of(self.scene.stage_inks[numbers][np.newaxis]))
        for start, end in runs(numbers, _LEAST_SIGNED_PX) if row.height() >= STAGE_ROW_PX else ():
            if number := int(numbers[start]):
                box = QRectF(row.left() + start, row.top() - 2, end - start, row.height() + 4)
                name = BADGE_NAMES[number - 1]
                draw_stage_sign(self.painter, box, name, ink_on(stage_colour(name)))

    def _flags(self) -> None:
        """Draws a bar over what is pinned, and one at the foot of each message with a hit."""
        scene, frame, row = self.scene, self.frame, self.frame.now
        view = (frame.left, frame.right), int(row.width())
        if self.workspace.pinned:
            pinned = widened(scene.columns_with(scene.now.strip, scene.pinned, *view))
            bar = QRectF(row.left(), row.top() - 3, row.width(), 3)
            self.painter.drawImage(bar, flag_image(pinned, self.colours.pin))
        if len(scene.finder.hits):
            found = widened(scene.columns_with(scene.now.strip, scene.found, *view))
            bar = QRectF(row.left(), row.bottom() - 7, row.width(), 7)
            self.painter.drawImage(bar, flag_image(found, self.colours.card))
            self.painter.drawImage(
                bar.adjusted(0, 1, 0, 0), flag_image(found, self.colours.warning)
            )

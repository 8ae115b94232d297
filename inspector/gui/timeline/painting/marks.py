"""Draws what stands over the lanes: protection, pins, prompts, the budget and the cut-off."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from inspector.gui.timeline.batch_marks import SIGN_PX, batch_marks
from inspector.gui.timeline.geometry import Holds
from inspector.gui.timeline.painting.canvas import Canvas
from inspector.gui.widgets.badges import draw_pin, prompt_pixmap
from inspector.gui.widgets.theme import blend, icon, translucent
from inspector.model.labels import compact_number, counted
from inspector.pruning import protection_for

_MOST_RIBBONS = 24
_CAPTION_PX = 14


class MarkPainter(Canvas):
    def paint(self) -> None:
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._batch_marks = batch_marks(self.scene, self.frame)
        self._protection()
        self._compactions()
        self._cut_off()
        self._budget()
        self._prompts()
        self._batches()
        self._pins()

    def _ribbon(self, left: float, right: float, colour: QColor) -> None:
        """Joins a stretch of the now lane to where it ends up."""
        frame, after = self.frame, self.scene.after
        bottom = frame.after.top()
        bend = (frame.stages.bottom() + bottom) / 2
        x0, x1 = frame.x_px(left), max(frame.x_px(right), frame.x_px(left) + 1.5)
        to0 = frame.x_px(after.offset_of(left) + self.shift)
        to1 = max(
            frame.x_px(after.offset_of(right) + self.shift),
            to0 + 1.5,
        )
        shape = QPainterPath(QPointF(x0, frame.stages.bottom()))
        shape.cubicTo(x0, bend, to0, bend, to0, bottom)
        shape.lineTo(to1, bottom)
        shape.cubicTo(to1, bend, x1, bend, x1, frame.stages.bottom())
        self.painter.fillPath(shape, colour)
        self.painter.strokePath(shape, QPen(colour, 1))
        self.painter.fillRect(QRectF(to0, bottom - 3, to1 - to0, 3), QColor(colour.rgb()))

    def _protection(self) -> None:
        frame, accent = self.frame, self.colours.accent
        opening_end, recent_start = self.scene.protected_edges()
        protection = protection_for(self.workspace.settings)
        origin, top = self.scene.now.origin, frame.pins.adjusted(0, 3, 0, 0)
        opening = "Opening" + (
            f" + {protection.opening_responses}" if protection.opening_responses else ""
        )
        recent = f"Last {counted(protection.recent_responses, 'response')}"
        for left, right in ((origin, opening_end), (recent_start, self.scene.end_offset)):
            self.painter.fillRect(self.span(top, left, right), translucent(accent, 0.12))
        for edge in (opening_end, recent_start):
            x = frame.x_px(edge)
            self.painter.setPen(QPen(QColor(accent), 1))
            self.painter.drawLine(QPointF(x, top.top()), QPointF(x, frame.now.bottom()))
            self.painter.setBrush(QColor(accent))
            self.painter.drawRoundedRect(QRectF(x - 1.5, top.top(), 3, 10), 1.5, 1.5)
        middle_px = frame.x_px(recent_start) - frame.x_px(opening_end)
        self._caption(opening, origin, opening_end)
        self._caption(recent, recent_start, self.scene.end_offset, room_px=middle_px / 2)

    def _caption(self, text: str, left: float, right: float, room_px: float = 0) -> None:
        """Captions a region inside if that fits, or else in the room to its left."""
        area = self.frame.area
        x0, x1 = max(self.frame.x_px(left), area.left()), min(self.frame.x_px(right), area.right())
        width = self.width_px(text) + 24
        if x1 >= x0 and width <= max(x1 - x0, room_px):
            x = x0 + 6 if width <= x1 - x0 else x0 - width
            flags = (mark.flag for mark in self._batch_marks)
            if not any(flag.left() < x + width and x < flag.right() for flag in flags):
                self._sign("lock", text, x, width, self.colours.muted)

    def _sign(self, glyph: str, text: str, x_px: float, width_px: float, colour: str) -> None:
        """Writes in the row of pins, above the prompts' markers."""
        box = QRectF(x_px, self.frame.pins.top() + 1, width_px, _CAPTION_PX)
        icon(glyph, colour).paint(self.painter, int(x_px), int(box.top()) + 1, 12, 12)
        self.painter.setPen(QColor(colour))
        self.text(box.adjusted(15, 0, 0, 0), text)

    def _compactions(self) -> None:
        frame, now = self.frame, self.scene.now
        if len(now.history):
            self.painter.setPen(QColor(self.colours.muted))
            box = self.span(frame.turns, max(now.start, frame.left), now.origin)
            self.text(box.adjusted(4, 0, -4, 0), "History: in the file, not in the context")
        link = self.workspace.link
        as_batches, summaries = [past.compaction for past in link.past], link.summaries
        for compaction in summaries:
            is_last = compaction is summaries[-1]
            if compaction in as_batches or (not is_last and not len(now.history)):
                continue
            offset = (
                now.offset_before(compaction.before)
                if is_last
                else now.history_offset_before(compaction.before)
            )
            x = frame.x_px(offset)
            self.painter.setPen(QPen(QColor(self.colours.warning), 1.5, Qt.PenStyle.DashLine))
            self.painter.drawLine(QPointF(x, frame.pins.top() + 3), QPointF(x, frame.now.bottom()))
            text = "Compacted" + (
                f" from {compact_number(compaction.tokens_before)}"
                if compaction.tokens_before
                else ""
            )
            # The opening's edge, which follows the summary, must not cross the words.
            left = max(x, frame.x_px(self.scene.protected_edges()[0]) if is_last else x) + 7
            self._sign("arrow-collapse", text, left, self.width_px(text) + 20, self.colours.warning)

    def _batches(self) -> None:
        painter, bottom = self.painter, self.frame.now.bottom()
        for mark in self._batch_marks:
            colour = self.colours.warning if mark.batch.is_fault else self.colours.good
            painter.setPen(QPen(QColor(colour), 1.5))
            painter.drawLine(QPointF(mark.x_px, mark.flag.top()), QPointF(mark.x_px, bottom))
            painter.setPen(QPen(QColor(colour), 1))
            painter.setBrush(blend(self.colours.card, colour, 0.14))
            painter.drawRoundedRect(mark.flag, 3, 3)
            corner = mark.flag.topLeft().toPoint()
            icon("content-cut", colour).paint(painter, corner.x() + 3, corner.y() + 2, 11, 11)
            painter.setPen(QColor(self.colours.text))
            self.text(mark.flag.adjusted(SIGN_PX, 0, 0, 0), mark.text)

    def _budget(self) -> None:
        plan, row = self.workspace.plan, self.frame.after
        if plan.budget is None:
            return
        x = self.frame.x_px(plan.budget + self.shift)
        # A preview stops short of the budget on purpose.
        is_met = plan.met or self.workspace.previewed is not None
        colour = QColor(self.colours.text if is_met else self.colours.warning)
        self.painter.setPen(QPen(colour, 1.5, Qt.PenStyle.DashLine))
        self.painter.drawLine(QPointF(x, row.top() - 4), QPointF(x, row.bottom() + 2))
        text_x = max(x, self.frame.x_px(plan.tokens_after + self.shift)) + 8
        over = "" if is_met else f", over by {compact_number(plan.tokens_after - plan.budget)}"
        box = QRectF(text_x, row.top(), max(0, row.right() - text_x), row.height())
        budget = f"Budget {compact_number(plan.budget)}"
        # A figure that is cut short reads as another figure.
        wordings = (budget + over, budget, "Budget")
        self.text(box, next((text for text in wordings if self.width_px(text) < box.width()), ""))

    def _cut_off(self) -> None:
        frame, end = self.frame, self.scene.end_offset
        if end >= self.scene.now.end:
            return
        x, top = frame.x_px(end), frame.turns.top()
        self.painter.setPen(QPen(QColor(self.colours.bad), 2))
        self.painter.drawLine(QPointF(x, top), QPointF(x, frame.stages.bottom()))
        room_px = max(frame.area.right() - x - 5, 15)
        self._sign("content-cut", "The copy ends here", x + 5, room_px, self.colours.bad)

    def _prompts(self) -> None:
        """Prompts are too light to see at their width, and are what people navigate by."""
        frame, offsets = self.frame, self.scene.prompt_offsets
        marker = prompt_pixmap(self.colours.categories["user"])
        y = frame.now.top() - 1 - marker.deviceIndependentSize().height()
        shares = (offsets[frame.thinned(offsets, 6)] - frame.left) / frame.tokens
        for x in (frame.area.left() - 4 + shares * frame.area.width()).round().tolist():
            self.painter.drawPixmap(int(x), int(y), marker)

    def _pins(self) -> None:
        frame, scene = self.frame, self.scene
        marks = [scene.pin_marks[n] for n in frame.thinned(scene.pin_offsets, 5).tolist()]
        for mark in marks:
            # History and passages go to the note, not to their own place.
            if mark.holds is Holds.PASSAGE or mark.left < scene.now.origin:
                self._ribbon_to_note(mark.middle)
            elif len(marks) <= _MOST_RIBBONS:
                self._ribbon(mark.left, mark.right, translucent(self.colours.pin, 0.45))
            tip = QPointF(frame.x_px(mark.middle), frame.now.top() - 2)
            size = 1.0 if mark.holds is Holds.MESSAGES else 0.75
            draw_pin(self.painter, tip, size, hollow=mark.holds is Holds.PASSAGE)

    def _ribbon_to_note(self, offset: float) -> None:
        frame = self.frame
        x, to = frame.x_px(offset), frame.x_px(self.scene.after.note_middle + self.shift)
        top, bottom = frame.stages.bottom(), frame.after.top()
        thread = QPainterPath(QPointF(x, top))
        thread.cubicTo(x, (top + bottom) / 2, to, (top + bottom) / 2, to, bottom)
        self.painter.strokePath(thread, QPen(translucent(self.colours.pin, 0.7), 1))

"""Paints the strips that are on screen, with their frames, pins and shading."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QRegion, QTextCharFormat

from inspector.gui.conversation.content.cards import Card, Frame
from inspector.gui.conversation.content.rows import Slot, slot_of
from inspector.gui.conversation.content.strips import Line, Marks, Picture, Text
from inspector.gui.conversation.highlight import Highlight
from inspector.gui.conversation.scroller import GUTTER_PX, Placed
from inspector.gui.conversation.transcript import Transcript
from inspector.gui.detail.traced_text import Range
from inspector.gui.search.finder import finder_of
from inspector.gui.state.fates import passages_in
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.badges import draw_pin
from inspector.gui.widgets.theme import blend, theme, translucent
from inspector.model import Kind, Part

_RADIUS_PX, _BEYOND_PX, _PIN_TIP_PX = 7, 20, 21
_MOST_MARKS = 200
_FADED = 0.45


@dataclass
class Attention:
    """Where the user's pointer, keyboard and selection are."""

    pointer: QPointF | None = None
    current: int | None = None
    """The key of the row that the keyboard is on."""
    highlight: Highlight | None = None
    aimed_at: int | None = None
    """The key of the row that a dragged pin would land on."""
    aims_at_passage: bool = False


class Painting:
    """One repaint."""

    def __init__(
        self, painter: QPainter, workspace: Workspace, transcript: Transcript, attention: Attention
    ) -> None:
        self._painter, self._workspace, self._finder = painter, workspace, finder_of(workspace)
        self._transcript, self._attention, self._colours = transcript, attention, theme()
        self._scroller = transcript.scroller
        self._screen = QRectF(QPointF(), self._scroller.size)

    def paint(self, has_focus: bool, within: QRegion) -> None:
        painter, pointer = self._painter, self._attention.pointer
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for key, group in groupby(self._scroller.placed, key=lambda placed: placed.spot.key):
            strips = list(group)
            card, frame = strips[0].card, self._frame_around(strips)
            if not within.intersects(frame.adjusted(-GUTTER_PX, 0, 0, 0).toAlignedRect()):
                continue
            is_hovered = pointer is not None and frame.top() <= pointer.y() < frame.bottom()
            is_current = key == self._attention.current
            self._paint_frame(key, card, frame, is_hovered, is_current and has_focus)
            self._paint_pin(card, frame, is_hovered)
            painter.setOpacity(_FADED if self._is_faded(card) else 1)
            for placed in strips:
                self._paint_strip(placed, is_hovered or is_current)
            painter.setOpacity(1)
        if stuck := self._scroller.stuck:
            self._paint_stuck(stuck)
        if not self._scroller.is_at_start:
            painter.fillRect(QRectF(0, 0, self._screen.width(), 1), QColor(self._colours.border))

    def _paint_stuck(self, stuck: Placed) -> None:
        band = self._scroller.frame_of(stuck.card)
        band.setTop(stuck.box.top())
        band.setBottom(stuck.box.bottom())
        self._painter.fillRect(band, QColor(self._colours.border))
        self._painter.fillRect(band.adjusted(1, 0, -1, -1), QColor(self._colours.raised))
        self._paint_strip(stuck, is_active=True)

    def _frame_around(self, strips: Sequence[Placed]) -> QRectF:
        first, last = strips[0], strips[-1]
        frame = self._scroller.frame_of(first.card)
        frame.setTop(first.box.top() - _BEYOND_PX * (first.spot.strip > 0 and first.box.top() <= 0))
        frame.setBottom(last.box.bottom() + _BEYOND_PX * (last.spot.strip + 1 < len(last.card)))
        return frame

    def _is_faded(self, card: Card) -> bool:
        """The filters fade what they would hide in the table."""
        passing = self._finder.passing
        return bool(card.parts) and not any(passing[part.index] for part in card.parts)

    def _is_selected(self, key: int, card: Card) -> bool:
        selection = self._workspace.selection
        if slot_of(key) is Slot.RUN and not card.is_open and selection:
            return not selection.isdisjoint(self._transcript.rows.leads_in(key).tolist())
        return any(part.index in selection for part in card.parts)

    def _paint_frame(
        self, key: int, card: Card, frame: QRectF, is_hovered: bool, has_keys: bool
    ) -> None:
        painter, colours = self._painter, self._colours
        is_selected, is_aimed_at = self._is_selected(key, card), key == self._attention.aimed_at
        if card.frame is Frame.NONE and not (is_hovered or has_keys or is_selected or is_aimed_at):
            return
        fill, edge = QColor(colours.card), QColor(Qt.GlobalColor.transparent)
        if card.frame is Frame.PROMPT:
            fill = blend(colours.raised, colours.categories[Kind.USER], 0.06)
            edge = translucent(colours.categories[Kind.USER], 0.3)
        elif card.frame is Frame.PANEL:
            edge = QColor(colours.border)
        elif card.frame is Frame.CUT or (is_hovered and card.is_indented):
            fill = blend(colours.card, colours.raised, 1 if is_hovered else 0.6)
        if is_selected:
            fill = blend(fill, colours.selection, 0.3 if len(card) > 1 else 0.8)
            edge = translucent(colours.accent, 0.3)
        if has_keys:
            edge = QColor(colours.accent)
        if is_aimed_at and not self._attention.aims_at_passage:
            fill, edge = blend(fill, colours.pin, 0.2), QColor(colours.pin)
        if edge.alpha() or fill != QColor(colours.card):
            room = 2.5 if card.frame in (Frame.PROMPT, Frame.CUT) else 0.5
            top = 8.5 if slot_of(key) is Slot.HEADING else room
            painter.setPen(QPen(edge, 1) if edge.alpha() else Qt.PenStyle.NoPen)
            painter.setBrush(fill)
            painter.drawRoundedRect(frame.adjusted(0.5, top, -0.5, -room), _RADIUS_PX, _RADIUS_PX)

    def _paint_pin(self, card: Card, frame: QRectF, is_hovered: bool) -> None:
        workspace, pointer = self._workspace, self._attention.pointer
        is_whole = any(part.index in workspace.pinned for part in card.parts)
        quoted = (passages_in(workspace, part) for part in card.parts if workspace.choices.pins)
        has_pin = is_whole or any(quoted)
        is_offered = is_hovered and card.parts and pointer and pointer.x() < frame.left()
        if has_pin or is_offered:
            top = min(max(frame.top() + 4 * card.is_spoken, 0), frame.bottom() - _PIN_TIP_PX)
            tip = QPointF(frame.left() - GUTTER_PX / 2, top + _PIN_TIP_PX)
            self._painter.setOpacity(1 if has_pin else _FADED)
            draw_pin(self._painter, tip, 0.9, hollow=has_pin and not is_whole)
            self._painter.setOpacity(1)

    def _paint_strip(self, placed: Placed, is_active: bool) -> None:
        strip, box = placed.strip, placed.box
        if isinstance(strip, Line):
            strip.paint(self._painter, box, is_active, self._attention.pointer)
        elif isinstance(strip, Picture):
            strip.paint(self._painter, box)
        elif isinstance(strip, Text):
            marks = [*self._shading(strip), *self._selection_in(placed, strip)]
            strip.paint(self._painter, box, self._screen, marks)

    def _shading(self, strip: Text) -> Marks:
        """Strikes out what is cut, and shades what is pinned and what the search finds."""
        workspace, colours, part = self._workspace, self._colours, strip.part
        if part is None:
            return ()
        pruned = part.text if self._transcript.shows_sent else workspace.plan.text_of(part)
        state = pruned, workspace.choices.pins, self._finder.revision
        if state != strip.marks[0]:
            first, last = strip.piece.stretch
            hits = self._finder.stretches_in(part, first - _MOST_MARKS, last)
            pinned = [(passage.start, passage.end) for passage in passages_in(workspace, part)]
            layers = (
                (self._cut_from(part, pruned), translucent(colours.bad, 0.1), colours.muted),
                (pinned, translucent(colours.pin, 0.3), None),
                (hits, translucent(colours.categories[Kind.USER], 0.42), None),
            )
            marks = [
                (shown, _style(fill, ink))
                for stretches, fill, ink in layers
                for shown in _shown(strip, stretches)
            ]
            strip.marks = state, marks
        return strip.marks[1]

    def _cut_from(self, part: Part, pruned: str | None) -> list[Range]:
        return self._transcript.bodies.cut_from(part, pruned) if pruned != part.text else []

    def _selection_in(self, placed: Placed, strip: Text) -> Marks:
        colours, passage, attention = self._colours, self._workspace.passage, self._attention
        shown: list[Range] = []
        if attention.highlight:
            shown += filter(
                None, [attention.highlight.range_in(placed.spot, len(strip.piece.text))]
            )
        elif passage and passage.part is strip.part:
            shown += _shown(strip, [(passage.start, passage.end)])
        fill = QColor(colours.pin if attention.aims_at_passage else colours.accent)
        return [(each, _style(fill, colours.on_accent)) for each in shown]


def _shown(strip: Text, stretches: Sequence[Range]) -> Iterator[Range]:
    first, last = strip.piece.stretch
    if near := [(start, end) for start, end in stretches if start < last and end > first]:
        for ranges in strip.piece.text.showing(near[:_MOST_MARKS]):
            yield from ranges


def _style(fill: QColor, ink: str | None) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setBackground(fill)
    if ink:
        style.setForeground(QColor(ink))
    return style

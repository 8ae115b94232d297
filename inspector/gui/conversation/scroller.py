"""Lays out what is on screen, up and down from one strip that holds its place.

Nothing off screen is measured, so nothing off screen can move what is being read.
"""

from typing import NamedTuple

from PySide6.QtCore import QRectF, QSizeF

from inspector.gui.conversation.content.cards import Card, Cards, Frame
from inspector.gui.conversation.content.strips import Line, Strip

GUTTER_PX = 22
"""Where the pins stand."""
_WIDEST_PX, _PADDING_PX, _INDENT_PX, _RIGHT_PX, _END_PX = 900, 8, 19, 4, 12


class Spot(NamedTuple):
    key: int
    strip: int = 0


class Placed(NamedTuple):
    spot: Spot
    card: Card
    strip: Strip
    box: QRectF


class Scroller:
    def __init__(self, cards: Cards, size: QSizeF) -> None:
        self.cards, self.size = cards, size
        self.anchor, self.anchor_y = Spot(0), 0.0
        """It outlasts its row, so that a budget that moves back finds the place again."""
        self.placed: list[Placed] = []
        self.is_at_start = self.is_at_end = True

    def hold(self, spot: Spot, y_px: float = 0) -> None:
        self.anchor, self.anchor_y = spot, y_px

    def lay_out(self) -> None:
        self.placed, self.is_at_start, self.is_at_end = [], True, True
        if not len(self.cards.rows):
            return
        spot, y = self._start()
        while y > 0 and (earlier := self.beside(spot, -1)):
            spot, y = earlier, y - self.height_of(earlier)
        y = min(y, 0)
        self.is_at_start = y == 0 and self.beside(spot, -1) is None
        following: Spot | None = spot
        while following and y < self.size.height():
            placed = self._place(following, y)
            following, y = self.beside(following, 1), placed.box.bottom()
            if y > 0 or not (following or self.placed):
                self.placed.append(placed)
        self.is_at_end = following is None and y + _END_PX <= self.size.height()
        self.cards.keep_only({placed.spot.key for placed in self.placed})

    def scroll(self, down_px: float) -> None:
        if self.placed and not (self.is_at_end and down_px > 0):
            self.go(self.placed[0].spot, self.placed[0].box.top() - down_px, fills=down_px > 0)

    def go(self, spot: Spot, y_px: float = 0, *, fills: bool = True) -> None:
        """Puts a strip at a height. If that `fills`, it leaves no room below the end."""
        self.hold(spot, y_px)
        self.lay_out()
        if fills and self.is_at_end:
            self.go_to_end()
        elif self.placed:
            self.hold(self.placed[0].spot, self.placed[0].box.top())

    def go_to_end(self) -> None:
        if len(rows := self.cards.rows):
            key = rows.key_at(-1)
            last = Spot(key, len(self.cards[key]) - 1)
            self.go(last, self.size.height() - _END_PX - self.height_of(last), fills=False)

    def beside(self, spot: Spot, direction: int) -> Spot | None:
        if 0 <= spot.strip + direction < len(self.cards[spot.key]):
            return Spot(spot.key, spot.strip + direction)
        key = self.cards.rows.beside(spot.key, direction)
        return None if key is None else Spot(key, 0 if direction > 0 else len(self.cards[key]) - 1)

    def runs_on(self, direction: int) -> bool:
        """Whether the row at the top or the bottom of the screen has more beyond it."""
        spot, card, _, box = self.placed[-1 if direction > 0 else 0]
        if direction > 0:
            return spot.strip + 1 < len(card) or box.bottom() > self.size.height()
        return spot.strip > 0 or box.top() < 0

    def height_of(self, spot: Spot) -> float:
        return self._place(spot, 0).box.height()

    @property
    def stuck(self) -> Placed | None:
        """The first line of an open row, which stays at the top while the rest is read."""
        first = self.placed[0] if self.placed else None
        if (
            not first
            or first.card.frame is not Frame.PANEL
            or first.box.top() == first.spot.strip == 0
        ):
            return None
        stuck = self._place(Spot(first.spot.key), 0)
        end = max(placed.box.bottom() for placed in self.placed if placed.card is first.card)
        stuck.box.moveTop(min(end - stuck.box.height(), 0))
        return stuck

    def find(self, spot: Spot) -> Placed | None:
        return next((placed for placed in self.placed if placed.spot == spot), None)

    def at(self, y_px: float) -> Placed | None:
        """The strip at a height, or the nearest on screen."""
        below = (placed for placed in self.placed if placed.box.bottom() > y_px)
        return next(below, self.placed[-1] if self.placed else None)

    def frame_of(self, card: Card) -> QRectF:
        """A card's left edge and width."""
        left, right = self._edges(card)
        return QRectF(left, 0, right - left, 0)

    @property
    def guessed_y(self) -> float:
        """How far down the top of the screen is, by the rows' guessed heights."""
        rows, (spot, card, _, box) = self.cards.rows, self.placed[0]
        top, bottom = rows.guessed_tops[rows.position_of(spot.key) :][:2]
        share = (spot.strip - box.top() / max(box.height(), 1)) / len(card)
        return float(top + share * (bottom - top))

    def go_to_guessed(self, y_px: float) -> None:
        rows = self.cards.rows
        position = min(int(rows.guessed_tops.searchsorted(y_px, "right")), len(rows)) - 1
        key, (top, bottom) = rows.key_at(position), rows.guessed_tops[position:][:2]
        strips = min((y_px - top) / (bottom - top), 0.999999) * len(self.cards[key])
        spot = Spot(key, int(strips))
        self.go(spot, -round(strips % 1 * self.height_of(spot)))

    def _start(self) -> tuple[Spot, float]:
        key = self.cards.rows.nearest(self.anchor.key)
        if key == self.anchor.key and self.anchor.strip < len(self.cards[key]):
            return self.anchor, self.anchor_y
        return Spot(key), max(self.anchor_y, 0)

    def _place(self, spot: Spot, y_px: float) -> Placed:
        card = self.cards[spot.key]
        strip, (left, right) = card[spot.strip], self._edges(card)
        is_heading = isinstance(strip, Line) and (strip.name or strip.is_open is not None)
        left += _PADDING_PX + _INDENT_PX * (card.is_indented and not is_heading)
        width = max(right - _PADDING_PX - left, _INDENT_PX)
        return Placed(spot, card, strip, QRectF(left, y_px, width, strip.height(width)))

    def _edges(self, card: Card) -> tuple[float, float]:
        room = self.size.width() - GUTTER_PX - _RIGHT_PX
        margin = max(room - _WIDEST_PX, 0) // 2
        return GUTTER_PX + margin + _INDENT_PX * card.is_in_run, GUTTER_PX + room - margin

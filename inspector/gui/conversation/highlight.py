"""The selected text, which may run over many rows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from inspector.gui.conversation.content.strips import Line, Text
from inspector.gui.conversation.scroller import Scroller, Spot
from inspector.gui.detail.traced_text import FOREIGN, LAYOUT, Range, added, joined
from inspector.pruning.choices import Passage

WORD = re.compile(r"\w+|[^\w\s]+")
PARAGRAPH = re.compile(r"\S[^\n]*")
_MOST_PASSAGE_PIECES = 60


class Caret(NamedTuple):
    spot: Spot
    offset: int = 0
    """In the text of the strip's piece."""


class Highlight(NamedTuple):
    anchor: Caret
    head: Caret
    """The end that moves."""

    def range_in(self, spot: Spot, length: int) -> Range | None:
        start, end = sorted(self)
        if not start.spot <= spot <= end.spot:
            return None
        shown = start.offset * (start.spot == spot), end.offset if end.spot == spot else length
        return (shown[0], min(shown[1], length)) if shown[0] < min(shown[1], length) else None

    def text(self, scroller: Scroller) -> str:
        """The text as it is shown, with each folded row as its line."""
        texts, earlier = [], None
        for spot in self._spots(scroller):
            strip, joint = scroller.cards[spot.key][spot.strip], "\n"
            if isinstance(strip, Text) and (shown := self.range_in(spot, len(strip.piece.text))):
                text, joint = strip.piece.text[slice(*shown)].unwrapped(), strip.piece.joint
            elif isinstance(strip, Line) and strip.name:
                text = f"{strip.name} {strip.title}".rstrip()
            else:
                continue
            texts += [joint if earlier == spot.key else "\n\n", text]
            earlier = spot.key
        return "".join(texts[1:])

    def passage(self, scroller: Scroller) -> Passage | None:
        """The stretch of a message that is selected, if it is a single one."""
        start, end = sorted(self)
        if start.spot.key != end.spot.key:
            return None
        card, numbers = scroller.cards[start.spot.key], range(start.spot.strip, end.spot.strip + 1)
        if len(numbers) > _MOST_PASSAGE_PIECES:
            # Only plain text is so long, and its ends tell all.
            numbers = numbers[:: len(numbers) - 1]
        texts, parts = [], []
        for number in numbers:
            strip, spot = card[number], Spot(start.spot.key, number)
            if isinstance(strip, Text) and (shown := self.range_in(spot, len(strip.piece.text))):
                mark = FOREIGN if strip.piece.blocks[0].breaks else LAYOUT
                texts += [added("\n", mark), strip.piece.text[slice(*shown)]]
                parts.append(strip.part)
        if not parts or parts[0] is None or any(part is not parts[0] for part in parts):
            return None
        whole = joined(texts[1:])
        stretch = whole.origin_of(0, len(whole))
        return Passage(parts[0], *stretch) if stretch else None

    def _spots(self, scroller: Scroller) -> Iterator[Spot]:
        start, end = sorted(self)
        spot: Spot | None = start.spot
        while spot and spot <= end.spot:
            yield spot
            spot = scroller.beside(spot, 1)


def unit_at(strip: Text, caret: Caret, unit: re.Pattern[str]) -> Highlight | None:
    """The word or the paragraph around a caret."""
    spans = (match.span() for match in unit.finditer(strip.piece.text.text))
    span = next((span for span in spans if span[1] > caret.offset), None)
    return Highlight(Caret(caret.spot, span[0]), Caret(caret.spot, span[1])) if span else None


def unit_beside(
    scroller: Scroller, caret: Caret, unit: re.Pattern[str], direction: int
) -> Highlight | None:
    """The next word or paragraph from a caret, within its row."""
    card, key = scroller.cards[caret.spot.key], caret.spot.key
    for number in range(caret.spot.strip, len(card) if direction > 0 else -1, direction):
        strip, spot = card[number], Spot(key, number)
        matches = unit.finditer(strip.piece.text.text) if isinstance(strip, Text) else ()
        units = [Highlight(Caret(spot, m.start()), Caret(spot, m.end())) for m in matches]
        for each in units[::direction]:
            if each.head > caret if direction > 0 else each.anchor < caret:
                return each
    return None

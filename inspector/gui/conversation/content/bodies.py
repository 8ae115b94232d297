"""The texts and pictures of the rows, which outlast the plans that they are shown under."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from inspector.errors import InspectorError
from inspector.gui.conversation.content.pieces import Pieces, PlainPieces, pieces_of
from inspector.gui.conversation.content.rows import SPOKEN
from inspector.gui.conversation.content.strips import Picture, Strip, Text
from inspector.gui.detail.blocks import Block, Look, Span, Style, code, remark
from inspector.gui.detail.diffs import traced_back
from inspector.gui.detail.layout import PAGE_CHARS, arranged, line_changes, paged_language
from inspector.gui.detail.pictures import decoded
from inspector.gui.detail.traced_text import FOREIGN, Range, added, traced
from inspector.gui.detail.versions import cut_stretches, why_blank
from inspector.model import Part

_KeptT = TypeVar("_KeptT")
_MOST_BODIES, _MOST_LAID_OUT, _MOST_PICTURES = 150, 16, 12
_EXCERPT_CHARS = 50
_MOST_TRACED_CHARS = 24_000
"""Finding the surviving lines of a longer text in its original could take more than a frame."""


def _remembered(
    kept: OrderedDict[Hashable, _KeptT], most: int, key: Hashable, make: Callable[[], _KeptT]
) -> _KeptT:
    """An `lru_cache` would tie its documents in a cycle, which any thread might then free."""
    if key not in kept:
        kept[key] = make()
        if len(kept) > most:
            kept.popitem(last=False)
    kept.move_to_end(key)
    return kept[key]


class Body:
    """A text as strips, which are made as they are asked for."""

    def __init__(self, pieces: Pieces, part: Part | None) -> None:
        self.pieces, self.part = pieces, part
        self._strips: OrderedDict[Hashable, Text] = OrderedDict()

    def __len__(self) -> int:
        return len(self.pieces)

    def __getitem__(self, number: int) -> Text:
        return _remembered(
            self._strips, _MOST_LAID_OUT, number, lambda: Text(self.pieces[number], self.part)
        )


Section = Body | Sequence[Strip]


class Bodies:
    def __init__(self) -> None:
        self._bodies: OrderedDict[Hashable, Body] = OrderedDict()
        self._pictures: OrderedDict[Hashable, Section] = OrderedDict()
        self._changes: OrderedDict[Hashable, tuple[int, int]] = OrderedDict()
        self._cuts: OrderedDict[Hashable, list[Range]] = OrderedDict()

    def rendered(self, part: Part) -> Section:
        """A part as Markdown, code, a diff or a picture."""
        if part.media:
            return _remembered(self._pictures, _MOST_PICTURES, part.index, lambda: _picture(part))
        if not part.text.strip():
            return self.remark(why_blank(part))
        return self._body(part.index, part, lambda: _arranged(part))

    def plain(self, part: Part, text: str) -> Body:
        """Exactly this text, which is the part's own or what a cut leaves of it."""
        return self._body((part.index, text), part, lambda: _plain(part, text))

    def added(self, text: str) -> Body:
        """Text that the copy gains, as the model gets it."""
        return self._body((None, text), None, lambda: PlainPieces(text, Look.CODE, is_own=False))

    def remark(self, text: str) -> Body:
        return self._body(text, None, lambda: pieces_of([remark(text)]))

    def excerpt(self, part: Part, hit: Range) -> Body:
        """The words around a search hit."""
        return self._body((part.index, hit), part, lambda: pieces_of([_excerpt(part, hit)]))

    def cut_from(self, part: Part, pruned: str | None) -> list[Range]:
        key = part.index, pruned
        return _remembered(self._cuts, _MOST_BODIES, key, lambda: cut_stretches(part, pruned))

    def line_changes(self, call: Part) -> tuple[int, int]:
        return _remembered(self._changes, _MOST_BODIES, call.index, lambda: line_changes(call))

    def _body(self, key: Hashable, part: Part | None, make: Callable[[], Pieces]) -> Body:
        return _remembered(self._bodies, _MOST_BODIES, key, lambda: Body(make(), part))


def _look_of(part: Part) -> Look:
    return Look.PROSE if part.kind in SPOKEN else Look.CODE


def _arranged(part: Part) -> Pieces:
    if len(part.text) > PAGE_CHARS:
        return PlainPieces(part.text, _look_of(part), paged_language(part))
    return pieces_of(arranged(part, traced(part.text.rstrip())))


def _plain(part: Part, text: str) -> Pieces:
    if text != part.text and len(part.text) <= _MOST_TRACED_CHARS:
        return pieces_of([code(traced_back(traced(part.text), text))])
    return PlainPieces(text, Look.CODE, is_own=text == part.text)


def _picture(part: Part) -> Section:
    try:
        return [Picture(decoded(part.media), part)] if part.media else []
    except InspectorError as error:
        return Body(pieces_of([code(traced(part.text[:PAGE_CHARS])), remark(str(error))]), part)


def _excerpt(part: Part, hit: Range) -> Block:
    text, least = part.text, max(hit[0] - _EXCERPT_CHARS, 0)
    start = max(text.rfind("\n", least, hit[0]) + 1, least)
    line = text[start : start + 3 * _EXCERPT_CHARS].partition("\n")[0]
    block = code(traced(line, start) if line else added(" ", FOREIGN))
    block.spans = [Span(0, len(block.text), Style.MUTED)]
    return block

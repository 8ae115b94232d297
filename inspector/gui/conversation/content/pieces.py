"""Divides a text into pieces that are each quick to lay out, so that its size never matters."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Protocol

from inspector.gui.detail.blocks import Block, Look, Span, code, text_of
from inspector.gui.detail.traced_text import FOREIGN, WRAP, Range, Traced, added, traced

_CHARS, _LINES = 1600, 20


@dataclass(eq=False)
class Piece:
    blocks: list[Block]
    joint: str = "\n"
    """What stands between the piece before and this one."""
    earlier: Block | None = None
    """The block ahead of it, unless it carries that one on."""

    @cached_property
    def text(self) -> Traced:
        return text_of(self.blocks)

    @cached_property
    def stretch(self) -> Range:
        """The stretch of the message that holds all that it shows."""
        own = self.text.origins[self.text.origins[:, 0] >= 0]
        return (int(own.min()), int(own.max())) if len(own) else (0, 0)


class Pieces(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, number: int, /) -> Piece: ...


class PlainPieces:
    """A text as it is. Any piece is found without a look at those ahead of it."""

    def __init__(self, text: str, look: Look, language: str = "", *, is_own: bool = True) -> None:
        """The text `is_own` if it is the message's, so that passages can be taken from it."""
        self._text, self._look, self._language, self._is_own = text, look, language, is_own

    def __len__(self) -> int:
        return max(1, round(len(self._text) / _CHARS))

    def __getitem__(self, number: int) -> Piece:
        start, end = self._start(number), self._start(number + 1)
        text = self._text[start:end]
        if number + 1 < len(self) and text.endswith("\n"):
            text = text[:-1].removesuffix("\r")
        source = traced(text, start) if self._is_own else added(text, FOREIGN)
        joint = "\n" if not start or self._text[start - 1] == "\n" else ""
        return Piece([code(source, self._language, self._look)], joint)

    def number_at(self, offset: int) -> int:
        number = min(offset // _CHARS, len(self) - 1)
        return number - (offset < self._start(number))

    def _start(self, number: int) -> int:
        if number >= len(self):
            return len(self._text)
        near = number * _CHARS
        ends = (self._text.find(mark, near, near + _CHARS // 2) + 1 for mark in "\n ")
        return next(filter(None, ends), near) if number else 0


def pieces_of(blocks: Sequence[Block]) -> list[Piece]:
    """Groups short blocks and divides long ones. A table stays whole."""
    pieces: list[Piece] = []
    chars = lines = 0
    for number, block in enumerate(blocks):
        for joint, share in _divided(block):
            own_lines = share.text.text.count("\n") + 1
            is_full = chars + len(share.text) > _CHARS or lines + own_lines > _LINES
            is_in_table = share.cell is not None and any(share.cell)
            if not pieces or joint is not None or (is_full and not is_in_table):
                earlier = blocks[number - 1] if number and joint is None else None
                pieces.append(Piece([], "\n" if joint is None else joint, earlier))
                chars = lines = 0
            pieces[-1].blocks.append(share)
            chars, lines = chars + len(share.text), lines + own_lines
    return pieces


def number_showing(pieces: Pieces, stretch: Range) -> int | None:
    """The first piece that shows some of a stretch of the message."""
    if isinstance(pieces, PlainPieces):
        return pieces.number_at(stretch[0])
    return next((n for n in range(len(pieces)) if pieces[n].text.showing([stretch])[0]), None)


def _divided(block: Block) -> Iterator[tuple[str | None, Block]]:
    """The shares of a block, each but the first with what joins it to the one before."""
    text = block.text.text
    if block.cell or block.look is Look.ITEM or (len(text) <= _CHARS and text.count("\n") < _LINES):
        yield None, block
        return
    starts, end, lines = [0], 0, 0
    for line in text.split("\n"):
        end, lines = end + len(line) + 1, lines + 1
        if lines == _LINES or end - starts[-1] > _CHARS or end > len(text):
            starts.append(end)
            lines = 0
    spans: list[list[Span]] = [[] for _ in starts[1:]]
    for span in block.spans:
        for number in range(bisect_right(starts, span.start) - 1, bisect_left(starts, span.end)):
            start, end = starts[number], starts[number + 1] - 1
            inside = max(span.start, start) - start, min(span.end, end) - start
            spans[number].append(Span(*inside, span.style, span.hint))
    for (start, end), own in zip(pairwise(starts), spans, strict=True):
        share = replace(block, text=block.text[start : end - 1], spans=own, share_of=(block, start))
        if start:
            share.breaks = False
            yield "" if block.text.origins[start - 1, 0] == WRAP else "\n", share
        else:
            yield None, share

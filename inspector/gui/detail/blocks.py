"""A message arranged for reading: blocks of traced text, each with one look."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from inspector.gui.detail.traced_text import FOREIGN, LAYOUT, Traced, added, displayable, joined

MOST_BLOCKS = 600
"""Writing more would stall the window, so the text is then shown in one."""


class Look(Enum):
    PROSE = auto()
    TITLE = auto()
    HEADING = auto()
    ITEM = auto()
    QUOTE = auto()
    CELL = auto()
    FIELD = auto()
    REMARK = auto()
    CODE = auto()
    FENCE = auto()
    ADDED = auto()
    REMOVED = auto()


class Style(Enum):
    BOLD = auto()
    ITALIC = auto()
    STRUCK = auto()
    CODE = auto()
    LINK = auto()
    MUTED = auto()
    MARK = auto()
    CHANGED = auto()


class Span(NamedTuple):
    start: int
    end: int
    style: Style
    hint: str = ""


class Cell(NamedTuple):
    row: int
    column: int


@dataclass(slots=True)
class Block:
    text: Traced
    look: Look
    spans: list[Span] = field(default_factory=list)
    language: str = ""
    """A language's name, or a file's."""
    depth: int = 0
    cell: Cell | None = None
    breaks: bool = False
    """It does not carry on from the block before it, so no passage runs from one into the other."""
    share_of: "tuple[Block, int] | None" = None
    """The longer block that it was divided from, and where in that it starts."""


_GUTTER_OR_MARK = re.compile(
    r"(^ *\d{1,7}(?:→|\t| ?\| ))|\[pruned[^\]\n]{0,400}\]|^\[lines \d+-\d+\]$", re.MULTILINE
)


def code(text: Traced, language: str = "", look: Look = Look.CODE) -> Block:
    shown = displayable(text)
    spans = [
        Span(*match.span(), Style.MUTED if match[1] else Style.MARK)
        for match in _GUTTER_OR_MARK.finditer(shown.text)
    ]
    return Block(shown, look, spans, language)


def remark(text: str) -> Block:
    """Our own words, in place of a message's or beside them."""
    return Block(displayable(added(text, FOREIGN)), Look.REMARK)


def text_of(blocks: Sequence[Block]) -> Traced:
    pairs = ((added("\n", FOREIGN if block.breaks else LAYOUT), block.text) for block in blocks)
    return joined([piece for pair in pairs for piece in pair][1:])

"""Goes through a giant text in blocks: one call on all of it would hold the GIL for long."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from inspector.model.progress import between_blocks

_BLOCK_CHARS, _BLOCK_LINES = 1 << 15, 1 << 10
_LONGEST_WORD_CHARS, _LONGEST_LINE_CHARS = 1 << 12, 1 << 18
_GAP = re.compile("[ ,\n]")


def is_giant(text: str) -> bool:
    return len(text) > 8 * _BLOCK_CHARS


def blocks_in(text: str) -> Iterator[str]:
    """Of whole lines. Line breaks join them up to the text again."""
    start = 0
    while (end := text.find("\n", start + _BLOCK_CHARS)) >= 0:
        yield text[start:end]
        between_blocks.get()()
        start = end + 1
    yield text[start:]


def clipped(text: str) -> str:
    """The opening of a giant. A block is whole in it, unless its last line is a giant."""
    return text[: _BLOCK_CHARS + _LONGEST_LINE_CHARS]


def blocks_of_words(text: str) -> Iterator[str]:
    """Even of one line. They end at a space or a comma, if one is near."""
    start = 0
    while (least := start + _BLOCK_CHARS) < len(text):
        gap = _GAP.search(text, least, least + _LONGEST_WORD_CHARS)
        end = gap.start() if gap else least + _LONGEST_WORD_CHARS
        yield text[start:end]
        between_blocks.get()()
        start = end
    yield text[start:]


def blocks_of_lines(lines: Sequence[str]) -> Iterator[str]:
    return map("\n".join, (lines[span] for span in _spans(len(lines), _BLOCK_LINES)))


def joined(blocks: Iterable[str], separator: str = "\n") -> str:
    """CPython grows a string in place, so this neither copies it all at once nor holds it twice."""
    whole, waiting, chars = "", [], 0
    for block in blocks:
        waiting.append(block)
        # By a share of the whole, in case the system has to copy after all.
        if (chars := chars + len(block)) > max(_BLOCK_CHARS, len(whole) // 8):
            whole += separator.join(waiting)
            waiting, chars = [""], 0
    whole += separator.join(waiting)
    return whole


def lines_in(text: str) -> list[str]:
    if not is_giant(text):
        return text.split("\n")
    return list(chain.from_iterable(block.split("\n") for block in blocks_in(text)))


def slices_of(text: str) -> Iterator[str]:
    """For work that takes each character by itself."""
    return map(text.__getitem__, _spans(len(text), _BLOCK_CHARS))


def utf8_of(text: str, errors: str) -> bytes:
    if not is_giant(text) or text.isascii():
        return text.encode(errors=errors)
    return b"".join(piece.encode(errors=errors) for piece in slices_of(text))


def _spans(length: int, step: int) -> Iterator[slice]:
    for start in range(0, length, step):
        if start:
            between_blocks.get()()
        yield slice(start, start + step)

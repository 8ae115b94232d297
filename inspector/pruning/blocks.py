"""Goes through a giant text in blocks: one call on all of it would hold the GIL for long."""

from collections.abc import Iterator
from itertools import chain

_BLOCK_CHARS = 1 << 18


def blocks_in(text: str, separator: str = "\n") -> Iterator[str]:
    """The separator joins them up to the text again."""
    start = 0
    while (end := text.find(separator, start + _BLOCK_CHARS)) >= 0:
        yield text[start:end]
        start = end + len(separator)
    yield text[start:]


def lines_in(text: str) -> list[str]:
    if len(text) <= _BLOCK_CHARS:
        return text.split("\n")
    return list(chain.from_iterable(block.split("\n") for block in blocks_in(text)))

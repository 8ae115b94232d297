"""Text that remembers where each of its characters lies in the message."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from inspector.model.labels import printable

Offsets = NDArray[np.int64]
Range = tuple[int, int]

LAYOUT = -1
"""Added to arrange the text, such as a bullet or an indent. A passage can run across it."""
FOREIGN = -2
"""Not from this place in the message, so no passage can run across it."""
WRAP = -3
"""A break in a line that is too long for Qt."""

_LONG_LINE = re.compile(r"(?<![^\n])[^\n]{2001,}")
_WRAP_CHARS = 2000
_CRLF = re.compile("\r\n")
# Qt would take the rest for a new paragraph, for a frame's edge, or for a byte order mark.
_STAND_INS = str.maketrans("\x1b\r\u2029\ufdd0\ufdd1\ufeff\ufffe", "␛␍¶\ufffd\ufffd\u2060\ufffd")


@dataclass(frozen=True, slots=True, eq=False)
class Traced:
    text: str
    origins: Offsets
    """For each character, the start and end of what it stands for, or one of the marks above."""

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, span: slice) -> "Traced":
        return Traced(self.text[span], self.origins[span])

    def standing_for(self, text: str) -> "Traced":
        """Other text for all of this, such as a character for its escape."""
        origin = self.origins[0, 0], self.origins[-1, 1]
        return Traced(text, np.full((len(text), 2), origin, dtype=np.int64))

    def collapsed(self, pattern: re.Pattern[str], to: Callable[[str], str]) -> "Traced":
        """This text with one character, or none, in place of each match."""
        spans: list[tuple[int, int, int]] = []

        def collapse(match: re.Match[str]) -> str:
            character = to(match[0])
            spans.append((*match.span(), len(character)))
            return character

        text = pattern.sub(collapse, self.text)
        if not spans:
            return self
        starts, ends, lengths = np.array(spans).T
        origins, steps = self.origins.copy(), np.zeros(len(self) + 1, dtype=np.int64)
        origins[starts, 1] = origins[ends - 1, 1]
        steps[starts + lengths] += 1
        steps[ends] -= 1
        return Traced(text, origins[np.cumsum(steps[:-1]) == 0])

    def lines(self) -> list["Traced"]:
        lines, start = [], 0
        for line in self.text.split("\n"):
            lines.append(Traced(line, self.origins[start : start + len(line)]))
            start += len(line) + 1
        return lines

    def origin_of(self, start: int, end: int) -> Range | None:
        """The stretch of the message that a selection shows, if it shows a single one."""
        while start < end and self.origins[start, 0] < 0 and self.text[start].isspace():
            start += 1
        while start < end and self.origins[end - 1, 0] < 0 and self.text[end - 1].isspace():
            end -= 1
        origins = self.origins[start:end]
        own = origins[origins[:, 0] >= 0]
        if not len(own) or (origins[:, 0] == FOREIGN).any() or (np.diff(own[:, 0]) < 0).any():
            return None
        return int(own[0, 0]), int(own[-1, 1])

    def showing(self, stretches: Iterable[Range]) -> list[list[Range]]:
        """For each stretch of the message, the ranges of this text that show some of it."""
        own = np.flatnonzero(self.origins[:, 0] >= 0)
        order = np.argsort(self.origins[own, 0], kind="stable")
        starts, ends = self.origins[own[order]].T.copy()
        shown = []
        for start, end in stretches:
            ranks = np.sort(order[ends.searchsorted(start, "right") : starts.searchsorted(end)])
            groups = np.split(ranks, np.flatnonzero(np.diff(ranks) > 1) + 1)
            shown.append([(int(own[g[0]]), int(own[g[-1]]) + 1) for g in groups if len(g)])
        return shown

    def unwrapped(self) -> str:
        marks = self.origins[:, 0].tolist()
        return "".join(char for char, mark in zip(self.text, marks, strict=True) if mark != WRAP)


def traced(text: str, offset: int = 0) -> Traced:
    starts = np.arange(offset, offset + len(text), dtype=np.int64)
    return Traced(text, np.column_stack((starts, starts + 1)))


def added(text: str, mark: int = LAYOUT) -> Traced:
    return Traced(text, np.full((len(text), 2), mark, dtype=np.int64))


def joined(pieces: Iterable[Traced], separator: Traced | None = None) -> Traced:
    items = list(pieces)
    if separator:
        items = [each for piece in items for each in (separator, piece)][1:]
    if not items:
        return added("")
    return Traced("".join(i.text for i in items), np.concatenate([i.origins for i in items]))


def displayable(source: Traced) -> Traced:
    """The text without what Qt would change, obey, or take seconds over."""
    unix = source.collapsed(_CRLF, lambda ending: "\n")
    safe = Traced(printable(unix.text.translate(_STAND_INS)), unix.origins)
    breaks = [
        at
        for line in _LONG_LINE.finditer(safe.text)
        for at in range(line.start() + _WRAP_CHARS, line.end(), _WRAP_CHARS)
    ]
    if not breaks:
        return safe
    pieces = (safe[start:end] for start, end in pairwise([0, *breaks, len(safe)]))
    return joined(pieces, added("\n", WRAP))

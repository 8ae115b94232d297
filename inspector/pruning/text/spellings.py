"""The ways that a text can read once its terminal codes, redraws, gutters or escapes are gone.

Pruning and retrieval take those out, which can join up a secret that the file holds in pieces.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property

from inspector.pruning.text.lines import ESCAPE

_JSON_ESCAPE = re.compile(r"\\{1,8}u(?![dD][89a-fA-F])([0-9a-fA-F]{4})")
_LONE_RETURN = re.compile(r"\r(?![\r\n]|\Z)")
_OVERWRITTEN = re.compile(rf"^[^\n]*{_LONE_RETURN.pattern}", re.MULTILINE)
_GUTTER = re.compile(r"(?<=\n) *+\d{1,7}+(?:[→\t]|[:|] )")
# Taking one code out can complete another, and each export takes them out again.
_MOST_ESCAPE_DEPTH = 4


def _nothing(found: re.Match[str]) -> str:
    return ""


def _character(found: re.Match[str]) -> str:
    return chr(int(found[1], 16))


class Reading:
    """A text as it is written."""

    def __init__(self, text: str) -> None:
        self.text = text

    def written_span(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of this reading lies in the text as it is written."""
        return start, end

    def without(
        self, noise: re.Pattern[str], stand_in: Callable[[re.Match[str]], str] = _nothing
    ) -> "Reading":
        """The reading with some noise taken out, which is this very one if it has none."""
        return _Cleaned(self, noise, stand_in) if noise.search(self.text) else self


class _Cleaned(Reading):
    def __init__(
        self, basis: Reading, noise: re.Pattern[str], stand_in: Callable[[re.Match[str]], str]
    ) -> None:
        super().__init__(noise.sub("" if stand_in is _nothing else stand_in, basis.text))
        self._basis, self._noise, self._stand_in = basis, noise, stand_in

    @cached_property
    def _stretches(self) -> tuple[list[int], list[tuple[int, int]]]:
        """Where each stretch starts here, and its first character's span in the basis."""
        starts, spans, removed = [0], [(0, 1)], 0
        for found in self._noise.finditer(self._basis.text):
            starts.append(found.start() - removed)
            spans.append(found.span())
            removed += len(found[0]) - len(self._stand_in(found))
            starts.append(found.end() - removed)
            spans.append((found.end(), found.end() + 1))
        return starts, spans

    def _span_of(self, position: int) -> tuple[int, int]:
        starts, spans = self._stretches
        stretch = bisect_right(starts, position) - 1
        offset = position - starts[stretch]
        return spans[stretch][0] + offset, spans[stretch][1] + offset

    def written_span(self, start: int, end: int) -> tuple[int, int]:
        return self._basis.written_span(self._span_of(start)[0], self._span_of(end - 1)[1])


def readings_of(text: str, *, across_lines: bool = True) -> list[Reading]:
    """Every way in which a text can read.

    The text as written comes first. Only what lies `across_lines` can be split by a gutter.
    """
    readings = list(_without_codes(Reading(text)))
    plain = redrawn = readings[-1]
    if "\r" in plain.text:
        redrawn = plain.without(_OVERWRITTEN)
        readings += [plain.without(_LONE_RETURN), redrawn]
    if across_lines:
        readings += [reading.without(_GUTTER) for reading in dict.fromkeys((plain, redrawn))]
    return list(dict.fromkeys(readings))


def plain_spellings(value: str) -> set[str]:
    """A value as it was found, and without the codes and gutters that were found inside it."""
    *earlier, plain = _without_codes(Reading(value))
    bare = plain.without(_LONE_RETURN).without(_GUTTER)
    return {reading.text for reading in (*earlier, plain, bare)}


def _without_codes(reading: Reading) -> Iterator[Reading]:
    yield reading
    if "\\u" in reading.text:
        yield (reading := reading.without(_JSON_ESCAPE, _character))
    for _ in range(_MOST_ESCAPE_DEPTH):
        if "\x1b" in reading.text:
            yield (reading := reading.without(ESCAPE))

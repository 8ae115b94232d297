"""Line surgery that keeps surviving text exact and marks each gap with its line range."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, compress, count, groupby, islice, repeat
from operator import add, sub
from typing import NamedTuple

from inspector.model.part import Gutter, ToolUse
from inspector.pruning.text.error_lines import is_verdict, lines_naming_errors, located_lines

MARK_OPENING = "[pruned"
ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-B])")
_GUTTER = re.compile(r" *+\d{1,7}+[→\t]")
_LINE_WITH_GUTTER = re.compile(f"\n{_GUTTER.pattern}")
_GUTTER_AND_NUMBER = re.compile(r"(\n *+(\d{1,7}+)[→\t])")
_RUN_MARK = re.compile(r"\[lines (\d{1,7})-(\d{1,7})\]")
_LINE_WITH_RUN_MARK = re.compile(f"\n{_RUN_MARK.pattern}(?=\n)")
_GAP_MARK = re.compile(r"\[pruned lines (\d{1,7})-(\d{1,7})[^\]]*\]")
_COLON_AND_NUMBER = re.compile(r"(\n(\d{1,7}+)[:|] )")
_MOST_LOCATED_SHARE = 0.25
_LEAST_GUTTER_RUN = 4
_MOST_HEADING_LINES = 4


class NumberedLines(NamedTuple):
    """Consecutively numbered lines of a listing."""

    start: int
    """Position in the text's lines."""
    first_number: int
    length: int


def is_stub(text: str) -> bool:
    return text.startswith(f"{MARK_OPENING}:")


def error_line(output: str) -> str:
    """The line that best says what went wrong: a tool's last verdict, else how the output opens."""
    lines = [line for line in without_escapes(output).split("\n") if line.strip()] or [""]
    return next((line for line in reversed(lines) if is_verdict(line)), lines[0])


def without_escapes(text: str) -> str:
    return ESCAPE.sub("", text) if "\x1b" in text else text


def _may_have_gutters(text: str) -> bool:
    return "\t" in text or "→" in text


class _Listing:
    """A text cut at its gutters, with the runs that are long enough to be line numbers."""

    def __init__(self, text: str, gutter: re.Pattern[str] = _GUTTER_AND_NUMBER) -> None:
        pieces = gutter.split(f"\n{text}")
        self._opening, self._gutters, self._rests = pieces[0], pieces[1::3], pieces[3::3]
        self.runs: dict[int, NumberedLines] = {}
        """By the position of its first gutter among the gutters."""
        # Listings run to millions of lines, so no Python statement is spent on each.
        plain_lines = accumulate(map(str.count, (self._opening, *self._rests), repeat("\n")))
        offsets = map(sub, map(int, pieces[2::3]), count())
        first = 0
        for (offset, plain), group in groupby(zip(offsets, plain_lines, strict=False)):
            if (length := len(list(group))) >= _LEAST_GUTTER_RUN:
                self.runs[first] = NumberedLines(first + plain, first + offset, length)
            first += length

    def without_gutters(self) -> str:
        gutters = self._gutters.copy()
        for first, (_, number, length) in self.runs.items():
            gutters[first : first + length] = ["\n"] * length
            gutters[first] = f"\n[lines {number}-{number + length - 1}]\n"
        return (self._opening + "".join(map(add, gutters, self._rests)))[1:]


def unnumbering(tool: ToolUse | None) -> Callable[[str], str] | None:
    """What removes a tool's line numbers. In any other output, a leading number may be data."""
    if tool is None or tool.gutter is None:
        return None
    return without_gutters if tool.gutter is Gutter.TAB else _without_colon_gutters


def without_gutters(text: str) -> str:
    """States each run's range once, in place of a number on every line."""
    return _without(_GUTTER_AND_NUMBER, text) if _may_have_gutters(text) else text


def _without_colon_gutters(text: str) -> str:
    return _without(_COLON_AND_NUMBER, text)


def _without(gutter: re.Pattern[str], text: str) -> str:
    if is_unnumbered(text):
        return text
    listing = _Listing(text, gutter)
    return listing.without_gutters() if listing.runs else text


def is_unnumbered(text: str) -> bool:
    """Whether a listing has had its gutters replaced by their range.

    Once a listing has lost its gutters, a number that opens a line is the file's own.
    """
    return "[lines " in text and bool(_RUN_MARK.match(text) or _LINE_WITH_RUN_MARK.search(text))


def bare_line(line: str) -> str:
    gutter = _GUTTER.match(line)
    return line[gutter.end() :] if gutter else line


def bare_lines(text: str) -> list[str]:
    if not _may_have_gutters(text):
        return text.split("\n")
    return _LINE_WITH_GUTTER.sub("\n", f"\n{text}").split("\n")[1:]


def listed_range(text: str) -> tuple[int, int] | None:
    """The file's lines that a read without gutters shows, if they are one unbroken run."""
    marks = _LINE_WITH_RUN_MARK.findall(f"\n{text}\n")
    if len(marks) != 1 or MARK_OPENING in text:
        return None
    return int(marks[0][0]), int(marks[0][1])


class _Numbering:
    """The lines that each line stands for: the file's in a listing, else its own."""

    def __init__(self, lines: Sequence[str]) -> None:
        text = "\n".join(lines)
        is_numbered = _may_have_gutters(text) and not is_unnumbered(text)
        runs = _Listing(text).runs.values() if is_numbered else ()
        self._spans = {run.start: (run.first_number,) * 2 for run in runs}
        self.run_marks: dict[int, int] = {}
        """By its position, the last line of the file that each covers."""
        has_marks = "[lines " in text or MARK_OPENING in text
        for position in [n for n, line in enumerate(lines) if line[:1] == "["] if has_marks else ():
            if run := _RUN_MARK.fullmatch(lines[position]):
                self._spans[position] = int(run[1]), int(run[1]) - 1
                self.run_marks[position] = int(run[2])
            elif gap := _GAP_MARK.fullmatch(lines[position]):
                self._spans[position] = int(gap[1]), int(gap[2])
        self._spans.setdefault(0, (1, 1))
        self._stated = sorted(self._spans)

    def span_of(self, position: int) -> tuple[int, int]:
        """The first and the last line that a line stands for."""
        stated = self._stated[bisect_right(self._stated, position) - 1]
        number = self._spans[stated][1] + position - stated
        return self._spans.get(position, (number, number))

    def range_of(self, start: int, end: int) -> tuple[int, int]:
        """The lines that a gap stands for. A tool's words after a listing are not the file's."""
        first, last = self.span_of(start)[0], self.span_of(end - 1)[1]
        marks = (listed for at, listed in reversed(self.run_marks.items()) if at < start)
        listed = next(marks, last)
        return first, min(last, listed) if first <= listed else last


def keep_lines(lines: Sequence[str], kept: Sequence[bool], why: str = "", ref: str = "") -> str:
    """Joins the kept lines, with a mark for each gap. `ref` goes into the first mark."""
    numbering, stays = _Numbering(lines), list(kept)
    # A run's mark always stays, so that a gap never spans two numberings.
    for position in numbering.run_marks:
        stays[position] = True
    # So does a heading, which a gap would give the numbers of the file's first lines.
    if (heading := next(iter(numbering.run_marks), 0)) <= _MOST_HEADING_LINES:
        stays[:heading] = [True] * heading
    output: list[str] = []
    end = 0
    for keep, group in groupby(stays):
        start, end = end, end + len(list(group))
        span = lines[start:end]
        if not keep:
            first, last = numbering.range_of(start, end)
            mark = f"[pruned lines {first}-{last}{why}{ref}]"
            if sum(map(len, span)) > len(mark):
                span, ref = [mark], ""
        output += span
    return "\n".join(output)


def head_and_tail(text: str, kept_chars: int, most_error_lines: int = 0, ref: str = "") -> str:
    """Keeps whole lines from both ends, and the error lines between them."""
    if len(text) <= kept_chars:
        return text
    head_chars, tail_chars = kept_chars * 3 // 5, kept_chars * 2 // 5
    lines = text.split("\n")
    head, tail = _lines_within(lines, head_chars), _lines_within(lines[::-1], tail_chars)
    middle = range(head, max(head, len(lines) - tail))
    kept = [True] * head + [False] * len(middle) + [True] * (len(lines) - middle.stop)
    if most_error_lines:
        errors = (
            n for n in _error_lines(text, middle) if not kept[n] and len(lines[n]) <= head_chars
        )
        for position in islice(errors, most_error_lines):
            kept[position] = True
    if sum(len(line) + 1 for line in compress(lines, kept)) > kept_chars // 4:
        return keep_lines(lines, kept, ref=ref)
    # Lines too long to keep whole, as in minified JSON.
    cut = len(text) - head_chars - tail_chars
    return (
        f"{text[:head_chars]}\n[pruned {cut:,} characters{ref}]\n{text[len(text) - tail_chars :]}"
    )


def _error_lines(text: str, middle: range) -> Iterator[int]:
    """The positions of the error lines in the middle of a text.

    Those that name an error come first, then those that only point at a place in a file.
    """
    plain = without_escapes(text)
    yield from (n for n in lines_naming_errors(plain) if n in middle)
    # Where most lines have that shape, they are the hits of a search.
    most = int(len(middle) * _MOST_LOCATED_SHARE)
    located = list(islice((n for n in located_lines(plain) if n in middle), most + 1))
    yield from located if len(located) <= most else ()


def _lines_within(lines: Sequence[str], chars: int) -> int:
    for fitting, line in enumerate(lines):
        chars -= len(line) + 1
        if chars < 0:
            return fitting
    return len(lines)

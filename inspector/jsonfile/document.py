"""Turns a file's bytes into JSON records, whether it holds one value or one to a line."""

import io
import json
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from inspector import limits
from inspector.errors import InspectorError
from inspector.jsonfile.input import as_utf8
from inspector.jsonfile.open_log import Fetch, OpenLog
from inspector.jsonfile.records import Records
from inspector.jsonfile.split_value import SplitValue, split
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    TooDeepError,
    dumps,
    is_json,
    parse,
    parse_from,
    share_strings,
)
from inspector.model.faults import Fault, FaultKind
from inspector.model.progress import Progress, no_progress

# Joining files leaves byte-order marks between records, and a crash leaves zeros.
_FILLER = re.compile(r"[\s\ufeff\0]*")
_LINE = re.compile(rb"\S[^\n]*")
_LINES_PROBED = 200
_LONGEST_FIRST_LINE = 128 * limits.MIB
# A code fence, a comment, or what a command printed ahead of its JSON.
_BANNER = re.compile(r"\s*+(?:[^\[{\s][^\n]{0,200}\n\s*+){1,5}(?=[\[{])")
_CLOSING_FENCE = re.compile(r"```\s*")
_BYTES_PER_REPORT, _PIECES_PER_REPORT = 1 << 19, 64
_MOST_LINE_WARNINGS = 20


@dataclass(frozen=True, slots=True)
class Keeping:
    """How to hold less of what is parsed."""

    lighten: Callable[[JsonObject, Fetch], None] | None = None
    """Takes from each record of a log what can be fetched again."""
    known: dict[str, str] = field(default_factory=dict)
    """Strings that are in memory already."""

    def shared(self, value: Any) -> Any:
        return share_strings(value, self.known) if self.known else value


@dataclass(frozen=True, slots=True)
class ReadOptions:
    path: Path | None = None
    """Where the file lies, for a format whose files point into their neighbours."""
    format: str | None = None
    conversation: int = 0
    """Which one to read, from 0, in a file that holds several."""
    relink: bool = False
    """Bridge broken parent links, so that the history behind them is live again."""
    leaf: str | None = None
    """The record at which a running agent stands. After a rewind, its file does not tell."""


@dataclass(slots=True)
class Document:
    """A file's records, as spelt and as parsed. Paths into it start with a record's position."""

    records: Records = field(default_factory=Records)
    values: list[Any] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    file_faults: list[Fault] = field(default_factory=list)
    """Lines that could not be read. The registry adds these and the warnings to the session."""
    options: ReadOptions = field(default_factory=ReadOptions)
    is_expendable: bool = False
    """Nothing reads the values after the reader, which may so empty each to make room for parts."""

    def add(self, raw: bytes | SplitValue, value: Any, line: int, start: int | None = None) -> None:
        self.records.append(raw, start)
        self.values.append(value)
        self.lines.append(line)


def load_document(data: bytes, progress: Progress = no_progress) -> Document:
    """Reads a file's bytes. Raises InspectorError with a clause that can follow its name."""
    data = as_utf8(data)
    if long := _as_long_value(OpenLog.in_memory(data), len(data), Keeping(), progress):
        return long
    first_line = _LINE.search(data)
    if first_line is None:
        raise InspectorError("it is empty")
    _check_length(first_line.end() - first_line.start(), "its first line")
    if _LINE.search(data, first_line.end()):
        if is_json(first_line[0]):
            return _by_line(data, progress)
    else:
        # The one line may be huge, so it is not parsed just to see whether it can be.
        with suppress(ValueError):
            raw, document = first_line[0].rstrip(), Document()
            document.add(raw, parse(raw), data.count(b"\n", 0, first_line.start()) + 1)
            return document
    # Either the first of many lines is torn, or this is JSON that runs over lines.
    is_log = _looks_like_log(data)
    if is_log and len(data) > limits.RECORD_BYTES:
        return _by_line(data, progress)
    _check_length(len(data), "it is not one record to a line, and")
    try:
        return _as_sequence(data, tolerant=not is_log)
    except ValueError as error:
        if is_log and (document := _by_line(data, progress)).values:
            return document
        raise InspectorError(_why_not_json(data, error)) from None


def load_log(
    log: OpenLog, size_bytes: int, keeping: Keeping, progress: Progress, *, is_growing: bool
) -> Document | None:
    """Reads as `load_document` does, but leaves the records on disk.

    None unless it is a log, or one sound value, in UTF-8 without a byte-order mark.
    """
    if not _opens_with_a_record(log, size_bytes):
        return _as_long_value(log, size_bytes, keeping, progress)
    lines = log.lines(size_bytes)
    if is_growing:
        lines = (line for line in lines if line.endswith(b"\n") or is_json(line))
    return _from_lines(Document(Records(log=log)), lines, size_bytes, progress, keeping)


def _opens_with_a_record(log: OpenLog, size_bytes: int) -> bool:
    """Whether its first line is a record, and more follows."""
    first = next(log.lines(min(size_bytes, _LONGEST_FIRST_LINE)), b"")
    has_more = bool(log.stretch(len(first), _BYTES_PER_REPORT).strip())
    return has_more and first.endswith(b"\n") and is_json(first)


def without_torn_end(data: bytes) -> bytes:
    """A log of one record to a line, less the line that its agent is still writing."""
    end = data.rfind(b"\n") + 1
    is_torn = 0 < end < len(data) and not is_json(data[end:])
    return data[:end] if is_torn and is_json(data[: data.index(b"\n")]) else data


def unwrapped(document: Document) -> Document | None:
    """The records of a log that was saved as one array, as `jq --slurp` does."""
    if len(document.values) != 1 or not isinstance(document.values[0], list):
        return None
    values = document.values[0]
    records = Records(dumps(value).encode() for value in values)
    return replace(document, records=records, values=values, lines=list(range(1, len(values) + 1)))


def _check_length(size_bytes: int, what: str) -> None:
    if size_bytes > limits.RECORD_BYTES:
        limit = limits.size_in_words(limits.RECORD_BYTES)
        raise InspectorError(f"{what} is over the limit of {limit} for one record")


def _looks_like_log(data: bytes) -> bool:
    spans = [line.span() for line in islice(_LINE.finditer(data), _LINES_PROBED)]
    whole = sum(
        data.startswith(b"{", start) and data.endswith((b"}", b"}\r"), start, end)
        for start, end in spans
    )
    return whole * 2 >= len(spans)


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _as_long_value(
    log: OpenLog, size_bytes: int, keeping: Keeping, progress: Progress
) -> Document | None:
    """Reads one long value in pieces. None for all else, which the caller mends or explains."""

    def keep(value: Any, number: int) -> Any:
        if number % _PIECES_PER_REPORT == 0:
            progress("Reading", number / len(record.pieces))
        return keeping.shared(value)

    if not 2 * limits.PIECE_BYTES < size_bytes <= limits.RECORD_BYTES:
        return None
    try:
        record = split(log, size_bytes)
        value = record.value_of(record.shape, keep)
    except ValueError:
        return None
    (document := Document()).add(record, value, record.line)
    return document


def _by_line(data: bytes, progress: Progress) -> Document:
    return _from_lines(Document(), io.BytesIO(data), len(data), progress, Keeping())


def _from_lines(
    document: Document,
    lines: Iterable[bytes],
    size_bytes: int,
    progress: Progress,
    keeping: Keeping,
) -> Document:
    start = reported = 0
    for number, line in enumerate(lines, 1):
        if start - reported >= _BYTES_PER_REPORT:
            progress("Reading", (reported := start) / size_bytes)
        if len(line) > limits.RECORD_BYTES:
            _check_length(len(line) - line.endswith(b"\n"), f"line {number}")
        if raw := line.strip():
            try:
                value = parse(raw)
            except ValueError:
                _salvage(document, raw, number, is_last=not line.endswith(b"\n"))
            else:
                if keeping.lighten and isinstance(value, dict):
                    keeping.lighten(value, partial(_fetch, document.records, len(document.records)))
                document.add(raw, keeping.shared(value), number, start + line.index(raw[:1]))
        start += len(line)
    if (extra := len(document.warnings) - _MOST_LINE_WARNINGS) > 1:
        document.warnings[_MOST_LINE_WARNINGS:] = [f"{extra:,} more lines have such faults."]
    return document


def _fetch(records: Records, position: int, path: JsonPath) -> Any:
    return records.value_at((position, *path))


def _salvage(document: Document, raw: bytes, line: int, *, is_last: bool) -> None:
    """Reads a line that holds stray bytes or several records, as far as it is whole."""
    found = 0
    try:
        for record, value, _ in _values(raw.decode(errors="replace")):
            if not isinstance(value, dict):
                raise ValueError
            document.add(record.encode(), value, line)
            found += 1
    except TooDeepError as error:
        raise InspectorError(f"line {line} is {error}") from None
    except ValueError:
        if len(document.file_faults) >= limits.BROKEN_LINES:
            raise InspectorError(f"over {limits.BROKEN_LINES:,} of its lines are broken") from None
        state = "is cut off (the agent may still be writing)" if is_last else "is not valid JSON"
        skipped = "the rest of it was" if found else "it was"
        document.warnings.append(f"Line {line} {state}; {skipped} skipped.")
        document.file_faults.append(Fault(FaultKind.TORN_LINE, f"Line {line} {state}", line=line))
        return
    if b"\0" in raw or (found == 1 and raw.startswith(BOM_UTF8)):
        what = f"Line {line} has stray bytes outside any record"
        document.warnings.append(f"{what}; they were skipped.")
        document.file_faults.append(Fault(FaultKind.TORN_LINE, what, line=line))
    elif found > 1:
        document.warnings.append(f"Line {line} holds {found} records; all were read.")
        what = f"Line {line} holds {found} records"
        document.file_faults.append(Fault(FaultKind.TORN_LINE, what, line=line))
    if not _is_utf8(raw):
        document.warnings.append(f"Line {line} has bytes that are not UTF-8; they were replaced.")


def _as_sequence(data: bytes, *, tolerant: bool) -> Document:
    """Reads one value over many lines, or a run of pretty-printed records."""
    document, text = Document(), data.decode(errors="replace")
    if "\ufffd" in text and not _is_utf8(data):
        document.warnings.append("The file has bytes that are not UTF-8; they were replaced.")
    banner = _BANNER.match(text) if tolerant else None
    if banner:
        document.warnings.append("The text ahead of the JSON was skipped.")
    values: list[tuple[str, Any, int]] = []
    try:
        values.extend(_values(text, banner.end() if banner else 0))
    except json.JSONDecodeError as error:
        if not (tolerant and values):
            raise
        if _is_cut_off(error):
            what = f"Line {error.lineno} is cut off"
            document.warnings.append(f"{what}; the last record was skipped.")
            document.file_faults.append(Fault(FaultKind.TORN_LINE, what, line=error.lineno))
        elif not _CLOSING_FENCE.fullmatch(text, error.pos):
            raise
    line, counted_to = 1, 0
    for record, value, start in values:
        line += text.count("\n", counted_to, start)
        counted_to = start
        # An agent reads one record to a line, so that is how a run of them is written back.
        folded = len(values) > 1 and "\n" in record
        document.add((dumps(value) if folded else record).encode(), value, line)
    return document


def _values(text: str, position: int = 0) -> Iterator[tuple[str, Any, int]]:
    while (filler := _FILLER.match(text, position)) and (start := filler.end()) < len(text):
        value, position = parse_from(text, start)
        yield text[start:position], value, start


def _is_cut_off(error: json.JSONDecodeError) -> bool:
    return error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")


def _why_not_json(data: bytes, error: ValueError) -> str:
    if data.lstrip()[:1] not in b"[{":
        return "it is not JSON, so it is not a session"
    if not isinstance(error, json.JSONDecodeError):
        return f"its JSON is {error}"
    if _is_cut_off(error):
        return f"its JSON is cut off at line {error.lineno}"
    return f"its JSON is broken at line {error.lineno}, column {error.colno} ({error.msg})"

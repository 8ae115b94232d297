"""A JSON value that is too long to parse or patch at once, and so is handled in pieces.

A parser holds the GIL, which stalls the window, and needs several times its input in memory.
The pieces stay in the file. What lies between them is the frame: the value's own text, with a
numbered stand-in for each piece. The frame is patched like any other JSON.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from inspector import limits
from inspector.formats.common.json_values import JsonPath, parse
from inspector.formats.common.open_log import OpenLog, Place, set_aside
from inspector.formats.common.patcher import Patch, end_of_value, patched_record

# No JSON holds a bare zero byte, so nothing else in a frame or a patch can be taken for these.
_STAND_IN = re.compile(r'"\0(\d+)"')
_SPACE = re.compile(r"[ \t\r\n]*")
_OPENING = re.compile(r'\{\s{0,80}"\w{1,40}"')
# Beyond these, pieces cost more than they save: in a long list of numbers, for one.
_DEEPEST, _FREE_PIECES, _LEAST_MEAN_BYTES = 16, 10_000, 100
# A small window stays in the processor's cache, and needs no fresh memory.
_USUAL_PIECE_BYTES = 1 << 14

Shape = int | list["Shape"] | dict[str, "Shape"]
"""The frame when parsed, with the number of each piece."""

OnPiece = Callable[[Any, int], Any]
"""Given a parsed piece and how far the file has been read; returns what to keep of it."""


@dataclass(frozen=True, slots=True)
class LongRecord:
    log: OpenLog
    frame: str
    shape: Shape
    pieces: list[bytes | Place]

    def piece(self, number: int) -> bytes:
        return self.log.read(self.pieces[number])

    def holder_of(self, path: JsonPath) -> tuple[Shape, JsonPath]:
        """As far along a path as the frame goes, and the rest of the path."""
        shape = self.shape
        for depth, step in enumerate(path):
            if (member := _member(shape, step)) is None:
                return (shape if isinstance(shape, int) else {}), path[depth:]
            shape = member
        return shape, ()

    def value_of(self, shape: Shape) -> Any:
        if isinstance(shape, int):
            return parse(self.piece(shape))
        if isinstance(shape, list):
            return list(map(self.value_of, shape))
        return {key: self.value_of(member) for key, member in shape.items()}

    def patched(self, patch: Patch) -> Iterator[bytes]:
        edits = dict(_edits_within_pieces(self.shape, patch))
        frame, done = patch.apply(self.frame), 0
        for stand_in in _STAND_IN.finditer(frame):
            yield frame[done : stand_in.start()].encode(errors="backslashreplace")
            raw = self.piece(number := int(stand_in[1]))
            yield patched_record(raw, edits[number]) if number in edits else raw
            done = stand_in.end()
        yield frame[done:].encode(errors="backslashreplace")


def _member(shape: Shape, step: str | int) -> Shape | None:
    if isinstance(shape, list):
        return shape[step] if isinstance(step, int) and step < len(shape) else None
    return shape.get(step) if isinstance(shape, dict) and isinstance(step, str) else None


def _edits_within_pieces(shape: Shape, patch: Patch) -> Iterator[tuple[int, Patch]]:
    if isinstance(shape, int) and patch.children:
        yield shape, patch
    for step, child in patch.children.items():
        if (member := _member(shape, step)) is not None:
            yield from _edits_within_pieces(member, child)


def read_in_pieces(
    log: OpenLog, start: int, end: int, on_piece: OnPiece
) -> tuple[LongRecord, Any, int] | None:
    """The one value in a stretch of a file, parsed too, and the line breaks ahead of it.

    None when there is anything else to it, for the caller to mend or explain.
    """
    scanner = _Scanner(log, start, end, on_piece)
    try:
        breaks = scanner.space().count("\n")
        shape, value = scanner.value(0)
        scanner.space()
    except (ValueError, RecursionError):
        return None
    if scanner.position < end:
        return None
    return LongRecord(log, "".join(scanner.frame), shape, scanner.pieces), value, breaks


class _Scanner:
    def __init__(self, log: OpenLog, start: int, end: int, on_piece: OnPiece) -> None:
        self._log, self._end, self._on_piece = log, end, on_piece
        self.position = self._start = self._window_start = start
        self.frame: list[str] = []
        self.pieces: list[bytes | Place] = []
        self._window, self._text = b"", ""
        self._first_look = min(_USUAL_PIECE_BYTES, limits.PIECE_BYTES)

    def _look_ahead(self, length: int) -> int:
        """Returns the present position within the window."""
        if self._window_start + len(self._window) < min(self.position + length, self._end):
            self._window_start = self.position
            length = min(length + limits.PIECE_BYTES // 8, self._end - self.position)
            self._window = self._log.stretch(self.position, length)
            if len(self._window) < length:
                raise ValueError("the file has shrunk")
            # One character to a byte. It only serves to find where a value ends.
            self._text = self._window.decode("latin-1")
        return self.position - self._window_start

    def _is_at_the_end(self) -> bool:
        return self._window_start + len(self._window) >= self._end

    def _next_character(self) -> str:
        at = self._look_ahead(1)
        return self._text[at : at + 1]

    def space(self) -> str:
        found = ""
        while True:
            at = self._look_ahead(1)
            if not (space := _SPACE.match(self._text, at)) or not space[0]:
                return found
            self.position += len(space[0])
            found += space[0]

    def _passes(self, mark: str) -> bool:
        """Over any space, and then over the mark with its space if that is next."""
        self.frame.append(self.space())
        if self._next_character() != mark:
            return False
        self.position += 1
        self.frame.append(mark if mark in "]}" else mark + self.space())
        return True

    def _next_piece(self) -> bytes:
        """Nothing for an array or object that is too long for a piece."""
        length = self._first_look
        while True:
            at = self._look_ahead(length)
            try:
                end = end_of_value(self._text, at)
            except ValueError:
                if length >= limits.PIECE_BYTES and self._text.startswith(("[", "{"), at):
                    return b""
                if not self._text.startswith(("[", "{", '"'), at) or self._is_at_the_end():
                    raise
                length *= 4
            else:
                self.position += end - at
                return self._window[at:end]

    def _guessed_piece(self, depth: int) -> tuple[bytes, Any] | None:
        """Saves the scan where the next object opens as this one does. Parsing proves the guess."""
        at = self._look_ahead(self._first_look)
        if not (self.frame and (opening := _OPENING.match(self._text, at))):
            return None
        end = self._text.find(f"}}{self.frame[-1]}{opening[0]}", at, at + limits.PIECE_BYTES) + 1
        if not end:
            return None
        try:
            parsed = parse(raw := self._window[at:end], depth)
        except ValueError:
            return None
        self.position += len(raw)
        return raw, parsed

    def value(self, depth: int) -> tuple[Shape, Any]:
        start, number = self.position, len(self.pieces)
        if depth > _DEEPEST or (number - _FREE_PIECES) * _LEAST_MEAN_BYTES > start - self._start:
            raise ValueError("not worth it")
        if guessed := self._guessed_piece(depth):
            raw, parsed = guessed
        elif raw := self._next_piece():
            parsed = parse(raw, depth)
        else:
            return self._array(depth + 1) if self._passes("[") else self._object(depth + 1)
        self.pieces.append(set_aside(raw, start))
        self.frame.append(f'"\0{number}"')
        return number, self._on_piece(parsed, self.position)

    def _members(self, closing: str) -> Iterator[None]:
        """Stops at the start of each."""
        if self._passes(closing):
            return
        yield
        while self._passes(","):
            yield
        if not self._passes(closing):
            raise ValueError("not closed")

    def _array(self, depth: int) -> tuple[Shape, Any]:
        members = [self.value(depth) for _ in self._members("]")]
        return [shape for shape, _ in members], [value for _, value in members]

    def _object(self, depth: int) -> tuple[Shape, Any]:
        self._passes("{")
        shapes: dict[str, Shape] = {}
        values = {}
        for _ in self._members("}"):
            key = parse(spelling := self._next_piece())
            self.frame.append(spelling.decode())
            # A patch must also reach a value that a repeated key hides, and a shape has none.
            if not isinstance(key, str) or key in shapes or not self._passes(":"):
                raise ValueError("no usable key")
            shapes[key], values[key] = self.value(depth)
        return shapes, values

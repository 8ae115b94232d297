"""Cuts a long JSON value into pieces that are quick to parse, and the frame between them."""

import re
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from inspector import limits
from inspector.jsonfile.open_log import Extent, OpenLog, set_aside
from inspector.jsonfile.patcher import end_of_value
from inspector.jsonfile.values import parse

# No JSON holds a bare zero byte, so nothing else in a frame or a patch can be taken for these.
STAND_IN = re.compile(r'"\0(\d+)"')
_SPACE = re.compile(rb"[ \t\r\n]*")
_OPENING = re.compile(rb'\{\s{0,80}"\w{1,40}"')
# It parts no escape, no pair of surrogates and no character's bytes.
_LAST_CUT_IN_STRING = re.compile(
    rb".*(?:[^\\](?=\\(?:[^u]|u[^dD]|u.[^c-fC-F]))|[^\\]{6}(?=[^\\\x80-\xbf]))", re.DOTALL
)
# Beyond these, pieces cost more than they save: in a long list of numbers, for one.
_DEEPEST, _FREE_PIECES, _LEAST_MEAN_BYTES = 16, 10_000, 100
# A wrong guess costs a search of a whole piece's length.
_FREE_GUESSES, _PIECES_PER_WRONG_GUESS = 100, 10
# A small window stays in the processor's cache, and needs no fresh memory.
_USUAL_PIECE_BYTES, _LONGEST_KEY_BYTES = 1 << 14, 1 << 12

Shape = int | list["Shape"] | dict[str, "Shape"]
"""The frame when parsed, with the number of each piece."""

OnPiece = Callable[[Any, int], Any]
"""Given a parsed piece and how far the file has been read; returns what to keep of it."""


def stand_in_for(number: int) -> str:
    return f'"\0{number}"'


class Scanner:
    """Its methods raise ValueError for all that is not plain, sound JSON."""

    def __init__(
        self, log: OpenLog, start: int, end: int, on_piece: OnPiece, *, skims: bool
    ) -> None:
        """One that `skims` gives only the opening of each long string."""
        self._log, self._end, self._on_piece, self._skims = log, end, on_piece, skims
        self.position = self._start = self._window_start = start
        self.frame: list[str] = []
        self.pieces: list[bytes | Extent] = []
        self._window = b""
        self._first_look = min(_USUAL_PIECE_BYTES, limits.PIECE_BYTES)
        self._wrong_guesses = self._checksum = 0

    def _look_ahead(self, length: int) -> int:
        """Returns the present position within the window."""
        if self._window_start + len(self._window) < min(self.position + length, self._end):
            self._window_start = self.position
            length = min(length + limits.PIECE_BYTES // 4, self._end - self.position)
            self._window = self._log.stretch(self.position, length)
            if len(self._window) < length:
                raise ValueError("the file has shrunk")
        return self.position - self._window_start

    def _ahead(self, length: int) -> bytes:
        at = self._look_ahead(length)
        return self._window[at : at + length]

    def space(self) -> str:
        found = ""
        while True:
            at = self._look_ahead(1)
            if not (space := _SPACE.match(self._window, at)) or not space[0]:
                return found
            self.position += len(space[0])
            found += space[0].decode()

    def _passes(self, mark: str) -> bool:
        """Over any space, and then over the mark with its space if that is next."""
        self.frame.append(self.space())
        if self._ahead(1) != mark.encode():
            return False
        self.position += 1
        self.frame.append(mark if mark in "]}" else mark + self.space())
        return True

    def _next_piece(self) -> bytes:
        """Nothing for an array, object or string that is too long for a piece."""
        length = self._first_look
        while True:
            stretch = self._ahead(length)
            is_all, is_enclosed = len(stretch) < length, stretch.startswith((b"[", b"{", b'"'))
            try:
                # A number that the stretch cuts short would pass for whole.
                end = _end_of_value(stretch if is_enclosed else self._ahead(_USUAL_PIECE_BYTES))
            except ValueError:
                if is_all or not is_enclosed:
                    raise
                if length >= limits.PIECE_BYTES:
                    return b""
                length *= 4
            else:
                raw = self._ahead(end)
                self.position += end
                return raw

    def value(self, depth: int) -> tuple[Shape, Any]:
        if depth > _DEEPEST:
            raise ValueError("not worth it")
        start = self.position
        if raw := self._next_piece():
            return self._keep(set_aside(raw, start), parse(raw, depth))
        if self._ahead(1) == b'"':
            return self._keep(*self._long_string())
        return self._array(depth + 1) if self._passes("[") else self._object(depth + 1)

    def _keep(self, piece: bytes | Extent, parsed: Any) -> tuple[Shape, Any]:
        number = len(self.pieces)
        if (number - _FREE_PIECES) * _LEAST_MEAN_BYTES > self.position - self._start:
            raise ValueError("not worth it")
        self.pieces.append(piece)
        self.frame.append(stand_in_for(number))
        return number, self._on_piece(parsed, self.position)

    def _long_string(self) -> tuple[Extent, str]:
        start, self._checksum = self.position, zlib.crc32(b'"')
        self.position += 1
        stretches = self._stretches_of_string()
        text = "".join(map(parse, islice(stretches, 1 if self._skims else None)))
        deque(stretches, maxlen=0)
        return Extent(start, self.position - start, self._checksum), text

    def _stretches_of_string(self) -> Iterator[bytes]:
        """Each as a string of its own."""
        length = 4 * self._first_look
        while self.position < self._end:
            stretch = self._ahead(length)
            if len(stretch) == length:
                if not (safe := _LAST_CUT_IN_STRING.match(stretch)):
                    length *= 2
                    continue
                stretch = safe[0]
            quoted = b'"%b"' % stretch
            end = _end_of_value(quoted)
            read = stretch[: end - 1]
            self._checksum = zlib.crc32(read, self._checksum)
            self.position += len(read)
            yield quoted[:end]
            if end < len(quoted):
                return
        raise ValueError("not closed")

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
        members: list[tuple[Shape, Any]] = []
        for _ in self._members("]"):
            if members:
                members += self._guessed_members(self.frame[-1], depth)
            members.append(self.value(depth))
        return [shape for shape, _ in members], [value for _, value in members]

    def _guessed_members(self, separator: str, depth: int) -> Iterator[tuple[Shape, Any]]:
        """Saves the scan while each object is followed by a like one. Parsing proves the guess."""
        at = self._look_ahead(self._first_look)
        opening = _OPENING.match(self._window, at)
        allowed = _FREE_GUESSES + len(self.pieces) // _PIECES_PER_WRONG_GUESS
        if not opening or self._wrong_guesses > allowed:
            return
        # Indentation tells the depth, and so is enough.
        boundary = b"}" + separator.encode() + (b"{" if "\n " in separator else opening[0])
        while raw := self._up_to(boundary):
            try:
                parsed = parse(raw, depth)
            except ValueError:
                break
            piece = set_aside(raw, self.position)
            self.position += len(raw) + len(separator)
            yield self._keep(piece, parsed)
            self.frame.append(separator)
        self._wrong_guesses += 1

    def _up_to(self, boundary: bytes) -> bytes:
        """With its first byte. Nothing if it does not come within the length of a piece."""
        at = begin = self.position - self._window_start
        while (end := self._window.find(boundary, begin, at + limits.PIECE_BYTES)) < 0:
            searched = len(self._window) - at
            if searched >= limits.PIECE_BYTES or self.position + searched >= self._end:
                return b""
            at = self._look_ahead(searched + 1)
            begin = at + max(0, searched - len(boundary))
        return self._window[at : end + 1]

    def _object(self, depth: int) -> tuple[Shape, Any]:
        self._passes("{")
        shapes: dict[str, Shape] = {}
        values = {}
        for _ in self._members("}"):
            key = parse(spelling := self._key())
            self.frame.append(spelling.decode())
            # A patch must also reach a value that a repeated key hides, and a shape has none.
            if not isinstance(key, str) or key in shapes or not self._passes(":"):
                raise ValueError("no usable key")
            shapes[key], values[key] = self.value(depth)
        return shapes, values

    def _key(self) -> bytes:
        spelling = self._ahead(_end_of_value(self._ahead(_LONGEST_KEY_BYTES)))
        self.position += len(spelling)
        return spelling


def _end_of_value(stretch: bytes) -> int:
    # One character to a byte.
    return end_of_value(stretch.decode("latin-1"), 0)

"""A JSON value that is too long to parse or patch at once, and so is handled in pieces.

A parser holds the GIL, which stalls the window, and needs several times its input in memory.
The pieces stay in the file. What lies between them is the frame: the value's own text, with a
numbered stand-in for each piece. The frame is patched like any other JSON.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from inspector import limits
from inspector.jsonfile.open_log import Extent, OpenLog
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.pieces import STAND_IN, OnPiece, Scanner, Shape
from inspector.jsonfile.values import JsonPath, parse


@dataclass(frozen=True, slots=True)
class LongRecord:
    log: OpenLog
    frame: str
    shape: Shape
    pieces: list[bytes | Extent]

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
        for stand_in in STAND_IN.finditer(frame):
            yield frame[done : stand_in.start()].encode(errors="backslashreplace")
            if (number := int(stand_in[1])) in edits:
                yield _patched_whole(self.piece(number), edits[number])
            else:
                yield self.piece(number)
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
    log: OpenLog, start: int, end: int, on_piece: OnPiece, *, skims: bool = False
) -> tuple[LongRecord, Any, int] | None:
    """The one value in a stretch of a file, parsed too, and the line breaks ahead of it.

    None when there is anything else to it, for the caller to mend or explain.
    """
    scanner = Scanner(log, start, end, on_piece, skims=skims)
    try:
        breaks = scanner.space().count("\n")
        shape, value = scanner.value(0)
        scanner.space()
    except (ValueError, RecursionError):
        return None
    if scanner.position < end:
        return None
    return LongRecord(log, "".join(scanner.frame), shape, scanner.pieces), value, breaks


def is_long(size_bytes: int) -> bool:
    return size_bytes > 2 * limits.PIECE_BYTES


def parse_record(raw: bytes, *, skims: bool = False) -> Any:
    """As `parse`, but other threads run meanwhile. If it `skims`, giant strings are cut short."""
    found = _in_pieces(raw, skims=skims)
    return found[1] if found else parse(raw)


def parse_text(text: str) -> Any:
    return (
        parse_record(text.encode(errors="backslashreplace")) if is_long(len(text)) else parse(text)
    )


def patched_record(raw: bytes, patch: Patch) -> bytes:
    found = _in_pieces(raw, skims=True)
    return b"".join(found[0].patched(patch)) if found else _patched_whole(raw, patch)


def _in_pieces(raw: bytes, *, skims: bool) -> tuple[LongRecord, Any, int] | None:
    if not is_long(len(raw)):
        return None
    return read_in_pieces(OpenLog.in_memory(raw), 0, len(raw), lambda value, _: value, skims=skims)


def _patched_whole(raw: bytes, patch: Patch) -> bytes:
    return patch.apply(raw.decode()).encode(errors="backslashreplace")

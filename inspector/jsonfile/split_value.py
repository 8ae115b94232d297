"""A file that is one long list of messages, split so that each is parsed and patched by itself.

msgspec finds the members, which stay in the file as pieces. What lies between them is the frame:
the value's own text with a numbered stand-in for each piece. It is patched like any other JSON.

Users would feel its loss: pruning a list of 92 MB takes 870 MB of memory without it, not 520 MB.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from msgspec import Raw
from msgspec.json import Decoder

from inspector import limits
from inspector.jsonfile.open_log import Extent, OpenLog, set_aside
from inspector.jsonfile.patcher import Patch, patched_record
from inspector.jsonfile.values import JsonPath, TooDeepError, parse

Shape = int | list["Shape"] | dict[str, "Shape"]
"""The frame when parsed, with the number of each piece."""

_members_of: Callable[[Raw], Any] = Decoder(list[Raw] | dict[str, Raw]).decode
_whole_of = Decoder(Raw).decode
# No JSON holds a bare zero byte, so nothing else in a frame or a patch can be taken for one.
_STAND_IN = re.compile(rb'"\0(\d+)"')
_AHEAD_OF_ITEM = re.compile(rb"[\s,]*+")
_AHEAD_OF_FIELD = re.compile(rb'[\s,]*+"(?:[^"\\]++|\\.)*+"\s*+:\s*+')
_CLOSING = re.compile(rb"\s*+[\]}]")
# Beyond these, pieces cost more than they save: in a long list of numbers, for one.
_DEEPEST, _FREE_PIECES, _LEAST_MEAN_BYTES = 8, 10_000, 100


@dataclass(slots=True)
class SplitValue:
    log: OpenLog
    line: int = 1
    """Where it starts in its file."""
    shape: Shape = 0
    frame: bytearray = field(default_factory=bytearray)
    pieces: list[bytes | Extent] = field(default_factory=list)

    def value_of(
        self, shape: Shape, keep: Callable[[Any, int], Any] = lambda value, _: value, depth: int = 0
    ) -> Any:
        """Parses a share of it, passing each piece and its number through `keep`."""
        if isinstance(shape, int):
            return keep(parse(self.log.read(self.pieces[shape]), depth), shape)
        if isinstance(shape, list):
            return [self.value_of(member, keep, depth + 1) for member in shape]
        return {key: self.value_of(member, keep, depth + 1) for key, member in shape.items()}

    def holder_of(self, path: JsonPath) -> tuple[Shape, JsonPath]:
        """What lies as far along a path as the frame goes, and the rest of the path."""
        shape = self.shape
        for depth, step in enumerate(path):
            if (member := _member(shape, step)) is None:
                return (shape if isinstance(shape, int) else {}), path[depth:]
            shape = member
        return shape, ()

    def patched(self, patch: Patch) -> Iterator[bytes]:
        """Its text with the edits made, in stretches."""
        edits = dict(_edits_within_pieces(self.shape, patch))
        frame, done = patched_record(bytes(self.frame), patch), 0
        for stand_in in _STAND_IN.finditer(frame):
            yield frame[done : stand_in.start()]
            piece = self.log.read(self.pieces[number := int(stand_in[1])])
            yield patched_record(piece, edits[number]) if number in edits else piece
            done = stand_in.end()
        yield frame[done:]


def split(log: OpenLog, size_bytes: int) -> SplitValue:
    """Splits a file. Raises ValueError unless it is one value of strict JSON."""
    value, data = SplitValue(log), log.stretch(0, size_bytes)
    try:
        whole = _whole_of(data)
    except RecursionError:
        raise TooDeepError from None
    start = data.index(memoryview(whole)[:1])
    value.line = data.count(b"\n", 0, start) + 1
    value.shape = _add(value, data, whole, start, 0)
    return value


def _add(value: SplitValue, data: bytes, raw: Raw, start: int, depth: int) -> Shape:
    """Adds `raw`, which lies at `start` in `data`, as one piece or member by member."""
    end = start + len(raw)
    is_divisible = len(raw) > limits.PIECE_BYTES and data[start] in b"[{" and depth < _DEEPEST
    members: Any = _members_of(raw) if is_divisible else []
    if not members or (len(members) > _FREE_PIECES and len(raw) < len(members) * _LEAST_MEAN_BYTES):
        value.frame += b'"\0%d"' % len(value.pieces)
        value.pieces.append(set_aside(data[start:end], start))
        return len(value.pieces) - 1
    is_list, shapes, position = isinstance(members, list), [], start + 1
    value.frame.append(data[start])
    for member in members if is_list else members.values():
        gap = (_AHEAD_OF_ITEM if is_list else _AHEAD_OF_FIELD).match(data, position)
        if not (gap and data.startswith(memoryview(member), gap.end())):
            raise ValueError("a key is repeated")
        value.frame += gap[0]
        shapes.append(_add(value, data, member, gap.end(), depth + 1))
        position = gap.end() + len(member)
    if not _CLOSING.fullmatch(data, position, end):
        raise ValueError("a key is repeated")
    value.frame += data[position:end]
    return shapes if is_list else dict(zip(members, shapes, strict=True))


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

"""A large log stays open, and its long records are read from it again when they are wanted."""

import threading
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, Self, overload

from inspector import limits
from inspector.errors import InspectorError

BUFFER_BYTES = 1 << 16
"""Above the usual record, and yet little to read in vain for a look at one."""
_LONG_RECORD_BYTES = 512

Fetch = Callable[[tuple[str | int, ...]], Any]
"""Reads the value at a path in one record again."""


class _Place(NamedTuple):
    start: int
    length: int
    checksum: int


class OpenLog:
    """Agents only append. Holding the file open also outlasts its renaming or removal."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._name, self._file, self._seeking = name, file, threading.Lock()

    @classmethod
    def at(cls, path: Path) -> Self:
        """This one closes its file when it is no longer used."""
        log = cls(path.open("rb", BUFFER_BYTES), str(path))
        weakref.finalize(log, log._file.close)
        return log

    def lines(self, size_bytes: int) -> Iterator[bytes]:
        """Each with its line break. One that is over the limit comes only as far as that."""
        self._file.seek(0)
        while line := self._file.readline(min(size_bytes, limits.RECORD_BYTES + 2)):
            size_bytes -= len(line)
            yield line

    def read(self, place: _Place) -> bytes:
        with self._seeking:
            self._file.seek(place.start)
            raw = self._file.read(place.length)
        if zlib.crc32(raw) != place.checksum:
            raise InspectorError(f"{self._name} has been rewritten; open it again.")
        return raw


class Records(Sequence[bytes]):
    """Each record's bytes, as the file has them."""

    def __init__(self, held: Iterable[bytes] = (), log: OpenLog | None = None) -> None:
        self._log = log
        self._held: list[bytes | _Place] = list(held)

    def append(self, raw: bytes, start: int | None = None) -> None:
        """`start` is where it lies in the log."""
        if self._log and start is not None and len(raw) >= _LONG_RECORD_BYTES:
            self._held.append(_Place(start, len(raw), zlib.crc32(raw)))
        else:
            self._held.append(raw)

    def copy(self, *, empty: bool = False) -> "Records":
        copy = Records(log=self._log)
        copy._held = [] if empty else self._held.copy()
        return copy

    def __setitem__(self, at: int, raw: bytes) -> None:
        self._held[at] = raw

    def take(self, others: "Records", position: int) -> None:
        """Appends one of theirs, which stays on disk if it is in the same log."""
        self._held.append(others._held[position] if others._log is self._log else others[position])

    def __len__(self) -> int:
        return len(self._held)

    @overload
    def __getitem__(self, at: int) -> bytes: ...
    @overload
    def __getitem__(self, at: slice) -> list[bytes]: ...
    def __getitem__(self, at: int | slice) -> bytes | list[bytes]:
        if isinstance(at, slice):
            return [self[position] for position in range(len(self))[at]]
        held = self._held[at]
        if isinstance(held, bytes):
            return held
        assert self._log
        return self._log.read(held)


class LeftInLog(str):
    """The opening of a long string, standing in for the whole."""

    __slots__ = ("whole",)
    whole: Callable[[], str]

    def __new__(cls, text: str, whole: Callable[[], str]) -> Self:
        opening = super().__new__(cls, text[:64])
        opening.whole = whole
        return opening


def leave_in_log(holder: dict[str, Any], path: tuple[str | int, ...], fetch: Fetch) -> None:
    """For the string at `path` in a record, which `holder` holds."""
    key = str(path[-1])
    if isinstance(text := holder.get(key), str) and len(text) >= _LONG_RECORD_BYTES:
        holder[key] = LeftInLog(text, partial(fetch, path))

"""A large log stays open, and its long records are read from it again when they are wanted."""

import io
import threading
import weakref
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any, Self

from msgspec import Struct

from inspector import limits
from inspector.errors import InspectorError

BUFFER_BYTES = 1 << 16
"""Above the usual record, and yet little to read in vain for a look at one."""
_LONG_RECORD_BYTES = 512

Fetch = Callable[[tuple[str | int, ...]], Any]
"""Reads the value at a path in one record again."""


class Extent(Struct, frozen=True, gc=False):
    start: int
    length: int
    checksum: int


def set_aside(raw: bytes, start: int) -> bytes | Extent:
    """Where it lies in its log, or the bytes themselves if they are few."""
    return Extent(start, len(raw), zlib.crc32(raw)) if len(raw) >= _LONG_RECORD_BYTES else raw


class OpenLog:
    """A file that is held open, so that it can be read again even if it is renamed or removed."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name, self._file, self._seeking = name, file, threading.Lock()

    @classmethod
    def owning(cls, file: IO[bytes], name: str) -> Self:
        """A log that closes its file when it is no longer used."""
        log = cls(file, name)
        weakref.finalize(log, file.close)
        return log

    @classmethod
    def by_name(cls, path: Path) -> Self:
        """A log that is open only during each read."""
        return cls(io.BufferedReader(_Reopened(path), BUFFER_BYTES), str(path))

    @classmethod
    def in_memory(cls, data: bytes) -> Self:
        return cls(io.BytesIO(data), "The session")

    def rewound(self) -> IO[bytes]:
        """The file at its start, for one pass before anything else reads it."""
        self._file.seek(0)
        return self._file

    def lines(self, size_bytes: int) -> Iterator[bytes]:
        """The lines from the start, with their breaks. One over the limit is cut short there."""
        self._file.seek(0)
        while line := self._file.readline(min(size_bytes, limits.RECORD_BYTES + 2)):
            size_bytes -= len(line)
            yield line

    def stretch(self, start: int, length: int) -> bytes:
        with self._seeking:
            self._file.seek(start)
            return self._file.read(length)

    def read(self, place: bytes | Extent) -> bytes:
        if isinstance(place, bytes):
            return place
        raw = self.stretch(place.start, place.length)
        if zlib.crc32(raw) != place.checksum:
            raise InspectorError(f"{self.name} has been rewritten; open it again.")
        return raw


class _Reopened(io.RawIOBase):
    def __init__(self, path: Path) -> None:
        self._path, self._position = path.absolute(), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (self._position if whence == io.SEEK_CUR else 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        try:
            with self._path.open("rb", buffering=0) as file:
                file.seek(self._position)
                count = file.readinto(buffer) or 0
        except FileNotFoundError:
            raise InspectorError(
                f"{self._path} has been moved or removed; open it again."
            ) from None
        self._position += count
        return count


class LeftInLog(str):
    """The opening of a long string, standing in for the whole."""

    __slots__ = ("whole",)
    whole: Callable[[], str]

    def __new__(cls, text: str, whole: Callable[[], str]) -> Self:
        opening = super().__new__(cls, text[:64])
        opening.whole = whole
        return opening


def leave_in_log(holder: dict[str, Any], path: tuple[str | int, ...], fetch: Fetch) -> None:
    """Puts a stand-in for the long string at `path` in a record, which `holder` holds."""
    key = str(path[-1])
    if isinstance(text := holder.get(key), str) and len(text) >= _LONG_RECORD_BYTES:
        holder[key] = LeftInLog(text, partial(fetch, path))

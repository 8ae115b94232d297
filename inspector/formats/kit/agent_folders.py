"""What the formats that belong to an agent share: where it keeps its sessions."""

import re
import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from stat import S_ISREG

from inspector.jsonfile.values import JsonObject, as_object, parse

Environment = Mapping[str, str]

_ID_WITHIN_BYTES = 1 << 20
_PLAIN_ID = re.compile(r"\w[\w-]{0,127}", re.ASCII)
_FIRST_TAIL_BYTES = 1 << 14
_LONGEST_TAIL_BYTES = 1 << 22
_SEARCH_BYTES = 1 << 18


@dataclass(frozen=True, slots=True)
class LastRequest:
    """The last usage that a session records, with its reply: about the size of its context."""

    tokens: int
    model: str | None = None
    window: int | None = None
    provider: str | None = None


@dataclass(frozen=True, slots=True)
class StoredSession:
    """One entry of an agent's session list, found without reading the whole session."""

    id: str
    path: Path | None
    """None when it lies in the agent's database."""
    modified: float
    size_bytes: int | None = None
    title: str | None = None
    project: str | None = None
    export_arguments: tuple[str, ...] = ()
    """For a database: the command that prints the session, after any `NAME=value`."""
    last_request: LastRequest | None = None
    resume_arguments: tuple[str, ...] = ()
    """The agent's command that carries on with it, when run in its project."""


_Describe = Callable[[Path], StoredSession | None]


def is_plain_id(text: str) -> bool:
    """Whether it is fit to go into a file's name, a glob pattern or a command."""
    return _PLAIN_ID.fullmatch(text) is not None


def home_of(environment: Environment, platform: str = sys.platform) -> Path:
    """The folder that the agents take for home. On Windows they ignore the HOME of Git Bash."""
    named = environment.get("USERPROFILE" if platform == "win32" else "HOME")
    return Path(named) if named else Path.home()


def folder_from(environment: Environment, variable: str, *under_home: str) -> Path:
    named = environment.get(variable)
    return Path(named) if named else home_of(environment).joinpath(*under_home)


def newest_first(paths: Iterable[Path]) -> list[Path]:
    """Sorts files by their time of change, so that a list has its top right while it fills."""
    times = {}
    for path in paths:
        with suppress(OSError):
            times[path] = path.stat().st_mtime_ns
    return sorted(times, key=lambda path: (times[path], path.name), reverse=True)


def described(paths: Iterable[Path], describe: _Describe) -> Iterator[StoredSession]:
    """Describes each file that can be read. An unchanged file is not read a second time."""
    for path in paths:
        stored = None
        with suppress(OSError, ValueError):
            status = path.stat()
            if S_ISREG(status.st_mode):
                stored = _remembered(describe, path, status.st_size, status.st_mtime_ns)
        if stored:
            yield stored


@lru_cache(maxsize=50_000)
def _remembered(describe: _Describe, path: Path, *stamp: int) -> StoredSession | None:
    return describe(path)


def once_each(sessions: Iterable[StoredSession]) -> Iterator[StoredSession]:
    """The first session with each id."""
    seen: set[str] = set()
    for stored in sessions:
        if stored.id not in seen:
            seen.add(stored.id)
            yield stored


def ends_of(path: Path, most_bytes: int = 1 << 16) -> list[bytes]:
    """The whole lines within the first and the last bytes of a file."""
    with path.open("rb") as file:
        head = file.read(most_bytes)
        size = file.seek(0, 2)
        if size <= 2 * most_bytes:
            file.seek(0)
            return file.read().split(b"\n")
        file.seek(size - most_bytes)
        return head.split(b"\n")[:-1] + file.read().split(b"\n")[1:]


def lines_holding(path: Path, mark: bytes) -> Iterator[bytes]:
    """The short lines anywhere in a file that hold a mark. Of a long one it may give a piece."""
    with path.open("rb") as file:
        while block := file.read(_SEARCH_BYTES) + file.readline(_SEARCH_BYTES):
            end = 0
            while (found := block.find(mark, end)) >= 0:
                end = block.find(b"\n", found) + 1 or len(block)
                yield block[block.rfind(b"\n", 0, found) + 1 : end]


def id_stated_in(path: Path, pattern: re.Pattern[bytes]) -> str | None:
    """The first id near the start of a session's file. A repaired session has lost its own."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(_ID_WITHIN_BYTES)
            if (found := pattern.search(head)) and is_plain_id(found[1].decode()):
                return found[1].decode()
    return None


def opened_database(path: Path) -> closing[sqlite3.Connection]:
    """Opens a database to read only. Raises sqlite3.Error."""
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=1))


def lines_from_end(path: Path) -> Iterator[bytes]:
    """A file's lines, last first. It reads only as far as asked, and never a whole large file."""
    with path.open("rb") as file:
        size = position = file.seek(0, 2)
        block, rest = _FIRST_TAIL_BYTES, b""
        while position and size - position < _LONGEST_TAIL_BYTES:
            start = file.seek(max(0, position - block))
            rest, *lines = (file.read(position - start) + rest).split(b"\n")
            yield from reversed(lines)
            position, block = start, block * 2
        if not position:
            yield rest


def records_in(lines: Iterable[bytes], *marks: bytes) -> Iterator[JsonObject]:
    """Parses the sound lines; with `marks`, only those that hold one of them."""
    for line in lines:
        if not marks or any(mark in line for mark in marks):
            with suppress(ValueError):
                yield as_object(parse(line))

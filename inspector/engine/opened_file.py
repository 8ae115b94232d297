"""Reads a file into a weighed session, and keeps what is needed to read it again."""

import os
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from inspector.errors import InspectorError, UsageError
from inspector.formats.registry import AmbiguousFormatError, read_document, read_log
from inspector.jsonfile.document import Document, ReadOptions, load_document, without_torn_end
from inspector.jsonfile.input import STANDARD_INPUT, Input, can_be_read_again, large_log, open_input
from inspector.jsonfile.open_log import OpenLog
from inspector.model.progress import Progress, no_progress
from inspector.model.session import Session
from inspector.store.database_exports import printed_session
from inspector.store.files import reason_for
from inspector.store.session_names import listed_session
from inspector.tokens.weights import Weigh, Weights, weigh, weigh_again


@dataclass(frozen=True, eq=False)
class OpenedFile:
    path: Path
    options: ReadOptions
    weights: Weights
    kept: Input | None
    """Only from a pipe, or from a small file that a repair may have to read again."""
    stamp: tuple[int, int] | None = None
    """The file's size and time of change just before it was read."""
    parsed: list[Document] = field(default_factory=list, repr=False)
    """A small file's records, until `forget_records`, so that a redaction need not parse them."""

    def as_read(self) -> bytes:
        """The file's bytes, as far as they were read. Raises OSError."""
        return self._input().whole()

    def document(self) -> Document:
        """All of the file's records, parsed. Raises OSError too."""
        return next(iter(self.parsed), None) or load_document(self.as_read())

    def forget_records(self) -> None:
        """Frees the parsed records, which take several times the file's size."""
        self.parsed.clear()

    def read_with(self, options: ReadOptions, progress: Progress) -> Session:
        """Reads the same records with other options."""
        if document := next(iter(self.parsed), None):
            return read_document(document, options, progress)
        try:
            return _read(self._input(), options, progress, is_growing=False)[0]
        except OSError as error:
            raise InspectorError(f"Cannot open {self.path}: {reason_for(error)}.") from error

    def _input(self) -> Input:
        """Opens the file again. A log that has grown since still starts with what was read."""
        if self.kept:
            return self.kept
        log, size_bytes = open_input(self.path)
        return Input(log, min(size_bytes, self.stamp[0]) if self.stamp else size_bytes)

    def has_changed(self) -> bool:
        return stamp_of(self.path) != self.stamp


def stamp_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


class ChooseFormatError(InspectorError):
    def __init__(self, message: str, candidates: tuple[str, ...]) -> None:
        super().__init__(message)
        self.candidates = candidates


def open_file(
    path: Path,
    options: ReadOptions | None = None,
    progress: Progress = no_progress,
    weigh: Weigh = weigh,
    *,
    is_growing: bool = False,
) -> OpenedFile:
    """Reads and counts a file. With `is_growing`, a half-written last record is passed over."""
    options = replace(options or ReadOptions(), path=path)
    return _open(path, options, progress, weigh, is_growing=is_growing)


def in_memory(weights: Weights) -> OpenedFile:
    """Stands for the file of a conversation that has none."""
    options = ReadOptions(format=weights.session.format)
    return OpenedFile(STANDARD_INPUT, options, weights, Input(OpenLog.in_memory(b""), 0))


def open_named(name: Path, options: ReadOptions, weigh: Weigh = weigh) -> OpenedFile:
    """Opens a command's SESSION: a file, a listed session's id or its start, or `latest`.

    A session in its agent's database is held in memory, with its id for a path.
    """
    listed = listed_session(name, os.environ)
    if listed is None:
        return open_file(name, options, weigh=weigh)
    if listed.stored.path:
        return open_file(listed.stored.path, options, weigh=weigh)
    data = printed_session(listed.stored.export_arguments, no_progress)
    return open_bytes(data, listed.stored.id, options, weigh)


def open_bytes(data: bytes, name: str, options: ReadOptions, weigh: Weigh = weigh) -> OpenedFile:
    """Opens a session that an agent has handed over. Its name stands for a path."""
    printed = Input(OpenLog.in_memory(data), len(data))
    return _open(Path(name), options, no_progress, weigh, printed=printed)


def read_again(opened: OpenedFile, progress: Progress = no_progress) -> OpenedFile:
    """Reads a file that its agent is writing. Text that has been counted is not counted again."""
    return _open(
        opened.path, opened.options, progress, partial(weigh_again, opened.weights), is_growing=True
    )


def _open(
    path: Path,
    options: ReadOptions,
    progress: Progress,
    weigh: Weigh,
    *,
    is_growing: bool = False,
    printed: Input | None = None,
) -> OpenedFile:
    progress("Reading", 0)
    stamp = stamp_of(path)
    try:
        stored = printed or open_input(path)
        session, kept, parsed = _read(stored, options, progress, is_growing)
    except OSError as error:
        raise InspectorError(f"Cannot open {path}: {reason_for(error)}.") from error
    except MemoryError:
        raise InspectorError(f"Cannot open {path}: there is not enough memory for it.") from None
    except AmbiguousFormatError as error:
        raise ChooseFormatError(f"Cannot open {path}: {error}.", error.candidates) from error
    except UsageError:
        raise
    except InspectorError as error:
        raise InspectorError(f"Cannot open {path}: {error}.") from error
    options = replace(options, format=session.format)
    weights = weigh(session, progress)
    kept = stored if printed or not can_be_read_again(path) else kept
    return OpenedFile(path, options, weights, kept, stamp, parsed)


def _read(
    stored: Input, options: ReadOptions, progress: Progress, is_growing: bool
) -> tuple[Session, Input | None, list[Document]]:
    large = large_log(stored, progress)
    if large and (session := read_log(*large, options, progress, is_growing=is_growing)):
        return session, None, []
    data = large.whole() if large else stored.whole()
    data = without_torn_end(data) if is_growing else data
    session = read_document(document := load_document(data, progress), options, progress)
    kept = Input(OpenLog.in_memory(data), len(data)) if session.file_faults else None
    return session, kept, [] if large else [document]


def weigh_file(path: Path, options: ReadOptions | None = None) -> Weights:
    """Reads and counts a file, for a caller that makes no choices about it."""
    return open_file(path, options).weights

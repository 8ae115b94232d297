"""From a path to a weighed session."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from inspector.errors import InspectorError, UsageError
from inspector.formats.common.document import ReadOptions, without_torn_end
from inspector.formats.common.unpacking import can_be_read_again, large_log, read_input
from inspector.formats.registry import AmbiguousFormatError, read_log, read_session
from inspector.model.progress import Progress, no_progress
from inspector.model.session import Session
from inspector.store.files import reason_for
from inspector.tokens.weights import Weigh, Weights, weigh, weigh_again


@dataclass(frozen=True, eq=False)
class OpenedFile:
    path: Path
    options: ReadOptions
    weights: Weights
    data: bytes | None
    """Kept only from a pipe, or from a small file that a repair may have to read again."""
    stamp: tuple[int, int] | None = None
    """The file's size and time of change just before it was read."""

    def as_read(self) -> bytes:
        """A log that has grown since still starts with what was read. Raises OSError."""
        return self.data or self.path.read_bytes()[: self.stamp[0] if self.stamp else None]

    def read_with(self, options: ReadOptions, progress: Progress) -> Session:
        size = self.stamp[0] if self.stamp else 0
        if self.data:
            return read_session(self.data, options, progress)
        try:
            return _read(self.path, size, options, progress, is_growing=False)[0]
        except OSError as error:
            raise InspectorError(f"Cannot open {self.path}: {reason_for(error)}.") from error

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
) -> OpenedFile:
    return _open(path, replace(options or ReadOptions(), path=path), progress, weigh)


def read_again(opened: OpenedFile, progress: Progress = no_progress) -> OpenedFile:
    """For a file that its agent is writing. Text that has been counted is not counted again."""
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
) -> OpenedFile:
    progress("Reading", 0)
    stamp = stamp_of(path)
    try:
        session, data = _read(path, stamp[0] if stamp else 0, options, progress, is_growing)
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
    return OpenedFile(path, options, weights, data, stamp)


def _read(
    path: Path, size_bytes: int, options: ReadOptions, progress: Progress, is_growing: bool
) -> tuple[Session, bytes | None]:
    large = large_log(path, size_bytes, progress)
    if large and (session := read_log(*large, options, progress, is_growing=is_growing)):
        return session, None
    data = without_torn_end(read_input(path)) if is_growing else read_input(path)
    session = read_session(data, options, progress)
    return session, data if session.damage or not can_be_read_again(path) else None


def open_session(path: Path, options: ReadOptions | None = None) -> Weights:
    return open_file(path, options).weights

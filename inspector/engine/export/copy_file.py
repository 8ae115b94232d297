"""A copy on its way to its place. A large one waits on disk, in a file without a name."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from inspector import limits
from inspector.errors import InspectorError
from inspector.formats.registry import read_log, read_session
from inspector.jsonfile.document import ReadOptions
from inspector.jsonfile.open_log import BUFFER_BYTES, OpenLog
from inspector.model.overlay import Rewrite
from inspector.model.progress import Progress
from inspector.model.session import Session, Source
from inspector.store.files import reason_for

_HELD_BYTES, _NO_LIMIT = 4 * limits.MIB, 0


class CopyFile:
    def __init__(self, file: IO[bytes], source: Source, rewrite: Rewrite) -> None:
        self._file = file
        self.remarks = source.write_to(file, rewrite)
        self._size_bytes = file.tell()
        file.flush()

    def pieces(self) -> Iterator[bytes]:
        self._file.seek(0)
        return iter(partial(self._file.read, limits.MIB), b"")

    def whole(self) -> bytes:
        self._file.seek(0)
        return self._file.read()

    def read(self, options: ReadOptions, expected: Iterable[str], progress: Progress) -> Session:
        """Reads the copy back as a session.

        The texts that a large one is `expected` to hold are not held in memory a second time.
        """
        if self._size_bytes > _HELD_BYTES:
            log = OpenLog(self._file, "The copy")
            if session := read_log(log, self._size_bytes, options, progress, known=expected):
                return session
        return read_session(self.whole(), options, progress)


@contextmanager
def copy_file(
    source: Source, rewrite: Rewrite, target: Path | None, *, in_memory: bool
) -> Iterator[CopyFile]:
    """Writes the copy to a file that has no name yet.

    It waits on the target's disk, since the temporary folder may be small, or memory itself.
    """
    folders = Path(os.path.realpath(target)).parents if target else ()
    folder = next(filter(os.path.isdir, map(str, folders)), None)
    held_bytes = _NO_LIMIT if in_memory else _HELD_BYTES
    try:
        with tempfile.SpooledTemporaryFile(held_bytes, "w+b", BUFFER_BYTES, dir=folder) as file:
            yield CopyFile(file, source, rewrite)
    except OSError as error:
        raise InspectorError(
            f"Cannot write {target or 'the copy'}: {reason_for(error)}."
        ) from error

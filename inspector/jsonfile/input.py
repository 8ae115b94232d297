"""From a path or a pipe to UTF-8 bytes, within the limits.

Errors are clauses that can follow the file's name.
"""

import codecs
import io
import json
import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

from inspector import limits
from inspector.errors import InspectorError
from inspector.jsonfile.open_log import BUFFER_BYTES, OpenLog
from inspector.jsonfile.packed import MAGIC_BYTES, is_packed, unpacking
from inspector.model.progress import Progress

STANDARD_INPUT = Path("-")

# Its agent could neither replace nor remove a log that we held open.
_OPEN_FILES_ARE_LOCKED = sys.platform == "win32"
_BLOCK_BYTES = 1 << 20
# A crash can leave these where a log's first records were. No text opens with them.
_ZEROS = bytes(4)
_USUAL_PACKING_RATIO = 5
_OTHER_CONTAINERS = {
    b"PK\x03\x04": "a zip archive; unpack it first",
    b"\xfd7zXZ\0": "compressed with xz; unpack it first",
    b"BZh": "compressed with bzip2; unpack it first",
    b"SQLite format 3\0": "a database; `session-inspector list` shows how to export a session",
}


class Input(NamedTuple):
    """An open file, with its bytes as they are stored."""

    log: OpenLog
    size_bytes: int

    def whole(self) -> bytes:
        _check_opening(self.log.stretch(0, _BLOCK_BYTES))
        return self.log.stretch(0, self.size_bytes)


def open_input(path: Path) -> Input:
    """Opens a file, or keeps what a pipe gives so that it can be read again. Raises OSError too."""
    if path == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise InspectorError("nothing is piped to standard input")
        return _kept(_blocks_of(sys.stdin.buffer), "Standard input")
    log = OpenLog.owning(file := path.open("rb", BUFFER_BYTES), str(path))
    status = os.fstat(file.fileno())
    # Some file systems tell no size.
    if not (stat.S_ISREG(status.st_mode) and status.st_size):
        return _kept(_blocks_of(file), str(path))
    _check_size(status.st_size)
    if _OPEN_FILES_ARE_LOCKED:
        file.close()
        log = OpenLog.by_name(path)
    return Input(log, status.st_size)


def can_be_read_again(path: Path) -> bool:
    return path != STANDARD_INPUT and path.is_file()


def large_log(stored: Input, progress: Progress) -> Input | None:
    """The file unpacked, if it is large enough to be left on disk. Raises OSError too."""
    log, size_bytes = stored
    is_plain = not is_packed(log.stretch(0, MAGIC_BYTES))
    if size_bytes * (1 if is_plain else _USUAL_PACKING_RATIO) <= limits.ON_DISK_BYTES:
        return None
    if is_plain:
        return stored
    file = log.rewound()

    def unpacked() -> Iterator[bytes]:
        for block in unpacking(file, size_bytes, _BLOCK_BYTES):
            progress("Unpacking", min(1, file.tell() / size_bytes))
            yield block

    plain = _kept(unpacked(), log.name)
    # A second layer would get a second allowance.
    return None if is_packed(plain.log.stretch(0, MAGIC_BYTES)) else plain


def _kept(blocks: Iterator[bytes], name: str) -> Input:
    """Keeps a stream: in memory, or if large in a nameless temporary file, where there is room."""
    memory = io.BytesIO()
    for block in blocks:
        memory.write(block)
        if memory.tell() > limits.ON_DISK_BYTES:
            if on_disk := _spilt(memory, blocks, name):
                return on_disk
            memory.writelines(blocks)
    return Input(OpenLog(memory, name), memory.tell())


def _spilt(memory: io.BytesIO, rest: Iterator[bytes], name: str) -> Input | None:
    """Moves a stream to disk. None without room, and then `memory` holds all that was drawn."""
    try:
        file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
    except OSError:
        return None
    log, size_bytes = OpenLog.owning(io.BufferedReader(file, BUFFER_BYTES), name), 0
    for block in chain([memory.getvalue()], rest):
        memory.seek(0)
        memory.truncate()
        with suppress(OSError):
            if file.write(block) == len(block):
                size_bytes += len(block)
                continue
        memory.writelines((log.stretch(0, size_bytes), block))
        return None
    return Input(log, size_bytes)


def as_utf8(data: bytes) -> bytes:
    """A file's content unpacked, in UTF-8 and without a byte-order mark."""
    if is_packed(data):
        data = _unpacked(data)
    _check_opening(data[:_BLOCK_BYTES])
    if data.startswith(_ZEROS):
        data = data.lstrip(b"\0")
    # UTF-8 stays bytes, so that a stray byte harms only its own line.
    if (encoding := json.detect_encoding(data)).startswith("utf-8"):
        return data.removeprefix(codecs.BOM_UTF8)
    try:
        text = data.decode(encoding, "surrogatepass")
    except UnicodeDecodeError as error:
        broken = f"its {error.encoding.upper()} breaks off at byte {error.start:,}"
        raise InspectorError(f"it is not a text file, or {broken} ({error.reason})") from None
    # Python's escape for a lone surrogate is also JSON's.
    return text.encode(errors="backslashreplace")


def _check_size(size_bytes: int) -> None:
    if size_bytes > limits.FILE_BYTES:
        raise InspectorError(f"it is over the limit of {limits.size_in_words(limits.FILE_BYTES)}")


def _check_opening(opening: bytes) -> None:
    if is_packed(opening):
        return
    for magic, what in _OTHER_CONTAINERS.items():
        if opening.startswith(magic):
            raise InspectorError(f"it is {what}")
    start = opening[:64].decode(json.detect_encoding(opening), "replace")
    if "\0" in start and b'\0{"' not in opening:
        raise InspectorError("it is not a text file")


def _blocks_of(stream: IO[bytes]) -> Iterator[bytes]:
    size_bytes = 0
    while block := stream.read(_BLOCK_BYTES):
        if not size_bytes:
            _check_opening(block)
        _check_size(size_bytes := size_bytes + len(block))
        yield block


def _unpacked(data: bytes) -> bytes:
    """Unpacks it. What is large is measured first, so that a refusal takes little memory."""
    collected, size = io.BytesIO(), 0
    for block in unpacking(io.BytesIO(data), len(data), _BLOCK_BYTES):
        if (size := size + len(block)) <= limits.PACKING_RATIO_FROM_BYTES:
            collected.write(block)
    if collected.tell() < size:
        collected.seek(0)
        collected.writelines(unpacking(io.BytesIO(data), len(data), _BLOCK_BYTES))
    return collected.getvalue()

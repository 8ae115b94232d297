"""From a path or a pipe to UTF-8 bytes, within the limits.

Errors are clauses that can follow the file's name.
"""

import codecs
import gzip
import io
import json
import os
import stat
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, BinaryIO

from inspector import limits
from inspector.errors import InspectorError
from inspector.formats.common.open_log import BUFFER_BYTES, OpenLog
from inspector.model.progress import Progress

STANDARD_INPUT = Path("-")

_BLOCK_BYTES = 1 << 20
_GZIP = b"\x1f\x8b"
_USUAL_GZIP_RATIO = 5
_OTHER_CONTAINERS = {
    b"PK\x03\x04": "a zip archive; unpack it first",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it first",
    b"\xfd7zXZ\0": "compressed with xz; unpack it first",
    b"BZh": "compressed with bzip2; unpack it first",
    b"SQLite format 3\0": "a database; `session-inspector list` shows how to export a session",
}


def read_input(path: Path) -> bytes:
    """The bytes as they are stored. Raises OSError too."""
    if path == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise InspectorError("nothing is piped to standard input")
        return _read_stream(sys.stdin.buffer)
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            return _read_stream(file)
        _check_size(status.st_size)
        _check_opening(file.read(_BLOCK_BYTES))
        file.seek(0)
        return file.read()


def can_be_read_again(path: Path) -> bool:
    return path != STANDARD_INPUT and path.is_file()


def large_log(path: Path, size_bytes: int, progress: Progress) -> tuple[OpenLog, int] | None:
    """A file that is better left on disk, and its size there. Raises OSError too."""
    is_large = size_bytes * _USUAL_GZIP_RATIO > limits.ON_DISK_BYTES
    if not (is_large and size_bytes <= limits.FILE_BYTES and can_be_read_again(path)):
        return None
    log = OpenLog.owning(file := path.open("rb", BUFFER_BYTES), str(path))
    if log.stretch(0, len(_GZIP)) != _GZIP:
        return (log, size_bytes) if size_bytes > limits.ON_DISK_BYTES else None
    file.seek(0)
    # Without room in the temporary folder, it is unpacked in memory like a small one.
    with suppress(OSError), ExitStack() as on_failure:
        unpacked = on_failure.enter_context(tempfile.TemporaryFile(buffering=BUFFER_BYTES))
        for block in _gunzipping(file, size_bytes):
            progress("Unpacking", file.tell() / size_bytes)
            unpacked.write(block)
        unpacked.flush()
        on_failure.pop_all()
        return OpenLog.owning(unpacked, str(path)), unpacked.tell()
    return None


def as_utf8(data: bytes) -> bytes:
    """Unpacked, and without a byte-order mark."""
    if data.startswith(_GZIP):
        data = _gunzipped(data)
    _check_opening(data[:_BLOCK_BYTES])
    return _transcoded(data)


def _transcoded(data: bytes) -> bytes:
    encoding = json.detect_encoding(data.lstrip(b"\0")[:4] if data[:4] == bytes(4) else data)
    if encoding.startswith("utf-8"):
        return data.removeprefix(codecs.BOM_UTF8)
    try:
        # An unfinished last character is held back, as in a log that is being written.
        text = codecs.getincrementaldecoder(encoding)("surrogatepass").decode(data)
    except UnicodeError:
        text = data.decode(encoding, errors="replace")
    # Python's escape for a lone surrogate is also JSON's.
    return text.encode(errors="backslashreplace")


def _check_size(size_bytes: int) -> None:
    if size_bytes > limits.FILE_BYTES:
        raise InspectorError(f"it is over the limit of {limits.size_in_words(limits.FILE_BYTES)}")


def _check_opening(opening: bytes) -> None:
    if opening.startswith(_GZIP):
        return
    for magic, what in _OTHER_CONTAINERS.items():
        if opening.startswith(magic):
            raise InspectorError(f"it is {what}")
    # A crash can leave zeros where a log's first records were.
    if b"\0" in _transcoded(opening[:256])[:64] and b'\0{"' not in opening:
        raise InspectorError("it is not a text file")


def _read_stream(stream: BinaryIO) -> bytes:
    collected = io.BytesIO()
    while block := stream.read(_BLOCK_BYTES):
        if not collected.tell():
            _check_opening(block)
        collected.write(block)
        _check_size(collected.tell())
    return collected.getvalue()


def _gunzipped(data: bytes) -> bytes:
    """What is large is measured before it is kept, so that a refusal takes little memory."""
    collected, size = io.BytesIO(), 0
    for block in _gunzipping(io.BytesIO(data), len(data)):
        if (size := size + len(block)) <= limits.GZIP_RATIO_FROM_BYTES:
            collected.write(block)
    if collected.tell() < size:
        collected.seek(0)
        collected.writelines(_gunzipping(io.BytesIO(data), len(data)))
    return collected.getvalue()


def _gunzipping(packed: IO[bytes], packed_bytes: int) -> Iterator[bytes]:
    by_ratio = max(limits.GZIP_RATIO_FROM_BYTES, limits.GZIP_RATIO * packed_bytes)
    most, size = min(by_ratio, limits.FILE_BYTES), 0
    try:
        with gzip.open(packed) as file:
            while block := file.read(_BLOCK_BYTES):
                if (size := size + len(block)) > most:
                    advice = "; unpack it first" if most < limits.FILE_BYTES else ""
                    limit = limits.size_in_words(most)
                    raise InspectorError(f"it unpacks to over its limit of {limit}{advice}")
                yield block
    except (OSError, EOFError, zlib.error) as error:
        raise InspectorError(f"it is a damaged gzip file ({error})") from None

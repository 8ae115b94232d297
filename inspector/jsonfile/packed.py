"""Unpacks gzip and zstd, within the limits. Errors are clauses that can follow the file's name."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from typing import IO

from inspector import limits
from inspector.errors import InspectorError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAGIC_BYTES = 4
_GZIP = b"\x1f\x8b"
# The second is a frame to skip, with which pzstd starts.
_ZSTD = (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")


def is_packed(opening: bytes) -> bool:
    return opening.startswith((_GZIP, *_ZSTD))


def unpacking(packed: IO[bytes], packed_bytes: int, block_bytes: int) -> Iterator[bytes]:
    """The content of a packed file, in blocks. It reads only as far as it is asked."""
    by_ratio = max(limits.PACKING_RATIO_FROM_BYTES, limits.PACKING_RATIO * packed_bytes)
    most, size = min(by_ratio, limits.FILE_BYTES), 0
    is_gzip = packed.read(len(_GZIP)) == _GZIP
    packed.seek(0)
    try:
        with gzip.open(packed) if is_gzip else zstd.ZstdFile(packed) as file:
            while block := file.read(block_bytes):
                if (size := size + len(block)) > most:
                    advice = "; unpack it first" if most < limits.FILE_BYTES else ""
                    limit = limits.size_in_words(most)
                    raise InspectorError(f"it unpacks to over its limit of {limit}{advice}")
                yield block
    except (OSError, EOFError, zlib.error, zstd.ZstdError) as error:
        name = "gzip" if is_gzip else "zstd"
        raise InspectorError(f"it is a damaged {name} file ({error})") from None

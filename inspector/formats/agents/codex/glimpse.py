"""Reads the start or the end of a rollout, which Codex packs with zstd once it is old."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from inspector import limits
from inspector.errors import InspectorError
from inspector.formats.kit.agent_folders import lines_from_end
from inspector.jsonfile.packed import unpacking

SUFFIXES = (".jsonl", ".jsonl.zst")
# The header and the opening items hold the whole system prompt.
HEAD_BYTES = 1 << 18
# The end of a packed file is reached only by unpacking all of it.
_MOST_UNPACKED_FOR_END = 4 * limits.MIB
_BLOCKS_AT_END = 4


def is_packed(path: Path) -> bool:
    return path.suffix == ".zst"


def plain_stem(path: Path) -> str:
    return path.name.removesuffix(".zst").removesuffix(".jsonl")


def head_of(path: Path) -> bytes:
    """The first bytes, unpacked. Empty if they cannot be read."""
    with suppress(OSError, InspectorError):
        if path.is_file():
            with path.open("rb") as file:
                if is_packed(path):
                    return next(unpacking(file, path.stat().st_size, HEAD_BYTES), b"")
                return file.read(HEAD_BYTES)
    return b""


def last_lines_of(path: Path) -> Iterator[bytes]:
    """The last lines, last first. A large packed file gives none."""
    if not is_packed(path):
        yield from lines_from_end(path)
    elif (size_bytes := path.stat().st_size) <= _MOST_UNPACKED_FOR_END:
        with suppress(InspectorError), path.open("rb") as file:
            blocks = deque(unpacking(file, size_bytes, limits.MIB), _BLOCKS_AT_END)
            yield from reversed(b"".join(blocks).split(b"\n"))

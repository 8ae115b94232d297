"""An archive's images and documents, each in a file of its own that is named by its digest.

They are not in the database, since an agent opens an image by its path, and its sandbox may forbid
writing one out when it asks.
"""

import binascii
import mimetypes
import re
import shutil
from base64 import b64decode
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from inspector.errors import InspectorError
from inspector.model.part import Media, Part
from inspector.pruning.choices.redactions import Scrubber
from inspector.store.files import make_private_folder, reason_for, write_atomically

_DATA_URL = re.compile(r"data:([^;,]*)[^,]*;base64,")
_FILE_NAME = re.compile(r"([0-9a-f]{16})\.\w+")
# A provider's id for a file is spelt in the letters of URL-safe base64 too.
_LONGEST_ID_CHARS = 80
_LONGEST_POINTER_CHARS = 4000
# Python's own table lacks this one, and a system's may.
_SUFFIXES = {"image/webp": ".webp"}


class _File(NamedTuple):
    content: bytes
    suffix: str


def archived_text(part: Part) -> str:
    """Where a session only points at an image or a document, that pointer is what gets cut."""
    pointer = part.media.unread_source if part.media else ""
    is_short = 0 < len(pointer) <= _LONGEST_POINTER_CHARS
    if not is_short or _DATA_URL.match(pointer) or _decoded(pointer) is not None:
        return part.text
    return f"{part.text}\nThe session held only this pointer to it: {pointer}"


class MediaFolder:
    def __init__(self, archive: Path) -> None:
        self.path = archive.absolute().with_name(f"{archive.name}-media")

    def files(self) -> dict[str, Path]:
        """The stored files, by digest."""
        try:
            named = ((_FILE_NAME.fullmatch(path.name), path) for path in self.path.iterdir())
            return {found[1]: path for found, path in named if found}
        except OSError:
            return {}

    def size_bytes(self) -> int:
        size = 0
        for path in self.files().values():
            with suppress(OSError):
                size += path.stat().st_size
        return size

    @contextmanager
    def storing(self, parts: Iterable[Part], redacted: Scrubber) -> Iterator[None]:
        """Stores the parts' files, unless the block raises. Hold the database's lock meanwhile."""
        held, added = self.files(), []
        try:
            for part in parts:
                file = _file_of(part.media) if part.media and part.digest not in held else None
                if file and (content := _without(redacted, file.content)) is not None:
                    held[part.digest] = path = self.path / f"{part.digest}{file.suffix}"
                    with self._reporting("write"):
                        make_private_folder(self.path)
                    write_atomically(path, content, replace=True)
                    added.append(path)
            yield
        except BaseException:
            with suppress(OSError):
                for path in added:
                    path.unlink()
                self.path.rmdir()
            raise

    def take_over(self, other: "MediaFolder", but: Container[str]) -> None:
        """Copies another folder's files, except those with the given digests."""
        held = self.files()
        for digest, path in other.files().items():
            if digest not in but and digest not in held:
                with self._reporting("write"):
                    make_private_folder(self.path)
                    write_atomically(self.path / path.name, path.read_bytes(), replace=True)

    def scrub(self, redacted: Scrubber) -> int:
        """Takes the values out of the files, and says how many changed or went."""
        changed = 0
        with self._reporting("clean"):
            for path in self.files().values():
                content = path.read_bytes()
                if (clean := _without(redacted, content)) is None:
                    path.unlink()
                elif clean != content:
                    write_atomically(path, clean, replace=True)
                changed += clean != content
        return changed

    def delete(self) -> None:
        with self._reporting("purge"), suppress(FileNotFoundError):
            shutil.rmtree(self.path)

    @contextmanager
    def _reporting(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InspectorError(f"Cannot {verb} {self.path}: {reason_for(error)}.") from error


def _file_of(media: Media) -> _File | None:
    source = media.base64 or media.unread_source
    if not (content := _decoded(source)):
        return None
    stated = found[1] if (found := _DATA_URL.match(source)) else media.stated_type
    mime_type = media.mime_type or stated
    suffix = _SUFFIXES.get(mime_type) or mimetypes.guess_extension(mime_type) or ".bin"
    return _File(content, suffix if suffix[1:].isalnum() else ".bin")


def _decoded(source: str) -> bytes | None:
    """Decodes base64 or a data URL; None for an address, a path or an id."""
    is_sure = _DATA_URL.match(source) is not None or source.endswith("=")
    encoded = "".join(source.rpartition(";base64,")[2].split()).rstrip("=")
    is_name = not encoded.isalnum() or len(encoded) % 4
    if not is_sure and is_name and len(encoded) <= _LONGEST_ID_CHARS:
        return None
    try:
        standard = encoded.replace("-", "+").replace("_", "/")
        return b64decode(standard + "=" * (-len(standard) % 4), validate=True)
    except (binascii.Error, ValueError):
        return None


def _without(redacted: Scrubber, content: bytes) -> bytes | None:
    """Takes the values out of a file; None if it holds one and a mark would break it."""
    if not redacted.forms:
        return content
    text = content.decode(errors="surrogateescape")
    if not redacted.holds(text):
        return content
    try:
        return None if content.startswith(b"%PDF") else redacted.scrub(text).encode()
    except UnicodeEncodeError:
        return None

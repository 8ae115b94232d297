"""Describes an inline image, document or recording. It never follows a path or a URL."""

import base64
import hashlib
import io
import logging
import re
import struct
from contextlib import suppress
from dataclasses import replace
from functools import partial

from inspector import limits
from inspector.jsonfile.open_log import LeftInLog
from inspector.model.labels import counted
from inspector.model.part import Media

_PDF_PAGE = re.compile(rb"/Type\s*/Page\b")
# An encrypted file's count is only its own claim.
_MOST_PAGES = 100_000
_RASTERS = {
    b"\x89PNG": "image/png",
    b"\xff\xd8": "image/jpeg",
    b"GIF8": "image/gif",
    b"RIFF": "image/webp",
}
_DATA_URL = re.compile(r"data:([^;,]{0,100});base64,")
# Enough for the metadata that can precede a JPEG's dimensions.
_HEADER_CHARS = 400_000


def inline_image(data: str, stated_type: str = "", *, detail: str = "") -> tuple[str, Media]:
    """A description and the size, from base64 or a data URL."""
    if isinstance(data, LeftInLog):
        description, media = inline_image(data.whole(), stated_type, detail=detail)
        content = media.content and partial(_fetched, data)
        return description, replace(media, content=content, unread=media.unread and data.whole)
    encoded = _base64_of(data)
    header = _decode(encoded[:_HEADER_CHARS])
    # Raster formats only: for SVG the library would parse untrusted XML.
    mime_type = next((name for magic, name in _RASTERS.items() if header.startswith(magic)), "")
    width, height = _size_px(header) if mime_type else (0, 0)
    url = _DATA_URL.match(data)
    chars = len(encoded) if url or mime_type or not data else None
    known = Media(detail=detail, data_chars=chars, is_raster=bool(mime_type))
    unread = replace(known, unread=data, stated_type=mime_type or stated_type)
    if min(width, height) <= 0:
        return f"Image of unknown size {_fingerprint(data)}", unread
    if max(width, height) > limits.IMAGE_SIDE_PX:
        claim = f"Image that claims to be {width}x{height}, too large to measure"
        return f"{claim} {_fingerprint(data)}", unread
    media = replace(known, width_px=width, height_px=height, mime_type=mime_type, content=encoded)
    media = replace(media, stated_type=url[1] if url else stated_type)
    return f"Image, {width}x{height} {_fingerprint(data)}", media


def inline_document(data: str, stated_type: str = "") -> tuple[str, Media]:
    encoded = _base64_of(data)
    content = _decode(encoded)
    pages, is_locked = _pages_in(content)
    media = Media(pages=pages, unread=data, stated_type=stated_type)
    if content.startswith(b"%PDF"):
        media = Media(
            pages=pages, mime_type="application/pdf", content=encoded, is_locked=is_locked
        )
    if media.content or _DATA_URL.match(data):
        media = replace(media, data_chars=len(encoded))
    return f"Document, about {counted(pages, 'page')} {_fingerprint(data)}", media


def _pages_in(content: bytes) -> tuple[int, bool]:
    """The pages of a PDF, and whether it needs a password.

    In one that cannot be parsed, they are those that show in its bytes.
    """
    is_locked = False
    if b"%PDF" in content[:1024]:
        # It is slow to import, and few sessions hold a document.
        import pypdf

        logging.getLogger("pypdf").setLevel(logging.CRITICAL)
        # A damaged file raises errors of every kind.
        with suppress(Exception):
            reader = pypdf.PdfReader(io.BytesIO(content))
            is_locked = reader.is_encrypted and not reader.decrypt("")
            if pages := len(reader.pages):
                return min(pages, _MOST_PAGES), is_locked
    return max(1, len(_PDF_PAGE.findall(content))), is_locked


def _size_px(header: bytes) -> tuple[int, int]:
    # It brings an HTTP client along, which would slow every launch.
    import imagesize

    try:
        width, height = imagesize.get(io.BytesIO(header))
    except (ValueError, IndexError, struct.error):
        return 0, 0
    return width, height


def _fetched(data: LeftInLog) -> str:
    return _base64_of(data.whole())


def _base64_of(data: str) -> str:
    return data.partition(",")[2] if data.startswith("data:") else data


def _fingerprint(data: str) -> str:
    """Makes the description differ when the content does."""
    return f"({hashlib.blake2b(data.encode(errors='replace'), digest_size=3).hexdigest()})"


def _decode(data: str) -> bytes:
    data = "".join(data.split())
    try:
        return base64.b64decode(data[: len(data) // 4 * 4])
    except ValueError:
        return b""


def inline_media(mime_type: str, data: str) -> tuple[str, Media]:
    if mime_type.startswith(("audio/", "video/")):
        return mime_type.partition("/")[0].capitalize(), Media()
    return (inline_image if mime_type.startswith("image/") else inline_document)(data, mime_type)

"""Describes an attachment for which the file states a MIME type."""

from inspector.formats.kit.media import inline_document, inline_image
from inspector.model.part import Media


def inline_media(mime_type: str, data: str) -> tuple[str, Media]:
    if mime_type.startswith(("audio/", "video/")):
        return mime_type.partition("/")[0].capitalize(), Media()
    return (inline_image if mime_type.startswith("image/") else inline_document)(data, mime_type)

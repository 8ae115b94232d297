"""Anthropic's limits on all the media of one request. The oldest make room for the newest."""

from collections.abc import Callable, Iterator

from inspector.analysis.faults.items import (
    LONGEST_SIDE_PX,
    Flaw,
    item_flaws,
    oversized_image,
    provider_for,
    without_media,
)
from inspector.model.faults import FaultKind, Provider
from inspector.model.labels import counted
from inspector.model.part import Media, Part
from inspector.tokens.weights import Weights
from inspector.tokens.window import window_for

# Where its documents or its platforms disagree, the lower figure.
_MANY_IMAGES, _LONGEST_SIDE_AMONG_MANY_PX = 20, 2000
_MOST_REQUEST_BYTES = 32_000_000
# For what the file does not hold: the agent's prompt and tools, and the user's next message.
_SPARE_BYTES = 1_000_000
_FRAME_BYTES = 80
_LARGE_WINDOW_TOKENS = 1_000_000
_MOST_PICTURES, _MOST_PICTURES_IN_LARGE_WINDOW = 100, 600

_Attached = list[tuple[Part, Media]]


def request_flaws(weights: Weights) -> Iterator[Flaw]:
    """The media that must go, beyond those that are refused by themselves."""
    session = weights.session
    if session.model and provider_for(session) is not Provider.ANTHROPIC:
        return
    gone = {index for flaw in item_flaws(session) for index in flaw.changes}
    for rule in (_too_wide, _too_many_images, _too_many_pages, _too_many_bytes):
        left = [(p, p.media) for p in session.live if p.media and p.index not in gone]
        for flaw in rule(weights, left) if left else ():
            gone.add(flaw.part.index)
            yield flaw


def _images(attached: _Attached) -> _Attached:
    return [(part, media) for part, media in attached if not (media.pages or media.is_recording)]


def _most_pictures(weights: Weights) -> int:
    """The limit on images, which is also that on pages."""
    is_large = window_for(weights).tokens >= _LARGE_WINDOW_TOKENS
    return _MOST_PICTURES_IN_LARGE_WINDOW if is_large else _MOST_PICTURES


def _too_wide(weights: Weights, attached: _Attached) -> Iterator[Flaw]:
    images, longest, among = _images(attached), LONGEST_SIDE_PX, ""
    if len(images) > _MANY_IMAGES:
        longest, among = _LONGEST_SIDE_AMONG_MANY_PX, f" among {len(images)} images"
    return filter(None, (oversized_image(part, image, longest, among) for part, image in images))


def _too_many_images(weights: Weights, attached: _Attached) -> Iterator[Flaw]:
    images, most = _images(attached), _most_pictures(weights)
    what = f"is one of {len(images)} images; the limit is {most}"
    for part, image in images[:-most]:
        placeholder = f"an image of {image.width_px}x{image.height_px}, too much to send"
        yield without_media(part, FaultKind.OVERSIZED_IMAGE, what, placeholder)


def _too_many_pages(weights: Weights, attached: _Attached) -> Iterator[Flaw]:
    documents = [(part, media) for part, media in attached if media.pages and media.mime_type]
    total, most = sum(media.pages for _, media in documents), _most_pictures(weights)
    for part, media in _past_the_limit(documents, lambda media: media.pages, most):
        size = f"a PDF of {counted(media.pages, 'page')}"
        in_all = f", of {total:,} in all" if total > media.pages else ""
        what = f"is {size}{in_all}; the limit is {most}"
        yield without_media(part, FaultKind.TOO_MANY_PAGES, what, f"{size}, too much to send")


def _too_many_bytes(weights: Weights, attached: _Attached) -> Iterator[Flaw]:
    text = sum(len(part.text) + part.sealed_chars + _FRAME_BYTES for part in weights.session.live)
    total = text + sum(media.data_chars or 0 for _, media in attached)
    room = _MOST_REQUEST_BYTES - _SPARE_BYTES - text
    # With no room at all, it is the text that must be pruned.
    if total <= _MOST_REQUEST_BYTES or room < 0:
        return
    inline = [(part, media) for part, media in attached if media.data_chars]
    for part, media in _past_the_limit(inline, lambda media: media.data_chars or 0, room):
        size = f"{(media.data_chars or 0) / 1e6:.1f} MB"
        what = f"takes {size} of a request of {total / 1e6:.1f} MB; the limit is 32 MB"
        placeholder = f"{'a document' if media.pages else 'an image'} of {size}, too much to send"
        yield without_media(part, FaultKind.OVERSIZED_REQUEST, what, placeholder)


def _past_the_limit(attached: _Attached, size_of: Callable[[Media], int], room: int) -> _Attached:
    """Those that do not fit, when the newest are placed first."""
    left_over = []
    for part, media in reversed(attached):
        if size_of(media) > room:
            left_over.append((part, media))
        else:
            room -= size_of(media)
    return left_over[::-1]

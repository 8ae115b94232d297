"""Prices media by its size, with each provider's published arithmetic."""

import re
from collections.abc import Callable
from functools import cache, partial
from math import ceil, sqrt

from inspector.model.part import Media

ImagePricer = Callable[[int, int, str], int]
"""Takes the width, the height and the detail that the request asks for."""
_Limits = dict[str, tuple[int, int]]
"""By detail, the longest side and the most patches. "" stands for any other detail."""

_ASSUMED_SIDE_PX = 1024
# A page is sent both as text and as a picture.
_PAGE_TOKENS = 2000
_GEMINI_TILE_TOKENS, _GEMINI_3_PAGE_TOKENS = 258, 560
_LOW, _HIGH, _ORIGINAL, _UNSCALED = (512, 256), (2048, 2500), (6000, 10_000), (65_535, 30_000)
# The first match wins: each patch's tokens, and the most patches.
_SMALL_OPENAI_MODELS = (
    (r"gpt-4\.1-mini", 1.62, 6144),
    (r"gpt-(?:4\.1|5)-nano", 2.46, 1536),
    (r"gpt-5(?:\.1)?(?:-codex)?-mini", 1.62, 1536),
    (r"o4-mini|codex-mini-latest", 1.72, 1536),
)
# The first match wins: the tokens of any image, and of each tile.
_TILED_OPENAI_MODELS = (
    (r"gpt-4o-mini", 2833, 5667),
    (r"gpt-5", 70, 140),
    (r"\bo[13]\b", 75, 150),
    (r"", 85, 170),
)


def media_tokens(media: Media, image_tokens: ImagePricer) -> int:
    if media.pages:
        # Gemini charges for the picture of a page alone.
        by_picture: dict[ImagePricer, int] = {
            gemini_tiles: _GEMINI_TILE_TOKENS,
            gemini_flat: _GEMINI_3_PAGE_TOKENS,
        }
        return media.pages * by_picture.get(image_tokens, _PAGE_TOKENS)
    width, height = media.width_px or _ASSUMED_SIDE_PX, media.height_px or _ASSUMED_SIDE_PX
    return image_tokens(width, height, media.detail)


def _patches(width: int, height: int, *, patch_px: int, longest_px: int, most: int) -> int:
    shrink = min(1, longest_px / max(width, height), sqrt(most * patch_px**2 / (width * height)))
    while True:
        patches = ceil(width * shrink / patch_px) * ceil(height * shrink / patch_px)
        if patches <= most:
            return patches
        shrink *= 0.998


def claude_standard(width: int, height: int, detail: str) -> int:
    return _patches(width, height, patch_px=28, longest_px=1568, most=1568)


def claude_large(width: int, height: int, detail: str) -> int:
    return _patches(width, height, patch_px=28, longest_px=2576, most=4784)


def unknown_model(width: int, height: int, detail: str) -> int:
    return 85 if detail == "low" else claude_standard(width, height, detail)


@cache
def openai_pricer(name: str, version: tuple[int, int]) -> ImagePricer:
    for pattern, factor, most in _SMALL_OPENAI_MODELS:
        if re.search(pattern, name):
            return partial(_openai_patches, factor, {"": (2048, most)})
    if "gpt-" not in name or version < (5, 2):
        base, each = next(row[1:] for row in _TILED_OPENAI_MODELS if re.search(row[0], name))
        return partial(_openai_tiles, base, each)
    limits: _Limits = {"": (2048, 6144)}
    if version >= (5, 5):
        high = (_UNSCALED[0], _HIGH[1]) if version >= (6, 0) else _HIGH
        limits = {"low": _LOW, "high": high, "": _UNSCALED if version >= (5, 6) else _ORIGINAL}
    elif version == (5, 4):
        limits = {"low": limits[""], "original": _ORIGINAL, "": _HIGH}
    return partial(_openai_patches, 1.2, limits)


def _openai_patches(factor: float, limits: _Limits, width: int, height: int, detail: str) -> int:
    longest_px, most = limits.get(detail, limits[""])
    return ceil(factor * _patches(width, height, patch_px=32, longest_px=longest_px, most=most))


def _openai_tiles(base: int, each: int, width: int, height: int, detail: str) -> int:
    if detail == "low":
        return base
    shrink = min(1, 2048 / max(width, height), 768 / min(width, height))
    return base + each * ceil(width * shrink / 512) * ceil(height * shrink / 512)


def gemini_tiles(width: int, height: int, detail: str) -> int:
    if max(width, height) <= 384:
        return _GEMINI_TILE_TOKENS
    # The floor keeps a thin strip from making thousands of tiles.
    side = max(256, int(min(width, height) / 1.5))
    return _GEMINI_TILE_TOKENS * ceil(width / side) * ceil(height / side)


def gemini_flat(width: int, height: int, detail: str) -> int:
    return 1120

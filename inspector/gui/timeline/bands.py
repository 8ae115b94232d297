"""Paints a lane one pixel column at a time, so that its cost does not grow with the session."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage

from inspector.gui.state.columns import columns_of
from inspector.gui.timeline.geometry import OVERHEAD, Flags, Floats, Ints, Strip
from inspector.gui.widgets.theme import theme
from inspector.model import Kind
from inspector.pruning import NOTE
from inspector.tokens.weights import Weights

Colours = NDArray[np.float32]
"""A row of red, green and blue for each entry."""

_LIGHTEST_TOKENS, _HEAVIEST_TOKENS = 30, 6000
_LEAST_SEPARATED_PX = 3
_HATCH_PERIOD_PX = 6


def rgb(colour: str | QColor) -> Colours:
    made = QColor(colour)
    return np.array([made.red(), made.green(), made.blue()], dtype=np.float32)


def faded(colours: Colours, strength: float | Floats) -> Colours:
    background = rgb(theme().card)
    share = np.asarray(strength, dtype=np.float32).reshape(-1, 1)
    return (background + (colours - background) * share).astype(np.float32)


def part_colours(weights: Weights, *, heat: bool) -> Colours:
    """A colour for each part, and two more at the end for the indices `OVERHEAD` and `NOTE`."""
    colours, parts = theme(), weights.session.parts
    columns = columns_of(weights.session)
    sizes = np.maximum(np.array(weights.sizes, dtype=np.float64), 1)
    weight = np.interp(np.log(sizes), np.log([_LIGHTEST_TOKENS, _HEAVIEST_TOKENS]), [0, 1])
    table = np.zeros((len(parts) + 2, 3), dtype=np.float32)
    if heat:
        ramp = np.array([rgb(colours.on_ramp(step / 63)) for step in range(64)])
        table[:-2] = ramp[(weight * 63).astype(np.int64)]
    else:
        by_kind = np.array([rgb(colours.categories[kind]) for kind in Kind])
        table[:-2] = by_kind[columns.kinds]
        sealed = [at for at, hidden in weights.hidden.items() if hidden * 2 > weights.tokens[at]]
        table[sealed] = rgb(colours.categories["hidden_reasoning"])
        table[:-2] = faded(table[:-2], 0.78 + 0.22 * weight)
    table[:-2] = faded(table[:-2], np.where(columns.is_live, 1.0, 0.4))
    table[OVERHEAD] = rgb(colours.categories["overhead"])
    table[NOTE] = rgb(colours.categories[Kind.SUMMARY])
    return table


def column_segments(strip: Strip, left: float, right: float, columns: int) -> Ints:
    return strip.segments_at(left + (np.arange(columns) + 0.5) * (right - left) / columns)


def band_image(
    strip: Strip,
    colours: Colours,
    view: tuple[float, float],
    size_px: tuple[int, int],
    kept_share: Floats | None = None,
    lit: Ints | None = None,
) -> QImage:
    """Paints a lane.

    With `kept_share`, by part like `colours`, the share that is cut is hatched from the top.

    The segments in `lit` take their columns from the rest, so that the narrowest can be seen.
    """
    columns, rows = max(size_px[0], 1), max(size_px[1], 1)
    segments = column_segments(strip, *view, columns)
    if lit is not None:
        found = strip.first_in_columns(lit, *view, columns)
        segments = np.where(found >= 0, found, segments)
    owners = strip.owners[segments]
    solid = colours[owners]
    solid[separators(strip, segments, view) | (segments < 0)] = rgb(theme().card)
    pixels = np.repeat(packed(solid)[np.newaxis], rows, axis=0)
    if kept_share is not None:
        row = np.arange(rows, dtype=np.int16)[:, np.newaxis]
        is_cut = row < np.ceil((1 - kept_share[owners]) * rows).astype(np.int16)
        np.copyto(pixels, packed(faded(solid, 0.2)), where=is_cut)
        np.copyto(pixels, packed(faded(solid, 0.62)), where=is_cut & _hatching(rows, columns))
    return image_of(pixels)


@lru_cache(maxsize=4)
def _hatching(rows: int, columns: int) -> Flags:
    on_line: Flags = np.add.outer(np.arange(rows), np.arange(columns)) % _HATCH_PERIOD_PX == 0
    return on_line


def separators(strip: Strip, segments: Ints, view: tuple[float, float]) -> Flags:
    """The last column of each segment that is wide enough to spare it."""
    widths = strip.edges[segments + 1] - strip.edges[segments]
    is_wide = widths * len(segments) / (view[1] - view[0]) >= _LEAST_SEPARATED_PX
    return np.append((segments[1:] != segments[:-1]) & is_wide[:-1], False)


def widened(flags: Flags) -> Flags:
    """Widens each mark, since one of a single pixel would be missed."""
    return np.convolve(flags, np.ones(3), "same") > 0


def flag_image(flags: Flags, colour: str) -> QImage:
    pixels = np.where(flags, np.uint32(QColor(colour).rgb()), np.uint32(0))[np.newaxis]
    return image_of(pixels, QImage.Format.Format_ARGB32_Premultiplied)


def image_of(
    pixels: NDArray[np.uint32], form: QImage.Format = QImage.Format.Format_RGB32
) -> QImage:
    rows, columns = pixels.shape
    return QImage(pixels.tobytes(), columns, rows, columns * 4, form).copy()


def packed(colours: Colours) -> NDArray[np.uint32]:
    red, green, blue = colours.astype(np.uint32).T
    pixels: NDArray[np.uint32] = np.uint32(0xFF000000) | red << 16 | green << 8 | blue
    return pixels


def runs(values: NDArray[np.generic], least: int = 1) -> list[tuple[int, int]]:
    """The start and end of each stretch of equal values."""
    edges = np.concatenate(([0], np.flatnonzero(values[1:] != values[:-1]) + 1, [len(values)]))
    long = np.flatnonzero(np.diff(edges) >= least)
    return list(zip(edges[long].tolist(), edges[long + 1].tolist(), strict=True))

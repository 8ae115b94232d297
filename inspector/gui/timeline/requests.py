"""The lane of recorded requests, each drawn from the point at which it was sent."""

import numpy as np
from PySide6.QtGui import QImage

from inspector.gui.timeline.bands import column_segments, image_of, packed, rgb, separators
from inspector.gui.timeline.geometry import NowLayout, Strip
from inspector.gui.widgets.theme import blend, theme
from inspector.model import Session, Usage


class Requests:
    def __init__(self, session: Session, now: NowLayout) -> None:
        past = sorted(session.history_usage if len(now.history) else (), key=lambda u: u.before)
        self.is_curve = len(past) + len(session.usage) > 1
        # History's last request ends at the origin, where a gap starts.
        self._usages = (*past, None, *session.usage)
        starts = np.concatenate(
            (
                now.offsets_before(now.history, [usage.before for usage in past], now.origin),
                [now.origin],
                now.offsets_before(now.live, [usage.before for usage in session.usage], now.end),
                [now.end],
            )
        )
        self._strip = Strip(np.arange(len(self._usages)), np.maximum.accumulate(starts))
        # The extra entry answers to a column outside every request.
        self._prompts = np.array([u.prompt_tokens if u else 0 for u in (*self._usages, None)])
        self._cached = np.array([u.cached_tokens if u else 0 for u in (*self._usages, None)])

    def at(self, token_offset: float) -> Usage | None:
        position = self._strip.owner_at(token_offset)
        return self._usages[position] if position >= 0 else None

    def image(self, view: tuple[float, float], columns: int, rows: int) -> QImage:
        """Paints the lane.

        Cached tokens are muted, so that a request which missed the cache stands out.
        """
        colours, segments = theme(), column_segments(self._strip, *view, columns)
        segments[separators(self._strip, segments, view)] = -1
        height = (np.arange(rows, 0, -1)[:, np.newaxis] - 0.5) * max(self._prompts.max(), 1) / rows
        fresh, cached = (
            blend(colours.card, colours.accent, 0.8),
            blend(colours.card, colours.muted, 0.4),
        )
        palette = packed(np.array([rgb(colours.card), rgb(fresh), rgb(cached)]))
        is_sent = height <= self._prompts[segments]
        return image_of(palette[is_sent * (1 + (height <= self._cached[segments]))])


def describe_request(usage: Usage) -> tuple[str, ...]:
    size = f"{usage.prompt_tokens:,} tokens"
    if usage.estimated_at_scale:
        size = f"about {size}"
    cached = f", {usage.cached_tokens:,} of them read from the cache" if usage.cached_tokens else ""
    return f"A request of {size}{cached}.", "Click to see the context as it was then."

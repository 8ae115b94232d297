"""Where the lanes lie on screen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QRectF

from inspector.gui.timeline.geometry import Floats, Ints

CAPTION_PX, RIBBON_PX = 17, 20
_PIN_ROW_PX, _STAGE_ROW_PX, _REQUEST_ROW_PX, _GAP_PX = 21, 12, 16, 4
_LEAST_HEIGHT_FOR_REQUESTS_PX = 165


@dataclass(frozen=True)
class Frame:
    """The plot's area on screen, and the tokens that it spans."""

    area: QRectF
    left: float
    right: float
    has_requests: bool = False

    @property
    def tokens(self) -> float:
        return self.right - self.left

    def x_px(self, token_offset: float) -> float:
        exact = self.area.left() + (token_offset - self.left) / self.tokens * self.area.width()
        # Far outside the view, Qt's painting slows down and then overflows.
        return min(max(exact, self.area.left() - 20_000), self.area.right() + 20_000)

    def token_offset(self, x_px: float) -> float:
        return self.left + (x_px - self.area.left()) / self.area.width() * self.tokens

    def thinned(self, token_offsets: Floats, apart_px: float) -> Ints:
        """The positions of those in view, and only one of any that lie too close to tell apart."""
        inside = np.flatnonzero((token_offsets >= self.left) & (token_offsets <= self.right))
        # The bins are fixed to the tokens, so that panning does not change which ones show.
        bins = token_offsets[inside] // (apart_px * self.tokens / self.area.width())
        return inside[np.unique(bins, return_index=True)[1]]

    @cached_property
    def _requests_px(self) -> int:
        has_room = self.has_requests and self.area.height() >= _LEAST_HEIGHT_FOR_REQUESTS_PX
        return _REQUEST_ROW_PX + _GAP_PX if has_room else 0

    @cached_property
    def _lanes_px(self) -> int:
        rows_px = CAPTION_PX + _PIN_ROW_PX + _STAGE_ROW_PX + RIBBON_PX + self._requests_px
        return int(self.area.height()) - rows_px - 4

    def _row(self, top: float, height: float) -> QRectF:
        return QRectF(round(self.area.left()), round(top), int(self.area.width()), int(height))

    @cached_property
    def now(self) -> QRectF:
        return self._row(self.area.top() + CAPTION_PX + _PIN_ROW_PX, self._lanes_px * 0.6)

    @cached_property
    def stages(self) -> QRectF:
        return self._row(self.now.bottom() + 2, _STAGE_ROW_PX)

    @cached_property
    def after(self) -> QRectF:
        return self._row(self.stages.bottom() + RIBBON_PX, self._lanes_px * 0.4)

    @cached_property
    def requests(self) -> QRectF:
        """The lane of requests, which is empty when there are none or there is no room."""
        return self._row(self.after.bottom() + _GAP_PX, max(self._requests_px - _GAP_PX, 0))

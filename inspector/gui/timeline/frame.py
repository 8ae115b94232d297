"""Where the lanes lie on screen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QRectF

from inspector.gui.timeline.geometry import Floats, Ints

_TRACK_PX, _TURN_ROW_PX, _PIN_ROW_PX, _RIBBON_PX = 5, 20, 21, 9
_STAGE_STRIPE_PX, STAGE_ROW_PX, _REQUEST_ROW_PX, _GAP_PX = 3, 12, 16, 4
_LEAST_HEIGHT_FOR_DETAIL_PX = 165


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
    def _is_tall(self) -> bool:
        """Whether there is room for the stages' numbers and the requests."""
        return self.area.height() >= _LEAST_HEIGHT_FOR_DETAIL_PX

    @cached_property
    def _stages_px(self) -> int:
        return STAGE_ROW_PX if self._is_tall else _STAGE_STRIPE_PX

    @cached_property
    def _requests_px(self) -> int:
        return _REQUEST_ROW_PX + _GAP_PX if self.has_requests and self._is_tall else 0

    @cached_property
    def _lanes_px(self) -> float:
        between_px = 2 + self._stages_px + _RIBBON_PX
        return self.area.bottom() - self.pins.bottom() - between_px - self._requests_px - 1

    def _row(self, top: float, height: float) -> QRectF:
        return QRectF(round(self.area.left()), round(top), int(self.area.width()), int(height))

    @cached_property
    def track(self) -> QRectF:
        """Where the bar runs that marks what the conversation shows."""
        return self._row(self.area.top(), _TRACK_PX)

    @cached_property
    def turns(self) -> QRectF:
        return self._row(self.track.bottom(), _TURN_ROW_PX)

    @cached_property
    def pins(self) -> QRectF:
        return self._row(self.turns.bottom(), _PIN_ROW_PX)

    @cached_property
    def now(self) -> QRectF:
        return self._row(self.pins.bottom(), self._lanes_px * 0.64)

    @cached_property
    def stages(self) -> QRectF:
        return self._row(self.now.bottom() + 2, self._stages_px)

    @cached_property
    def after(self) -> QRectF:
        return self._row(self.stages.bottom() + _RIBBON_PX, self._lanes_px - self.now.height())

    @cached_property
    def requests(self) -> QRectF:
        """The lane of requests, which is empty when there are none or there is no room."""
        return self._row(self.after.bottom() + _GAP_PX, max(self._requests_px - _GAP_PX, 0))

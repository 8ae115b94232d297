"""Where a connected session's past batches stand on the timeline, and what they are called."""

from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics

from inspector.gui.timeline.frame import Frame
from inspector.gui.timeline.scene import Scene
from inspector.gui.widgets.theme import small_font
from inspector.live.monitor import Batch, Outcome
from inspector.model.labels import compact_number

SIGN_PX = 17
_HEIGHT_PX, _PADDING_PX, _PIN_PX = 15, 5, 6


class BatchMark(NamedTuple):
    batch: Batch
    x_px: float
    """Where it stands among the messages."""
    flag: QRectF
    """What bears its sign and its words, and takes a click."""
    text: str


def batch_marks(scene: Scene, frame: Frame) -> list[BatchMark]:
    """Lays the flags out from the newest backwards. Those that crowd keep only their sign."""
    if not (batches := scene.workspace.link.past):
        return []
    now, metrics, marks = scene.now, QFontMetrics(small_font()), []
    pins_px = list(map(frame.x_px, scene.pin_offsets[frame.thinned(scene.pin_offsets, _PIN_PX)]))
    left_px, right_px = frame.area.left(), frame.area.right()
    for past in reversed(batches):
        if past.is_in_history and not len(now.history):
            continue
        place = now.history_offset_before if past.is_in_history else now.offset_before
        x = frame.x_px(place(past.before))
        if not left_px - 1 <= x <= frame.area.right() + 1:
            continue
        text = _words_for(past.batch)
        width = SIGN_PX + metrics.horizontalAdvance(text) + _PADDING_PX
        # A flag flies towards what its batch cut, unless the edge or a pin is in the way.
        starts = (
            start
            for start in (x - width, x)
            if left_px - 1 <= start <= right_px - width
            and not any(start - _PIN_PX < pin < start + width + _PIN_PX for pin in pins_px)
        )
        if (start := next(starts, None)) is None:
            text, width, start = "", SIGN_PX, max(min(x, right_px) - SIGN_PX, left_px)
        flag = QRectF(start, frame.pins.top() + 2, width, _HEIGHT_PX)
        marks.append(BatchMark(past.batch, x, flag, text))
        right_px = flag.left() - 1
    return marks


def _words_for(batch: Batch) -> str:
    before, after = map(compact_number, (batch.tokens_before, batch.tokens_after))
    is_pruned = batch.outcome is Outcome.PRUNED
    return f"Pruned {before} → {after}" if is_pruned else f"Summarised from {before}"

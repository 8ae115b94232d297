"""One step of the undo history: a swap of one `Choices` for another."""

import time
from collections.abc import Callable
from typing import cast

from PySide6.QtGui import QUndoCommand

from inspector.pruning.session_choices import Choices

_SAME_GESTURE_SECONDS = 0.7


class Choose(QUndoCommand):
    def __init__(
        self,
        apply: Callable[[Choices], None],
        before: Choices,
        after: Choices,
        name: str,
        dragging: bool | None,
    ) -> None:
        super().__init__(name)
        self._apply, self._before, self._after = apply, before, after
        self._dragging, self._time = dragging, time.monotonic()

    def redo(self) -> None:
        self._apply(self._after)

    def undo(self) -> None:
        self._apply(self._before)

    def id(self) -> int:
        return -1 if self._dragging is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        later = cast(Choose, other)
        continues = later._dragging or later._time - self._time < _SAME_GESTURE_SECONDS
        if later.text() != self.text() or not continues:
            return False
        self._after, self._time = later._after, later._time
        return True

"""The undo history of a session. Each step swaps one `Choices` for another."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from inspector.pruning.session_choices import Choices

_SAME_GESTURE_SECONDS = 0.7


class _Step(NamedTuple):
    name: str
    before: Choices
    after: Choices
    streamed_at: float | None
    """When its last value came, if a control sent it as one of a stream."""


class UndoHistory:
    def __init__(self) -> None:
        self._done: list[_Step] = []
        self._undone: list[_Step] = []

    @property
    def undo_name(self) -> str | None:
        """What the next undo takes back, such as "pin"; None when there is nothing."""
        return self._done[-1].name if self._done else None

    @property
    def redo_name(self) -> str | None:
        return self._undone[-1].name if self._undone else None

    def record(self, name: str, before: Choices, after: Choices, dragging: bool | None) -> None:
        """Adds a step, or lengthens the last one while the same drag or run of keys goes on."""
        now = time.monotonic()
        last = self._done[-1] if self._done else None
        if last and last.name == name and dragging is not None and last.streamed_at is not None:
            is_same_gesture = dragging or now - last.streamed_at < _SAME_GESTURE_SECONDS
            before = self._done.pop().before if is_same_gesture else before
        self._done.append(_Step(name, before, after, None if dragging is None else now))
        self._undone.clear()

    @contextmanager
    def as_one_step(self, name: str) -> Iterator[None]:
        """Joins the steps that are recorded meanwhile."""
        start = len(self._done)
        try:
            yield
        finally:
            if steps := self._done[start:]:
                self._done[start:] = [_Step(name, steps[0].before, steps[-1].after, None)]

    def rewrite(self, change: Callable[[Choices], Choices]) -> None:
        """Makes a change in every step, so that neither undo nor redo takes it back."""
        for steps in (self._done, self._undone):
            changed = (s._replace(before=change(s.before), after=change(s.after)) for s in steps)
            steps[:] = [step for step in changed if step.before != step.after]

    def undo(self) -> Choices | None:
        """Steps back, and gives the choices as they were there."""
        if not self._done:
            return None
        self._undone.append(self._done.pop())
        return self._undone[-1].before

    def redo(self) -> Choices | None:
        """Steps forward, and gives the choices as they were there."""
        if not self._undone:
            return None
        self._done.append(self._undone.pop())
        return self._done[-1].after

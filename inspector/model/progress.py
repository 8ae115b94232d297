"""How long work reports on itself."""

from collections.abc import Callable
from contextvars import ContextVar

Progress = Callable[[str, float], None]
"""Called with the step's name and its share done. It may raise to cancel the work."""


def no_progress(step: str, share: float) -> None:
    pass


between_blocks: ContextVar[Callable[[], None]] = ContextVar("between_blocks", default=lambda: None)
"""Called within long work on text, which reports no progress. It may wait, or raise."""

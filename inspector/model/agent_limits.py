"""What an agent says about the room in its context: its window, and where it compacts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

THRESHOLD = 0.8
"""The share of the window that stands in for a compaction point where none is known."""


class Setup(NamedTuple):
    """What a session's file says that its agent's limits depend on."""

    model: str | None = None
    provider: str | None = None
    working_folder: str | None = None
    window: int | None = None


def _usual_point(window: int, tokens: int) -> int:
    return round(window * THRESHOLD)


@dataclass(frozen=True, slots=True)
class AgentLimits:
    """One agent's limits for one session, under the user's settings. The defaults are assumed."""

    point: Callable[[int, int], int | None] = _usual_point
    """Takes the window and the size of a context, and gives the size from which the agent compacts
    that context. None means that it never does."""
    is_point_set: bool = False
    """The user's settings for the agent move the point."""
    window: int | None = None
    """The window that the agent goes by, where that may differ from the model's."""
    is_window_set: bool = False
    """The user's settings for the agent give that window."""
    is_window_firm: bool = False
    """The agent keeps to that window even after a larger request has succeeded."""

    @property
    def is_assumed(self) -> bool:
        return self.point is _usual_point

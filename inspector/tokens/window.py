"""Settles the size of the context window and the point at which the agent compacts."""

from dataclasses import dataclass
from enum import StrEnum

from inspector.model.agent_limits import THRESHOLD as THRESHOLD
from inspector.model.agent_limits import AgentLimits, Setup
from inspector.tokens.profiles import window_of_model
from inspector.tokens.weights import Weights

NEAR = 0.9
"""From this share of the compaction point, a context has room for only a few more requests."""
_USUAL_SIZES = (200_000, 1_000_000, 2_000_000)


class WindowSource(StrEnum):
    USER = "user"
    SETTINGS = "settings"
    FILE = "file"
    TABLE = "table"
    USAGE = "usage"
    ASSUMED = "assumed"


class PointSource(StrEnum):
    AGENT = "agent"
    SETTINGS = "settings"
    ASSUMED = "assumed"


_EXPLANATIONS = {
    WindowSource.USER: "set by you",
    WindowSource.SETTINGS: "from the agent's settings",
    WindowSource.FILE: "stated in the file",
    WindowSource.TABLE: "from the model table",
    WindowSource.USAGE: "inferred from recorded usage",
    WindowSource.ASSUMED: "assumed, model unknown",
}


@dataclass(frozen=True, slots=True)
class Window:
    tokens: int
    source: WindowSource
    limits: AgentLimits = AgentLimits()  # noqa: RUF009

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self.source]

    @property
    def point_source(self) -> PointSource:
        if self.limits.is_assumed:
            return PointSource.ASSUMED
        is_set = self.limits.is_point_set or self.source is WindowSource.SETTINGS
        return PointSource.SETTINGS if is_set else PointSource.AGENT

    def compacts_at(self, tokens: int) -> int | None:
        """The size from which the agent compacts a context that now has `tokens`, if it does."""
        point = self.limits.point(self.tokens, tokens)
        return None if point is None else max(1, point)

    def is_compacted(self, tokens: int) -> bool:
        """Whether the agent compacts a context of this size before it goes on."""
        point = self.compacts_at(tokens)
        return point is not None and tokens >= point

    def share_used(self, tokens: int) -> float:
        """How far a context is on its way to compaction, or to the window's end without one."""
        return tokens / (self.compacts_at(tokens) or self.tokens)


def describe_point(agent: str, point: str | None, source: PointSource) -> str:
    """Says where an agent compacts, as a clause. `point` is the size as it is to be shown."""
    if point is None:
        return f"{agent} is set not to compact"
    if source is PointSource.ASSUMED:
        return f"Compaction is assumed at {point}"
    verb = "is set to compact" if source is PointSource.SETTINGS else "compacts"
    return f"{agent} {verb} at {point}"


def window_for(weights: Weights, chosen: int | None = None) -> Window:
    session = weights.session
    limits = session.limits or AgentLimits()
    if chosen:
        return Window(chosen, WindowSource.USER, limits)
    peak = max((usage.prompt_tokens for usage in session.usage), default=0)
    return window_from(session.setup, limits, peak)


def window_from(setup: Setup, limits: AgentLimits, peak: int) -> Window:
    """Settles a window. `peak` is the largest request that is known to have succeeded."""
    if limits.window and limits.is_window_set:
        return Window(limits.window, WindowSource.SETTINGS, limits)
    if setup.window:
        tokens, source = setup.window, WindowSource.FILE
    elif known := limits.window or window_of_model(setup.model):
        tokens, source = known, WindowSource.TABLE
    else:
        tokens, source = _USUAL_SIZES[0], WindowSource.ASSUMED
    if peak > tokens and not limits.is_window_firm:
        tokens, source = next((s for s in _USUAL_SIZES if s >= peak), peak), WindowSource.USAGE
    return Window(tokens, source, limits)

"""What an agent's log says was sent, and the estimate that replaces its usage in a copy."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec import structs

from inspector.formats.kit.builder import Origin
from inspector.model.labels import counted
from inspector.model.overlay import Rewrite
from inspector.model.part import Part, Presence
from inspector.model.session import Usage


def unsent(origin: Origin) -> Origin:
    """History keeps its own reason for not being sent."""
    is_live = origin.presence is Presence.LIVE
    return structs.replace(origin, presence=Presence.NOT_SENT) if is_live else origin


@dataclass(slots=True)
class Requests:
    live: list[Usage] = field(default_factory=list)
    history: list[Usage] = field(default_factory=list)

    def add(self, usage: Usage, *, describes_context: bool) -> None:
        """A reply that outlived a compaction is live, but its usage describes the old context."""
        if usage.prompt_tokens and describes_context:
            self.live.append(usage)
        elif usage.prompt_tokens and not usage.estimated_at_scale:
            self.history.append(usage)


@dataclass(frozen=True, slots=True)
class LastRequestEstimate:
    part: int
    """Index of a part of the copy's last response."""
    prompt_tokens: int
    output_tokens: int


def closing_estimate(parts: Sequence[Part], rewrite: Rewrite) -> LastRequestEstimate | None:
    written = [p for p in parts if p.live and p.response is not None and not rewrite.drops(p.index)]
    if not written:
        return None
    last = [part.index for part in written if part.response == written[-1].response]
    before = rewrite.context_before
    return LastRequestEstimate(
        last[0], before[last[0]], sum(before[at + 1] - before[at] for at in last)
    )


def history_remarks(parts: Sequence[Part]) -> tuple[str, ...]:
    """For a copy that keeps what the agent only shows, and none of its history."""
    history = sum(part.presence not in (Presence.LIVE, Presence.NOT_SENT) for part in parts)
    remark = f"The copy leaves out {counted(history, 'message')} that the model is not sent."
    return (remark,) if history else ()

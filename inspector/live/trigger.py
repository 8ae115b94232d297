"""When a running conversation is due for a batch. It is asked often, so it imports no engine."""

from dataclasses import dataclass

from inspector.errors import UsageError
from inspector.model.agent_limits import THRESHOLD

AGGRESSIVENESS = 0.5
PRESERVE_RECENT = 3
LEAST_SAVING = 0.25
"""A batch breaks the prompt cache, so it must save at least this share of what a full one would."""


@dataclass(frozen=True, slots=True)
class Sizes:
    """The numbers of a policy."""

    window: int
    threshold: float = THRESHOLD
    """The share of the window past which a batch is due."""
    preserve_recent: int = PRESERVE_RECENT
    """Model responses, each with its prompt and its results."""
    aggressiveness: float = AGGRESSIVENESS
    """The share of the threshold that a batch frees."""

    def __post_init__(self) -> None:
        for name in ("window", "preserve_recent"):
            if not isinstance(value := getattr(self, name), int) or value < 1:
                raise UsageError(f"{name} is a whole number from 1 up, not {value!r}.")
        for name in ("threshold", "aggressiveness"):
            if not isinstance(value := getattr(self, name), int | float) or not 0 < value <= 1:
                raise UsageError(f"{name} is a share above 0 and up to 1, not {value!r}.")

    @property
    def limit(self) -> int:
        return max(1, round(self.window * self.threshold))

    @property
    def target(self) -> int:
        return max(1, round(self.limit * (1 - self.aggressiveness)))

    @property
    def least_saving(self) -> int:
        return max(1, round((self.limit - self.target) * LEAST_SAVING))


class Trigger:
    """Says when a batch is due. After one that ended near the limit, it waits for some growth."""

    def __init__(self, policy: Sizes) -> None:
        self._policy, self._due_past = policy, policy.limit

    @property
    def due_past(self) -> int:
        return self._due_past

    def is_due(self, tokens: int) -> bool:
        return tokens > self._due_past

    def note_attempt(self, tokens_after: int) -> None:
        """Takes the size that a batch left, whether or not it was worth running."""
        self._due_past = self._next_past(tokens_after)

    def note_size(self, tokens: int) -> None:
        """Takes the size of each request, since a conversation can also shrink by other hands."""
        self._due_past = min(self._due_past, self._next_past(tokens))

    def _next_past(self, tokens: int) -> int:
        policy = self._policy
        return max(policy.limit, min(policy.window, tokens + policy.least_saving))

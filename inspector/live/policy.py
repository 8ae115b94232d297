"""When a running conversation is pruned, and how far. The loop API and replay both follow it."""

from dataclasses import dataclass

from inspector.engine import OpenSession
from inspector.errors import UsageError
from inspector.pruning.choices.pins import Pin
from inspector.pruning.choices.protection import Protection
from inspector.pruning.note.entries import Retrieval
from inspector.pruning.presets import MODERATE
from inspector.pruning.session_choices import Budget, Strategy
from inspector.tokens.weights import Weights
from inspector.tokens.window import THRESHOLD

AGGRESSIVENESS = 0.5
PRESERVE_RECENT = 3
# A batch breaks the prompt cache, so it must save at least this share of what a full one would.
_LEAST_SAVING = 0.25


@dataclass(frozen=True, slots=True)
class Policy:
    window: int
    threshold: float = THRESHOLD
    """The share of the window past which a batch is due."""
    preserve_recent: int = PRESERVE_RECENT
    """Model responses, each with its prompt and its results."""
    aggressiveness: float = AGGRESSIVENESS
    """The share of the threshold that a batch frees."""
    pins: tuple[Pin, ...] = ()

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

    def batch(self, weights: Weights, retrieval: Retrieval | None = None) -> OpenSession | None:
        """Plans a batch; None when too little can be cut to be worth breaking the cache."""
        session = self._gentlest(weights, retrieval)
        needed = 1 if weights.total > self.window else self.least_saving
        return session if weights.total - session.plan.tokens_after >= needed else None

    def _gentlest(self, weights: Weights, retrieval: Retrieval | None) -> OpenSession:
        """Cuts the user's words only when nothing else gets under the limit, and it helps."""
        settings = MODERATE.choices.but(
            budget=Budget(tokens=self.target),
            protection=Protection(recent_responses=self.preserve_recent),
        )
        gentle = OpenSession.of_messages(weights, settings, self.pins, retrieval)
        if (tokens := gentle.settle().tokens_after) <= self.limit:
            return gentle
        # A summary would move them into the note, where no later batch could cut them.
        settings = settings.but(strategy=Strategy.TRIM_OLDEST, budget=None)
        trimming = OpenSession.of_messages(weights, settings, self.pins, retrieval)
        trimming.settle()
        for budget in ((self.limit + self.target) // 2, self.limit, self.window):
            trimming.choose(trimming.choices.but(budget=Budget(tokens=budget)), "budget")
            if budget < tokens and trimming.plan.met:
                return trimming
        return gentle

    @property
    def least_saving(self) -> int:
        return max(1, round((self.limit - self.target) * _LEAST_SAVING))


class Trigger:
    """Says when a batch is due. After one that ended near the limit, it waits for some growth."""

    def __init__(self, policy: Policy) -> None:
        self._policy, self._due_past = policy, policy.limit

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

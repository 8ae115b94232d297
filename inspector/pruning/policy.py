"""When a running conversation is pruned, and how far. The loop API and replay both follow it."""

from dataclasses import dataclass

from inspector.errors import UsageError
from inspector.pruning.choices.pins import Pin
from inspector.pruning.choices.protection import Protection
from inspector.pruning.note.entries import Retrieval
from inspector.pruning.note.pin_entries import with_carried_pins
from inspector.pruning.plan import Plan, plan_for
from inspector.pruning.presets import MODERATE
from inspector.pruning.runner import run_cascade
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

    def due_past(self, last_result: int) -> int:
        """When the last attempt ended near the limit or over it, the next waits for some growth."""
        return max(self.limit, min(self.window, last_result + self._least_saving))

    def batch(self, weights: Weights, retrieval: Retrieval | None = None) -> Plan | None:
        """None when too little can be cut to be worth breaking the cache."""
        plan = self._gentlest(weights, retrieval)
        needed = 1 if weights.total > self.window else self._least_saving
        return plan if plan.tokens_before - plan.tokens_after >= needed else None

    def _gentlest(self, weights: Weights, retrieval: Retrieval | None) -> Plan:
        """The user's words go only when nothing else gets under the limit, and only if it helps."""
        protection = Protection(recent_responses=self.preserve_recent)
        choices = MODERATE.choices.but(protection=protection, pins=self.pins)
        choices = with_carried_pins(weights.session, choices)
        target = Budget(tokens=self.target)
        plan = plan_for(run_cascade(weights, choices, retrieval=retrieval, only_for=target), target)
        if plan.tokens_after <= self.limit:
            return plan
        # A summary would move them into the note, where no later batch could cut them.
        trimming = run_cascade(
            weights, choices.but(strategy=Strategy.TRIM_OLDEST), retrieval=retrieval
        )
        budgets = ((self.limit + self.target) // 2, self.limit, self.window)
        trimmed = (plan_for(trimming, Budget(tokens=n)) for n in budgets if n < plan.tokens_after)
        return next((each for each in trimmed if each.met), plan)

    @property
    def _least_saving(self) -> int:
        return max(1, round((self.limit - self.target) * _LEAST_SAVING))

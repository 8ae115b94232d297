"""What a prune costs by breaking the prompt cache, and when the smaller context repays it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from inspector.analysis.usage.cost import dollars
from inspector.analysis.usage.list_prices import Rates
from inspector.model.labels import counted
from inspector.model.part import Kind
from inspector.model.session import Usage
from inspector.pruning.plan import Plan

CACHE_ASSUMPTIONS = (
    "Estimated at API list prices, with the session's latest speed, tier and cache lifetime; "
    "subscribers pay differently. A cache expires after some minutes or an hour without a "
    "request, so pruning after a break is free."
)
# The usual minimum; it runs from 512 to 4,096 by model.
_LEAST_CACHED_TOKENS = 1024


@dataclass(frozen=True, slots=True)
class CacheBreak:
    """What a prune costs and saves through the prompt cache, in US dollars at list prices."""

    extra_if_warm: float
    """On the next request alone. Below zero, it is a saving."""
    saving_per_request: float
    saving_if_expired: float

    @property
    def requests_to_repay(self) -> int:
        return max(0, ceil(self.extra_if_warm / self.saving_per_request))

    def lines(self) -> tuple[str, str, str]:
        warm = f"saves {rough_dollars(abs(self.extra_if_warm))} at once"
        if self.requests_to_repay:
            repaid = counted(self.requests_to_repay, "request")
            warm = f"{rough_dollars(self.extra_if_warm)} extra, repaid in {repaid}"
        return (
            f"Saves about {rough_dollars(self.saving_per_request)} a request",
            f"Warm cache: {warm}",
            f"Expired cache: saves {rough_dollars(self.saving_if_expired)} at once",
        )


def cache_break(
    model: str, before: int, after: int, still_cached: int, recorded: Sequence[Usage] = ()
) -> CacheBreak | None:
    """The next requests are taken to have the terms of the latest `recorded` ones."""
    rates = Rates.after(model, recorded)

    def price(prompt: int, cached: int) -> float:
        return rates.price(prompt, cached) or 0.0

    saving = price(before, before) - price(after, after)
    if saving <= 0:
        return None
    extra = price(after, still_cached) - price(before, before)
    return CacheBreak(extra, saving, price(before, 0) - price(after, 0))


def cache_break_of(plan: Plan) -> CacheBreak | None:
    model = plan.session.model
    if not model:
        return None
    return cache_break(
        model, plan.tokens_before, plan.tokens_after, still_cached(plan), plan.session.usage
    )


def still_cached(plan: Plan) -> int:
    """The tokens that a cache still serves after the prune.

    A cache matches up to the first change, which is at the context note if not before.
    """
    cascade, weights = plan.cascade, plan.cascade.weights
    first_change = int(cascade.cut_parts[: len(plan.cuts)].min(initial=cascade.note_before))
    opening = [part for part in plan.session.parts[:first_change] if part.live]
    if weights.scales.profile.is_claude:
        # Claude looks back only 20 blocks from a breakpoint, so the opening is out of its reach.
        opening = [part for part in opening if part.kind is Kind.SYSTEM]
    cached = weights.overhead + sum(weights.tokens[part.index] for part in opening)
    return cached if cached >= _LEAST_CACHED_TOKENS else 0


def rough_dollars(cost: float) -> str:
    return f"${cost:,.2f}" if cost >= 0.1 else dollars(cost)

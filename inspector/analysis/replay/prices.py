"""What a request would cost, and how much of it a prompt cache would still hold."""

from collections.abc import Sequence

from inspector.analysis.usage.list_prices import list_price
from inspector.model.session import Usage
from inspector.pruning.plan import Plan


def unchanged_start(plan: Plan) -> int:
    """The tokens ahead of the first change, which stay cached."""
    weights = plan.cascade.weights
    changes = [*plan.overlay, *(insertion.before for insertion in plan.insertions)]
    first_change = min(changes, default=len(weights.tokens))
    return weights.overhead + sum(weights.tokens[:first_change])


def cached_tokens(sizes: Sequence[int], kept_starts: Sequence[int | None]) -> list[int]:
    """What each request reads from a warm cache: the one before, or what a rewrite left of it."""
    earlier = (0, *sizes)
    return [
        min(size, before, size if kept is None else kept)
        for size, before, kept in zip(sizes, earlier, kept_starts, strict=False)
    ]


def request_price(model: str | None, prompt: int, cached: int, output: int = 0) -> float | None:
    """The list price of a request. What is not read from the cache is written to it."""
    usage = Usage(0, prompt, output, cached_tokens=cached, cache_write_tokens=prompt - cached)
    return list_price(usage, model) if model else None

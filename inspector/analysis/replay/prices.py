"""How much of a request a prompt cache would still hold."""

from collections.abc import Sequence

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

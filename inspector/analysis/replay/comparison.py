"""The strategies side by side on one session, at one budget."""

from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

from inspector.analysis.replay.later_uses import Uses, lost_by, uses_after
from inspector.analysis.replay.prices import unchanged_start
from inspector.analysis.usage.list_prices import Rates
from inspector.model.progress import Progress, no_progress
from inspector.pruning.cascade import Cascade
from inspector.pruning.note.entries import Retrieval
from inspector.pruning.plan import Plan, plan_for
from inspector.pruning.runner import run_cascade
from inspector.pruning.session_choices import Budget, Choices, Strategy
from inspector.tokens.weights import Weights

_REWOUND_TO = (0.5, 0.75)
"""Shares of the conversation's tokens."""


class MissingTexts(NamedTuple):
    lost: dict[str, int]
    """Each text with the index of the part that needed it."""
    among: int


@dataclass(frozen=True, slots=True)
class StrategyResult:
    strategy: Strategy
    tokens: int
    met: bool
    next_cost: float | None
    """Of the next request's input, which breaks a warm cache."""
    later_cost: float | None
    """Of reading that input from the cache, in each request after it."""
    names: MissingTexts
    lines: MissingTexts
    prompts: MissingTexts
    """The user's messages that the pruned session no longer holds word for word."""


class _Rewound(NamedTuple):
    uses: Uses
    cascades: dict[Strategy, Cascade]


@dataclass(frozen=True, slots=True)
class Comparison:
    """Each strategy's cascades: all of a comparison that does not depend on the budget."""

    weights: Weights
    cascades: dict[Strategy, Cascade]
    rewound: tuple[_Rewound, ...]

    def is_of(self, weights: Weights, retrieval: Retrieval | None) -> bool:
        return weights is self.weights and retrieval == self.cascades[Strategy.CASCADE].retrieval

    def at(self, budget: Budget | None, progress: Progress = no_progress) -> list[StrategyResult]:
        """Gives each strategy's outcome at a budget.

        A share of what may be cut means the cascade's, so that all get the same budget.
        """
        tokens = self.cascades[Strategy.CASCADE].tokens_for(budget) if budget else None
        budget, outcomes = Budget(tokens=max(1, tokens)) if tokens is not None else None, []
        for number, strategy in enumerate(Strategy):
            progress("Comparing", number / len(Strategy))
            outcomes.append(self._outcome(strategy, budget))
        return outcomes

    def _outcome(self, strategy: Strategy, budget: Budget | None) -> StrategyResult:
        plan = plan_for(self.cascades[strategy], budget)
        used, lost = Uses({}, {}), Uses({}, {})
        for uses, cascades in self.rewound:
            cascade = cascades[strategy]
            gone = lost_by(plan_for(cascade, self._same_share(budget, cascade.weights)), uses)
            for total, found in zip((*used, *lost), (*uses, *gone), strict=True):
                total.update(found)
        rates, tokens = Rates.after(plan.session.model, plan.session.usage), plan.tokens_after
        return StrategyResult(
            strategy,
            tokens,
            plan.met,
            next_cost=rates.price(tokens, unchanged_start(plan)),
            later_cost=rates.price(tokens, tokens),
            names=MissingTexts(lost.names, len(used.names)),
            lines=MissingTexts(lost.lines, len(used.lines)),
            prompts=_lost_prompts(plan),
        )

    def _same_share(self, budget: Budget | None, earlier: Weights) -> Budget | None:
        if budget is None:
            return None
        overhead, total = self.weights.overhead, self.weights.total
        share = (budget.tokens_of(total) - overhead) / max(1, total - overhead)
        return Budget(tokens=max(1, round(overhead + share * (earlier.total - overhead))))


def compare(
    weights: Weights,
    choices: Choices,
    progress: Progress = no_progress,
    retrieval: Retrieval | None = None,
) -> Comparison:
    """Runs every strategy on the session.

    To learn what a strategy loses, it is also run on the session as it stood earlier.
    """
    points = _earlier_points(weights)
    runs = (len(points) + 1) * len(Strategy)
    done = iter(range(runs))

    def cascades_of(weighed: Weights) -> dict[Strategy, Cascade]:
        cascades = {}
        for strategy in Strategy:
            progress("Comparing", next(done) / runs)
            chosen = choices.but(strategy=strategy)
            cascades[strategy] = run_cascade(weighed, chosen, retrieval=retrieval)
        return cascades

    rewound = tuple(
        _Rewound(uses_after(weights.session, point), cascades_of(_ending_at(weights, point)))
        for point in points
    )
    return Comparison(weights, cascades_of(weights), rewound)


def _earlier_points(weights: Weights) -> list[int]:
    """The points to rewind the session to.

    Each is where a response starts, so that no call is parted from its result.
    """
    ahead = list(accumulate(weights.tokens, initial=0))
    starts = [response[0].index for response in weights.session.responses[1:]]
    nearest = (
        min(starts, key=lambda start: abs(ahead[start] - share * ahead[-1]))
        for share in (_REWOUND_TO if starts else ())
    )
    return sorted(set(nearest))


def _ending_at(weights: Weights, point: int) -> Weights:
    session = replace(weights.session, parts=weights.session.parts[:point], usage=())
    return replace(weights, session=session, known_overhead=weights.overhead)


def _lost_prompts(plan: Plan) -> MissingTexts:
    prompts = {part.text: part for part in plan.session.live if part.is_users_words}
    kept = {plan.text_of(part) for part in plan.session.live if part.is_users_words}
    note = plan.note.text if plan.note else ""
    lost = {
        text: part.index
        for text, part in prompts.items()
        if text not in kept and text.strip() not in note
    }
    return MissingTexts(lost, len(prompts))

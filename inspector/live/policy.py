"""How far a batch prunes a running conversation. Agents, loops and replay all follow it."""

from dataclasses import dataclass

from inspector.analysis.usage import fixed_overhead
from inspector.engine import OpenSession
from inspector.live.trigger import LEAST_SAVING, Sizes
from inspector.pruning.choices.pins import Pin
from inspector.pruning.choices.protection import Protection
from inspector.pruning.note.entries import Retrieval
from inspector.pruning.plan import Plan
from inspector.pruning.presets import MODERATE
from inspector.pruning.session_choices import Budget, Choices, Strategy
from inspector.pruning.stages.dialogue.summary import SummarySettings
from inspector.tokens.weights import Weights

# Of the target, what a new summary and the earlier ones may each take, so that neither fills it.
_SUMMARY_SHARE = 0.25
_USUAL_SUMMARY_TOKENS, _MOST_SUMMARY_TOKENS = SummarySettings().most_tokens, 100_000


@dataclass(frozen=True, slots=True)
class Policy(Sizes):
    pins: tuple[Pin, ...] = ()

    def settings(self, weights: Weights) -> Choices:
        """What a batch runs now: the stages that spare the user's side and the answers.

        One that is asked for early frees the same share of what the conversation holds so far.
        """
        freed = round((weights.total - fixed_overhead(weights).tokens) * self.aggressiveness)
        room = min(max(round(self.target * _SUMMARY_SHARE), 100), _MOST_SUMMARY_TOKENS)
        bounded = MODERATE.choices.with_setting("summary", "most_carried_tokens", room)
        bounded = bounded.with_setting("summary", "most_tokens", min(room, _USUAL_SUMMARY_TOKENS))
        return bounded.but(
            budget=Budget(tokens=max(1, min(self.target, weights.total - freed))),
            protection=Protection(recent_responses=self.preserve_recent),
        )

    def is_worth_it(self, plan: Plan) -> bool:
        """Whether a plan saves enough to break the cache for."""
        before = plan.tokens_before
        aim = min(self.least_saving, round((before - (plan.budget or before)) * LEAST_SAVING))
        return before - plan.tokens_after >= max(1, aim)

    def batch(self, weights: Weights, retrieval: Retrieval | None = None) -> OpenSession | None:
        """Plans a batch for a loop that has no summary of its own; None if it is not worth it."""
        session = self._gentlest(weights, retrieval)
        is_needed = weights.total > max(self.window, session.plan.tokens_after)
        return session if is_needed or self.is_worth_it(session.plan) else None

    def _gentlest(self, weights: Weights, retrieval: Retrieval | None) -> OpenSession:
        """Turns to the summary only when nothing else gets under the limit.

        The summary quotes the user's words. Where those alone are too many, the oldest turns go.
        """
        settings = self.settings(weights)
        gentle = OpenSession.of_messages(weights, settings, self.pins, retrieval)
        if (tokens := gentle.settle().tokens_after) <= self.limit:
            return gentle
        whole = settings.but(budget=None)
        ways = (
            whole.with_setting("summary", "enabled", True),
            whole.but(strategy=Strategy.TRIM_OLDEST),
        )
        sessions = [OpenSession.of_messages(weights, way, self.pins, retrieval) for way in ways]
        for session in sessions:
            session.settle()
        for budget in ((self.limit + self.target) // 2, self.limit, self.window):
            for session in sessions:
                session.choose(session.choices.but(budget=Budget(tokens=budget)), "budget")
                if budget < tokens and session.plan.met:
                    return session
        return gentle

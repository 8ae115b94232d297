"""The ways to prune that can be compared and applied.

Each is a schedule for the one runner, so all of them honour pins and keep calls with their results.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from inspector.errors import UsageError
from inspector.pruning.choices.protection import Protection
from inspector.pruning.session_choices import Choices, Strategy
from inspector.pruning.stages.baselines import (
    CLEAR_UNMATCHED,
    DROP_UNMATCHED,
    TRIM_OLDEST,
    drop_calls,
)
from inspector.pruning.stages.dialogue import summary
from inspector.pruning.stages.noise import reasoning
from inspector.pruning.stages.registry import STAGES
from inspector.pruning.stages.stage import Pass, Settings, Stage

Schedule = list[tuple[Stage[Any], Settings]]
"""The stages to run, in order, each with its settings."""


class Approach(NamedTuple):
    """What a strategy runs, and how it is presented."""

    title: str
    description: str
    fits: str
    """One line on when to choose it."""
    schedule: Callable[[Choices], Schedule]
    has_own_tail: bool = False
    """It says by itself how much of the end stays."""
    keeps_open_work: bool = True


def _cascading(choices: Choices) -> Schedule:
    """Every stage, pass by pass. The user's order counts only within a pass."""
    # Stages that the order does not name, such as newer ones, follow those that it does.
    stages = [STAGES[name] for name in dict.fromkeys((*choices.stage_order, *STAGES))]
    return [
        (stage, choices.settings(stage.name))
        for in_pass in Pass
        for stage in stages
        if stage.in_pass is in_pass
    ]


def _alone(stage: Stage[Settings]) -> Callable[[Choices], Schedule]:
    return lambda choices: [(stage, Settings())]


def _switched_on(choices: Choices, stage: Stage[Any]) -> Schedule:
    return [(stage, choices.settings(stage.name).model_copy(update={"enabled": True}))]


def _summarising(choices: Choices) -> Schedule:
    return _switched_on(choices, summary.STAGE)


def _retrieving(choices: Choices) -> Schedule:
    """Cuts the weak matches, after the reasoning, which cannot be stubbed or left with gaps."""
    weak = ((stage, Settings()) for stage in (CLEAR_UNMATCHED, DROP_UNMATCHED))
    return [*_switched_on(choices, reasoning.STAGE), *weak]


def _dropping_calls(kept_messages: int, fits: str) -> Approach:
    stage = drop_calls(kept_messages)
    return Approach(
        f"Drop calls, keep {kept_messages}",
        stage.description,
        fits,
        _alone(stage),
        has_own_tail=True,
        keeps_open_work=False,
    )


STRATEGIES = {
    Strategy.CASCADE: Approach(
        "Cascade",
        "Runs the stages, least destructive first, and stops as soon as the session fits.",
        "You cannot tell what comes next",
        _cascading,
    ),
    Strategy.TRIM_OLDEST: Approach(
        "Drop oldest",
        TRIM_OLDEST.description,
        "Later steps need only recent state",
        _alone(TRIM_OLDEST),
    ),
    Strategy.SUMMARISE: Approach(
        "Summarise",
        "Summarises turns, oldest first, by quoting from them. No model is used.",
        "Later steps need the narrative",
        _summarising,
    ),
    Strategy.RETRIEVE: Approach(
        "Retrieve",
        "Drops tool outputs, which the agent can look up, but leaves those that "
        "best match the latest turn, as far as the budget goes.",
        "Later steps need arbitrary specifics",
        _retrieving,
    ),
    Strategy.DROP_CALLS_1: _dropping_calls(1, "The replies say all that matters"),
    Strategy.DROP_CALLS_3: _dropping_calls(3, "Only the last call or two matter"),
    Strategy.DROP_CALLS_5: _dropping_calls(5, "Only the last few calls matter"),
}


def schedule_for(choices: Choices) -> Schedule:
    return STRATEGIES[choices.strategy].schedule(choices)


def protection_for(choices: Choices) -> Protection:
    if STRATEGIES[choices.strategy].has_own_tail:
        return choices.protection.model_copy(update={"recent_responses": 1})
    return choices.protection


def strategy_named(name: str) -> Strategy:
    try:
        return Strategy(name.lower().replace("-", "_"))
    except ValueError:
        names = ", ".join(Strategy)
        raise UsageError(f"There is no strategy {name!r}; choose from {names}.") from None

"""Which stages run, in which order and over which parts."""

from typing import Any, NamedTuple

from inspector.pruning.cascade import Pass
from inspector.pruning.session_choices import Choices
from inspector.pruning.stages.registry import STAGES
from inspector.pruning.stages.stage import Reach, Settings, Stage

_PASSES = (
    (Pass.WHOLE, Reach.LOSSLESS),
    (Pass.OLDER, Reach.OLDER),
    (Pass.WORKING_SET, Reach.WORKING_SET),
    (Pass.LATE, Reach.LATE),
    (Pass.LAST_RESORT, Reach.LAST_RESORT),
)


class Turn(NamedTuple):
    in_pass: Pass
    stage: Stage[Any]
    settings: Settings


def ordered_stages(choices: Choices) -> list[Stage[Any]]:
    """Stages that the order does not name, such as newer ones, follow those that it does."""
    return [STAGES[name] for name in dict.fromkeys((*choices.stage_order, *STAGES))]


def cascade_schedule(choices: Choices) -> list[Turn]:
    """The user's order counts within a pass, so the last resort stays last."""
    stages = ordered_stages(choices)
    return [
        Turn(in_pass, stage, choices.settings(stage.name))
        for in_pass, reach in _PASSES
        for stage in stages
        if stage.reach is reach
    ]

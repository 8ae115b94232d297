"""Deciding what to cut: protection, pins, the stages, and the plan for a budget.

Here is what a front end needs to offer choices and to show the cascade and its plan.
"""

from inspector.pruning.cascade import Cascade, Cut, Round
from inspector.pruning.plan import NO_CUT, NOTE, Plan, plan_after
from inspector.pruning.presets import PRESETS, Preset, preset_behind
from inspector.pruning.session_choices import Budget, Choices, Strategy, parse_budget
from inspector.pruning.stages.reason import Effect
from inspector.pruning.stages.registry import STAGES
from inspector.pruning.stages.stage import PASS_DESCRIPTIONS, PASS_TITLES, Pass, Stage
from inspector.pruning.strategies import STRATEGIES, protection_for, schedule_for

__all__ = [
    "NOTE",
    "NO_CUT",
    "PASS_DESCRIPTIONS",
    "PASS_TITLES",
    "PRESETS",
    "STAGES",
    "STRATEGIES",
    "Budget",
    "Cascade",
    "Choices",
    "Cut",
    "Effect",
    "Pass",
    "Plan",
    "Preset",
    "Round",
    "Stage",
    "Strategy",
    "parse_budget",
    "plan_after",
    "preset_behind",
    "protection_for",
    "schedule_for",
]

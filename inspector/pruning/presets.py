"""Named starting points for the choices."""

from collections.abc import Mapping
from dataclasses import dataclass

from inspector.errors import UsageError
from inspector.pruning.choices.protection import Protection
from inspector.pruning.session_choices import Budget, Choices
from inspector.pruning.stages.marks import DIALOGUE
from inspector.pruning.stages.registry import STAGES

PRESET_FIELDS = ("budget", "protection", "stages", "stage_order", "strategy", "ledger")
"""The choices that are about no one session."""


@dataclass(frozen=True, slots=True)
class Preset:
    name: str
    title: str
    description: str
    choices: Choices

    def applied_to(self, choices: Choices) -> Choices:
        return choices.but(**{name: getattr(self.choices, name) for name in PRESET_FIELDS})


def _off(*names: str) -> dict[str, dict[str, bool | int]]:
    return {name: {"enabled": False} for name in names}


def _only(*names: str) -> dict[str, dict[str, bool | int]]:
    return _off(*(name for name in STAGES if name not in names))


def _sparing_dialogue() -> dict[str, dict[str, bool | int]]:
    return _off(*(name for name, stage in STAGES.items() if stage.may_touch(DIALOGUE)))


LIGHT = Preset(
    "light",
    "Light",
    "Only your own edits, terminal noise and repeats. Every call and every reply stays.",
    Choices(stages=_only("tidy", "repeats")),
)
MODERATE = Preset(
    "moderate",
    "Moderate",
    "Takes half of what it may cut. Protects the last 6 responses, and never touches your side "
    "of the conversation or the agent's answers.",
    Choices(budget=Budget(cut=0.5), stages=_sparing_dialogue()),
)
AGGRESSIVE = Preset(
    "aggressive",
    "Aggressive",
    "Takes three quarters of what it may cut. Protects the last 3 responses and uses every stage.",
    Choices(budget=Budget(cut=0.75), protection=Protection(recent_responses=3)),
)
FRESH = Preset(
    "fresh",
    "Fresh start",
    "A hand-off to a new session: the task, the pins, the open work, a summary and the last "
    "response.",
    Choices(
        protection=Protection(recent_responses=1),
        stages=_only("summary"),
    ),
)
PRESETS = {preset.name: preset for preset in (LIGHT, MODERATE, AGGRESSIVE, FRESH)}


def preset_named(name: str, presets: Mapping[str, Preset] = PRESETS) -> Preset:
    if name.lower() not in presets:
        raise UsageError(f"There is no preset {name!r}; choose from {', '.join(presets)}.")
    return presets[name.lower()]


def preset_behind(choices: Choices, presets: Mapping[str, Preset] = PRESETS) -> Preset | None:
    """The preset that these choices follow in all but the budget, and in that too if one does."""
    settings = [name for name in PRESET_FIELDS if name != "budget"]
    same = [
        preset
        for preset in presets.values()
        if all(getattr(preset.choices, name) == getattr(choices, name) for name in settings)
    ]
    return min(same, key=lambda preset: preset.choices.budget != choices.budget, default=None)

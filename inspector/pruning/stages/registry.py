"""The stages, least destructive first."""

from typing import Any

from inspector.pruning.stages.dialogue import instructions, replies, summary, truncate
from inspector.pruning.stages.evidence import clear, inputs, scaffolding, thin, trail, trim
from inspector.pruning.stages.noise import reasoning, repeats, tidy
from inspector.pruning.stages.stage import Stage

_MODULES = (
    tidy,
    repeats,
    reasoning,
    trim,
    clear,
    inputs,
    scaffolding,
    thin,
    trail,
    instructions,
    replies,
    truncate,
    summary,
)
STAGES: dict[str, Stage[Any]] = {module.STAGE.name: module.STAGE for module in _MODULES}

"""The stages, least destructive first."""

from typing import Any

from inspector.pruning.stage import Stage
from inspector.pruning.stages import (
    clear,
    inputs,
    instructions,
    reasoning,
    repeats,
    replies,
    scaffolding,
    summary,
    thin,
    tidy,
    trail,
    trim,
    truncate,
)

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

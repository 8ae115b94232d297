"""All that a person decides about one session. Undo swaps one `Choices` for another."""

import re
from enum import StrEnum
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from inspector.errors import UsageError
from inspector.pruning.choices.edits import TURN_EDITS, Edit, ExactAnchor, RangeSummary
from inspector.pruning.choices.pins import Pin
from inspector.pruning.choices.protection import Protection
from inspector.pruning.choices.redactions import Redaction
from inspector.pruning.stages.registry import STAGES
from inspector.pruning.stages.stage import Settings

_BUDGET = re.compile(r"(\d{1,3}(?:[,_]\d{3})+|\d{1,12}(?:\.\d+)?|\.\d+) ?([km%]?)", re.IGNORECASE)
_UNITS = {"": 1, "k": 1000, "m": 1_000_000}


class Budget(BaseModel):
    """A number of tokens, a share of the present context, or a share of what may be cut."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    tokens: int | None = Field(default=None, ge=1)
    share: float | None = Field(default=None, gt=0, le=1)
    cut: float | None = Field(default=None, gt=0, le=1)
    """How much to take of all that the stages could. Such a budget can always be met."""

    @model_validator(mode="after")
    def _just_one(self) -> Self:
        if [self.tokens, self.share, self.cut].count(None) != 2:
            raise ValueError("give one of tokens, share and cut")
        return self

    def tokens_of(self, total: int, floor: int = 0) -> int:
        """The budget in tokens. `floor` is the least that the stages can make of `total`."""
        if self.cut:
            return max(floor, total - int((total - floor) * self.cut))
        return self.tokens or int(total * (self.share or 0))


def parse_budget(text: str) -> Budget:
    found = _BUDGET.fullmatch(text.strip())
    amount, unit = (float(re.sub("[,_]", "", found[1])), found[2].lower()) if found else (0, "")
    if unit == "%" and 0 < amount <= 100:
        return Budget(share=amount / 100)
    if unit != "%" and amount * _UNITS[unit] >= 1 and (unit or amount == int(amount)):
        return Budget(tokens=round(amount * _UNITS[unit]))
    raise UsageError(f"{text!r} is not a budget; give tokens (80000, 80k) or a share (25%).")


class Strategy(StrEnum):
    CASCADE = "cascade"
    TRIM_OLDEST = "trim_oldest"
    SUMMARISE = "summarise"
    RETRIEVE = "retrieve"
    DROP_CALLS_1 = "drop_calls_1"
    DROP_CALLS_3 = "drop_calls_3"
    DROP_CALLS_5 = "drop_calls_5"


class Choices(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    budget: Budget | None = None
    """None runs every stage that is switched on to its end."""
    protection: Protection = Protection()
    stages: dict[str, dict[str, bool | int]] = {}
    """By stage name, the settings that differ from its defaults."""
    stage_order: tuple[str, ...] = ()
    strategy: Strategy = Strategy.CASCADE
    pins: tuple[Pin, ...] = ()
    carried_from: str | None = None
    """The digest of the earlier note whose pins have been taken over."""
    edits: tuple[Edit, ...] = ()
    summaries: tuple[RangeSummary, ...] = ()
    ends_after: ExactAnchor | None = None
    """Cuts the session off after this message."""
    redactions: tuple[Redaction, ...] = ()
    """Every anchor above names a part as these leave it."""
    archive: bool = True
    """Whether an export stores what it cuts."""
    ledger: bool = True
    """Whether the note lists the names that only the cut text held."""
    window: int | None = Field(default=None, ge=1)
    repairs: tuple[str, ...] = ()
    """The keys of the fixes to apply before anything is pruned."""

    @field_validator("stages")
    @classmethod
    def _known_settings(cls, stages: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        if unknown := stages.keys() - STAGES.keys():
            raise ValueError(f"there is no stage named {min(unknown)!r}")
        checked = {name: STAGES[name].settings(**fields) for name, fields in stages.items()}
        changed = {name: s.model_dump(exclude_defaults=True) for name, s in checked.items()}
        return {name: fields for name, fields in changed.items() if fields}

    @field_validator("stage_order")
    @classmethod
    def _known_stages(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := set(names) - STAGES.keys():
            raise ValueError(f"there is no stage named {min(unknown)!r}")
        return () if names == tuple(STAGES) else names

    def settings(self, stage: str) -> Settings:
        settings: Settings = STAGES[stage].settings(**self.stages.get(stage, {}))
        return settings

    def but(self, **changes: Any) -> "Choices":
        return Choices(**{**dict(self), **changes})

    def with_setting(self, stage: str, name: str, value: bool | int) -> "Choices":
        return self.but(stages={**self.stages, stage: {**self.stages.get(stage, {}), name: value}})

    def with_stage_moved(self, stage: str, onto: str) -> "Choices":
        """Moves a stage to another's place in the order. Those between close up."""
        order = list(dict.fromkeys((*self.stage_order, *STAGES)))
        position = order.index(onto)
        order.remove(stage)
        order.insert(position, stage)
        return self.but(stage_order=tuple(order))

    def with_whole_turns(self) -> "Choices":
        """These choices, had no turn been reduced, summarised or dropped."""
        edits = tuple(edit for edit in self.edits if edit.kind not in TURN_EDITS)
        return self.but(edits=edits, summaries=())

    def same_cascade(self, other: "Choices") -> bool:
        """Whether both choices give the same cascade.

        The budget only chooses among a cascade's steps.
        """
        return all(value == getattr(other, name) for name, value in self if name != "budget")

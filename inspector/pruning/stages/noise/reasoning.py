"""The stage that drops the model's old reasoning, and signed reasoning that a copy voids."""

from collections.abc import Iterator

from pydantic import Field

from inspector.model.part import Kind
from inspector.pruning.stages.marks import Mark, Remnant
from inspector.pruning.stages.stage import (
    Draft,
    Pass,
    Settings,
    Stage,
    Suggestion,
    dropping,
)

_VOIDED = "this model refuses signed reasoning once anything before it has changed"


class ReasoningSettings(Settings):
    keep_newest: int = Field(default=0, ge=0, le=1000, title="Newest unprotected blocks to keep")


def suggest(draft: Draft, settings: ReasoningSettings) -> Iterator[Suggestion]:
    # Reasoning that a call is refused without goes when that call does.
    bound = draft.session.bound_to_reasoning
    blocks = [part for part in draft.remaining(Kind.REASONING) if part.index not in bound]
    # Oldest first, so that what stays is one unbroken run, as providers require.
    for part in blocks[: max(0, len(blocks) - settings.keep_newest)]:
        yield dropping([part], "old reasoning")


def _voided(draft: Draft, first_change: int) -> Iterator[Suggestion]:
    """Drops the signed reasoning after the first change, for a model that binds it to its past."""
    if draft.weights.scales.profile.binds_reasoning:
        for part in draft.session.live:
            is_signed = part.kind is Kind.REASONING and part.sealed_chars
            # Reasoning that a call needs is OpenAI's, even in a file that names no model.
            is_needed = part.index in draft.session.bound_to_reasoning
            if is_signed and part.index >= first_change and not is_needed:
                yield dropping([part], _VOIDED)


STAGE = Stage(
    name="reasoning",
    title="Drop reasoning",
    description="Drops the model's old reasoning, each block whole.",
    told_to_model="Earlier reasoning.",
    in_pass=Pass.WHOLE,
    settings=ReasoningSettings,
    suggest=suggest,
    marks=(Mark(Remnant.NOTHING, {Kind.REASONING}, takes_all=True),),
    forces=_voided,
)

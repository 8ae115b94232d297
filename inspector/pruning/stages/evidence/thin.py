"""The stage that trims, clears and drops within the working set, least needed first."""

from collections.abc import Iterator

from pydantic import Field

from inspector.model.part import OUTPUT_KINDS, Part
from inspector.pruning.need.evidence import needs_of
from inspector.pruning.stages.evidence import clear, scaffolding, trim
from inspector.pruning.stages.reason import Effect
from inspector.pruning.stages.stage import (
    Draft,
    Pass,
    Settings,
    Stage,
    Suggestion,
    dropping,
    stubbing,
)
from inspector.pruning.text.lines import is_stub

# What a trim leaves is the better part.
_GAIN = 1.1
# A piece that stays parts a run of dropped calls in two, and so costs a line of the trail.
_LINE_TOKENS = 40
_CLEARING = clear.ClearSettings()
_TRIMMING = trim.TrimSettings(over_tokens=2000)


class ThinSettings(Settings):
    writes: bool = Field(default=True, title="Drop writes and edits too")
    injected: bool = Field(default=True, title="Drop the reports of subagents and tasks too")


def suggest(draft: Draft, settings: ThinSettings) -> Iterator[Suggestion]:
    needs = needs_of(draft.weights, draft.outline.end)
    ranked = [
        (worth, piece, shorter)
        for piece in scaffolding.pieces(draft, settings.writes, settings.injected)
        for worth, shorter in _cuts(draft, piece, needs.worth(piece))
    ]
    draft.counted_ahead(shorter for _, _, shorter in ranked if shorter)
    for _, piece, shorter in sorted(ranked, key=lambda cut: cut[0]):
        if shorter:
            yield shorter
        elif group := scaffolding.to_drop(draft, piece):
            yield dropping(group, f"dropped: {needs.why_little(piece)}")
        else:
            for part in _large_outputs(draft, piece):
                stub = clear.stub_for(draft, part)
                yield stubbing(part, stub, f"output dropped: {needs.why_little(piece)}")


def _cuts(draft: Draft, piece: Part, worth: float) -> Iterator[tuple[float, Suggestion | None]]:
    """The ever deeper cuts of one piece, each with the worth of what it takes. None is all."""
    pair = draft.session.pair_of(piece)
    tokens = sum(draft.tokens[part.index] for part in pair) + 1
    worth *= tokens / (tokens + _LINE_TOKENS)
    outputs = [part for part in pair if part.kind in OUTPUT_KINDS]
    if outputs and all(is_stub(draft.text(part)) for part in outputs):
        worth = 0
    for part in _large_outputs(draft, piece):
        for shorter in trim.trims(draft, part, _TRIMMING):
            yield worth, shorter
            worth *= _GAIN
    yield worth, None


def _large_outputs(draft: Draft, piece: Part) -> list[Part]:
    pair = draft.session.pair_of(piece)
    large = (part for part in pair if draft.tokens[part.index] > _CLEARING.over_tokens)
    return [p for p in large if draft.is_editable_output(p) and not is_stub(draft.text(p))]


STAGE = Stage(
    name="thin",
    title="Drop recent calls",
    description="Drops the calls that the agent is most likely to need again, least needed first. "
    "A large output is shortened before it goes.",
    told_to_model=scaffolding.STAGE.told_to_model,
    told_by_effect={
        Effect.SHORTENED: trim.STAGE.told_to_model,
        Effect.STUBBED: clear.STAGE.told_to_model,
    },
    in_pass=Pass.WORKING_SET,
    settings=ThinSettings,
    suggest=suggest,
    marks=(
        *trim.STAGE.marks,
        *clear.STAGE.marks,
        *scaffolding.STAGE.marks,
    ),
)

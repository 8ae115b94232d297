from collections.abc import Iterator

from pydantic import Field

from inspector.model.part import Kind, Part
from inspector.pruning.lines import is_stub
from inspector.pruning.stage import Draft, Reach, Settings, Stage, Suggestion, dropping, replacing
from inspector.pruning.stages import clear, scaffolding, trim
from inspector.pruning.working_set import Content, Need, needs_of

# Even without its output, a recent call tells what has been tried.
_TRACE = 0.5
# What a trim leaves is the better part.
_GAIN = 1.5
_CLEARING = clear.ClearSettings()
_TRIMMING = trim.TrimSettings(over_tokens=2000)


class ThinSettings(Settings):
    writes: bool = Field(default=True, title="Drop writes and edits too")
    injected: bool = Field(default=True, title="Drop injected context too, last of all")


def suggest(draft: Draft, settings: ThinSettings) -> Iterator[Suggestion]:
    needs = needs_of(draft.weights, draft.outline.end)
    ranked = [
        cut
        for call in draft.remaining(Kind.TOOL_CALL)
        if (need := needs.get(call.index))
        and (settings.writes or need.content is not Content.WRITTEN)
        for cut in _cuts(draft, call, need)
    ]
    yield from draft.counted_ahead(cut for _, cut in sorted(ranked, key=lambda cut: cut[0]))
    if settings.injected:
        for part in draft.remaining(Kind.INJECTED):
            yield dropping([part], "old injected context")


def _cuts(draft: Draft, call: Part, need: Need) -> Iterator[tuple[float, Suggestion]]:
    """The ever deeper cuts of one call, each with the worth of what it takes."""
    pair, worth = draft.session.pair_of(call), need.worth
    why = "outdated by later reads or edits" if need.is_outdated else "needed less than the rest"
    large = (part for part in pair if draft.tokens[part.index] > _CLEARING.over_tokens)
    outputs = [p for p in large if draft.is_editable_output(p) and not is_stub(draft.text(p))]
    for part in outputs:
        for shorter in trim.trims(draft, part, _TRIMMING):
            yield worth, shorter
            worth *= _GAIN
    trace = _TRACE * need.recency
    is_droppable = scaffolding.is_scaffolding(pair)
    if need.content is not Content.WRITTEN and (trace > worth or not is_droppable):
        for part in outputs:
            yield worth, replacing(part, clear.stub_for(draft, part), f"cleared: {why}")
    if is_droppable:
        group = [*scaffolding.lead_in(draft, call), *pair]
        yield max(worth, trace), dropping(group, f"call and result dropped: {why}")


STAGE = Stage(
    name="thin",
    title="Thin recent work",
    description="Trims, clears and drops the working set call by call, least needed first. "
    "What the agent wrote, and the files that it is working on, go last.",
    told_to_model=scaffolding.STAGE.told_to_model,
    reach=Reach.WORKING_SET,
    settings=ThinSettings,
    suggest=suggest,
)

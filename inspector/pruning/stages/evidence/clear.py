"""The stage that replaces old tool outputs by a stub that says what was there."""

from collections.abc import Iterator

from pydantic import Field

from inspector.model.labels import counted, describe, one_line
from inspector.model.part import OUTPUT_KINDS, Kind, Part
from inspector.pruning.stages.marks import Mark, Remnant
from inspector.pruning.stages.stage import (
    Draft,
    Pass,
    Settings,
    Stage,
    Suggestion,
    stubbing,
)
from inspector.pruning.text.lines import error_line, is_stub
from inspector.pruning.text.outcomes import has_failed


class ClearSettings(Settings):
    over_tokens: int = Field(default=60, ge=0, le=1_000_000, title="Drop outputs over (tokens)")
    errors: bool = Field(default=True, title="Drop errors too, after all other output")


def suggest(draft: Draft, settings: ClearSettings) -> list[Suggestion]:
    return draft.counted_ahead(_cleared(draft, settings))


def _cleared(draft: Draft, settings: ClearSettings) -> Iterator[Suggestion]:
    for part in draft.outputs():
        spared = is_stub(draft.text(part)) or (part.kind is Kind.ERROR and not settings.errors)
        if draft.tokens[part.index] > settings.over_tokens and not spared:
            what = (
                "error, dropped but for its main line"
                if part.kind is Kind.ERROR
                else "output, dropped"
            )
            yield stubbing(part, stub_for(draft, part), f"old {what}")


def stub_for(draft: Draft, part: Part) -> str:
    lines = counted(part.text.rstrip("\n").count("\n") + 1, "line")
    stub = f"[pruned: {lines} from {describe(part, draft.session.working_folder, limit=60)}"
    if has_failed(part):
        stub += f", which failed: {one_line(error_line(part.text), 160)}"
    return f"{stub}{draft.ref(part)}]"


STAGE = Stage(
    name="clear",
    title="Drop old outputs",
    description="Drops the output of old calls. Each call stays, with a line on what it gave.",
    told_to_model="Old tool outputs; run a tool again if you need what it gave.",
    in_pass=Pass.OLDER,
    settings=ClearSettings,
    suggest=suggest,
    marks=(Mark(Remnant.STUB, OUTPUT_KINDS),),
)

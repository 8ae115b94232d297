"""The stage that cuts large outputs to their telling lines, and removes old images."""

from collections.abc import Iterator

from pydantic import Field

from inspector.model.part import OUTPUT_KINDS, Action, Kind, Part
from inspector.pruning.stages.marks import Mark, Remnant
from inspector.pruning.stages.stage import (
    Draft,
    Pass,
    Settings,
    Stage,
    Suggestion,
    shortening,
    stubbing,
)
from inspector.pruning.text.code_outline import outlined
from inspector.pruning.text.lines import head_and_tail

_GIANT_SHARE = 0.05


class TrimSettings(Settings):
    over_tokens: int = Field(
        default=800, ge=50, le=1_000_000, title="Shorten outputs over (tokens)"
    )
    keep_tokens: int = Field(default=400, ge=20, le=100_000, title="Keep about (tokens)")
    error_lines: int = Field(default=20, ge=0, le=1000, title="Error lines to keep, at most")
    outlines: bool = Field(default=True, title="Keep the outline of code, not its head and tail")
    images: bool = Field(default=True, title="Drop old images")


def suggest(draft: Draft, settings: TrimSettings) -> Iterator[Suggestion]:
    yield from draft.counted_ahead(
        shorter for part in draft.outputs() for shorter in trims(draft, part, settings)
    )
    if settings.images:
        for part in draft.remaining(Kind.MEDIA):
            if part.editable:
                yield stubbing(part, media_stub(draft, part), "old image")


def media_stub(draft: Draft, part: Part) -> str:
    return f"[pruned: {part.text.rpartition(' (')[0] or part.text}{draft.ref(part)}]"


def trims(draft: Draft, part: Part, settings: TrimSettings) -> list[Suggestion]:
    """The ever deeper trims of one output.

    A giant goes by halves, so that the cascade can stop close to the budget. All are cut from the
    present text, so that a mark counts all that is gone.
    """
    tokens, halves = draft.tokens[part.index], []
    if tokens <= settings.over_tokens:
        return []
    while tokens > max(2 * settings.keep_tokens, draft.weights.total * _GIANT_SHARE):
        tokens //= 2
        halves.append(_trimmed(draft, part, tokens, settings, may_outline=False))
    return [*halves, _trimmed(draft, part, settings.keep_tokens, settings, settings.outlines)]


def _trimmed(
    draft: Draft, part: Part, tokens: int, settings: TrimSettings, may_outline: bool
) -> Suggestion:
    text, chars, ref = draft.text(part), draft.chars_for(part, tokens), draft.ref(part)
    shortened = draft.remembered(head_and_tail)
    # In source code the word "error" marks nothing that went wrong.
    if (
        part.tool
        and part.kind is not Kind.ERROR
        and (part.tool.paths or part.tool.action is Action.READ)
    ):
        if may_outline and (outline := draft.remembered(outlined)(text, chars, ref)):
            return shortening(part, outline, "old view of a file, shortened to its outline")
        return shortening(
            part, shortened(text, chars, 0, ref), "large output, shortened to its head and tail"
        )
    trimmed = shortened(text, chars, settings.error_lines, ref)
    return shortening(part, trimmed, "large output, shortened to its head, tail and error lines")


STAGE = Stage(
    name="trim",
    title="Shorten large outputs",
    description="Shortens large tool outputs to their head, tail and error lines, and code to its "
    "outline. It drops old images.",
    told_to_model="The middle of large tool outputs, or images, where marked.",
    in_pass=Pass.OLDER,
    settings=TrimSettings,
    suggest=suggest,
    marks=(
        Mark(Remnant.TEXT_WITH_GAPS, OUTPUT_KINDS),
        Mark(Remnant.ANY_TEXT, {Kind.MEDIA}),
    ),
)

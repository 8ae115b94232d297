"""The stage that cuts long answers to their opening and their end."""

from collections.abc import Iterator

from pydantic import Field

from inspector.model.layers import Layer
from inspector.model.part import Kind
from inspector.pruning.stages.marks import Mark, Remnant
from inspector.pruning.stages.stage import (
    Draft,
    Pass,
    Settings,
    Stage,
    Suggestion,
    shortening,
)
from inspector.pruning.text.lines import head_and_tail


class ReplySettings(Settings):
    over_tokens: int = Field(
        default=300, ge=50, le=1_000_000, title="Shorten answers over (tokens)"
    )
    keep_tokens: int = Field(default=160, ge=20, le=100_000, title="Keep about (tokens)")


def suggest(draft: Draft, settings: ReplySettings) -> Iterator[Suggestion]:
    for part in draft.remaining(Kind.ASSISTANT, layer=Layer.ANSWER):
        if part.editable and draft.tokens[part.index] > settings.over_tokens:
            chars = draft.chars_for(part, settings.keep_tokens)
            text = draft.remembered(head_and_tail)(draft.text(part), chars, ref=draft.ref(part))
            yield shortening(part, text, "long answer, shortened to its opening and its end")


STAGE = Stage(
    name="replies",
    title="Shorten answers",
    description="Shortens long answers, the replies that end a turn, to their opening and their "
    "end.",
    told_to_model="The middle of long assistant replies.",
    in_pass=Pass.LATE,
    settings=ReplySettings,
    suggest=suggest,
    marks=(Mark(Remnant.ANY_TEXT, {Kind.ASSISTANT}, {Layer.ANSWER}),),
)

"""A toy stage, which cuts the outer frames of stack traces."""

import re
from collections.abc import Iterator

from pydantic import Field

from inspector.model.part import OUTPUT_KINDS, Part
from inspector.pruning.stages.marks import Mark, Remnant
from inspector.pruning.stages.stage import Draft, Pass, Settings, Stage, Suggestion, shortening

_GAP = "[pruned outer frames]\n"


class FrameSettings(Settings):
    keep_frames: int = Field(default=3, ge=1, le=500, title="Frames to keep")


def suggest(draft: Draft, settings: FrameSettings) -> Iterator[Suggestion]:
    trace = re.compile(rf"^((?:  at .*\n){{{settings.keep_frames}}})(?:  at .*\n)+", re.MULTILINE)
    for part in draft.outputs():
        text, found = trace.subn(rf"\1{_GAP}", draft.text(part))
        if found:
            yield shortening(part, text, "deep trace from the call", points_at=part.call)


def _has_our_gap(original: Part, text: str) -> bool:
    return _GAP in text


STAGE = Stage(
    name="frames",
    title="Cut stack traces",
    description="Keeps only the innermost frames of each stack trace.",
    told_to_model="The outer frames of stack traces.",
    in_pass=Pass.WHOLE,
    settings=FrameSettings,
    suggest=suggest,
    marks=(Mark(Remnant.TEXT_WITH_GAPS, OUTPUT_KINDS, signature=_has_our_gap),),
)

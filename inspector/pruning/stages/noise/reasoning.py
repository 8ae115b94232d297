from collections.abc import Iterator

from pydantic import Field

from inspector.model.part import Kind
from inspector.pruning.stages.stage import Draft, Reach, Settings, Stage, Suggestion, dropping


class ReasoningSettings(Settings):
    keep_newest: int = Field(default=0, ge=0, le=1000, title="Newest unprotected blocks to keep")


def suggest(draft: Draft, settings: ReasoningSettings) -> Iterator[Suggestion]:
    blocks = list(draft.remaining(Kind.REASONING))
    # Oldest first, so that what stays is one unbroken run, as providers require.
    for part in blocks[: max(0, len(blocks) - settings.keep_newest)]:
        yield dropping([part], "old reasoning")


STAGE = Stage(
    name="reasoning",
    title="Drop reasoning",
    description="Drops the model's old reasoning, each block whole.",
    told_to_model="Earlier reasoning.",
    reach=Reach.LOSSLESS,
    settings=ReasoningSettings,
    suggest=suggest,
)

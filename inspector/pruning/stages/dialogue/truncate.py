"""The stage that removes the oldest turns, up to a share of the middle."""

from collections.abc import Iterator

from pydantic import Field

from inspector.model.layers import Layer
from inspector.pruning.stages.marks import EVERY_LAYER, Mark, Remnant
from inspector.pruning.stages.stage import (
    Draft,
    Pass,
    Settings,
    Stage,
    Suggestion,
    dropping,
)


class TruncateSettings(Settings):
    # Without a limit nothing would be left for the summary to be reached by.
    most_percent: int = Field(default=40, ge=1, le=90, title="Most of the middle to drop (%)")
    users_words: bool = Field(default=False, title="Drop your own messages too")


def suggest(draft: Draft, settings: TruncateSettings) -> Iterator[Suggestion]:
    allowance = sum(draft.tokens[part.index] for part in draft.scope) * settings.most_percent / 100
    layers = draft.session.layers
    for exchange in draft.exchanges():
        # The summary can still quote the user's words, but only if the cascade gets that far.
        removed = [p for p in exchange if settings.users_words or layers[p.index] is not Layer.USER]
        allowance -= sum(draft.tokens[part.index] for part in removed)
        if allowance < 0:
            return
        yield dropping(removed, "among the oldest turns")


STAGE = Stage(
    name="truncate",
    title="Drop oldest turns",
    description="Drops the oldest turns up to a limit, apart from your own words. "
    "A line marks each gap.",
    told_to_model="The oldest turns after this point.",
    in_pass=Pass.LAST_RESORT,
    settings=TruncateSettings,
    suggest=suggest,
    marks=(Mark(Remnant.NOTHING, layers=EVERY_LAYER),),
)

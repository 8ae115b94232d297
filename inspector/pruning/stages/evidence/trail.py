"""The stage that words the trail's lines more briefly. It cuts no part, so it has no marks."""

from collections.abc import Iterator

from inspector.pruning.stages.reason import Effect, Reason
from inspector.pruning.stages.stage import (
    Draft,
    Pass,
    Settings,
    Stage,
    Suggestion,
)

_DEEDS_LEFT = (3, 0)
_REASON = Reason(Effect.SHORTENED, "told more briefly")


def suggest(draft: Draft, settings: Settings) -> Iterator[Suggestion]:
    for most_deeds in _DEEDS_LEFT:
        yield from shorter_lines(draft, most_deeds)


def shorter_lines(draft: Draft, most_deeds: int) -> Iterator[Suggestion]:
    """Suggests naming fewer deeds in each line, oldest first.

    A line also gets no more room than its age allows.
    """
    for run in list(draft.trail.runs()):
        if draft.trail.saving_if_shortened(run, most_deeds) > 0:
            yield Suggestion({}, _REASON, shortens=(run, most_deeds))


STAGE = Stage(
    name="trail",
    title="Shorten the trail",
    description="Shortens the lines that stand for dropped calls to their counts and refs, "
    "oldest first. No line goes.",
    told_to_model="Detail from the lines that stand for dropped calls.",
    in_pass=Pass.WORKING_SET,
    settings=Settings,
    suggest=suggest,
)

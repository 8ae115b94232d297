from collections.abc import Iterator

from inspector.pruning.stages.stage import Draft, Reach, Settings, Stage, Suggestion

_DEEDS_LEFT = (3, 0)


def suggest(draft: Draft, settings: Settings) -> Iterator[Suggestion]:
    for most_deeds in _DEEDS_LEFT:
        yield from shorter_lines(draft, most_deeds)


def shorter_lines(draft: Draft, most_deeds: int) -> Iterator[Suggestion]:
    """Oldest first. A line also gets no more room than its age allows."""
    for run in list(draft.trail.runs()):
        if draft.trail.saving_if_shortened(run, most_deeds) > 0:
            yield Suggestion({}, "told more briefly", shortens=(run, most_deeds))


STAGE = Stage(
    name="trail",
    title="Shorten the trail",
    description="Cuts the lines that stand for dropped calls down to their counts and refs, "
    "oldest first. No line goes.",
    told_to_model="Detail from the lines that stand for dropped calls.",
    reach=Reach.WORKING_SET,
    settings=Settings,
    suggest=suggest,
)

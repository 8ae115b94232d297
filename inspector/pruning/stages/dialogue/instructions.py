"""The stage that drops loaded skills and rules, and tells the model how to load them again."""

from collections.abc import Iterator

from inspector.model.labels import describe
from inspector.model.layers import Layer
from inspector.model.part import Kind, Part
from inspector.pruning.note.entries import NoteEntry, Section
from inspector.pruning.stages.marks import Mark, Remnant
from inspector.pruning.stages.stage import (
    Draft,
    Pass,
    Settings,
    Stage,
    Suggestion,
    dropping,
)


def suggest(draft: Draft, settings: Settings) -> Iterator[Suggestion]:
    for group in _groups(draft):
        entries = []
        if group[0].tool:
            call = describe(group[0], draft.session.working_folder, limit=80)
            told = f"The instructions from {call}; make that call again before you rely on them."
            entries.append(NoteEntry(Section.CUTS, told))
        yield dropping(group, "instructions that can be loaded again", entries)


def _groups(draft: Draft) -> list[list[Part]]:
    """Groups the parts that make up each loaded instruction.

    A skill's text may follow its call's result as a message of its own.
    """
    groups: list[list[Part]] = []
    for part in draft.remaining(Kind.TOOL_CALL, Kind.INJECTED, layer=Layer.INSTRUCTIONS):
        last = groups[-1][-1] if groups else None
        if last and last.tool and not part.tool and last.index + 1 == part.index:
            groups[-1].append(part)
        else:
            groups.append(list(draft.session.pair_of(part)))
    return groups


STAGE = Stage(
    name="instructions",
    title="Drop instructions",
    description="Drops loaded skills and injected rules, oldest first, and leaves a line that "
    "tells the model to load them again.",
    told_to_model="Skills and rules that were loaded earlier; load them again if they apply.",
    in_pass=Pass.LATE,
    settings=Settings,
    suggest=suggest,
    marks=(Mark(Remnant.NOTHING, layers={Layer.INSTRUCTIONS}),),
)

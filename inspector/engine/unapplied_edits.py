"""Says which of the user's edits have no effect, and why."""

from collections.abc import Iterator

from inspector.model.labels import counted
from inspector.pruning.cascade import Cascade
from inspector.pruning.choices.edits import EditKind, is_history, part_at, parts_at
from inspector.pruning.session_choices import Choices
from inspector.pruning.stages.stage import Draft
from inspector.pruning.user_cuts import UnfitEditError, edited

_MOST_NAMED = 3


def untouched_draft(cascade: Cascade) -> Draft:
    weights = cascade.weights
    return Draft(weights, cascade.outline, list(weights.tokens), cascade.retrieval is not None)


def numbers_of(indices: list[int]) -> str:
    named = ", ".join(f"#{index + 1}" for index in indices[:_MOST_NAMED])
    more = len(indices) - _MOST_NAMED
    return f"{named} and {more:,} more" if more > 0 else named


def unapplied_edits(cascade: Cascade, choices: Choices) -> Iterator[str]:
    session, draft = cascade.weights.session, untouched_draft(cascade)
    if choices.ends_after and part_at(session, choices.ends_after) is None:
        yield "The message that ended the session changed or left the context, so it runs on."
    places = [edit.anchor for edit in choices.edits]
    places += (place for summary in choices.summaries for place in summary.anchors)
    lost = sum(not part_at(session, place) and not is_history(session, place) for place in places)
    if lost:
        yield f"{counted(lost, 'edited message')} changed or left the file; the edit is skipped."
    if refused := sorted(set(cascade.refused)):
        yield f"Your edit of {numbers_of(refused)} is not applied: it is pinned or protected."
    for edit in choices.edits:
        if edit.kind not in (EditKind.KEEP, EditKind.DROP):
            for part in parts_at(session, [edit.anchor]):
                try:
                    edited(draft, part, edit.kind, edit.text)
                except UnfitEditError as error:
                    yield f"Your edit of #{part.number} is not applied: it {error}."

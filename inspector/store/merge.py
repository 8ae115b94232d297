"""Brings together two changes that were made to the same choices at the same time."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from inspector.pruning.choices.protection import Protection
from inspector.pruning.session_choices import Choices

ItemT = TypeVar("ItemT")

_LISTS = ("pins", "edits", "summaries", "redactions", "repairs")


def merged(before: Choices, after: Choices, onto: Choices) -> Choices:
    """Makes in `onto` the change that led from `before` to `after`, which wins any conflict."""
    if onto == before or after == before:
        return after if onto == before else onto
    sides = (before, after, onto)
    fields = _merged_fields(*map(dict, sides))
    for name in _LISTS:
        fields[name] = merged_items(*(getattr(side, name) for side in sides))
    fields["protection"] = Protection(**_merged_fields(*(dict(s.protection) for s in sides)))
    fields["stages"] = {
        stage: _merged_fields(*(dict(side.settings(stage)) for side in sides))
        for stage in (*after.stages, *onto.stages)
    }
    # A message has one edit, and lies in one summary.
    edits, summaries = set(after.edits) - set(before.edits), set(after.summaries)
    summaries -= set(before.summaries)
    edited = {edit.anchor for edit in edits}
    summarised = {anchor for summary in summaries for anchor in summary.anchors}
    fields["edits"] = [e for e in fields["edits"] if e in edits or e.anchor not in edited]
    fields["summaries"] = [
        s for s in fields["summaries"] if s in summaries or summarised.isdisjoint(s.anchors)
    ]
    return Choices(**fields)


def joined(first: Choices, second: Choices) -> Choices:
    """The decisions of both, under the settings of the first."""
    others = first.but(
        **{name: getattr(second, name) for name in _LISTS},
        ends_after=first.ends_after or second.ends_after,
        archive=first.archive and second.archive,
    )
    return merged(first.but(**dict.fromkeys(_LISTS, ())), first, others)


def merged_items(
    before: Sequence[ItemT], after: Sequence[ItemT], onto: Sequence[ItemT]
) -> tuple[ItemT, ...]:
    """What either side added, and nothing that either removed, in the order of `after`."""
    if after == before:
        return tuple(onto)
    removed = set(before) - (set(after) & set(onto))
    return tuple(item for item in dict.fromkeys((*after, *onto)) if item not in removed)


def _merged_fields(*sides: Mapping[str, Any]) -> dict[str, Any]:
    before, after, onto = sides
    return {name: onto[name] if after[name] == before[name] else after[name] for name in after}

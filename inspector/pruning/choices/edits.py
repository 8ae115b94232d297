"""What the user does to messages by hand."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Self

from pydantic import ConfigDict, Field, model_validator

from inspector.model.part import Part
from inspector.model.session import Session
from inspector.pruning.choices.anchors import Anchor, ChoiceRecord
from inspector.pruning.text.cache import per_session


class ExactAnchor(Anchor):
    """An anchor that can tell one "continue" from the next."""

    model_config = ConfigDict(from_attributes=True)

    landmark: str | None = None
    """For a text that repeats: the digest of the nearest earlier one that does not."""
    distance: int = Field(default=0, ge=0)


class EditKind(StrEnum):
    DROP = "drop"
    STUB = "stub"
    TRIM = "trim"
    REWRITE = "rewrite"
    KEEP = "keep"
    """A veto: no stage may cut the part."""
    REDUCE = "reduce"
    """The part's turn is reduced to its prompt and answer."""
    DROP_TURN = "drop_turn"


DELETIONS = frozenset({EditKind.DROP, EditKind.REWRITE})
"""They take text out for good: it is neither marked nor archived."""
TURN_EDITS = frozenset({EditKind.REDUCE, EditKind.DROP_TURN})
"""Every part of the turn has one, so what the agent adds later is not affected."""


class Edit(ChoiceRecord):
    kind: EditKind
    anchor: ExactAnchor
    text: str | None = Field(default=None, min_length=1)

    @model_validator(mode="after")
    def _only_a_rewrite_has_text(self) -> Self:
        if (self.kind is EditKind.REWRITE) != (self.text is not None):
            raise ValueError("a rewrite, and no other edit, has a text")
        return self


class RangeSummary(ChoiceRecord):
    """A text that the note carries in place of some messages."""

    anchors: tuple[ExactAnchor, ...] = Field(min_length=1)
    text: str = Field(min_length=1)
    written_by: str | None = None
    """The model's name; None for a summary that was quoted from the messages or typed."""


class _Index:
    def __init__(self, live: tuple[Part, ...]) -> None:
        self.digests = [part.digest for part in live]
        self.position_of = {part.index: position for position, part in enumerate(live)}
        self.positions: dict[str, list[int]] = {}
        for position, digest in enumerate(self.digests):
            self.positions.setdefault(digest, []).append(position)

    def repeats(self, position: int) -> bool:
        return len(self.positions[self.digests[position]]) > 1

    def fits(self, position: int, place: ExactAnchor) -> bool:
        at = position - place.distance
        return place.landmark is None or (at >= 0 and self.digests[at] == place.landmark)


@per_session
def _index_of(session: Session) -> _Index:
    return _Index(session.live)


def place_of(session: Session, part: Part) -> ExactAnchor:
    index = _index_of(session)
    position = index.position_of.get(part.index)
    if position is None or not index.repeats(position):
        return ExactAnchor(part_id=part.id, digest=part.digest)
    at = next((at for at in range(position, 0, -1) if not index.repeats(at)), 0)
    return ExactAnchor(
        part_id=part.id, digest=part.digest, landmark=index.digests[at], distance=position - at
    )


def part_at(session: Session, place: ExactAnchor) -> Part | None:
    """The live part that an anchor names, or None.

    It never guesses, since cutting the wrong one of two equal texts misleads.
    """
    index = _index_of(session)
    fitting = [
        session.live[at] for at in index.positions.get(place.digest, ()) if index.fits(at, place)
    ]
    if named := [part for part in fitting if part.id == place.part_id]:
        return named[0]
    return fitting[0] if len(fitting) == 1 and not is_history(session, place) else None


def parts_at(session: Session, places: Iterable[ExactAnchor]) -> list[Part]:
    return [part for place in places if (part := part_at(session, place))]


def by_content_if_veto(edit: Edit) -> Edit:
    """Has a veto hold its text under any id. Only a cut would do harm to the wrong twin."""
    anchor = edit.anchor.model_copy(update={"part_id": ""})
    return edit.model_copy(update={"anchor": anchor}) if edit.kind is EditKind.KEEP else edit


def is_history(session: Session, place: ExactAnchor) -> bool:
    """Whether the part is still in the file, but the agent no longer sends it."""
    return (place.part_id, place.digest) in _history_of(session)


@per_session
def _history_of(session: Session) -> set[tuple[str, str]]:
    return {(part.id, part.digest) for part in session.parts if not part.live}

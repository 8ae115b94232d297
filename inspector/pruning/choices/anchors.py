"""How choices point at a session's text without holding any of it."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from inspector.model.part import Part
from inspector.model.session import Session


class ChoiceRecord(BaseModel):
    """A piece of the choices."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Anchor(ChoiceRecord):
    part_id: str
    digest: str


class Span(ChoiceRecord):
    """Characters of a part's text, counted as Python does."""

    start: int = Field(ge=0)
    end: int

    @model_validator(mode="after")
    def _holds_something(self) -> Self:
        if self.end <= self.start:
            raise ValueError("a span ends after it starts")
        return self


class Passage(NamedTuple):
    part: Part
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.part.text[self.start : self.end]


def anchor_on(part: Part) -> Anchor:
    return Anchor(part_id=part.id, digest=part.digest)


def anchors_on(parts: Iterable[Part]) -> tuple[Anchor, ...]:
    return tuple(map(anchor_on, parts))


def find_part(session: Session, anchor: Anchor) -> Part | None:
    """The part that an anchor names.

    If its content is gone it finds nothing, and never other text.
    """
    live = session.live_by_id.get(anchor.part_id)
    if live is not None and live.digest == anchor.digest:
        return live
    # An id that is a position shifts when the file is edited.
    return session.live_by_digest.get(anchor.digest) or session.history_by_digest.get(anchor.digest)


def find_parts(session: Session, anchors: Iterable[Anchor]) -> list[Part]:
    found = (find_part(session, anchor) for anchor in anchors)
    return [part for part in found if part is not None]

"""Why a cut is made, in a form that a front end can show without reading its words."""

from enum import Enum, auto
from typing import NamedTuple

from inspector.model.part import OUTPUT_KINDS, Part


class Effect(Enum):
    """What a cut does to a part."""

    DROPPED = auto()
    SUMMARISED = auto()
    """Dropped, with a summary in the note to stand for it."""
    STUBBED = auto()
    """Replaced by one line that says what was there."""
    SHORTENED = auto()
    REWRITTEN = auto()
    """Replaced by the user's own text."""

    def word_for(self, part: Part) -> str:
        """Names the fate of a part, in the verbs that every front end uses."""
        if self is Effect.STUBBED:
            return "output dropped" if part.kind in OUTPUT_KINDS else "dropped"
        return self.name.lower()


class Reason(NamedTuple):
    """What a cut does and why. `str` gives the clause to show, such as "read again at #97"."""

    effect: Effect
    words: str
    """A clause in the user's language, such as "read again"."""
    points_at: int | None = None
    """The index of the part that makes this one needless, if one does."""

    def __str__(self) -> str:
        return self.words if self.points_at is None else f"{self.words} at #{self.points_at + 1}"

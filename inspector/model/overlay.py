"""The changes that turn a session into its pruned copy."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from msgspec import Struct


class Replace(Struct, frozen=True, gc=False):
    text: str


class Drop(Struct, frozen=True):
    pass


DROP = Drop()
Change = Replace | Drop
Overlay = Mapping[int, Change]
"""By part index."""

INTERRUPTED = "Interrupted: no result was recorded for this call, so its outcome is unknown."
NOTE_OPENING = "<context-note>\n"
NOTE_CLOSING = "</context-note>"
_TRAIL_LINE = re.compile(r"\[pruned: \d[\d,]* (?:call|repl|prompt|report|instruction)[^\n]*\]")


def is_trail_line(text: str) -> bool:
    """Whether this is a whole line such as `[pruned: 2 calls: read a.py; ran make]`."""
    return _TRAIL_LINE.fullmatch(text) is not None


def is_note(text: str) -> bool:
    return text.startswith(NOTE_OPENING) and text.rstrip().endswith(NOTE_CLOSING)


class Field(Enum):
    CALL_ID = auto()
    TOOL_NAME = auto()
    MEDIA_TYPE = auto()
    ITEM_ID = auto()
    """It is removed, and so has neither an old value nor a new one."""


@dataclass(frozen=True, slots=True)
class Correction:
    """A new value for a field around a part's text."""

    field: Field
    old: str = ""
    new: str = ""


@dataclass(frozen=True, slots=True)
class Insertion:
    """A text that the copy gains, on the user's side of the conversation."""

    text: str
    before: int
    """Index of the part that it precedes, which may itself be dropped, or the number of parts.

    It never lies within a response or its results, but it may lie within one of the file's
    messages, such as between a result and a prompt.
    """


@dataclass(frozen=True, slots=True)
class Rewrite:
    """All that a writer is told. It knows nothing of stages."""

    overlay: Overlay
    note: Insertion | None
    context_before: Sequence[int]
    """Size of the copy's context ahead of each part, with one more entry for its end."""
    scale: float
    """The calibration behind those sizes, stored with them so that the copy counts alike."""
    new_id: str
    title: str | None = None
    """What the agent's session list should call the copy, where the format has titles."""
    answers: Mapping[int, str] = field(default_factory=dict)
    """By index of an unanswered call, the text of a failed result to add for it."""
    trail: Sequence[Insertion] = ()
    """A line for each run of dropped calls, in order."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The new ids of the subagents' sessions that are copied along, by their old ones."""
    corrections: Sequence[tuple[int, Correction]] = ()
    """Each with the index of its part. Only a repair makes them."""

    @property
    def insertions(self) -> list[Insertion]:
        return in_order(self.note, self.trail)

    def drops(self, index: int) -> bool:
        return self.overlay.get(index) == DROP


def in_order(note: Insertion | None, trail: Sequence[Insertion]) -> list[Insertion]:
    """All that a copy gains, as the model reads it. In one place, the note comes first."""
    return sorted([note, *trail] if note else trail, key=lambda insertion: insertion.before)

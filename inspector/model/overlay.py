"""The changes that turn a session into its pruned copy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from inspector.model.values import value_type


@value_type
class Replace:
    text: str


@dataclass(frozen=True, slots=True)
class Drop:
    pass


DROP = Drop()
Change = Replace | Drop
Overlay = Mapping[int, Change]
"""By part index."""

INTERRUPTED = "Interrupted: no result was recorded for this call, so its outcome is unknown."
NOTE_OPENING = "<context-note>\n"
NOTE_CLOSING = "</context-note>"


def is_note(text: str) -> bool:
    return text.startswith(NOTE_OPENING) and text.rstrip().endswith(NOTE_CLOSING)


@dataclass(frozen=True, slots=True)
class Insertion:
    text: str
    before: int
    """Index of the part that it precedes."""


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

    def drops(self, index: int) -> bool:
        return self.overlay.get(index) == DROP

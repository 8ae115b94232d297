"""What a stage may touch and what it leaves in a copy, by which its cuts are known again."""

from collections.abc import Callable, Set
from dataclasses import dataclass
from enum import Flag, auto

from inspector.model.layers import Layer
from inspector.model.part import Kind, Part
from inspector.pruning.text.lines import MARK_OPENING, is_stub

DIALOGUE = frozenset({Layer.USER, Layer.ANSWER})
EVERY_LAYER = frozenset(Layer)
# Work that is open in a file as it is now may have been plain evidence when the copy was made.
_WORK = EVERY_LAYER - DIALOGUE - {Layer.INSTRUCTIONS}


class Remnant(Flag):
    """What a copy holds in place of a part that was cut."""

    NOTHING = auto()
    STUB = auto()
    TEXT_WITH_GAPS = auto()
    UNMARKED_TEXT = auto()
    ANY_TEXT = STUB | TEXT_WITH_GAPS | UNMARKED_TEXT


def remnant_of(original: Part, text: str | None) -> Remnant:
    """Tells what is left of a part from its text in a copy, which is None if it is absent."""
    if text is None:
        return Remnant.NOTHING
    if is_stub(text):
        return Remnant.STUB
    has_new_gap = text.count(MARK_OPENING) > original.text.count(MARK_OPENING)
    return Remnant.TEXT_WITH_GAPS if has_new_gap else Remnant.UNMARKED_TEXT


@dataclass(frozen=True, slots=True)
class Mark:
    """One kind of cut that a stage makes: what it leaves, and of which parts."""

    leaves: Remnant
    kinds: Set[Kind] = frozenset(Kind)
    layers: Set[Layer] = _WORK
    signature: Callable[[Part, str], bool] | None = None
    """Given the original and its text in the copy, whether no other stage would leave that."""
    takes_all: bool = False
    """Whether the stage leaves no such part for a later one to find."""

    def fits(self, original: Part, layers: Set[Layer], text: str | None) -> bool:
        """Whether a cut of this kind could have turned a part in one of `layers` into `text`."""
        return (
            original.kind in self.kinds
            and not self.layers.isdisjoint(layers)
            and remnant_of(original, text) in self.leaves
            and (self.signature is None or self.signature(original, text or ""))
        )

"""One thing that a copy lacks, and the pin that would keep it."""

from enum import StrEnum
from typing import NamedTuple

from inspector.model.labels import brief_path
from inspector.model.part import Part
from inspector.pruning.choices.anchors import Passage
from inspector.pruning.choices.pins import Pin, PinKind, pin_on, pin_on_passage

_PATH_CHARS = 36


class LossKind(StrEnum):
    """The sorts of loss, the gravest first."""

    CONSTRAINT = "constraint"
    OPEN_WORK = "open_work"
    SUMMARY = "summary"
    DISCUSSION = "discussion"
    DECISION = "decision"
    ATTACHMENT = "attachment"
    REPORT = "report"
    ERROR = "error"
    PITFALL = "pitfall"
    INSTRUCTIONS = "instructions"
    CHANGE = "change"
    FILE = "file"
    """Only the name of one."""
    IDENTIFIER = "identifier"


_PIN_KINDS = {
    LossKind.CONSTRAINT: PinKind.CONSTRAINT,
    LossKind.INSTRUCTIONS: PinKind.CONSTRAINT,
    LossKind.OPEN_WORK: PinKind.TASK,
    LossKind.SUMMARY: PinKind.TASK,
    LossKind.ATTACHMENT: PinKind.TASK,
    LossKind.ERROR: PinKind.TASK,
    LossKind.DISCUSSION: PinKind.DECISION,
    LossKind.DECISION: PinKind.DECISION,
    LossKind.PITFALL: PinKind.DECISION,
    LossKind.REPORT: PinKind.DECISION,
}


class Lost(NamedTuple):
    loss: LossKind
    text: str
    """The passage or name itself. For whole messages, what they are about."""
    part: Part
    """Where it is to be seen."""
    what: str = ""
    """What it is, in a person's words, such as "A subagent's report". A name needs none."""
    messages: tuple[Part, ...] = ()
    """What a pin must hold, when it is more than a passage."""
    start: int | None = None
    """Where the text lies in the part, if that is known already."""

    @property
    def title(self) -> str:
        """The text, but a long path by its last steps, since a line is cut at its end."""
        is_path = self.loss in (LossKind.CHANGE, LossKind.FILE)
        return brief_path(self.text, None, _PATH_CHARS) if is_path else self.text

    @property
    def passage(self) -> Passage | None:
        """The passage to pin.

        It is None for whole messages, and when the part spells it otherwise, as JSON does a path.
        """
        if self.messages:
            return None
        start = self.part.text.find(self.text) if self.start is None else self.start
        return Passage(self.part, start, start + len(self.text)) if start >= 0 else None

    def pin(self) -> Pin:
        """The smallest pin that keeps it."""
        kind = _PIN_KINDS.get(self.loss, PinKind.IDENTIFIER)
        if passage := self.passage:
            return pin_on_passage(passage, kind)
        return pin_on(self.messages or [self.part], kind)

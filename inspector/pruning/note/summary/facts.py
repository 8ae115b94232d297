"""What a summary is made of: facts, each a fixed lead with a quotation or a name."""

import re
from collections.abc import Container
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from inspector.model.labels import counted, one_line, target_of
from inspector.model.layers import Layer
from inspector.model.part import Action, Kind, Part, ToolUse
from inspector.model.session import Session
from inspector.pruning.note.entries import NoteEntry, Section

_CALL_CHARS = 160
_LONG_REPLY_CHARS = 600
_CAPTION = re.compile(r'echo "[^"$\n]*" ?(?:;|&&|\n) ?')
_REF = re.compile(r"[^:]*?( \(ref \w+\))")


class Lead(StrEnum):
    """How an entry starts. Later exports sort entries by it, so add to these but reword none."""

    USER = "User"
    ANSWER = "Assistant"
    ASKED = "Assistant asked"
    REMARKED = "Assistant, while working"
    DECIDED = "Decided"
    EARLIER = "An earlier summary"
    REPORT = "Report"
    PLAN = "Plan"
    ATTACHED = "Attached"
    LEFT_OUT = "Some older answers are neither quoted nor named here."
    RULE = "Rule"
    CHANGED = "Changed"
    COMMITTED = "Committed"
    RAN = "Ran"
    CALLED = "Called"
    CHECKED = "Last check"
    LOADED = "Loaded"
    FAILED = "Failed"
    UNANSWERED = "Not answered"
    IN_PLACE = "Still in place"
    NEXT = "Next step"
    # Only the notes of older versions hold these.
    STATE = "Assistant, where the work then stood"
    STEPS = "To-do list"
    READ = "Read"


_PROMPT = re.compile(rf"{Lead.USER}(?: \([\w ]+\))*(?::| said | sent )")


class Fact(NamedTuple):
    at: int
    """The index of the part with which it enters the note."""
    lead: Lead
    entry: NoteEntry
    shorter: NoteEntry | None = None
    """For when the entry does not fit."""
    name: NoteEntry | None = None
    """For when nothing of an answer fits."""
    is_needed: bool = False
    """The user's next words say little without it."""


@dataclass(frozen=True)
class Stretch:
    """The parts that a summary may tell of, within their session."""

    session: Session
    indices: frozenset[int]
    end: int
    """What lies from here on is no part of the account."""
    is_archived: bool = False
    in_place: Container[int] = ()
    """The parts that the copy keeps whatever the budget."""

    @cached_property
    def live(self) -> list[Part]:
        return [part for part in self.session.live if part.index < self.end]

    @cached_property
    def first(self) -> int:
        return min(self.indices, default=0)

    @cached_property
    def last(self) -> int:
        return max(self.indices, default=0)

    def __contains__(self, part: Part) -> bool:
        return part.index in self.indices

    def is_answer(self, part: Part) -> bool:
        """Whether a reply answers the user.

        A long reply counts even if a notification set the agent to work again after it.
        """
        if self.session.layers[part.index] is Layer.ANSWER:
            return part.response is not None
        if part.kind is Kind.ASSISTANT and len(part.text) >= _LONG_REPLY_CHARS:
            return self.session.response_of(part)[-1:] == (part,)
        return (
            part.kind is Kind.TOOL_CALL
            and part.tool is not None
            and part.tool.action is Action.FINISH
        )

    def ref(self, part: Part) -> str:
        return f" (ref {part.ref})" if self.is_archived else ""

    def call(self, tool: ToolUse) -> str:
        """Names a call: a command by itself, and any other call with its tool's name."""
        target = target_of(tool, self.session.working_folder, _CALL_CHARS * 4)
        is_command = tool.action is Action.RUN and target
        return command(target if is_command else f"{tool.name} {target}")


def command(text: str) -> str:
    """Quotes a command on one line, without the captions that it prints."""
    start = _CAPTION.sub("… ", text[: _CALL_CHARS * 4].strip())
    return code(one_line(start.replace("\n", " ⏎ "), _CALL_CHARS))


def command_in(name: str) -> str:
    """Undoes `command`, as far as that can be done."""
    return name.strip("`").replace("⏎", ";").replace("…", ";")


def code(name: str) -> str:
    return "`" + name.replace("`", "'") + "`"


def quoting(label: str, text: str, section: Section = Section.SUMMARY) -> NoteEntry:
    """Makes an entry that quotes a text after a label.

    Nothing is escaped, so a text that one line cannot hold as it is gets a block.
    """
    if '"' in text or text.splitlines() != [text]:
        return NoteEntry(section, f"{label}:", text)
    return NoteEntry(section, f'{label}: "{text}"')


def naming(label: str, text: str) -> NoteEntry:
    return NoteEntry(
        Section.SUMMARY, f"{label}: {counted(text.count(' ') + 1, 'word')}, not quoted"
    )


def quotation_in(entry: NoteEntry) -> str:
    """Undoes `quoting`. Empty for an entry that only names something."""
    return entry.text.partition(': "')[2][:-1] if entry.quote is None else entry.quote


def is_prompt(entry: NoteEntry) -> bool:
    """Whether it quotes a message that the user typed."""
    return _PROMPT.match(entry.text) is not None


def ref_in(entry: NoteEntry) -> str:
    """The ref that an entry holds, as `Stretch.ref` gave it."""
    return found[1] if (found := _REF.match(entry.text)) else ""

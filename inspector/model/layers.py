"""What each part is to the conversation, which decides how long it outlasts the others."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import repeat
from operator import attrgetter

from inspector.model.conversation import answers_in
from inspector.model.open_work import open_work_in
from inspector.model.part import Action, Kind, Part, Purpose


class Layer(StrEnum):
    USER = "user"
    """Prompts, attachments, answers to questions, refusals and feedback on plans."""
    OPEN_WORK = "open_work"
    """The newest plan and to-do list, and running tasks."""
    INSTRUCTIONS = "instructions"
    """The newest copy of each loaded skill and injected rule, and the agent's own summary."""
    ANSWER = "answer"
    """A reply that hands the conversation back to the user."""
    TRAIL = "trail"
    EVIDENCE = "evidence"
    """Calls and results, reports, notices, reasoning, and narration between calls."""


_USERS_PURPOSES = (Purpose.ATTACHMENT, Purpose.INTERRUPTION)


def layers_in(parts: Sequence[Part], live: Sequence[Part]) -> tuple[Layer, ...]:
    """Each part's layer, by index.

    A call and its results share the most lasting one that any has.
    """
    by_lead: dict[int, Layer] = {}
    for layer, members in (
        (Layer.INSTRUCTIONS, _instructions_in(live)),
        (Layer.ANSWER, answers_in(live)),
        (Layer.TRAIL, (part for part in live if part.purpose is Purpose.TRAIL)),
        (Layer.USER, filter(_is_users, live)),
        (Layer.OPEN_WORK, open_work_in(live, parts)),
    ):
        by_lead.update((part.lead, layer) for part in members)
    return tuple(map(by_lead.get, map(attrgetter("lead"), parts), repeat(Layer.EVIDENCE)))


def _is_users(part: Part) -> bool:
    if part.kind is Kind.MEDIA and part.tool is None:
        return part.response is None and part.purpose is not Purpose.REPORT
    return part.is_users_words or part.refused or part.purpose in _USERS_PURPOSES


def _instructions_in(live: Sequence[Part]) -> Iterator[Part]:
    newest: dict[tuple[Kind, str], Part] = {}
    changed: set[str] = set()
    for part in live:
        if part.kind in (Kind.SUMMARY, Kind.SYSTEM):
            yield part
        elif part.purpose is Purpose.INSTRUCTIONS:
            newest[part.kind, part.topic or part.text] = part
        elif part.kind is Kind.TOOL_CALL and part.tool:
            changed.update(part.tool.changed_files)
            if part.topic and part.tool.action is Action.SKILL:
                newest[part.kind, part.topic] = part
    # A skill's file that the session changes is what it works on.
    yield from (p for p in newest.values() if not p.tool or changed.isdisjoint(p.tool.paths))

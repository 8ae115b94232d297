"""Warns when a copy no longer says what the user asked for."""

from collections.abc import Iterator
from typing import NamedTuple

from inspector.analysis.losses.remains import Remains
from inspector.model.part import Kind, Part
from inspector.pruning.choices.pins import prompts_of
from inspector.pruning.note.entries import Section, parse_note

_LEAST_TASK_WORDS = 6
_LEAST_TASK_CHARS = 40


class TaskWarning(NamedTuple):
    text: str
    part: Part | None
    """The statement of the task, if the file has it."""


def task_warnings(remains: Remains) -> Iterator[TaskWarning]:
    """Warns of each statement of the task that the copy lacks.

    A task is stated by the first prompt of some length, and restated by the latest.
    """
    plan, session = remains.plan, remains.session
    prompts = list(prompts_of(session))
    statements = [part for part in prompts if could_state_a_task(part.text)] or prompts[:1]
    note = plan.note or session.note
    pinned = [
        entry.quote
        for entry in parse_note(note.text if note else "")
        if entry.section is Section.PINNED and entry.quote and entry.text.lower().startswith("task")
    ]
    opening = next((p for p in session.parts if p.kind in (Kind.USER, Kind.SUMMARY)), None)
    if opening and opening.kind is Kind.SUMMARY and opening is not session.note and not pinned:
        yield TaskWarning("Only a summary of the task is in this file.", None)
    for part in dict.fromkeys((*statements[:1], *statements[-1:])):
        if remains.hold(part.text.strip()) or any(quote in part.text for quote in pinned):
            continue
        which = "The task" if part is statements[0] else "Your latest request"
        if not part.live:
            fate = "is only in history"
        else:
            fate = "is cut short" if remains.texts[part.index] else "is cut"
        yield TaskWarning(f"{which} (#{part.number}) {fate}.", part)


def could_state_a_task(text: str) -> bool:
    """Whether a prompt is long enough to state a task. Some scripts put no spaces between words."""
    return len(text.split(maxsplit=_LEAST_TASK_WORDS)) >= _LEAST_TASK_WORDS or (
        len(text.encode(errors="replace")) >= _LEAST_TASK_CHARS and not text.isascii()
    )

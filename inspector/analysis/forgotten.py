"""What a plan leaves no trace of: not in any message, nor in the context note."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from inspector.analysis.suggestions import pin_for, ranked_findings
from inspector.analysis.text_index import TextIndex
from inspector.model.labels import short_path
from inspector.model.part import OUTPUT_KINDS, Action, Kind, Part
from inspector.model.progress import Progress, no_progress
from inspector.pruning.anchors import Passage
from inspector.pruning.findings import Topic
from inspector.pruning.name_table import Mentions, NameNumbers, NameTable, table_of
from inspector.pruning.names import NameKind
from inspector.pruning.note import Section, parse_note
from inspector.pruning.pin_carrying import as_quoted
from inspector.pruning.pins import Pin, PinKind, pin_on, pin_on_passage, prompts_of
from inspector.pruning.plan import Plan
from inspector.tokens.weights import Weights

_JSON_KEY = re.compile(r'"(\w+)":')
_LEAST_TASK_WORDS = 6
_LEAST_TASK_CHARS = 40


class Loss(StrEnum):
    CONSTRAINT = "constraint"
    DECISION = "decision"
    ERROR = "error"
    FILE = "file"
    IDENTIFIER = "identifier"


_LOSSES = {
    Topic.RULE: Loss.CONSTRAINT,
    Topic.DECISION: Loss.DECISION,
    Topic.ERROR: Loss.ERROR,
    Topic.TICKET: Loss.IDENTIFIER,
}


class Lost(NamedTuple):
    text: str
    part: Part
    found_pin: Pin | None = None
    start: int | None = None
    """Where the text lies in the part, if that is known already."""

    @property
    def passage(self) -> Passage | None:
        """None when the message spells it otherwise, as JSON does a Windows path."""
        start = self.part.text.find(self.text) if self.start is None else self.start
        return Passage(self.part, start, start + len(self.text)) if start >= 0 else None

    def pin(self) -> Pin:
        """The smallest pin that keeps it."""
        if self.found_pin:
            return self.found_pin
        if passage := self.passage:
            return pin_on_passage(passage, PinKind.IDENTIFIER)
        return pin_on([self.part], PinKind.IDENTIFIER)


class TaskWarning(NamedTuple):
    text: str
    part: Part | None
    """The statement of the task, if the file has it."""


@dataclass(frozen=True, slots=True)
class Forgotten:
    lost: dict[Loss, list[Lost]]
    """The most important first, within each list and among them."""
    oldest: Part | None
    """The oldest message past the protected opening that survives whole."""
    task_warnings: tuple[TaskWarning, ...]


def forgotten_by(plan: Plan, progress: Progress = no_progress) -> Forgotten:
    session, survivors = plan.session, _Survivors(plan)
    lost: dict[Loss, list[Lost]] = {loss: [] for loss in Loss}
    for finding in ranked_findings(session):
        part, start, _ = passage = finding.passage
        if survivors.texts.get(part.index) != part.text and not survivors.hold(passage.text):
            lost[_LOSSES[finding.topic]].append(Lost(passage.text, part, pin_for(finding), start))
    changed = [part for part in session.live if survivors.texts[part.index] != part.text]
    files = list(_files_in(changed, session.working_folder))
    lost[Loss.FILE] = survivors.lost_files(files)
    listed = {item.text for item in (*lost[Loss.IDENTIFIER], *files)}
    listed.update(path for part in changed if part.tool for path in part.tool.paths)
    names = _names_by_importance(plan.cascade.weights, changed, progress)
    progress("Looking for names", 0.5)
    lost[Loss.IDENTIFIER] += survivors.lost_names([n for n in names if n[0] not in listed])
    return Forgotten(lost, _oldest(plan, survivors), tuple(_task_warnings(plan, survivors)))


class _Survivors:
    """All the text of the copy."""

    def __init__(self, plan: Plan) -> None:
        self.texts = {part.index: plan.text_of(part) for part in plan.session.live}
        notes = [plan.note.text] if plan.note else []
        self._index = TextIndex((*filter(None, self.texts.values()), *notes))

    def hold(self, text: str) -> bool:
        return any(map(self._index.holds, _spellings(text)))

    def lost_files(self, files: list[Lost]) -> list[Lost]:
        held = self._index.held(name for file in files for name in _spellings(file.text))
        return [file for file in files if held.isdisjoint(_spellings(file.text))]

    def lost_names(self, names: list[tuple[str, Part]]) -> list[Lost]:
        """A name from output is held only where it stands as whole words."""
        index = self._index
        missing = [(name, part) for name, part in names if name not in index.words]
        held = index.held(
            name
            for name, part in missing
            if part.kind not in OUTPUT_KINDS or index.has_words_of(name)
        )
        return [Lost(name, part) for name, part in missing if name not in held]


def _spellings(text: str) -> set[str]:
    """A summary or a call's input may quote it on one line, or as JSON."""
    quoted = json.dumps(text, ensure_ascii=False)[1:-1]
    return {text, as_quoted(text), quoted, " ".join(text.split())}


def _files_in(parts: list[Part], folder: str | None) -> Iterator[Lost]:
    """Files that were changed, then files that were read; the latest first."""
    files: dict[str, Lost] = {}
    calls = [part for part in reversed(parts) if part.kind is Kind.TOOL_CALL]
    for action in (Action.WRITE, None):
        for call in calls:
            if call.tool and action in (call.tool.action, None):
                for path in call.tool.paths:
                    short = short_path(path, folder)
                    files.setdefault(short, Lost(short, call))
    return iter(files.values())


def _names_by_importance(
    weights: Weights, parts: list[Part], progress: Progress
) -> list[tuple[str, Part]]:
    """By who used a name, then ids first, then by how many messages hold it and how lately."""
    table = table_of(weights.scales)
    ranked = sorted(filter(_standing, parts), key=lambda part: (_standing(part), part.index))
    found = []
    for part in ranked:
        progress("Looking for names", 0)
        found.append(_numbers_of(table, part))
    mentions = Mentions.joining(found)
    numbers = mentions.in_order()
    names = [table.names[number] for number in numbers.tolist()]
    best = mentions.highest(np.arange(len(ranked)))[numbers]
    standings = np.fromiter(map(_standing, ranked), np.int64)[best]
    is_id = np.fromiter((table.kinds[n] is NameKind.ID for n in numbers.tolist()), np.int64)
    order = np.lexsort(-np.array([best, np.bincount(mentions.names)[numbers], is_id, standings]))
    return [(names[at], ranked[best[at]]) for at in order.tolist()]


def _numbers_of(table: NameTable, part: Part) -> NameNumbers:
    """The keys of a call's input are the tool's own, and the model is told them anyway."""
    numbers = table.numbers_in(part.kind, part.text)
    if part.kind is not Kind.TOOL_CALL:
        return numbers
    keys = set(_JSON_KEY.findall(part.text))
    return numbers[[table.names[number] not in keys for number in numbers.tolist()]]


def _standing(part: Part) -> int:
    """0 for text whose names nobody chose or saw: injected context, reasoning, an old note."""
    if part.is_users_words:
        return 4
    return {Kind.ASSISTANT: 3, Kind.TOOL_CALL: 2, Kind.TOOL_RESULT: 1, Kind.ERROR: 1}.get(
        part.kind, 0
    )


def _oldest(plan: Plan, survivors: _Survivors) -> Part | None:
    for part in plan.session.live:
        is_whole = survivors.texts[part.index] == part.text
        if part.index >= plan.cascade.opening_end and is_whole and _standing(part):
            return part
    return None


def _task_warnings(plan: Plan, survivors: _Survivors) -> Iterator[TaskWarning]:
    """A task is stated by the first prompt of some length, and restated by the latest."""
    session = plan.session
    prompts = list(prompts_of(session))
    statements = [part for part in prompts if _could_state_a_task(part.text)] or prompts[:1]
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
        if survivors.hold(part.text.strip()) or any(quote in part.text for quote in pinned):
            continue
        which = "The task" if part is statements[0] else "Your latest request"
        if not part.live:
            fate = "is only in history"
        else:
            fate = "is cut short" if survivors.texts[part.index] else "is cut"
        yield TaskWarning(f"{which} (#{part.number}) {fate}.", part)


def _could_state_a_task(text: str) -> bool:
    """Some scripts put no spaces between words."""
    return len(text.split(maxsplit=_LEAST_TASK_WORDS)) >= _LEAST_TASK_WORDS or (
        len(text.encode(errors="replace")) >= _LEAST_TASK_CHARS and not text.isascii()
    )

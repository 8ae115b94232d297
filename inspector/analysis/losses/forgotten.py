"""What a person would miss in the copy that a plan makes, the most important first."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from inspector.analysis.losses.dialogue import (
    lost_attachments,
    lost_discussions,
    lost_replies_to_calls,
)
from inspector.analysis.losses.lost_item import LossKind, Lost
from inspector.analysis.losses.names import lost_files, lost_identifiers, standing
from inspector.analysis.losses.remains import Remains
from inspector.analysis.losses.reports import lost_reports
from inspector.analysis.losses.suggestions import lost_findings
from inspector.analysis.losses.task import TaskWarning, task_warnings
from inspector.analysis.losses.work import lost_changes, lost_guidance
from inspector.model.part import Part
from inspector.model.progress import Progress, no_progress
from inspector.pruning.plan import Plan

NOTHING_LOST = "Nothing of note is lost."
_FIRST_OF_A_SORT = 3


@dataclass(frozen=True, slots=True)
class Forgotten:
    missed: list[Lost]
    """All but names, each thing once."""
    absent: dict[LossKind, list[Lost]]
    """The sentences and names that appear nowhere in the copy, even if `missed` covers them."""
    oldest: Part | None
    """The oldest message past the protected opening that survives whole."""
    task_warnings: tuple[TaskWarning, ...]
    names: list[Lost]
    """Files, then identifiers, without those that `missed` has."""


def forgotten_by(plan: Plan, progress: Progress = no_progress) -> Forgotten:
    remains = Remains(plan, progress)
    findings, warnings = lost_findings(remains), tuple(task_warnings(remains))
    absent = {
        loss: [lost for lost in findings if lost.loss is loss]
        for loss in (
            LossKind.CONSTRAINT,
            LossKind.DECISION,
            LossKind.ERROR,
            LossKind.FILE,
            LossKind.IDENTIFIER,
        )
    }
    absent[LossKind.FILE] = lost_files(remains)
    tickets = {lost.text for lost in absent[LossKind.IDENTIFIER]}
    absent[LossKind.IDENTIFIER] += lost_identifiers(remains, tickets, progress)
    missed = _missed(remains, findings, warnings)
    listed = {lost.text for lost in missed}
    names = [
        name
        for name in absent[LossKind.FILE] + absent[LossKind.IDENTIFIER]
        if name.text not in listed
    ]
    return Forgotten(missed, absent, _oldest(remains), warnings, names)


def missed_in(plan: Plan) -> tuple[tuple[TaskWarning, ...], list[Lost]]:
    """What `forgotten_by` finds but for the names, which take most of its time."""
    remains = Remains(plan)
    warnings = tuple(task_warnings(remains))
    return warnings, _missed(remains, lost_findings(remains), warnings)


def _missed(remains: Remains, findings: list[Lost], warnings: Iterable[TaskWarning]) -> list[Lost]:
    passed_over = remains.deleted | {warning.part.index for warning in warnings if warning.part}
    rules = [lost for lost in findings if lost.loss is LossKind.CONSTRAINT]
    rule_texts = {rule.text for rule in rules}
    wholes = [
        lost
        for lost in (
            *lost_guidance(remains),
            *lost_discussions(remains),
            *lost_replies_to_calls(remains),
            *lost_attachments(remains),
            *lost_reports(remains),
            *lost_changes(remains),
        )
        if lost.part.index not in passed_over and lost.part.text.strip() not in rule_texts
    ]
    covered = {part.index for lost in wholes for part in lost.messages}
    # What the agent's own compaction took is no news, unless it is a rule that still binds.
    passages = [
        lost
        for lost in findings
        if lost.loss in (LossKind.DECISION, LossKind.ERROR, LossKind.PITFALL)
        and lost.part.live
        and lost.part.index not in covered
    ]
    return _in_order(_each_once((*rules, *wholes, *passages)))


def _each_once(found: Iterable[Lost]) -> Iterator[Lost]:
    """Leaves out the entries that repeat an earlier one.

    A list of to-dos can take many calls, and a skill can be loaded twice.
    """
    merged: dict[tuple[str, str], Lost] = {}
    for lost in found:
        key = lost.what, "" if lost.loss is LossKind.OPEN_WORK else lost.text
        if (first := merged.setdefault(key, lost)) is not lost:
            merged[key] = first._replace(messages=(*first.messages, *lost.messages))
    return iter(merged.values())


def _in_order(found: Iterable[Lost]) -> list[Lost]:
    """Orders the losses for display.

    The first few of every sort lead, so that fifty of one sort do not hide the others.
    """
    sorts = list(LossKind)
    seen: Counter[LossKind] = Counter()

    def place_of(lost: Lost) -> tuple[bool, bool, int]:
        seen[lost.loss] += 1
        return seen[lost.loss] > _FIRST_OF_A_SORT, not lost.part.live, sorts.index(lost.loss)

    return sorted(found, key=place_of)


def _oldest(remains: Remains) -> Part | None:
    past_opening = (p for p in remains.session.live if p.index >= remains.plan.cascade.opening_end)
    return next((part for part in past_opening if remains.is_whole(part) and standing(part)), None)

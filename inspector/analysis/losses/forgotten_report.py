"""What will be forgotten, as `prune` reports it."""

from collections.abc import Iterator

from inspector.analysis.losses.forgotten import NOTHING_LOST, forgotten_by
from inspector.analysis.losses.lost_item import Lost
from inspector.model.labels import as_unicode, counted, one_line
from inspector.model.report import Report
from inspector.pruning.plan import Plan
from inspector.pruning.text.lines import without_escapes

_MOST_LISTED = 20
_MOST_PRINTED = 8
_LINE_CHARS = 110


class ForgottenItem(Report):
    text: str
    message: int
    """Its number, as the window shows it."""
    in_context: bool
    """False when the agent had already left it behind, before any pruning."""


class ForgottenList(Report):
    total: int
    items: list[ForgottenItem]
    """The most important ones."""


class MissedItem(ForgottenItem):
    """One thing that the copy lacks.

    `text` is the passage itself, or what the lost messages are about.
    """

    kind: str
    """Such as `discussion`, `attachment`, `report` or `change`."""
    what: str
    """What it is, in a person's words, such as "A subagent's report"."""


class MissedList(Report):
    total: int
    items: list[MissedItem]
    """The most important ones."""


class ForgottenReport(Report):
    """What appears nowhere in the copy, its context note and trail lines included."""

    missed: MissedList
    """What a person would miss, each thing once. The other lists go by sort, and may overlap it."""
    constraints: ForgottenList
    decisions: ForgottenList
    errors: ForgottenList
    files: ForgottenList
    identifiers: ForgottenList
    oldest_surviving_message: int | None
    """The number of the oldest one past the protected opening that survives whole."""
    task_warnings: list[str]


def forgotten_report(plan: Plan) -> ForgottenReport:
    forgotten = forgotten_by(plan)
    missed = [
        MissedItem(kind=lost.loss.value, what=lost.what, **dict(_item_of(lost)))
        for lost in forgotten.missed[:_MOST_LISTED]
    ]
    return ForgottenReport(
        missed=MissedList(total=len(forgotten.missed), items=missed),
        **{f"{loss}s": _listed(lost) for loss, lost in forgotten.absent.items()},
        oldest_surviving_message=forgotten.oldest.number if forgotten.oldest else None,
        task_warnings=[warning.text for warning in forgotten.task_warnings],
    )


def _listed(lost: list[Lost]) -> ForgottenList:
    return ForgottenList(total=len(lost), items=list(map(_item_of, lost[:_MOST_LISTED])))


def _item_of(lost: Lost) -> ForgottenItem:
    text = as_unicode(lost.text)
    return ForgottenItem(text=text, message=lost.part.number, in_context=lost.part.live)


def forgotten_lines(report: ForgottenReport) -> Iterator[str]:
    """The report as lines for a terminal. The text is the session's: print it with no markup."""
    shown = report.missed.items[:_MOST_PRINTED]
    yield "Forgotten:" if shown or report.task_warnings else NOTHING_LOST
    yield from (f"  {warning}" for warning in report.task_warnings)
    for item in shown:
        place = f"#{item.message}" if item.in_context else f"#{item.message}, in history"
        yield f"  {one_line(f'{item.what}: {without_escapes(item.text)}', _LINE_CHARS)} ({place})"
    if more := report.missed.total - len(shown):
        yield f"  and {more:,} more; --html lists them all."
    totals = {"file": report.files.total, "identifier": report.identifiers.total}
    if names := [counted(total, noun) for noun, total in totals.items() if total]:
        yield f"The copy no longer names {' and '.join(names)}; --json lists the first of them."

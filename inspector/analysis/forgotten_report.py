"""What will be forgotten, as `prune` reports it."""

from collections.abc import Iterator

from inspector.analysis.forgotten import Loss, Lost, forgotten_by
from inspector.model.labels import counted, one_line
from inspector.model.report import Report
from inspector.pruning.plan import Plan

_MOST_LISTED = 20
_MOST_SENTENCES_PRINTED = 3
_MOST_NAMES_PRINTED = 5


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


class ForgottenReport(Report):
    """What appears nowhere in the copy, its context note included."""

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
    return ForgottenReport(
        **{f"{loss}s": _listed(lost) for loss, lost in forgotten.lost.items()},
        oldest_surviving_message=forgotten.oldest.number if forgotten.oldest else None,
        task_warnings=[warning.text for warning in forgotten.task_warnings],
    )


def _listed(lost: list[Lost]) -> ForgottenList:
    items = [
        ForgottenItem(
            text=item.text.encode(errors="replace").decode(),
            message=item.part.number,
            in_context=item.part.live,
        )
        for item in lost[:_MOST_LISTED]
    ]
    return ForgottenList(total=len(lost), items=items)


def forgotten_lines(report: ForgottenReport) -> Iterator[str]:
    """For a terminal. The text is the session's: print it with no markup."""
    lists: dict[Loss, ForgottenList] = {loss: getattr(report, f"{loss}s") for loss in Loss}
    totals = [counted(found.total, loss) for loss, found in lists.items() if found.total]
    yield f"Forgotten: {', '.join(totals) or 'no constraint, file, identifier or open error'}."
    for loss, found in lists.items():
        if loss not in (Loss.FILE, Loss.IDENTIFIER):
            for item in found.items[:_MOST_SENTENCES_PRINTED]:
                yield f"  {loss} #{item.message}: {one_line(item.text, 100)}"
        elif names := [one_line(item.text, 60) for item in found.items[:_MOST_NAMES_PRINTED]]:
            yield f"  {loss}s: {', '.join(names)}{', …' if found.total > len(names) else ''}"
    if report.oldest_surviving_message:
        yield f"Oldest whole message after the opening: #{report.oldest_surviving_message}."
    yield from report.task_warnings

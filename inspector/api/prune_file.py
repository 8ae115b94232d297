"""Writes a smaller copy of a session file."""

from collections.abc import Iterable
from pathlib import Path

from inspector.analysis.losses.floor import overridden_locks
from inspector.analysis.reports import (
    PruneReport,
    prune_report,
    session_warnings,
)
from inspector.api.files import FilePath, open_conversation
from inspector.api.keep import Keep, pins_for
from inspector.engine import OpenSession, SavedUse, Start, settings_for
from inspector.errors import UsageError
from inspector.formats.registry import conversion_named
from inspector.model.labels import counted
from inspector.pruning.plan import Plan
from inspector.sharing import html_report, save_shared
from inspector.store.archive.folder import archive_path
from inspector.store.files import check_target
from inspector.summarising.endpoint import Endpoint
from inspector.summarising.own_agent import OwnAgent


def prune(
    file: FilePath,
    *,
    budget: int | str | None = None,
    preset: str | None = None,
    strategy: str | None = None,
    pin_text: Iterable[str] = (),
    pins: Iterable[Keep] = (),
    pin_suggested: bool = False,
    redact: Iterable[str] = (),
    summariser: Endpoint | None = None,
    summarise_with: str | None = None,
    choices: FilePath | None = None,
    ignore_saved: bool = False,
    output: FilePath | None = None,
    out_dir: FilePath | None = None,
    install: bool = False,
    to: str | None = None,
    html: FilePath | None = None,
    archive: bool = True,
    ledger: bool = True,
    overwrite: bool = False,
    dry_run: bool = False,
    format: str | None = None,
    conversation: int = 1,
) -> PruneReport:
    """Writes a smaller copy of the session in `file`.

    Its saved pins, edits and redactions apply, with the standing pins, unless `ignore_saved`.
    A budget that cannot be met is no error: all evidence goes, and `met` is False.
    `html` names a report of what was cut. A dry run writes that alone, and asks no `summariser`.
    `summarise_with` names an agent to write the summary, in place of a `summariser`.
    """
    if summariser and summarise_with is not None:
        raise UsageError("Ask either an agent or an endpoint for the summary, not both.")
    writer = summariser if summarise_with is None else OwnAgent(name=summarise_with)
    _check_destination(output, out_dir, install=install, to=to)
    if html is not None:
        _check_report_path(Path(html), output, overwrite=overwrite)
    settings = settings_for(budget, preset, strategy, None if choices is None else Path(choices))
    start = Start(
        settings.but(archive=settings.archive and archive, ledger=settings.ledger and ledger),
        SavedUse.NOTHING if ignore_saved else SavedUse.DECISIONS,
        (*pins_for(Keep(pattern=pattern) for pattern in _listed(pin_text)), *pins_for(pins)),
    )
    session = open_conversation(file, format, conversation, start, for_pruning=True)
    remarks = [*session.opening_remarks(), *session.redact_matches(_listed(redact))]
    if pin_suggested:
        session.pin_suggested()
    if writer and not dry_run:
        if not session.summarise_with(writer):
            remarks.append("The cascade stops before it summarises, so nothing was sent.")
        elif pin_suggested:
            session.pin_suggested()
    plan, derived = session.settle(), session.derived
    session.free_workings()
    warnings = [*remarks, *_warnings(session, plan)]
    if to is None and plan.compaction_warning:
        warnings.append(plan.compaction_warning)
    report = prune_report(session.path, plan, derived.choices, derived.redacted_count, warnings)
    report = report.model_copy(update=session.saved.counts())
    if to is not None:
        # The source's agent does not resume a converted copy.
        report = report.model_copy(update={"compacts_at": None, "compacts_at_once": False})
    if html is not None:
        derived.require_redactions()
        page = html_report(plan, session.choices.window, session.opened.weights.session)
        save_shared(page, Path(html), session.path, overwrite=overwrite)
    if dry_run:
        return report
    if install:
        exported = session.install(plan)
    else:
        target = _target(session, output, out_dir, to)
        exported = session.export(plan, target, to=to, overwrite=overwrite)
    outcome = {
        "output": str(exported.path or "") or None,
        **_archive_of(plan),
        "checks": exported.checks,
        "resume_command": exported.resume_command,
        "warnings": [*warnings, *exported.remarks],
    }
    return report.model_copy(update=outcome)


def _archive_of(plan: Plan) -> dict[str, str]:
    retrieval = plan.cascade.retrieval
    if retrieval is None or plan.note is None:
        return {}
    return {
        "archive": retrieval.archive_id,
        "archive_file": str(archive_path(retrieval.archive_id)),
    }


def _listed(patterns: Iterable[str]) -> list[str]:
    """Makes a list, in which a lone string is one pattern and not one for each character."""
    return [patterns] if isinstance(patterns, str) else list(patterns)


def _warnings(session: OpenSession, plan: Plan) -> list[str]:
    remaining = session.derived.repaired.remaining
    faults = [fix for fix in remaining if not fix.is_automatic]
    faulty = f"The source has {counted(len(faults), 'fault')}; see `check`." if faults else None
    others = filter(None, (overridden_locks(plan), faulty))
    return [*session_warnings(plan.cascade.weights), *session.warnings(), *others]


def _check_destination(
    output: FilePath | None, out_dir: FilePath | None, *, install: bool, to: str | None
) -> None:
    if (output is not None) + (out_dir is not None) + install > 1:
        raise UsageError("Choose one of an output file, an output folder and installing.")
    if to is not None:
        conversion_named(to)
        if install:
            raise UsageError("A converted session cannot be installed into the source's agent.")


def _check_report_path(html: Path, output: FilePath | None, *, overwrite: bool) -> None:
    if output is not None and Path(output).resolve() == html.resolve():
        raise UsageError("The report and the copy need different names.")
    check_target(html, replace=overwrite)


def _target(
    session: OpenSession, output: FilePath | None, out_dir: FilePath | None, to: str | None
) -> Path:
    if output is not None:
        return Path(output)
    if out_dir is not None:
        return Path(out_dir, session.kept_name(to))
    return Path(session.free_name(Path(), to))

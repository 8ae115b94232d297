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
from inspector.engine.derived import Derived, derive, redact_patterns
from inspector.engine.export import (
    Exported,
    export_plan,
    free_name,
    install_plan,
    kept_name,
    new_session_id,
)
from inspector.engine.saved_decisions import saved_for, with_saved
from inspector.engine.suggested_pins import with_suggested_pins
from inspector.engine.warm_up import free_workings, weigh_for_pruning
from inspector.errors import UsageError
from inspector.formats.conversion import conversion_named
from inspector.model.faults import FaultKind
from inspector.model.labels import counted
from inspector.model.session import Session
from inspector.pruning.choices.pin_rules import parts_matching
from inspector.pruning.choices.pins import Pin
from inspector.pruning.plan import Plan, plan_for
from inspector.pruning.presets import AGGRESSIVE, MODERATE
from inspector.pruning.session_choices import Choices, parse_budget
from inspector.pruning.strategies import strategy_named
from inspector.sharing import html_report, save_shared
from inspector.store.archive.folder import archive_path
from inspector.store.files import check_target
from inspector.store.saved_choices import read_choices
from inspector.store.saved_presets import find_preset
from inspector.summarising.endpoint import Endpoint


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

    The pins, edits and redactions that the window saved for it apply, unless `ignore_saved`.
    A budget that cannot be met is no error: all evidence goes, and `met` is False.
    `html` names a report of what was cut. A dry run writes that alone, and asks no `summariser`.
    """
    _check_destination(output, out_dir, install=install, to=to)
    if html is not None:
        _check_report_path(Path(html), output, overwrite=overwrite)
    chosen = _settle(budget, preset, strategy, choices)
    added = (*pins_for(Keep(pattern=pattern) for pattern in _listed(pin_text)), *pins_for(pins))
    opened = open_conversation(file, format, conversation, weigh_for_pruning)
    session = opened.weights.session
    chosen = chosen.but(
        pins=(*chosen.pins, *added),
        archive=chosen.archive and archive,
        ledger=chosen.ledger and ledger,
    )
    saved = saved_for(opened, ignored=ignore_saved)
    chosen, basis, concessions = with_saved(opened, chosen, saved)
    idle_rules = _idle_rules(session, added)
    derived, idle_redactions = redact_patterns(opened, chosen, _listed(redact), basis)
    remarks = [*concessions, *idle_rules, *idle_redactions]
    if pin_suggested:
        derived = with_suggested_pins(opened, derived)
    if not dry_run or html is not None:
        derived.require_redactions()
    if summariser and not dry_run:
        # It brings asyncio along, which would slow every start.
        from inspector.summarising.model_summary import with_model_summary

        summarised = with_model_summary(derived.cascade, derived.choices, summariser)
        if summarised is derived.choices:
            remarks.append("The cascade stops before it summarises, so nothing was sent.")
        else:
            derived = derive(opened, summarised, derived)
            derived = with_suggested_pins(opened, derived) if pin_suggested else derived
    plan = plan_for(derived.cascade, chosen.budget)
    free_workings(plan.cascade.weights)
    warnings = [*remarks, *_warnings(derived, plan)]
    report = prune_report(opened.path, plan, derived.choices, derived.redacted_count, warnings)
    report = report.model_copy(update=saved.counts())
    if html is not None:
        save_shared(html_report(plan, chosen.window), Path(html), opened.path, overwrite=overwrite)
    if dry_run:
        return report
    exported = _deliver(
        plan,
        opened.path,
        output,
        out_dir,
        install=install,
        to=to,
        overwrite=overwrite,
        redacted=derived.redacted,
    )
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
    """A lone string would otherwise count as one pattern for each of its characters."""
    return [patterns] if isinstance(patterns, str) else list(patterns)


def _idle_rules(session: Session, pins: Iterable[Pin]) -> list[str]:
    return [
        f"Nothing matches {pin.rule.value!r}, so it pins nothing."
        for pin in pins
        if pin.rule and not parts_matching(session, pin.rule.value, pin.rule.by)
    ]


def _warnings(derived: Derived, plan: Plan) -> list[str]:
    # Every export replaces stale usage, and it has a warning of its own.
    faults = [f for f in derived.repaired.remaining if f.kind is not FaultKind.STALE_USAGE]
    faulty = f"The source has {counted(len(faults), 'fault')}; see `check`." if faults else None
    others = filter(None, (overridden_locks(plan), faulty))
    return [*session_warnings(plan.cascade.weights), *derived.warnings(), *others]


def _settle(
    budget: int | str | None,
    preset: str | None,
    strategy: str | None,
    choices_file: FilePath | None,
) -> Choices:
    default = MODERATE if budget is None else AGGRESSIVE
    choices = default.choices if choices_file is None else read_choices(Path(choices_file))
    if preset is not None:
        choices = find_preset(preset).applied_to(choices)
    if strategy is not None:
        choices = choices.but(strategy=strategy_named(strategy))
    return choices if budget is None else choices.but(budget=parse_budget(str(budget)))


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


def _deliver(
    plan: Plan,
    source: Path,
    output: FilePath | None,
    out_dir: FilePath | None,
    *,
    install: bool,
    to: str | None,
    overwrite: bool,
    redacted: tuple[str, ...],
) -> Exported:
    new_id = new_session_id()
    if install:
        return install_plan(plan, source, new_id, redacted=redacted)
    if output is not None:
        target = Path(output)
    elif out_dir is not None:
        target = Path(out_dir, kept_name(plan.session, source, new_id, to))
    else:
        target = Path(free_name(plan.session, source, new_id, Path(), to))
    return export_plan(plan, source, target, new_id, to=to, overwrite=overwrite, redacted=redacted)

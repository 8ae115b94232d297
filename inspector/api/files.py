"""The functions that work on a session file. `conversation` counts from 1, as people do."""

import os
from collections.abc import Sequence
from pathlib import Path

from inspector.analysis.problems.diagnosis import find_problems
from inspector.analysis.reports import (
    CheckReport,
    RepairReport,
    Stats,
    fault_reports,
    session_warnings,
    stats_report,
)
from inspector.engine.derived import derive, prepare, with_redactions
from inspector.engine.export import (
    export_plan,
    new_session_id,
)
from inspector.engine.opened_file import OpenedFile, open_file
from inspector.engine.repair import Repaired, apply_fixes
from inspector.engine.saved_decisions import saved_for
from inspector.errors import UsageError
from inspector.jsonfile.document import ReadOptions
from inspector.model.faults import FaultKind
from inspector.pruning.choices.redactions import Redaction
from inspector.pruning.note.pin_entries import with_carried_pins
from inspector.pruning.plan import Plan
from inspector.pruning.session_choices import Choices
from inspector.pruning.stages.registry import STAGES
from inspector.sharing import save_shared, usage_csv
from inspector.store import agent_sessions
from inspector.store.agent_sessions import ListedSession
from inspector.tokens.weights import Weigh, weigh

FilePath = str | os.PathLike[str]


def stats(
    file: FilePath,
    *,
    window: int | None = None,
    csv: FilePath | None = None,
    overwrite: bool = False,
    format: str | None = None,
    conversation: int = 1,
) -> Stats:
    """What fills the context of the session in `file`, and what its requests cost.

    `csv` names a file for the table of requests.
    """
    opened = open_conversation(file, format, conversation)
    if csv is not None:
        save_shared(usage_csv(opened.weights, window), Path(csv), opened.path, overwrite=overwrite)
    return stats_report(opened.path, opened.weights, window)


def check(file: FilePath, *, format: str | None = None, conversation: int = 1) -> CheckReport:
    """What could keep the session in `file` from resuming whole."""
    weights = open_conversation(file, format, conversation).weights
    faults = fault_reports(find_problems(weights))
    said = tuple(fault.description for fault in faults)
    warnings = [warning for warning in session_warnings(weights) if not warning.startswith(said)]
    return CheckReport(
        file=str(Path(file)), format=weights.session.format, faults=faults, warnings=warnings
    )


def repair(
    file: FilePath,
    output: FilePath,
    *,
    drop_encrypted: bool = False,
    ignore_saved: bool = False,
    overwrite: bool = False,
    format: str | None = None,
    conversation: int = 1,
) -> RepairReport:
    """Writes a copy of the session in `file` with its faults fixed and nothing pruned.

    The redactions that the window saved for it apply, unless `ignore_saved`.
    """
    opened = open_conversation(file, format, conversation)
    saved = saved_for(opened, ignored=ignore_saved)
    repaired = apply_fixes(opened, lambda key: drop_encrypted or key != FaultKind.ENCRYPTED)
    plan, redacted = _only_redacted(opened, repaired, saved.redactions)
    exported = export_plan(
        plan, opened.path, Path(output), new_session_id(), overwrite=overwrite, redacted=redacted
    )
    has_edits = saved.edits > len(saved.own.repairs)
    unedited = ["The edits that you saved in the window are not applied; `prune` applies them."]
    return RepairReport(
        file=str(opened.path),
        format=plan.session.format,
        output=str(exported.path),
        fixed=fault_reports(repaired.fixed),
        faults=fault_reports(repaired.remaining),
        tokens_before=opened.weights.total,
        tokens_after=plan.tokens_after,
        resume_command=exported.resume_command,
        warnings=[*repaired.remarks, *exported.remarks, *(unedited if has_edits else ())],
        saved_redactions=len(saved.redactions),
    )


def _only_redacted(
    opened: OpenedFile, repaired: Repaired, redactions: Sequence[Redaction]
) -> tuple[Plan, tuple[str, ...]]:
    """A plan that cuts nothing but the signed parts which redaction voids, and the values."""
    choices = Choices(stages={name: {"enabled": False} for name in STAGES}, archive=False)
    basis = prepare(opened, choices, repaired)
    if not redactions:
        return Plan(basis.cascade, steps_taken=0), ()
    found = basis.cleaner.values_of(redactions)
    lost = tuple(redaction for redaction in redactions if redaction not in found)
    choices = with_carried_pins(repaired.weights.session, choices).but(redactions=lost)
    derived = derive(opened, with_redactions(basis.cleaner, choices, found.values()), basis)
    derived.require_redactions()
    return Plan(derived.cascade, derived.cascade.first_step), derived.redacted


def list_sessions() -> list[ListedSession]:
    """The sessions of the installed agents, newest first."""
    return agent_sessions.list_sessions(os.environ)


def open_conversation(
    file: FilePath, format_name: str | None, conversation: int, weigh: Weigh = weigh
) -> OpenedFile:
    if conversation < 1:
        raise UsageError("Conversations count from 1.")
    return open_file(
        Path(file), ReadOptions(format=format_name, conversation=conversation - 1), weigh=weigh
    )

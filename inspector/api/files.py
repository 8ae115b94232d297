"""The functions that work on a session file. `conversation` counts from 1, as people do."""

import os
from pathlib import Path

from inspector.analysis.problems import find_problems
from inspector.analysis.reports import (
    CheckReport,
    RepairReport,
    Stats,
    fault_reports,
    session_warnings,
    stats_report,
)
from inspector.errors import UsageError
from inspector.export import (
    export_plan,
    new_session_id,
)
from inspector.formats.common.document import ReadOptions
from inspector.model.damage import FaultKind
from inspector.opening import OpenedFile, open_file
from inspector.pruning.plan import Plan
from inspector.pruning.presets import MODERATE
from inspector.pruning.runner import run_cascade
from inspector.pruning.stages.registry import STAGES
from inspector.repair import apply_fixes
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
    overwrite: bool = False,
    format: str | None = None,
    conversation: int = 1,
) -> RepairReport:
    """Writes a copy of the session in `file` with its faults fixed and nothing pruned."""
    opened = open_conversation(file, format, conversation)
    repaired = apply_fixes(opened, lambda key: drop_encrypted or key != FaultKind.ENCRYPTED)
    no_stages = MODERATE.choices.but(stages={name: {"enabled": False} for name in STAGES})
    plan = Plan(run_cascade(repaired.weights, no_stages), steps_taken=0)
    exported = export_plan(plan, opened.path, Path(output), new_session_id(), overwrite=overwrite)
    return RepairReport(
        file=str(opened.path),
        format=plan.session.format,
        output=str(exported.path),
        fixed=fault_reports(repaired.fixed),
        faults=fault_reports(repaired.remaining),
        tokens_before=opened.weights.total,
        tokens_after=repaired.weights.total,
        resume_command=exported.resume_command,
        warnings=[*repaired.remarks, *exported.remarks],
    )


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

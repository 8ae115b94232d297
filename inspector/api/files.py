"""The functions that work on a session.

`file` is a path, a listed session's id or its unique start, or `latest`. `conversation` counts
from 1, as people do.
"""

import os
from pathlib import Path

from inspector.analysis.faults.fixes import needed_fixes
from inspector.analysis.reports import (
    CheckReport,
    RepairReport,
    Stats,
    fault_reports,
    session_warnings,
    stats_report,
)
from inspector.engine import OpenSession, SavedUse, Start
from inspector.errors import UsageError
from inspector.jsonfile.document import ReadOptions
from inspector.sharing import save_shared, usage_csv
from inspector.store import agent_sessions
from inspector.store.agent_sessions import ListedSession
from inspector.store.session_names import session_named

FilePath = str | os.PathLike[str]
_AS_IT_IS = Start(saved=SavedUse.NOTHING)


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
    opened = open_conversation(file, format, conversation)
    weights = opened.weights
    faults = fault_reports(needed_fixes(weights))
    said = tuple(fault.description for fault in faults)
    warnings = [warning for warning in session_warnings(weights) if not warning.startswith(said)]
    error = weights.session.closing_error
    return CheckReport(
        file=str(opened.path),
        format=weights.session.format,
        faults=faults,
        warnings=warnings,
        provider_error=error.text if error else None,
        provider_error_message=error.near + 1 if error and error.near is not None else None,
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

    The redactions that are saved for it apply, unless `ignore_saved`.
    """
    start = Start.of_repair(drop_encrypted=drop_encrypted, ignore_saved=ignore_saved)
    session = open_conversation(file, format, conversation, start)
    plan, saved = session.mended_plan(), session.saved
    exported = session.export(plan, Path(output), overwrite=overwrite)
    has_edits = saved.own is not None and saved.edits > len(saved.own.repairs)
    unedited = ["The edits that you saved in the window are not applied; `prune` applies them."]
    return RepairReport(
        file=str(session.path),
        format=plan.session.format,
        output=str(exported.path),
        fixed=fault_reports(session.derived.repaired.fixed),
        faults=fault_reports(session.derived.repaired.remaining),
        tokens_before=session.opened.weights.total,
        tokens_after=plan.tokens_after,
        resume_command=exported.resume_command,
        warnings=[*exported.remarks, *(unedited if has_edits else ())],
        saved_redactions=len(saved.redactions),
    )


def list_sessions() -> list[ListedSession]:
    """The sessions of the installed agents, newest first."""
    return agent_sessions.list_sessions(os.environ)


def find_session(name: str) -> ListedSession:
    """The listed session with this id or unique start of one.

    `latest` names the newest of the current folder's project.
    """
    return agent_sessions.listed_as(*session_named(name, os.environ), os.environ)


def open_conversation(
    file: FilePath,
    format_name: str | None,
    conversation: int,
    start: Start = _AS_IT_IS,
    *,
    for_pruning: bool = False,
) -> OpenSession:
    """Opens the session that a command's arguments name."""
    options = read_options(format_name, conversation)
    return OpenSession.named(Path(file), options, start, for_pruning=for_pruning)


def read_options(format_name: str | None, conversation: int) -> ReadOptions:
    if conversation < 1:
        raise UsageError("Conversations count from 1.")
    return ReadOptions(format=format_name, conversation=conversation - 1)

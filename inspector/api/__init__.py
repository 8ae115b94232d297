"""The public Python API. Only the names in `__all__` are stable between releases.

Each command of the command line is a function here, with the same arguments and the same report.
"""

from inspector.analysis.losses.forgotten_report import (
    ForgottenItem,
    ForgottenList,
    ForgottenReport,
    MissedItem,
    MissedList,
)
from inspector.analysis.reports import (
    CheckReport,
    FaultReport,
    PruneReport,
    RepairReport,
    StageReport,
    Stats,
)
from inspector.analysis.usage.cost import Request, UsageTotals
from inspector.api.archive import (
    ArchiveReport,
    LoggedQuery,
    Match,
    Retrieved,
    archive_log,
    is_archiving,
    list_archives,
    purge_archive,
    retrieve,
    set_archiving,
)
from inspector.api.files import check, find_session, list_sessions, repair, stats
from inspector.api.keep import Keep
from inspector.api.loop import AutoPruner, LoopReport, Pruned
from inspector.api.pins import ListedPin, PinReport, pin
from inspector.api.prune_file import prune
from inspector.api.replay_file import replay
from inspector.errors import InspectorError, UsageError
from inspector.live.connections import Connection, connect, connections, disconnect
from inspector.live.replay import ReplayedRequest, ReplayReport, RunTotals
from inspector.store.agent_sessions import ListedSession
from inspector.summarising.endpoint import Endpoint

__all__ = [
    "ArchiveReport",
    "AutoPruner",
    "CheckReport",
    "Connection",
    "Endpoint",
    "FaultReport",
    "ForgottenItem",
    "ForgottenList",
    "ForgottenReport",
    "InspectorError",
    "Keep",
    "ListedPin",
    "ListedSession",
    "LoggedQuery",
    "LoopReport",
    "Match",
    "MissedItem",
    "MissedList",
    "PinReport",
    "PruneReport",
    "Pruned",
    "RepairReport",
    "ReplayReport",
    "ReplayedRequest",
    "Request",
    "Retrieved",
    "RunTotals",
    "StageReport",
    "Stats",
    "UsageError",
    "UsageTotals",
    "archive_log",
    "check",
    "connect",
    "connections",
    "disconnect",
    "find_session",
    "is_archiving",
    "list_archives",
    "list_sessions",
    "pin",
    "prune",
    "purge_archive",
    "repair",
    "replay",
    "retrieve",
    "set_archiving",
    "stats",
]

"""Pruning request by request: inside a running conversation, or in the replay of a recorded one."""

from inspector.analysis.replay.recording import Recording, recording_of
from inspector.live.policy import AGGRESSIVENESS, PRESERVE_RECENT, Policy
from inspector.live.report import (
    ASSUMPTIONS,
    ReplayedRequest,
    ReplayReport,
    RunTotals,
    comparison_rows,
    replay_report,
    stays_under,
    trial_window,
)

__all__ = [
    "AGGRESSIVENESS",
    "ASSUMPTIONS",
    "PRESERVE_RECENT",
    "Policy",
    "Recording",
    "ReplayReport",
    "ReplayedRequest",
    "RunTotals",
    "comparison_rows",
    "recording_of",
    "replay_report",
    "stays_under",
    "trial_window",
]

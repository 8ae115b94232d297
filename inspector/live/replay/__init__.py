"""Runs a recorded session under the policy, to show what that would have done."""

from inspector.analysis.replay.recording import Recording, recording_of
from inspector.live.policy import Policy
from inspector.live.replay.report import (
    ASSUMPTIONS,
    ReplayedRequest,
    ReplayReport,
    RunTotals,
    comparison_rows,
    replay_report,
    stays_under,
    trial_window,
)
from inspector.live.trigger import AGGRESSIVENESS, PRESERVE_RECENT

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

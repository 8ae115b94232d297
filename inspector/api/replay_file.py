"""What automatic pruning would have done to a recorded session."""

from collections.abc import Iterable

from inspector.analysis.reports import session_warnings
from inspector.api.files import FilePath, open_conversation
from inspector.api.keep import Keep, pins_for
from inspector.live.replay import (
    AGGRESSIVENESS,
    PRESERVE_RECENT,
    Policy,
    ReplayReport,
    recording_of,
    replay_report,
    stays_under,
    trial_window,
)
from inspector.tokens.window import THRESHOLD, window_for


def replay(
    file: FilePath,
    *,
    window: int | None = None,
    threshold: float = THRESHOLD,
    preserve_recent: int = PRESERVE_RECENT,
    aggressiveness: float = AGGRESSIVENESS,
    pins: Iterable[Keep] = (),
    format: str | None = None,
    conversation: int = 1,
) -> ReplayReport:
    """Runs the session in `file` request by request, as an `AutoPruner` with these settings would.

    `window` defaults to the session's own.
    """
    opened = open_conversation(file, format, conversation)
    tokens = window_for(opened.weights).tokens if window is None else window
    policy = Policy(tokens, threshold, preserve_recent, aggressiveness, pins_for(pins))
    recording = recording_of(opened.weights)
    report = replay_report(
        str(opened.path),
        recording,
        policy,
    )
    warnings = [*session_warnings(opened.weights), *report.warnings]
    if stays_under(recording, policy):
        trial = trial_window(recording, threshold)
        warnings.append(
            f"The session never passes {threshold:.0%} of a {tokens:,}-token window. "
            f"To see the policy act, try a window of {trial:,}."
        )
    return report.model_copy(update={"warnings": warnings})

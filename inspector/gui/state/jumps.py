"""Leads from a view of the past to the messages in the main window."""

from collections.abc import Iterable, Sequence

from inspector.analysis.usage.past_requests import past_requests
from inspector.gui.state.workspace import Workspace
from inspector.model import Part, Session
from inspector.tokens.weights import Weights


def records_usage(workspace: Workspace) -> bool:
    session = workspace.opened.weights.session
    return bool(session.history_usage) or any(not u.estimated_at_scale for u in session.usage)


def with_usage(workspace: Workspace) -> Weights:
    """The session as shown, or as opened if a repair has replaced its usage by an estimate."""
    opened, shown = workspace.opened.weights, workspace.weights
    if shown is opened or len(past_requests(shown.session)) == len(past_requests(opened.session)):
        return shown
    return opened


def is_unredacted(workspace: Workspace, weights: Weights) -> bool:
    """Whether it still holds redacted values, so that its numbers may be used but not its text."""
    return bool(workspace.derived.redacted) and weights is not workspace.weights


def same_parts(workspace: Workspace, session: Session, parts: Iterable[Part]) -> list[Part]:
    """The workspace's own parts, for those of a session that it may have replaced since."""
    shown = workspace.session
    if session is shown:
        return list(parts)
    digests = (part.digest for part in parts)
    found = (shown.live_by_digest.get(d) or shown.history_by_digest.get(d) for d in digests)
    return [part for part in found if part]


def jump_to(workspace: Workspace, session: Session, parts: Sequence[Part]) -> None:
    """Selects them all and reveals the first."""
    if found := same_parts(workspace, session, parts):
        if not all(part.live for part in found):
            workspace.show_history(True)
        workspace.go_to(found[0].index)
        workspace.select((part.index for part in found), found[0].index)

"""The head's signs of a connection: a chip for how it stands, and a link to the next step."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import set_look, tooltip
from inspector.live.monitor import Followed, Outcome

_VERBS = {
    Outcome.PRUNED: "pruned",
    Outcome.SUMMARISED: "summarised",
    Outcome.PASSED: "not pruned",
    Outcome.FAILED: "failed",
}


def open_connections(inside: QWidget, workspace: Workspace | None = None) -> None:
    """Imports the dialog only now, which spares every launch."""
    from inspector.gui.connections.dialog import show_connections

    show_connections(inside, workspace)


class Chip(QPushButton):
    """Shows only for a session whose agent is connected."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._link = workspace.link
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(lambda: open_connections(self, workspace))
        self._link.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        followed = self._link.followed
        self.setVisible(bool(followed and followed.is_connected))
        if followed:
            text, look = _sign_of(followed)
            self.setText(f"{'●' if followed.is_running else '○'} {text}")
            self.setAccessibleName(text)
            set_look(self, look)
            self.setToolTip(tooltip(*_facts_of(followed), "Click for the agents and the policy."))


class Offer(QPushButton):
    """Offers to connect the session's agent, or to preview its next batch again."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace = workspace
        set_look(self, "offer")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.clicked.connect(self._take_up)
        workspace.link.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        link, text, about = self._workspace.link, "", ""
        if link.followed and not link.followed.is_connected:
            title = link.followed.title
            text = f"Connect {title}…"
            gain = "prunes in place of its summary" if link.followed.prunes else "keeps your pins"
            about = f"Once connected, {title} {gain} as it runs, and needs no export"
        elif link.has_next_batch and not link.wants_batch:
            text, about = "Show the next batch", "Your own settings stay, for an export"
        self.setText(text)
        self.setToolTip(about)
        self.setVisible(bool(text))

    def _take_up(self) -> None:
        if self._workspace.link.has_next_batch:
            self._workspace.link.show_batch()
        else:
            open_connections(self, self._workspace)


def _sign_of(followed: Followed) -> tuple[str, str]:
    """The chip's words and its look."""
    last = followed.batches[-1] if followed.batches else None
    if followed.awaits_approval:
        return "Awaiting approval", "chip-warning"
    if last and last.is_fault:
        return f"Batch failed at {last.time.astimezone():%H:%M}", "chip-warning"
    if followed.problem:
        return "Connection needs care", "chip-warning"
    batch = f" · {_VERBS[last.outcome]} {last.time.astimezone():%H:%M}" if last else ""
    return f"Connected{batch}", "chip-good" if followed.is_running else "chip"


def _facts_of(followed: Followed) -> list[str]:
    if followed.record is None:
        state = f"{followed.title} is connected, but has not run this session since."
    else:
        state = (
            f"This session is {'' if followed.is_running else 'not '}running in {followed.title}."
        )
    last = followed.batches[-1].describe() if followed.batches else ""
    return [state, last, "" if followed.problem in last else followed.problem]

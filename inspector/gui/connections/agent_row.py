"""One agent in the dialog: what connecting gives, how it stands, and its button."""

from datetime import datetime

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel

from inspector.errors import InspectorError
from inspector.gui.state.worker import Worker
from inspector.gui.widgets.builders import STRETCH, button, column, label, named, row, set_look
from inspector.live.monitor import Connection, connect, disconnect
from inspector.model.labels import counted, printable

_BUTTON_PX = 132


class AgentRow(QFrame):
    changed = Signal()
    """It has connected or disconnected its agent, or has failed to."""

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.connection = connection
        self._worker = Worker(self)
        self._doing = self._failure = ""
        self._has_connected = False
        self.state, self.activity = label(), label(wrap=True)
        self.problem = label(look="warning", wrap=True)
        self.problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.button = button(
            "Connect", lambda: self._change(connects=not self.connection.connected)
        )
        self.again = button("Connect again", lambda: self._change(connects=True), "primary")
        named(self.again, f"Connect {connection.title} again")
        for each in (self.button, self.again):
            each.setAutoDefault(False)
            each.setMinimumWidth(_BUTTON_PX)
        title = label(connection.title, "heading")
        title.setToolTip(f"Tested with version {connection.tested_version}")
        words = column(
            row(title, self.state, STRETCH, spacing=10),
            label(connection.gives, "muted", wrap=True),
            *(self.activity, self.problem),
            STRETCH,
            spacing=2,
        )
        layout = row(words, column(self.again, self.button, STRETCH, spacing=6), spacing=14)
        layout.setContentsMargins(14, 9, 12, 9)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self._refresh()

    @property
    def is_busy(self) -> bool:
        return self._worker.is_busy

    def show_connection(self, connection: Connection) -> None:
        """Takes a fresh look at the agent, unless a change is under way, which it would catch."""
        if not self.is_busy and connection != self.connection:
            self.connection = connection
            self._refresh()

    def _change(self, *, connects: bool) -> None:
        if self.is_busy:
            return
        agent, act = self.connection.agent, connect if connects else disconnect
        self._doing, self._failure = "Connecting…" if connects else "Disconnecting…", ""
        self._has_connected = connects
        self._worker.start(lambda _: act(agent), self._finish, self._fail)
        self._refresh()

    def _finish(self, connection: Connection) -> None:
        self.connection, self._doing = connection, ""
        self._refresh()
        self.changed.emit()

    def _fail(self, error: InspectorError) -> None:
        self._failure = str(error)
        self._finish(self.connection)

    def _refresh(self) -> None:
        connection = self.connection
        is_on, problem = connection.connected, self._failure or connection.problem or ""
        self.state.setText(f"{'●' if is_on else '○'} {connection.state.capitalize()}")
        is_well = not (connection.awaiting_approval or connection.problem)
        set_look(self.state, ("good" if is_well else "warning") if is_on else "muted")
        is_waiting = connection.awaiting_approval or self._has_connected or not connection.last_ran
        told = f"{_activity_of(connection)} {connection.next_step * is_waiting}".rstrip()
        _say(self.activity, told if is_on else "")
        _say(self.problem, problem)
        set_look(self.problem, "bad" if self._failure else "warning")
        # It stays enabled while it works, or it would lose the keyboard's focus.
        verb = "Disconnect" if is_on else "Connect"
        self.button.setText(self._doing or verb)
        self.button.setAccessibleName(f"{self._doing or verb} {connection.title}")
        self.button.setEnabled(connection.installed or is_on)
        set_look(self.button, "" if is_on or self._doing else "primary")
        self.again.setVisible(connection.outdated and not self._doing)


def _activity_of(connection: Connection) -> str:
    if not connection.last_ran:
        return "It has not run yet."
    ran = datetime.fromisoformat(connection.last_ran).astimezone()
    running = f", with {counted(len(connection.running), 'session')} running" * bool(
        connection.running
    )
    # The row shows a failed batch's reason on a line of its own.
    batch = (connection.last_batch or "No batch yet.").replace(connection.problem or "", "")
    return f"Last ran on {ran:%Y-%m-%d at %H:%M}{running}. {batch.strip()}"


def _say(line: QLabel, text: str) -> None:
    line.setText(printable(text))
    line.setVisible(bool(text))

"""The dialog that connects agents, and sets the policy that they follow."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent, QTextCursor
from PySide6.QtWidgets import QDialog, QFrame, QPlainTextEdit, QScrollArea, QWidget

from inspector.errors import InspectorError
from inspector.gui.connections.agent_row import AgentRow
from inspector.gui.connections.policy_form import PolicyForm, Subject
from inspector.gui.state.link import Link
from inspector.gui.state.worker import Worker
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import (
    ElidedLabel,
    button,
    column,
    label,
    named,
    order_tab_stops,
    row,
)
from inspector.gui.widgets.theme import code_font
from inspector.live.monitor import Connection, connections, log_path, read_log
from inspector.model.labels import printable
from inspector.tokens.window import window_for

_POLL_MS = 2000
_SIZE_PX = 1060, 620
_ABOUT = (
    "A connected agent keeps your pins when its context fills up, with no export."
    " Connecting adds a small plug-in to it, and disconnecting removes that."
)


def show_connections(inside: QWidget, workspace: Workspace | None) -> "ConnectionsDialog":
    """Shows the window's one dialog. Closing only hides it, so that a change under way can end."""
    window = inside.window()
    dialog = window.findChild(ConnectionsDialog) or ConnectionsDialog(window)
    dialog.present(workspace)
    return dialog


class ConnectionsDialog(QDialog):
    """It is not modal, so that the preview behind it follows the policy."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Connect agents")
        self._window, self._worker = window, Worker(self)
        self.rows: dict[str, AgentRow] = {}
        self._wanted: str | None = None
        """The agent whose button is to get the focus."""
        self.policy, self.error = PolicyForm(), ElidedLabel("bad")
        self.log_button = button("Read the log…", self.show_log)
        self._close = button("Close", self.close)
        for each in (self.log_button, self._close):
            each.setAutoDefault(False)
        self._list, cards = column(spacing=6), QWidget()
        self._list.addStretch(1)
        cards.setLayout(self._list)
        self._area = QScrollArea(widgetResizable=True)
        self._area.setFrameShape(QFrame.Shape.NoFrame)
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._area.setWidget(cards)
        foot = row(self.log_button, self.error, self._close, spacing=12)
        foot.setStretch(1, 1)
        about, middle = label(_ABOUT, "muted", wrap=True), row(self._area, self.policy, spacing=10)
        layout = column(about, middle, foot, spacing=12, margin=16)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.resize(*_SIZE_PX)
        self.resize(self.size().boundedTo(self.screen().availableSize() * 0.92))
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self._look_if_idle)
        self.policy.saved.connect(self._tell_sessions)

    def present(self, workspace: Workspace | None) -> None:
        followed = workspace.link.followed if workspace else None
        self._wanted = followed.agent if followed else ""
        self.policy.set_subject(_subject_of(workspace) if workspace else Subject())
        self.show()
        self.raise_()
        self.activateWindow()
        self._look()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._poll.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._poll.stop()

    def show_log(self) -> QDialog:
        dialog, text = QDialog(self), named(QPlainTextEdit(readOnly=True), "Log")
        dialog.setWindowTitle("What ran, and why")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        text.setFont(code_font())
        text.setPlainText(printable(read_log().rstrip()) or "Nothing has been logged yet.")
        place = ElidedLabel("muted")
        place.setText(str(log_path()))
        foot = row(place, button("Close", dialog.accept))
        foot.setStretch(0, 1)
        dialog.setLayout(column(text, foot, margin=14))
        dialog.resize(self.size() * 0.9)
        dialog.open()
        text.moveCursor(QTextCursor.MoveOperation.End)
        return dialog

    def _look_if_idle(self) -> None:
        if not self._worker.is_busy:
            self._look()

    def _look(self) -> None:
        self._worker.start(lambda _: connections(), self._show, self._fail)

    def _fail(self, error: InspectorError) -> None:
        self.error.setText(str(error))

    def _show(self, found: list[Connection]) -> None:
        self.error.setText("")
        for connection in found:
            if connection.agent not in self.rows:
                self._add(connection)
            self.rows[connection.agent].show_connection(connection)
        if self._wanted is not None:
            # A key that is pressed in passing must not disconnect anything.
            wanted = self.rows.get(self._wanted)
            is_offer = wanted and wanted.connection.state == "not connected"
            (wanted.button if wanted and is_offer else self._close).setFocus()
            self._wanted = None

    def _add(self, connection: Connection) -> None:
        self.rows[connection.agent] = added = AgentRow(connection)
        added.changed.connect(self._look)
        added.changed.connect(self._tell_sessions)
        self._list.insertWidget(self._list.count() - 1, added)
        # Qt would show it a turn later, and takes the focus from a hidden button on activation.
        added.show()
        order_tab_stops(*self.rows.values(), self.policy, self.log_button, self._close)

    def _tell_sessions(self) -> None:
        for link in self._window.findChildren(Link):
            link.poll()


def _subject_of(workspace: Workspace) -> Subject:
    followed, weights, project = (
        workspace.link.followed,
        workspace.weights,
        workspace.engine.project,
    )
    if not (followed and followed.prunes):
        return Subject(project=project)
    record, window = followed.record, window_for(weights)
    point = (record and record.point) or window.compacts_at(weights.total) or window.tokens
    return Subject(followed.title, point, (record and record.project) or project)

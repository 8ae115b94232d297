"""A connected session's past batches: what each cut, and what the agent has retrieved since."""

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QComboBox, QLineEdit

from inspector.gui.archive.browser import Browser, Scope
from inspector.gui.past.side_window import SideWindow, plain_button
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import STRETCH, column, framed, label, named, row, set_look
from inspector.live.monitor import Batch, Cause, Outcome
from inspector.model.labels import compact_number, counted, printable
from inspector.store.archive import folder

_POLL_MS = 1500
_CAUSES = {
    Cause.THRESHOLD: "The session had passed the policy's threshold.",
    Cause.LIMIT: "The agent was about to compact.",
    Cause.ASKED: "You asked for it.",
}
_HEADINGS = {
    Outcome.SUMMARISED: "The agent's summary",
    Outcome.PASSED: "Not pruned",
    Outcome.FAILED: "It could not run",
}


def show_batch(workspace: Workspace, batch: Batch | None = None) -> "BatchWindow":
    """Shows a batch, or else the newest, in the session's one such window."""
    page = workspace.parent()
    shown = [each for each in page.findChildren(BatchWindow) if each.isVisible()] if page else []
    window = shown[0] if shown else BatchWindow(workspace)
    window.choose(batch)
    window.present()
    return window


class BatchWindow(SideWindow):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Past batches", 620)
        self._batches: tuple[Batch, ...] = ()
        self._stamp: object = None
        self.figure, self.outcome = label(look="figure"), label(look="muted", wrap=True)
        self.which = named(QComboBox(), "Batch")
        self.which.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.query = named(QLineEdit(clearButtonEnabled=True), "Search what it cut")
        self.query.setPlaceholderText("Search what it cut")
        self.query.setFixedWidth(260)
        self.browser, self.nothing = Browser(), label(look="muted", wrap=True)
        card = framed(column(self.nothing, self.browser, margin=8))
        header = row(self.figure, STRETCH, self.query, self.which)
        foot = row(STRETCH, plain_button("Close", self.close))
        layout = column(header, self.outcome, card, foot, margin=12)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.which.currentIndexChanged.connect(self._show)
        self.query.textChanged.connect(self._show)
        workspace.link.changed.connect(self._list)
        poll = QTimer(self, interval=_POLL_MS)
        poll.timeout.connect(self._follow_archive)
        poll.start()
        self._list()

    def choose(self, batch: Batch | None) -> None:
        known = batch in self._batches
        position = self._batches.index(batch) if batch and known else len(self._batches) - 1
        with QSignalBlocker(self.which):
            self.which.setCurrentIndex(position)
        self._show()

    def _list(self) -> None:
        followed = self.workspace.link.followed
        if not followed or followed.batches == self._batches:
            return
        chosen = self._batches[self.which.currentIndex()] if self._batches else None
        self._batches = followed.batches
        with QSignalBlocker(self.which):
            self.which.clear()
            for number, batch in enumerate(self._batches, 1):
                when = f"{batch.time.astimezone():%Y-%m-%d %H:%M}"
                self.which.addItem(f"Batch {number} of {len(self._batches)}, {when}")
        if chosen:
            self.choose(chosen)

    def _follow_archive(self) -> None:
        """The agent may retrieve at any moment."""
        if folder.folder_stamp() != self._stamp:
            self._show()

    def _show(self) -> None:
        followed = self.workspace.link.followed
        if not (followed and self._batches):
            self.close()
            return
        batch, self._stamp = self._batches[self.which.currentIndex()], folder.folder_stamp()
        sizes = " → ".join(map(compact_number, (batch.tokens_before, batch.tokens_after)))
        self.figure.setText(_HEADINGS.get(batch.outcome) or f"{sizes} tokens")
        self.outcome.setText(printable(" ".join(filter(None, _story_of(batch)))))
        set_look(self.outcome, "warning" if batch.is_fault else "muted")
        archive = followed.archive() if batch.cut else None
        gone = "Its cut text is in no archive: archiving was off, or the archive has been purged."
        self.nothing.setText(gone if batch.cut else "It archived nothing.")
        self.nothing.setVisible(archive is None)
        self.browser.setVisible(archive is not None)
        self.query.setEnabled(archive is not None)
        if archive:
            self.browser.search(archive, self.query.text(), Scope(frozenset(batch.cut), batch.time))


def _story_of(batch: Batch) -> tuple[str, ...]:
    """Why a batch ran and what it did, in sentences. Some may be empty."""
    verb = "It cut" if batch.outcome is Outcome.PRUNED else "The summary took the place of"
    return (
        _CAUSES[batch.cause],
        batch.reason,
        f"{verb} {counted(len(batch.cut), 'message')}." if batch.cut else "",
        f"It kept {counted(batch.pins, 'pin')}." if batch.pins else "",
    )

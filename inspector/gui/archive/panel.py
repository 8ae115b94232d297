"""Chooses, searches and purges archives, and holds the switch for all of them."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QMessageBox, QWidget

from inspector.errors import InspectorError
from inspector.gui.archive.browser import Browser
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import STRETCH, button, column, label, named, row, tooltip
from inspector.model.labels import one_line, printable
from inspector.store.archive import Archive, ArchiveReport, folder, local_time
from inspector.store.retrieval import connected_archive_id, inherited_id, may_archive, own_archives

_POLL_MS = 1500
_TYPING_MS = 150
_EMPTY = (
    "When you export, all text that is cut goes into a private archive on this computer, and the "
    "copy tells its agent how to get it back. Here you can then search that text, and see what "
    "the agent asked for."
)
_OFF = (
    "Exports store nothing, so neither you nor the agent can retrieve what they cut. "
    "It stays in the source file."
)


def follow_switch(workspace: Workspace) -> None:
    """Derives the plan again if the archive's switch is not as the plan assumed.

    The switch may have been moved in another tab or program.
    """
    wanted = workspace.choices.archive and may_archive()
    if wanted != (workspace.cascade.retrieval is not None):
        workspace.derive_again()


class ArchivePanel(QWidget):
    """The Archive tab.

    While it is shown it follows the archives, which an agent may be querying.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._reports: dict[str, ArchiveReport] = {}
        self._stamp: object = None
        self._picked: str | None = None
        self.query = named(QLineEdit(clearButtonEnabled=True), "Search the archive")
        self.query.setPlaceholderText("Search the cut text: words, a path or a ref")
        self.chooser = named(QComboBox(minimumContentsLength=8), "Archive")
        self.chooser.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.purge = button("Purge…", self._ask_to_purge)
        self.switch = QCheckBox("Archive on export")
        self.switch.setToolTip("For all sessions. What is archived stays until you purge it.")
        self.browser = Browser()
        self.heading, self.explanation = label(look="heading"), label(look="muted", wrap=True)
        self.error = label(look="bad", wrap=True)
        self.error.hide()
        self.empty = self._empty_state()
        header = row(self.query, self.chooser, self.purge, self.switch)
        header.setStretch(0, 1)
        header.setStretch(1, 1)
        layout = column(header, self.error, self.empty, self.browser, spacing=4, margin=6)
        layout.setStretchFactor(self.empty, 1)
        layout.setStretchFactor(self.browser, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.query)
        self.browser.hide()
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self.refresh)
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self._show_chosen)
        self.query.textChanged.connect(lambda: self._typing.start())
        self.query.returnPressed.connect(self.browser.matches.setFocus)
        self.chooser.activated.connect(self._pick)
        workspace.session_changed.connect(self._forget_stamp)
        self.switch.clicked.connect(self._switch)

    def _empty_state(self) -> QWidget:
        for line in (self.heading, self.explanation):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        middle = row(STRETCH, column(STRETCH, self.heading, self.explanation, STRETCH), STRETCH)
        for position, share in enumerate((1, 3, 1)):
            middle.setStretch(position, share)
        empty = QWidget()
        empty.setLayout(middle)
        return empty

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        self._poll.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._poll.stop()

    def refresh(self) -> None:
        if (stamp := folder.folder_stamp()) == self._stamp:
            return
        self._stamp = stamp
        self.switch.setChecked(may_archive())
        follow_switch(self._workspace)
        self._reports = {report.id: report for report in folder.list_archives()}
        own = self._own_ids()
        with QSignalBlocker(self.chooser):
            self.chooser.clear()
            if not own:
                self.chooser.addItem("This session: no archive")
            for archive_id in dict.fromkeys((*own, *self._reports)):
                self._add_choice(self._reports[archive_id], is_own=archive_id in own)
            self.chooser.setCurrentIndex(max(0, self.chooser.findData(self._picked)))
        self._show_chosen()

    def _forget_stamp(self) -> None:
        self._stamp = None

    def _own_ids(self) -> list[str]:
        """Lists the session's archives. A deletion or a redaction gives it a further one."""
        session, path = self._workspace.opened.weights.session, self._workspace.path
        own = {archive.id for archive in own_archives(session, path)}
        retrieval = self._workspace.cascade.retrieval
        ids = [
            retrieval.archive_id if retrieval else None,
            connected_archive_id(session.format, session.id or ""),
            inherited_id(session, path),
            *filter(own.__contains__, self._reports),
        ]
        return [archive_id for archive_id in ids if archive_id and archive_id in self._reports]

    def _add_choice(self, report: ArchiveReport, *, is_own: bool) -> None:
        name = "This session" if is_own else one_line(report.title or report.id, 22)
        when = "unreadable" if report.error else local_time(report.exported)
        self.chooser.addItem(f"{name}, {when}", report.id)
        details = tooltip(report.title, report.contents, report.project or "", report.file)
        self.chooser.setItemData(self.chooser.count() - 1, details, Qt.ItemDataRole.ToolTipRole)

    def _chosen(self) -> ArchiveReport | None:
        return self._reports.get(self.chooser.currentData())

    def _pick(self) -> None:
        self._picked = self.chooser.currentData()
        self._show_chosen()

    def _show_chosen(self) -> None:
        report, is_on = self._chosen(), self.switch.isChecked()
        self.browser.setVisible(report is not None)
        self.empty.setVisible(report is None)
        for control in (self.query, self.purge):
            control.setEnabled(report is not None)
        if report:
            self.browser.search(Archive(report.file), self.query.text())
        self.heading.setText("Nothing is archived yet" if is_on else "Archiving is switched off")
        self.explanation.setText(_EMPTY if is_on else _OFF)

    def _switch(self, enabled: bool) -> None:
        self._change(lambda: folder.set_archiving(enabled))

    def _ask_to_purge(self) -> None:
        if (report := self._chosen()) is None:
            return
        box = QMessageBox(self)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setWindowTitle("Purge the archive")
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(
            printable(f"Delete the archive of “{report.title or report.id}” ({report.contents})?")
            + "\n\nAn agent that runs on one of its copies can then no longer retrieve what was "
            "cut. No session file is changed."
        )
        purge = box.addButton("Purge", QMessageBox.ButtonRole.DestructiveRole)
        box.setDefaultButton(box.addButton("Cancel", QMessageBox.ButtonRole.RejectRole))
        purge.clicked.connect(lambda: self._change(lambda: folder.purge(report.id)))
        box.open()

    def _change(self, change: Callable[[], object]) -> None:
        self.error.hide()
        try:
            change()
        except InspectorError as error:
            self.error.setText(printable(str(error)))
            self.error.show()
        self._forget_stamp()
        self.refresh()

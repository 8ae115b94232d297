"""What the user should know about this preview and this file, above the timeline."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFrame, QPlainTextEdit, QPushButton, QSizePolicy, QWidget

from inspector.analysis.faults.fixes import closing_error_warning, lost_history_warning
from inspector.analysis.losses import overridden_locks
from inspector.gui.head.outcome import outcome_of
from inspector.gui.state.follower import Follower
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    named,
    row,
    set_look,
)
from inspector.gui.widgets.sentence import Sentence
from inspector.model.labels import counted, printable
from inspector.pruning import Cascade


class Notices(QFrame):
    """The warnings, hidden while there are none. Its `line`, the outcome, is placed apart."""

    def __init__(
        self, workspace: Workspace, follower: Follower, warnings: tuple[str, ...], parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._workspace, self._follower = workspace, follower
        self._problems = list(warnings)
        self.line, self.warnings = Sentence(), ElidedLabel("warning")
        self._dismissed: set[str] = set()
        self._cascade: Cascade | None = None
        self._counting = "Counting tokens"
        self.dismiss = button("Dismiss", self._dismiss, "link")
        self.repair = QPushButton()
        self.more = button("Read all…", self._show_all, "link")
        layout = row(self.warnings, self.repair, self.more, self.dismiss, STRETCH, spacing=12)
        layout.setStretch(0, 1)
        for link in (self.repair, self.more, self.dismiss):
            link.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setLayout(layout)
        workspace.plan_changed.connect(self._refresh)
        workspace.problem.connect(self.add)
        workspace.counting_progressed.connect(self._show_counting)
        follower.changed.connect(self._warn)
        workspace.link.changed.connect(self._refresh)
        workspace.link.changed.connect(self._warn)
        self._refresh()

    def add(self, problem: str) -> None:
        self._problems = list(dict.fromkeys((problem, *self._problems)))
        self._dismissed.discard(problem)
        self._warn()

    def _show_counting(self, step: str, share: float) -> None:
        self._counting = f"{step}, {share:.0%}"
        self._refresh()

    def _dismiss(self) -> None:
        self._dismissed.update(self._all_warnings())
        self._warn()

    def _show_all(self) -> None:
        dialog, text = QDialog(self), named(QPlainTextEdit(readOnly=True), "Warnings")
        dialog.setWindowTitle("Warnings")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        text.setPlainText(printable("\n\n".join(self._all_warnings())))
        dialog.setLayout(column(text, row(STRETCH, button("Close", dialog.accept)), margin=14))
        dialog.resize(680, 380)
        dialog.open()

    def _refresh(self) -> None:
        workspace, plan = self._workspace, self._workspace.plan
        compaction = None if workspace.is_estimate else plan.compaction_warning
        exception = " ".join(filter(None, (overridden_locks(plan), compaction)))
        counting = f"{self._counting}. Sizes are estimates for now, and no cut is planned yet."
        outcome = counting if workspace.is_estimate else outcome_of(workspace)
        self.line.setText(" ".join(filter(None, (outcome, exception))))
        over_budget = not plan.met and workspace.previewed is None and not workspace.is_estimate
        # A batch's target is an aim, and falling short of it is no fault.
        over_budget &= not workspace.link.wants_batch
        set_look(self.line, "warning" if exception or over_budget else "muted")
        if plan.cascade is not self._cascade:
            self._cascade = plan.cascade
            self._warn()

    def _all_warnings(self) -> list[str]:
        workspace = self._workspace
        warnings = (
            self._follower.notice,
            _connection_warning(workspace),
            *(() if workspace.is_estimate else workspace.derived.warnings()),
            *self._problems,
            *workspace.session.warnings,
            *closing_error_warning(workspace.session),
            None if workspace.is_estimate else lost_history_warning(workspace.weights),
        )
        return [warning for warning in warnings if warning]

    def _warn(self) -> None:
        warnings = self._all_warnings()
        # One that has gone is news again if it comes back.
        self._dismissed.intersection_update(warnings)
        text = " ".join(each for each in warnings if each not in self._dismissed)
        self.warnings.setText(text)
        for widget in (self.warnings, self.more, self.dismiss):
            widget.setVisible(bool(text))
        remaining = self._workspace.derived.repaired.remaining
        stopping = sum(fix.is_needed_to_resume for fix in remaining)
        alarm = f"{counted(stopping, 'problem')} may stop the copy from resuming. Repair…"
        self.repair.setText(alarm if stopping else "Repair…")
        set_look(self.repair, "alarm" if stopping else "link")
        # A broken link has a warning of its own, with which its repair is dismissed.
        is_offered = bool(text) and not all(fix.is_automatic for fix in remaining)
        self.repair.setVisible(bool(stopping) or is_offered)
        self.setVisible(bool(text or stopping))


def _connection_warning(workspace: Workspace) -> str:
    followed = workspace.link.followed
    return (
        f"Connection to {followed.title}: {followed.problem}"
        if followed and followed.problem
        else ""
    )

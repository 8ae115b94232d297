"""What the user should know about this preview and this file, above the timeline."""

from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy

from inspector.analysis.faults.fixes import closing_error_warning, lost_history_warning
from inspector.analysis.losses import explain_floor, overridden_locks
from inspector.gui.state.follower import Follower
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import ElidedLabel, button, column, row, set_look
from inspector.model import Session
from inspector.model.labels import counted
from inspector.pruning import NO_CUT, Cascade
from inspector.pruning.text.cache import per_session


class Notices(QFrame):
    """The outcome and the warnings. The first line is always there, so that nothing jumps."""

    def __init__(self, workspace: Workspace, follower: Follower, warnings: tuple[str, ...]) -> None:
        super().__init__()
        self._workspace, self._follower = workspace, follower
        self._problems = list(warnings)
        self.line, self.warnings = ElidedLabel(), ElidedLabel("warning")
        self._dismissed: set[str] = set()
        self._cascade: Cascade | None = None
        self._counting = "Counting tokens"
        self.dismiss = button("Dismiss", self._dismiss, "link")
        self.repair = QPushButton()
        set_look(self.repair, "alarm")
        layout = column(row(self.line, self.repair), row(self.warnings, self.dismiss), spacing=2)
        for link in (self.repair, self.dismiss):
            link.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        layout.setContentsMargins(4, 0, 4, 0)
        self.setLayout(layout)
        workspace.plan_changed.connect(self._refresh)
        workspace.problem.connect(self.add)
        workspace.counting_progressed.connect(self._show_counting)
        follower.changed.connect(self._warn)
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

    def _refresh(self) -> None:
        workspace, plan = self._workspace, self._workspace.plan
        compaction = None if workspace.is_estimate else plan.compaction_warning
        exception = " ".join(filter(None, (overridden_locks(plan), compaction)))
        self.line.setText(" ".join(filter(None, (self._outcome(), exception))))
        over_budget = not plan.met and workspace.previewed is None and not workspace.is_estimate
        set_look(self.line, "warning" if exception or over_budget else "muted")
        if plan.cascade is not self._cascade:
            self._cascade = plan.cascade
            self._warn()

    def _all_warnings(self) -> list[str]:
        workspace = self._workspace
        warnings = (
            self._follower.notice,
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
        self.warnings.setVisible(bool(text))
        self.dismiss.setVisible(bool(text))
        faults = len(self._workspace.derived.repaired.remaining)
        self.repair.setText(f"{counted(faults, 'problem')} may stop it from resuming. Repair…")
        self.repair.setVisible(bool(faults))

    def _outcome(self) -> str:
        plan, round_ = self._workspace.plan, self._workspace.previewed_round
        if self._workspace.is_estimate:
            return f"{self._counting}. Sizes are estimates for now, and no cut is planned yet."
        if round_:
            where = f"“{round_.stage.title}”"
            idle = "which has nothing to cut" if round_.enabled else "which is switched off"
            effect = "with its cuts lit" if plan.saved_in(round_) else idle
            return f"Previewing after {where}, {effect}. Esc goes back to the budget."
        if not plan.met:
            return f"Over budget. {explain_floor(plan, most_holders=3)}"
        if not plan.stopped_in:
            return (
                "It fits as it is, so nothing is cut."
                if plan.budget
                else "There is nothing to cut."
            )
        is_cut = plan.last_cut != NO_CUT
        cut, words = counted(int(is_cut.sum()), "message"), is_cut[_users_words(plan.session)].any()
        yours = "some of your own words among them" if words else "none of your own words"
        return f"It fits after “{plan.stopped_in.stage.title}”: {cut} cut, {yours}."


@per_session
def _users_words(session: Session) -> list[int]:
    return [part.index for part in session.users_words if part.live]

"""Asks where the copy goes, and writes it."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QLayout,
    QLineEdit,
    QProgressBar,
    QRadioButton,
    QWidget,
)

from inspector.analysis.losses import explain_floor, overridden_locks
from inspector.engine import Exported
from inspector.errors import InspectorError
from inspector.formats.registry import CONVERSIONS
from inspector.gui.archive.panel import follow_switch
from inspector.gui.export.outcome import Page, outcome_page
from inspector.gui.export.secrets import SecretsOffer
from inspector.gui.state.worker import (
    Worker,
    stop_workers,
)
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import STRETCH, button, column, label, named, row
from inspector.gui.widgets.keys import key_text
from inspector.model import Part
from inspector.model.labels import counted, printable
from inspector.pruning import NO_CUT, Plan
from inspector.store.archive import parts_cut_by
from inspector.store.retrieval import may_archive


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        if workspace.link.wants_batch:
            # A copy follows the session's own settings, and names an archive of its own.
            workspace.link.show_batch(False)
            self.finished.connect(lambda: workspace.link.show_batch())
        follow_switch(workspace)
        workspace.settle()
        self.setWindowTitle("Export")
        self._workspace, self._plan = workspace, workspace.plan
        self._confirmed: Path | None = None
        """A file that the user has agreed to replace."""
        self._worker, self._sizer = Worker(self), Worker(self)
        self._awaits_search = False
        self.exported: Exported | None = None
        session = self._plan.session
        self.to_file = QRadioButton("Save as a file")
        self.to_file.setChecked(True)
        self.install = QRadioButton(f"Add to {session.format_title}'s own list, marked as pruned")
        self.format = named(QComboBox(), "Format")
        self.format.addItem(f"{session.format_title} (as it is)")
        for name, conversion in CONVERSIONS.items():
            if name != session.format:
                self.format.addItem(conversion.TITLE, name)
        self.path = named(QLineEdit(), "File to write")
        self.browse = button("Browse…", self._browse)
        self.archive = QCheckBox("Archive the cut text, so that the agent can retrieve it")
        self.prune = QCheckBox("Prune it to the budget as well")
        self.prune.setChecked(True)
        self.figure, self.facts = label(look="figure"), label(look="muted", wrap=True)
        self.cautions = label(look="warning", wrap=True)
        self.secrets = SecretsOffer(workspace)
        self.about_archive = label(look="muted", wrap=True)
        self.error = label(look="bad", wrap=True)
        self.progress = QProgressBar(maximum=0, textVisible=False)
        self.export_button = button("Export", self._export, "primary")
        self._form = self._build_form()
        layout = column(self._form, margin=20)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.export_button.setDefault(True)
        installation = workspace.engine.installation
        self.install.setVisible(installation is not None)
        self.archive.clicked.connect(self._switch_archive)
        self.prune.clicked.connect(self._describe)
        workspace.plan_changed.connect(self._follow_plan)
        self._describe()
        self.secrets.busy_changed.connect(self._set_busy)
        self.secrets.redacted.connect(self._follow_redaction)
        self.secrets.searched.connect(self._follow_search)
        self.error.hide()
        self.progress.hide()
        self.format.currentIndexChanged.connect(self._suggest_name)
        for control in (self.format, self.path, self.browse):
            self.to_file.toggled.connect(control.setEnabled)
        self._suggest_name()
        # Some agents resume nothing but what is in their own list, and a session that came from
        # that list is looked for there.
        if installation and (
            session.source.resume_arguments(self.path.text()) is None
            or (installation.path and installation.path.parent == workspace.path.parent)
        ):
            self.install.setChecked(True)
        self.export_button.setFocus()

    def _build_form(self) -> QWidget:
        return Page(
            self.figure,
            self.facts,
            self.cautions,
            self.secrets,
            self.install,
            self.to_file,
            _indented(self.format, row(self.path, self.browse)),
            self.prune,
            self.archive,
            _indented(self.about_archive),
            self.error,
            self.progress,
            row(STRETCH, button("Cancel", self.reject), self.export_button),
        )

    def _follow_plan(self) -> None:
        """Shows a change that another process has made while the dialog is open."""
        if self.isVisible() and self.exported is None and not self._worker.is_busy:
            self._describe()

    def _describe(self) -> None:
        workspace = self._workspace
        unpruned = workspace.engine.unpruned_plan
        plan = self._plan = workspace.plan if self.prune.isChecked() else unpruned
        self.figure.setText(f"{plan.tokens_before:,} → {plan.tokens_after:,} tokens")
        self.facts.setText(f"{_changes(workspace, plan)}. The source file is not changed.")
        self.cautions.setText(printable("\n".join(_cautions(self._workspace, plan))))
        self.cautions.setVisible(bool(self.cautions.text()))
        self.archive.setChecked(plan.cascade.retrieval is not None)
        self.archive.setEnabled(may_archive())
        self.about_archive.setText(_about_archive(plan))
        self._sizer.start(
            lambda _: _about_archive(plan, parts_cut_by(plan)),
            self.about_archive.setText,
            self._show_error,
            after_ms=1,
        )
        self.prune.setVisible(_has_more_than_pruning(workspace) or not self.prune.isChecked())

    def _follow_redaction(self) -> None:
        self._describe()
        self.export_button.setFocus()

    def _switch_archive(self, enabled: bool) -> None:
        """Switches the archive and plans again, since the refs and the command take tokens."""
        workspace = self._workspace
        workspace.choose(workspace.choices.but(archive=enabled), "archiving")
        workspace.settle()
        self._describe()

    def _suggest_name(self) -> None:
        folder = Path(self.path.text()).parent if self.path.text() else _default_folder()
        name = self._workspace.engine.free_name(folder, self.format.currentData())
        self.path.setText(str(folder / name))

    def _browse(self) -> None:
        chosen, _ = QFileDialog.getSaveFileName(self, "Export to", self.path.text())
        if chosen:
            self.path.setText(chosen)
            self._confirmed = Path(chosen)

    def _follow_search(self, has_news: bool) -> None:
        """Goes on with an export that was asked for meanwhile, unless the user must look first."""
        if self._awaits_search:
            self._awaits_search = False
            self._set_busy(False)
            self.export_button.setFocus()
            if not has_news:
                self._export()

    def _export(self) -> None:
        if self.secrets.is_searching:
            self._awaits_search = True
            self._set_busy(True)
            return
        try:
            self._workspace.settle()
        except InspectorError as error:
            self._show_error(error)
            return
        self._describe()
        engine, target = self._workspace.engine, Path(os.path.expanduser(self.path.text()))  # noqa: PTH111
        if self.install.isChecked():
            work = partial(engine.install, self._plan)
        else:
            to, overwrite = self.format.currentData(), target == self._confirmed
            work = partial(engine.export, self._plan, target, to=to, overwrite=overwrite)
        self._set_busy(True)
        self._worker.start(
            lambda progress: work(progress=progress), self._show_outcome, self._show_error
        )

    def _set_busy(self, busy: bool) -> None:
        self.export_button.setEnabled(not busy)
        self.prune.setEnabled(not busy)
        self.secrets.setEnabled(not busy)
        self.archive.setEnabled(not busy and may_archive())
        self.progress.setVisible(busy)
        self.error.hide()

    def _show_error(self, error: InspectorError) -> None:
        self._set_busy(False)
        self.error.setText(printable(str(error)))
        self.error.show()

    def _show_outcome(self, exported: Exported) -> None:
        self.exported = exported
        workspace = self._workspace
        cautions = [_changed()] if workspace.opened.has_changed() else []
        project = self._plan.session.working_folder
        page = outcome_page(exported, project, exported.remarks, cautions, self.accept)
        self._form.hide()
        if layout := self.layout():
            layout.addWidget(page)
        page.show()
        page.setFocus()

    def done(self, result: int) -> None:
        self.secrets.cancel()
        self._worker.cancel()
        stop_workers(self._worker)
        super().done(result)


def _changed() -> str:
    return (
        "The session has changed since it was read, and the copy lacks what was added. "
        f"To include that, read it again ({key_text('F5')}) and then export."
    )


def _has_more_than_pruning(workspace: Workspace) -> bool:
    """Whether there are redactions, repairs or edits, which may be wanted without the cuts."""
    choices, cascade = workspace.choices, workspace.cascade
    is_changed = choices.redactions or choices.repairs or cascade.manual_saving
    is_pruned = workspace.plan.steps_taken > cascade.first_step
    return bool(is_changed) and is_pruned and workspace.previewed is None


def _changes(workspace: Workspace, plan: Plan) -> str:
    derived = workspace.derived
    counts = (
        (int((plan.last_cut != NO_CUT).sum()), "message", "cut"),
        (len(workspace.choices.pins), "pin", "set"),
        (derived.redacted_count, "value", "redacted"),
        (len(derived.repaired.fixed), "problem", "fixed"),
    )
    done = (f"{counted(number, noun)} {verb}" for number, noun, verb in counts if number)
    return ", ".join(done) or "Nothing is cut"


def _cautions(workspace: Workspace, plan: Plan) -> Iterator[str]:
    if workspace.opened.has_changed():
        yield _changed()
    yield from workspace.derived.warnings()
    if overridden := overridden_locks(plan):
        yield overridden
    if round_ := workspace.previewed_round:
        yield f"This exports the preview after “{round_.stage.title}”, not the budget's."
    elif not plan.met:
        yield f"Over budget. {explain_floor(plan)}"
    if plan.compaction_warning:
        yield plan.compaction_warning
    if stopping := sum(fix.is_needed_to_resume for fix in workspace.derived.repaired.remaining):
        yield f"{counted(stopping, 'problem')} may stop the copy from resuming; see Go > Problems."


def _about_archive(plan: Plan, parts: Sequence[Part] | None = None) -> str:
    """Says what is archived, and its size once the `parts` have been gathered."""
    if not may_archive():
        return "Archiving is switched off for all sessions, in the Archive tab."
    if plan.cascade.retrieval is None:
        return "The agent is told that text was cut, but cannot get it back."
    if not (plan.cuts if parts is None else parts):
        return "Nothing is cut, so there is nothing to archive."
    size = f" ({counted(sum(len(part.text) for part in parts), 'character')})" if parts else ""
    return (
        f"The cut messages{size} are kept whole on this computer, readable by you alone. "
        "The copy gives the agent a command that gets them back."
    )


def _indented(*items: QWidget | QLayout) -> QLayout:
    layout = column(*items)
    layout.setContentsMargins(22, 0, 0, 0)
    return layout


def _default_folder() -> Path:
    """The current folder, or the home folder if that is the root or cannot be written to."""
    return (
        Path.cwd()
        if os.access(Path.cwd(), os.W_OK) and Path.cwd().parent != Path.cwd()
        else Path.home()
    )

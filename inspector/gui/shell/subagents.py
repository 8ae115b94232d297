"""Opens the runs that a session started, each from its call."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from inspector.engine import ReadOptions
from inspector.gui.state.place import Place
from inspector.gui.state.same_part import same_part
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.actions import ActionSpec, Menu, make_action
from inspector.gui.widgets.builders import menu_text, on_theme_change
from inspector.gui.widgets.theme import icon
from inspector.model import Part, SubagentRun
from inspector.model.labels import counted, describe


class SubagentButton(QToolButton):
    """Lists the runs, and is hidden when there are none."""

    run_chosen = Signal(object)
    missing = Signal(str)

    def __init__(self, workspace: Workspace, page: QWidget) -> None:
        super().__init__(page)
        self._workspace = workspace
        self._by_call: dict[int, SubagentRun] = {}
        self.open_action = make_action(
            page,
            ActionSpec(
                "Open the subagent's run",
                self._open_selected,
                ("Ctrl+Return", "Ctrl+Enter"),
                menu=Menu.MESSAGE,
                applies=lambda: self._selected() is not None,
            ),
        )
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._list_runs)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setToolTip("Open a subagent's run in a tab of its own")
        on_theme_change(self, lambda: self.setIcon(icon("source-branch")))
        workspace.session_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        runs = self._workspace.opened.weights.session.subagent_runs
        starters = ((self._starter(run), run) for run in reversed(runs))
        self._by_call = {part.index: run for part, run in starters if part}
        self.setText(counted(len(runs), "subagent"))
        self.setVisible(bool(runs))

    def _starter(self, run: SubagentRun) -> Part | None:
        """Finds the call that started a run.

        The runs come from the file as it was read, since a repair leaves them behind.
        """
        as_read = self._workspace.opened.weights.session.parts[run.started_by]
        return same_part(self._workspace.session, as_read)

    def _selected(self) -> SubagentRun | None:
        current = self._workspace.current
        if current is None or current < 0:
            return None
        call = self._workspace.session.parts[current].call
        return self._by_call.get(current if call is None else call)

    def _list_runs(self) -> None:
        self.menu().clear()
        for run in self._workspace.opened.weights.session.subagent_runs:
            self.menu().addAction(menu_text(self._title(run)), partial(self._open, run))

    def _title(self, run: SubagentRun) -> str:
        starter = self._starter(run)
        return f"#{starter.number} {describe(starter, limit=70)}" if starter else "An earlier run"

    def _open_selected(self) -> None:
        if run := self._selected():
            self._open(run)

    def _open(self, run: SubagentRun) -> None:
        opened, title = self._workspace.opened, f"↳ {self._title(run)}"
        if run.export_arguments:
            self.run_chosen.emit(Place.in_database(run.export_arguments, title))
        elif run.folder is None:
            options = replace(opened.options, conversation=run.conversation)
            self.run_chosen.emit(Place(opened.path, options, title))
        elif file := run.file():
            self.run_chosen.emit(Place(file, ReadOptions(), title))
        else:
            self.missing.emit(
                f"This subagent's run has a file of its own, which is not in {run.folder} "
                f"(looked for {run.files[0]}). Open the session from its agent's folder."
            )

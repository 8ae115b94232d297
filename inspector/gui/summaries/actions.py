"""The actions that summarise messages."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from inspector.gui.state.workspace import Workspace
from inspector.gui.summaries.dialog import SummaryDialog
from inspector.gui.summaries.scopes import scopes_of
from inspector.gui.widgets.actions import ActionSpec, Menu, make_action


def add_summary_actions(page: QWidget, workspace: Workspace) -> None:
    def has_live_selection() -> bool:
        return any(workspace.session.parts[index].live for index in workspace.selection)

    def has_middle() -> bool:
        cascade = workspace.cascade
        return cascade.opening_end < cascade.recent_start or bool(workspace.choices.summaries)

    for spec in (
        ActionSpec(
            "S&ummarise…",
            lambda: _open_dialog(page, workspace, of_selection=True),
            ("U",),
            hint="Replace the selected messages with a summary, or edit the one that they are in",
            menu=Menu.MESSAGE,
            applies=has_live_selection,
        ),
        ActionSpec(
            "Su&mmaries…",
            lambda: _open_dialog(page, workspace, of_selection=False),
            ("Shift+U",),
            hint="Edit your summaries or the cascade's, or summarise the whole middle",
            menu=Menu.EDIT,
            applies=has_middle,
        ),
    ):
        make_action(page, spec)


def _open_dialog(page: QWidget, workspace: Workspace, *, of_selection: bool) -> None:
    workspace.settle()
    if scopes := scopes_of(workspace, workspace.selected_parts if of_selection else []):
        dialog = SummaryDialog(page, workspace, scopes)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

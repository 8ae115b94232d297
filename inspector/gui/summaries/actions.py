"""The actions that summarise messages."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from inspector.gui.state.workspace import Workspace
from inspector.gui.summaries.dialog import SummaryDialog
from inspector.gui.summaries.scopes import Scope, scopes_of, scopes_of_turns
from inspector.gui.turns.selection import meant_turns, selected_turns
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
            lambda: _summarise_selection(page, workspace),
            ("U",),
            hint="Replace the selected messages with a summary, or edit the one that they are in",
            menu=Menu.MESSAGE,
            applies=has_live_selection,
        ),
        ActionSpec(
            "Su&mmaries…",
            lambda: _show_summaries(page, workspace),
            ("Shift+U",),
            hint="Edit your summaries or the cascade's, or summarise the whole middle",
            menu=Menu.EDIT,
            applies=has_middle,
        ),
    ):
        make_action(page, spec)


def summarise_turns(page: QWidget, workspace: Workspace) -> None:
    workspace.settle()
    _open_dialog(page, workspace, scopes_of_turns(workspace, selected_turns(workspace)))


def _summarise_selection(page: QWidget, workspace: Workspace) -> None:
    if meant_turns(workspace):
        summarise_turns(page, workspace)
    else:
        workspace.settle()
        _open_dialog(page, workspace, scopes_of(workspace, workspace.selected_parts))


def _show_summaries(page: QWidget, workspace: Workspace) -> None:
    workspace.settle()
    _open_dialog(page, workspace, scopes_of(workspace, []))


def _open_dialog(page: QWidget, workspace: Workspace, scopes: list[Scope]) -> None:
    if scopes:
        dialog = SummaryDialog(page, workspace, scopes)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

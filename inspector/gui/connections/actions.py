"""The actions on a connected session."""

from PySide6.QtWidgets import QWidget

from inspector.gui.connections.batch_window import show_batch
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.actions import ActionSpec, Menu, make_action


def add_connection_actions(page: QWidget, workspace: Workspace) -> None:
    link = workspace.link
    for spec in (
        ActionSpec(
            "Preview the next batch",
            link.show_batch,
            hint="Show what the connected agent's next batch will cut",
            menu=Menu.VIEW,
            applies=lambda: link.has_next_batch and not link.wants_batch,
        ),
        ActionSpec(
            "Past batches…",
            lambda: show_batch(workspace),
            icon="content-cut",
            hint="See what each batch cut, and what the agent has retrieved since",
            menu=Menu.VIEW,
            applies=lambda: bool(link.followed and link.followed.batches),
        ),
    ):
        make_action(page, spec)

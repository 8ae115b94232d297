"""The actions that show an earlier state of the context."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from inspector.analysis.usage.past_requests import past_requests
from inspector.gui.past.compaction_dialog import CompactionDialog
from inspector.gui.past.export_review_dialog import ExportReviewDialog
from inspector.gui.past.moment_dialog import show_context_at
from inspector.gui.state.jumps import records_usage, with_usage
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.actions import ActionSpec, Menu, make_action


def add_past_actions(page: QWidget, workspace: Workspace) -> None:
    for spec in (
        ActionSpec(
            "Compare with an export…",
            partial(_compare, page, workspace),
            icon="compare-horizontal",
            hint="Open an export beside its original and see each stage's cuts",
            menu=Menu.FILE,
        ),
        ActionSpec(
            "Context at a request…",
            partial(_show_moment, page, workspace),
            icon="chart-timeline-variant",
            hint="See the context as it was at any recorded request",
            menu=Menu.VIEW,
            applies=lambda: records_usage(workspace),
        ),
        ActionSpec(
            "What the compaction kept…",
            partial(show_compaction, workspace),
            icon="archive-eye-outline",
            hint="See what the agent's own compaction kept and dropped, and pin a message back",
            menu=Menu.VIEW,
            applies=lambda: bool(workspace.link.summaries),
        ),
    ):
        make_action(page, spec)


def show_compaction(workspace: Workspace) -> None:
    CompactionDialog(workspace).present()


def _compare(page: QWidget, workspace: Workspace) -> None:
    title = "Choose this session's export, or its original"
    name, _ = QFileDialog.getOpenFileName(page, title, str(workspace.path.parent))
    if name:
        workspace.settle()
        ExportReviewDialog(workspace, Path(name)).present()


def _show_moment(page: QWidget, workspace: Workspace) -> None:
    """Starts at the first request that held the selected message, or else at the last."""
    usages = [request.usage for request in past_requests(with_usage(workspace).session)]
    current = workspace.current
    holding = (usage for usage in usages if current is not None and usage.before > current)
    if usages:
        show_context_at(page, workspace, next(holding, usages[-1]))

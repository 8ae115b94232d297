"""Gathers the actions on one session, and keeps each enabled only while it applies."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QSlider, QWidget

from inspector.gui.connections.actions import add_connection_actions
from inspector.gui.edits.actions import add_edit_actions
from inspector.gui.messages.menu import add_message_actions
from inspector.gui.past.actions import add_past_actions
from inspector.gui.pins.actions import add_pin_actions
from inspector.gui.reports.actions import add_report_actions
from inspector.gui.search.finder import finder_of
from inspector.gui.state.workspace import Workspace
from inspector.gui.summaries.actions import add_summary_actions
from inspector.gui.widgets.actions import ActionSpec, Menu, actions_of, make_action, refresh_actions


class PageActions(QObject):
    def __init__(self, page: QWidget, workspace: Workspace, budget: QSlider) -> None:
        super().__init__(page)
        self._page, self._workspace, self._budget = page, workspace, budget
        for add in (
            add_pin_actions,
            add_edit_actions,
            add_summary_actions,
            add_message_actions,
            add_past_actions,
            add_connection_actions,
            add_report_actions,
        ):
            add(page, workspace)
        clear = ActionSpec(
            "Leave the search or the preview, or deselect", self._clear, ("Esc",), menu=Menu.EDIT
        )
        make_action(page, clear, local=True)
        workspace.selection_changed.connect(self._refresh_actions)
        workspace.passage_changed.connect(self._refresh_actions)
        workspace.plan_changed.connect(self._refresh_after_plan)
        workspace.link.changed.connect(self._refresh_actions)
        budget.sliderReleased.connect(self._refresh_actions)
        self._refresh_actions()

    def _refresh_actions(self) -> None:
        self._conditional = [action for action in actions_of(self._page) if action.spec.applies]
        refresh_actions(self._conditional)

    def _refresh_after_plan(self) -> None:
        if not self._budget.isSliderDown():
            refresh_actions(self._conditional)

    def _clear(self) -> None:
        finder = finder_of(self._workspace)
        is_in_search = finder.is_on_hit or finder.is_stale or not self._workspace.selection
        if finder.query.text and is_in_search:
            finder.dismissed.emit()
            return
        if self._workspace.previewed is None:
            self._workspace.select(())
        self._workspace.preview(None)

"""The commands of one session's page, and when each applies."""

from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from inspector.gui.edits.actions import add_edit_actions
from inspector.gui.messages.menu import add_message_actions
from inspector.gui.past.actions import add_looking_back_actions
from inspector.gui.pins.actions import add_pin_actions
from inspector.gui.reports.actions import add_sharing_actions
from inspector.gui.summaries.actions import add_summary_actions
from inspector.gui.widgets.actions import ActionSpec, Menu, actions_of, make_action, refresh_actions
from inspector.gui.widgets.builders import tool_button

if TYPE_CHECKING:
    from inspector.gui.shell.session_page import SessionPage

_PANEL_KEYS = "1234567890"


class PageActions(QObject):
    def __init__(self, page: "SessionPage") -> None:
        super().__init__(page)
        self._page = page
        workspace = self._page.workspace
        for add in (
            add_pin_actions,
            add_edit_actions,
            add_summary_actions,
            add_message_actions,
            add_looking_back_actions,
            add_sharing_actions,
        ):
            add(self._page, workspace)
        clear = ActionSpec("Leave the preview or deselect", self._clear, ("Esc",), menu=Menu.EDIT)
        make_action(self._page, clear, local=True)
        self._add_ways_to_panels()
        self._add_switches()
        workspace.selection_changed.connect(self._refresh_actions)
        workspace.passage_changed.connect(self._refresh_actions)
        workspace.plan_changed.connect(self._refresh_after_plan)
        self._page.budget.slider.sliderReleased.connect(self._refresh_actions)
        self._refresh_actions()

    def _add_ways_to_panels(self) -> None:
        for text, key, panel in (
            ("Budget", "Ctrl+B", self._page.budget.slider),
            ("Timeline", "Ctrl+L", self._page.timeline.view),
            ("Cascade", "Ctrl+G", self._page.cascade),
            ("Detail", "Ctrl+D", self._page.detail),
        ):
            make_action(
                self._page, ActionSpec(text, partial(self._page.go_to, panel), (key,), menu=Menu.GO)
            )
        pages = [
            (tabs, n)
            for tabs in (self._page.tabs, self._page.side_tabs)
            for n in range(tabs.count())
        ]
        for digit, (tabs, position) in zip(_PANEL_KEYS, pages, strict=True):
            go = partial(self._page.go_to, cast(QWidget, tabs.widget(position)))
            title = tabs.tabText(position).split()[0]
            make_action(self._page, ActionSpec(title, go, (f"Ctrl+{digit}",), menu=Menu.GO))
            tabs.setTabToolTip(position, f"Ctrl+{digit}")

    def _add_switches(self) -> None:
        enlarge = ActionSpec(
            "Enlarge the lower panels",
            self._enlarge,
            ("Ctrl+M",),
            "arrow-expand-vertical",
            "Hide the timeline and the cascade, to give the panels below them more room",
            checkable=True,
            menu=Menu.VIEW,
        )
        self.enlarge = make_action(self._page, enlarge)
        self._page.tabs.setCornerWidget(tool_button(self.enlarge))
        follow = ActionSpec(
            "&Follow the file",
            self._page.follower.switch,
            hint="Show what the agent adds while it is still writing",
            checkable=True,
            menu=Menu.FILE,
        )
        self.follow = make_action(self._page, follow)
        self.follow.setChecked(True)

    def _refresh_actions(self) -> None:
        self._conditional = [action for action in actions_of(self._page) if action.spec.applies]
        refresh_actions(self._conditional)

    def _refresh_after_plan(self) -> None:
        if not self._page.budget.slider.isSliderDown():
            refresh_actions(self._conditional)

    def _enlarge(self, enlarged: bool) -> None:
        self._page.timeline.setHidden(enlarged)
        self._page.cascade.setHidden(enlarged)

    def _clear(self) -> None:
        if self._page.workspace.previewed is None:
            self._page.workspace.select(())
        self._page.workspace.preview(None)

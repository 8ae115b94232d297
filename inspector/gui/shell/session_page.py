"""The page of one open session: its head, its timeline and the listed panels."""

from collections import deque
from collections.abc import Callable
from functools import partial
from importlib import import_module

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QComboBox, QWidget

from inspector.formats.registry import CONVERSIONS
from inspector.gui.head.head import DETAILS, Head
from inspector.gui.head.notices import Notices
from inspector.gui.pins.drag import dragged_pin
from inspector.gui.shell.arrangement import Arrangement
from inspector.gui.shell.panel_tabs import PanelTabs
from inspector.gui.shell.panels import PANELS, Area, Panel
from inspector.gui.state.follower import Follower
from inspector.gui.state.loaded import Loaded
from inspector.gui.state.worker import PAUSE_MS, Worker, close_workers
from inspector.gui.state.workspace import Workspace
from inspector.gui.timeline.panel import TimelinePanel
from inspector.gui.timeline.scene import Scene
from inspector.gui.widgets.actions import ActionSpec, Menu, make_action
from inspector.gui.widgets.builders import (
    column,
    give_focus,
    named,
    order_tab_stops,
    set_look,
    tool_button,
)
from inspector.model import Progress
from inspector.model.labels import one_line
from inspector.pruning import NOTE

_SLOW_IMPORTS = ("inspector.gui.detail.rich_text", "inspector.gui.edits.actions")
"""Each takes as long as a panel does to make, so it gets a turn of its own."""


def _import_for_panels(progress: Progress) -> None:
    """These libraries would each stall the window twice as long as the making of a panel."""
    import_module("markdown_it")
    import_module("pygments.lexers")


def _import_for_later(progress: Progress) -> None:
    """What would else hold up the first save and the first export."""
    import_module("filelock")
    list(CONVERSIONS)


def _ignore(outcome: object) -> None:
    """An import that has failed does so again where it is needed, and is told of there."""


class SessionPage(QWidget):
    conversation_chosen = Signal(int)
    timeline_made = Signal()
    """The page is fit to show, with empty cards where the panels will be."""
    completed = Signal()
    """Every panel and action is there."""

    def __init__(self, loaded: Loaded, export: QAction, parent: QWidget) -> None:
        """Makes a hidden and empty page, which `begin` and then `complete` fill."""
        super().__init__(parent)
        self.hide()
        self.workspace = workspace = Workspace(loaded)
        workspace.setParent(self)
        self.follower = Follower(workspace, loaded.place, self)
        self.notices = Notices(workspace, self.follower, loaded.warnings, self)
        self._export = export
        self._widgets: dict[Panel, QWidget] = {}
        self._to_do: deque[Callable[[], object]] = deque()
        self._importer = Worker(self)
        self._turn = QTimer(self, singleShot=True, interval=1)
        self._turn.timeout.connect(self._do_next)

    @property
    def tabs(self) -> PanelTabs:
        return self.arrangement.tabs[Area.MAIN]

    def begin(self) -> None:
        """Makes the head and the timeline."""
        self._in_turns(self._make_head, self._make_scene, self._make_timeline, self._arrange)

    def complete(self) -> None:
        """Adds the panels and the controls, while the timeline is in use."""
        # The next turn follows the timeline's first paint, with which the import would compete.
        add = self._add_panels
        self._in_turns(partial(self._importer.start, _import_for_panels, add, add))

    def _add_panels(self, imported: object) -> None:
        self._in_turns(
            *(partial(import_module, name) for name in _SLOW_IMPORTS),
            *(partial(self._make, panel) for panel in PANELS),
            *(partial(self.arrangement.fill, area, self._widgets) for area in Area),
            self._make_controls,
            self._add_actions,
            self._place_controls,
            self._focus_the_main_view,
            # A turn of its own, since Qt shows what was added to a visible page only on the next.
            self.completed.emit,
            self._import_ahead,
        )

    def shut(self) -> None:
        """Ends all work on the page, and saves the choices."""
        self._turn.stop()
        self._to_do.clear()
        self.follower.stop()
        # A panel is not inside the page until its area has been filled.
        for owner in (self, *self._widgets.values()):
            close_workers(owner)
        self.workspace.close()

    def panel(self, name: str) -> QWidget:
        return next(widget for panel, widget in self._widgets.items() if panel.name == name)

    def go_to(self, widget: QWidget) -> None:
        """Shows a panel, and gives the focus to its main control."""
        self.arrangement.bring_forward(widget)
        if any(hidden.isAncestorOf(widget) for hidden in self._hidden_by_enlarging):
            self.enlarge.setChecked(False)
        give_focus(widget)

    @property
    def _hidden_by_enlarging(self) -> tuple[QWidget, ...]:
        return self.timeline, self.arrangement.side

    def _in_turns(self, *steps: Callable[[], object]) -> None:
        """Takes each step in its own turn of the event loop, so that the window answers between.

        In one go, the panels would freeze a timeline that is already in use seven times as long
        as the longest turn does: 0.15 s of CPU time against 0.02 s.
        """
        self._to_do += steps
        self._turn.start()

    def _do_next(self) -> None:
        self._to_do.popleft()()
        if self._to_do:
            self._turn.start()

    def _import_ahead(self) -> None:
        if self.workspace.is_estimate:
            self.workspace.counted.connect(self._import_ahead)
        else:
            self._importer.start(_import_for_later, _ignore, _ignore, after_ms=PAUSE_MS)

    def _make_head(self) -> None:
        self.head = Head(self.workspace, self.notices, self._export)
        self.export_button = self.head.export_button
        self._column = column(self.head, spacing=6)
        self._column.setContentsMargins(10, 2, 10, 0)
        self.setLayout(self._column)

    def _make_scene(self) -> None:
        self._scene = Scene(self.workspace, self)

    def _make_timeline(self) -> None:
        self.timeline = named(TimelinePanel(self._scene), "Timeline")

    def _arrange(self) -> None:
        self.arrangement = Arrangement(self, self.timeline, PANELS)
        self._column.addWidget(self.arrangement, 1)
        self.setAcceptDrops(True)
        self.setFocusProxy(self.timeline.view)
        self.timeline_made.emit()

    def _make(self, panel: Panel) -> None:
        self._widgets[panel] = widget = panel.make(self.workspace)
        setattr(self, panel.name, widget)

    def _make_controls(self) -> None:
        """Makes the controls. Like the panels, they are imported after the timeline."""
        from inspector.gui.cascade.budget_bar import BudgetBar
        from inspector.gui.search.bar import SearchBar
        from inspector.gui.shell.subagents import SubagentButton

        self.budget = BudgetBar(self.workspace)
        self.search = named(SearchBar(self.workspace), "Search")
        self.conversations = self._conversation_chooser()
        self.subagents = SubagentButton(self.workspace, self)
        set_look(self.subagents, "inline")
        self.subagents.missing.connect(self.notices.add)

    def _add_actions(self) -> None:
        from inspector.gui.shell.page_actions import PageActions

        PageActions(self, self.workspace, self.budget.slider)
        ways: tuple[tuple[str, str, QWidget], ...] = (
            ("Budget", "Ctrl+B", self.budget.slider),
            ("Timeline", "Ctrl+L", self.timeline.view),
            *((panel.title, panel.key, widget) for panel, widget in self._widgets.items()),
        )
        for title, key, widget in ways:
            make_action(self, ActionSpec(title, partial(self.go_to, widget), (key,), menu=Menu.GO))
        enlarge = ActionSpec(
            "Enlarge the main view",
            self._enlarge,
            ("Ctrl+Shift+E",),
            "arrow-expand",
            "Hide the timeline and the cascade, to give the main view more room",
            checkable=True,
            menu=Menu.VIEW,
        )
        self.enlarge = make_action(self, enlarge)
        about = "The sizes against the model's window, how they are counted, and the prices"
        make_action(
            self,
            ActionSpec(DETAILS, self.head.show_details, ("Ctrl+I",), "", about, menu=Menu.VIEW),
        )
        follow = ActionSpec(
            "&Follow the file",
            self.follower.switch,
            hint="Show what the agent adds while it is still writing",
            checkable=True,
            menu=Menu.FILE,
        )
        self.follow = make_action(self, follow)
        self.follow.setChecked(True)
        self.workspace.reveal_requested.connect(self.arrangement.show_messages)
        self.workspace.selection_changed.connect(self._show_note)
        self.notices.repair.clicked.connect(lambda: self.go_to(self.panel("problems")))
        if self.workspace.selection:
            self.workspace.selection_changed.emit()

    def _place_controls(self) -> None:
        controls = self.head.controls
        controls.takeAt(0)
        for widget in (self.conversations, self.budget):
            controls.addWidget(widget, widget is self.budget)
        self.conversations.setVisible(self.conversations.count() > 1)
        self.head.links.addWidget(self.subagents)
        beside_tabs = (self.search, tool_button(self.enlarge))
        for control in beside_tabs:
            self.tabs.head.addWidget(control)
        areas = self.arrangement.areas
        order_tab_stops(
            *(self.conversations, self.budget, self.head.details, self.head.chip),
            *(self.export_button, self.head),
            *(self.timeline, self.tabs.bar, self.tabs.more, *self.tabs.corners, *beside_tabs),
            *(areas[area] for area in Area),
        )

    def _show_note(self) -> None:
        if self.workspace.current == NOTE:
            self.arrangement.bring_forward(self.panel("conversation"))

    def _focus_the_main_view(self) -> None:
        """The timeline has stood in for it, since it was there first."""
        had_focus = self.window().focusWidget() is self.timeline.view
        self.setFocusProxy(self.tabs.front_widget)
        self.tabs.currentChanged.connect(lambda: self.setFocusProxy(self.tabs.front_widget))
        if had_focus and not self.workspace.selection:
            self.setFocus()

    def _enlarge(self, enlarged: bool) -> None:
        for widget in self._hidden_by_enlarging:
            widget.setHidden(enlarged)

    def _conversation_chooser(self) -> QComboBox:
        session, chooser = self.workspace.session, named(QComboBox(self), "Conversation")
        total = len(session.conversations)
        chooser.addItems(
            [
                f"{n} of {total}: {one_line(about, 54)}"
                for n, about in enumerate(session.conversations, 1)
            ]
        )
        chooser.view().setMinimumWidth(chooser.view().sizeHintForColumn(0) + 24)
        chooser.setSizeAdjustPolicy(chooser.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        chooser.setMinimumContentsLength(12)
        chooser.setCurrentIndex(session.conversation)
        chooser.activated.connect(self.conversation_chosen)
        return chooser

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Accepts a dragged pin, which is removed if it is let go anywhere but on a message."""
        data = dragged_pin(event, self.workspace)
        event.setAccepted(data is not None and bool(data.held))

    def dropEvent(self, event: QDropEvent) -> None:
        if data := dragged_pin(event, self.workspace):
            self.workspace.unpin(data.held)
            event.acceptProposedAction()

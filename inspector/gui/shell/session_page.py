"""One open session: the arrangement of its panels."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QBoxLayout, QComboBox, QTabWidget, QWidget

from inspector.gui.pins.drag import dragged_pin
from inspector.gui.shell.arrangement import Arrangement, SplitterSizes
from inspector.gui.shell.notices import Notices
from inspector.gui.state.follower import Follower
from inspector.gui.state.loaded import Loaded
from inspector.gui.state.workspace import Workspace
from inspector.gui.timeline.panel import TimelinePanel
from inspector.gui.timeline.scene import Scene
from inspector.gui.usage.gauge import Gauge
from inspector.gui.widgets.actions import actions_of
from inspector.gui.widgets.builders import (
    STRETCH,
    button,
    column,
    give_focus,
    named,
    row,
    tab_to_first,
    tool_button,
)
from inspector.model.labels import one_line

# A count of problems, the button in the corner and the margins.
_BESIDE_TABS_PX = 76
_LEAST_LOWER_PX = 150


class SessionPage(QWidget):
    conversation_chosen = Signal(int)

    def __init__(self, loaded: Loaded, parent: QWidget) -> None:
        """It is empty and hidden until `build_timeline` has been gone through."""
        super().__init__(parent)
        self.hide()
        self.workspace = workspace = Workspace(loaded)
        workspace.setParent(self)
        self.follower = Follower(workspace, loaded.place, self)
        self.arrangement = Arrangement(self)
        self.notices = Notices(workspace, self.follower, loaded.warnings)

    def build_timeline(
        self, tools: tuple[QAction, ...], splitters: SplitterSizes
    ) -> Iterator[None]:
        """The timeline in its place, among empty cards. Yields wherever the window may answer."""
        self.gauge = Gauge(self.workspace)
        self._toolbar = row(*map(tool_button, tools), STRETCH)
        layout = column(self._toolbar, self.gauge, self.notices, spacing=7)
        layout.setContentsMargins(10, 4, 10, 0)
        self.setLayout(layout)
        yield
        scene = Scene(self.workspace, self)
        yield
        self.timeline = named(TimelinePanel(scene), "Timeline")
        yield
        self._arrange(layout)
        self.arrangement.restore(splitters)
        self.setAcceptDrops(True)
        self.setFocusProxy(self.timeline.view)

    def build_panels(self, export: QAction) -> Iterator[None]:
        """The rest, while the timeline is in use."""
        yield from self._make_panels()
        yield from self._place_panels()
        self.problems.count_changed.connect(partial(_count, self.tabs, self.problems, "Problems"))
        self.problems.refresh()
        for panel, title in ((self.keep, "Pins"), (self.suggested, "Suggested")):
            panel.count_changed.connect(partial(_count, self.side_tabs, panel, title))
            _count(self.side_tabs, panel, title, panel.count)
        self.tabs.currentChanged.connect(self._make_room)
        self.workspace.reveal_requested.connect(self._show_the_message)
        self.notices.repair.clicked.connect(lambda: self.go_to(self.problems))
        yield
        yield from self._fill_toolbar(export)
        if self.workspace.selection:
            self.workspace.selection_changed.emit()
        # Qt shows what was added to a visible page only on the next turn.
        yield

    def _make_panels(self) -> Iterator[None]:
        """Each is imported only now: together they would hold up the first timeline."""
        workspace = self.workspace
        from inspector.gui.messages.table import MessageTable

        self.table = MessageTable(workspace)
        yield
        from inspector.gui.problems.panel import ProblemsPanel
        from inspector.gui.usage.panel import UsagePanel

        self.usage = UsagePanel(workspace)
        self.problems = ProblemsPanel(workspace)
        yield
        from inspector.gui.detail.pane import DetailPane

        self.detail = named(DetailPane(workspace), "Detail")
        yield
        from inspector.gui.breakdown.panel import BreakdownPanel
        from inspector.gui.cascade.panel import CascadePanel
        from inspector.gui.pins.keep_panel import KeepPanel

        self.cascade = CascadePanel(workspace)
        self.keep = KeepPanel(workspace)
        self.breakdown = BreakdownPanel(workspace)
        yield
        from inspector.gui.policies.replay_panel import ReplayPanel
        from inspector.gui.policies.strategies_panel import StrategiesPanel

        self.replay = ReplayPanel(workspace)
        self.strategies = StrategiesPanel(workspace)
        yield
        from inspector.gui.archive.panel import ArchivePanel
        from inspector.gui.pins.forgotten_panel import ForgottenPanel
        from inspector.gui.pins.suggested_panel import SuggestedPanel

        self.archive = ArchivePanel(workspace)
        self.suggested = SuggestedPanel(workspace)
        self.forgotten = ForgottenPanel(workspace)
        yield
        self.tabs = _tabs(
            "Panels",
            {
                "Messages": self.table,
                "Breakdown": self.breakdown,
                "Usage": self.usage,
                "Replay": self.replay,
                "Strategies": self.strategies,
                "Archive": self.archive,
                "Problems": self.problems,
            },
        )
        self.side_tabs = _tabs(
            "What to keep",
            {"Pins": self.keep, "Suggested": self.suggested, "Forgotten": self.forgotten},
        )
        yield

    def _fill_toolbar(self, export: QAction) -> Iterator[None]:
        from inspector.gui.cascade.budget_bar import BudgetBar
        from inspector.gui.search.bar import SearchBar
        from inspector.gui.shell.subagents import SubagentButton

        self.budget = BudgetBar(self.workspace)
        self.search = named(SearchBar(self.workspace), "Search")
        yield
        from inspector.gui.shell.page_actions import PageActions

        yield
        self.export_button = button("Export…", export.trigger, "primary")
        self.export_button.setToolTip(export.toolTip())
        self.conversations = self._conversation_chooser()
        self.subagents = SubagentButton(self.workspace, self)
        self.subagents.missing.connect(self.notices.add)
        self.commands = PageActions(self)
        yield
        [redact] = (action for action in actions_of(self) if action.title == "Redact…")
        widgets = (
            self.conversations,
            self.subagents,
            self.budget,
            self.search,
            tool_button(redact, with_text=True),
            self.export_button,
        )
        for widget in widgets:
            self._toolbar.insertWidget(self._toolbar.count() - 1, widget, widget is self.budget)
        self._toolbar.takeAt(self._toolbar.count() - 1)
        tab_to_first(widgets, ahead_of=self.gauge)
        self.conversations.setVisible(self.conversations.count() > 1)

    def go_to(self, panel: QWidget) -> None:
        """Shows a panel, and gives the focus to its main control."""
        for tabs in (self.tabs, self.side_tabs):
            if tabs.indexOf(panel) >= 0:
                tabs.setCurrentWidget(panel)
        if panel is self.detail:
            self._show_the_message()
        if panel in (self.timeline.view, self.cascade):
            self.commands.enlarge.setChecked(False)
        give_focus(panel)

    def _show_the_message(self) -> None:
        if self.detail.isHidden():
            self.tabs.setCurrentWidget(self.table)

    def _make_room(self) -> None:
        wide = (self.breakdown, self.replay, self.strategies, self.archive)
        self.detail.setVisible(self.tabs.currentWidget() not in wide)

    def _arrange(self, layout: QBoxLayout) -> None:
        """From the outside in, since Qt styles a widget anew whenever one around it is moved."""
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        split = self.arrangement.split
        layout.addWidget(whole := split("side", across, 1080, 330), 1)
        whole.addWidget(left := split("timeline", down, 300, 400))
        whole.addWidget(right := split("cascade", down, 420, 290))
        left.addWidget(self.timeline)
        left.addWidget(reading := split("detail", across, 660, 400))
        self.arrangement.hold_places("detail", 2)
        self.arrangement.hold_places("cascade", 2)
        reading.setMinimumHeight(_LEAST_LOWER_PX)
        right.setStretchFactor(1, 1)
        right.setMinimumWidth(
            self.fontMetrics().horizontalAdvance("Trim large outputs stops here −88.8M") + 122
        )
        whole.setStretchFactor(0, 1)

    def _place_panels(self) -> Iterator[None]:
        lists = self.arrangement.fill_place("detail", 0, self.tabs)
        lists.setMinimumWidth(self.tabs.tabBar().sizeHint().width() + _BESIDE_TABS_PX)
        yield
        self.arrangement.fill_place("detail", 1, self.detail)
        self.arrangement.fill_place("cascade", 0, self.cascade)
        self.arrangement.fill_place("cascade", 1, self.side_tabs)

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
        """A pin that is let go anywhere but on a message is removed."""
        data = dragged_pin(event, self.workspace)
        event.setAccepted(data is not None and bool(data.held))

    def dropEvent(self, event: QDropEvent) -> None:
        if data := dragged_pin(event, self.workspace):
            self.workspace.unpin(data.held)
            event.acceptProposedAction()


def _count(tabs: QTabWidget, page: QWidget, title: str, count: int) -> None:
    tabs.setTabText(tabs.indexOf(page), f"{title} ({count:,})" if count else title)


def _tabs(name: str, pages: dict[str, QWidget]) -> QTabWidget:
    tabs = named(QTabWidget(), name)
    named(tabs.tabBar(), name)
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs

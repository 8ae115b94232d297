"""The timeline with its legend, its minimap, its pin tray and its keys."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QFrame

from inspector.gui.pins.drag import PinTray
from inspector.gui.timeline.keys import selection_actions, view_actions
from inspector.gui.timeline.legend import Legend
from inspector.gui.timeline.minimap import Minimap
from inspector.gui.timeline.scene import Scene
from inspector.gui.timeline.view import TimelineView
from inspector.gui.widgets.actions import ActionSpec, Menu, make_action
from inspector.gui.widgets.builders import column, row, tool_button


class TimelinePanel(QFrame):
    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.scene = scene
        self._workspace = workspace = scene.workspace
        self.view = TimelineView(self.scene)
        self.minimap = Minimap(self.view)
        self.tray = PinTray(workspace)
        self.legend = Legend(scene)
        self.zoom_in, self.zoom_out, self.fit_all, *_ = [
            make_action(self, spec._replace(menu=Menu.VIEW), local=True)
            for spec in (*view_actions(self.view), *selection_actions(self.view))
        ]
        heat = ActionSpec(
            "Heat", self.scene.set_heat, ("Shift+H",), "fire", "Colour by weight alone"
        )
        about_history = "Also show what is in the file but not in the context"
        history = ActionSpec("History", workspace.show_history, ("H",), "history", about_history)
        unfold = ActionSpec(
            "Unfold the fixed overhead",
            lambda unfolded: scene.set_folded(not unfolded),
            hint="Draw it to scale, split into system prompt, tools, skills and memory",
        )
        self.heat, self.history, self.unfold = (
            make_action(self, spec._replace(checkable=True, menu=Menu.VIEW))
            for spec in (heat, history, unfold)
        )
        actions = (self.zoom_out, self.zoom_in, self.fit_all, self.heat, self.history)
        buttons = [tool_button(action) for action in actions]
        for each in buttons:
            each.setIconSize(QSize(16, 16))
        header = row(self.tray, self.legend, self.minimap, row(*buttons, spacing=0), spacing=12)
        header.setStretchFactor(self.legend, 1)
        layout = column(header, self.view, spacing=0)
        layout.setContentsMargins(8, 5, 10, 2)
        self.setLayout(layout)
        scene.extent_changed.connect(self._refresh)
        self.heat.toggled.connect(lambda: self.legend.update())
        self._refresh()

    def sizeHint(self) -> QSize:
        """As low as it can be, to leave the window to the conversation."""
        return self.minimumSizeHint()

    def _refresh(self) -> None:
        session = self._workspace.session
        self.history.setEnabled(len(session.parts) > len(session.live))
        self.history.setChecked(self._workspace.shows_history)
        self.unfold.setEnabled(bool(self.scene.now.overhead.folded_tokens))
        self.unfold.setChecked(not self.scene.is_folded)

"""The timeline with its minimap, its pin tray and its keys."""

from PySide6.QtWidgets import QFrame

from inspector.gui.pins.drag import PinTray
from inspector.gui.timeline.keys import selection_actions, view_actions
from inspector.gui.timeline.minimap import Minimap
from inspector.gui.timeline.scene import Scene
from inspector.gui.timeline.view import TimelineView
from inspector.gui.widgets.actions import ActionSpec, Menu, make_action
from inspector.gui.widgets.builders import ElidedLabel, column, label, row, tool_button


class TimelinePanel(QFrame):
    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.scene = scene
        self._workspace = workspace = scene.workspace
        self.view = TimelineView(self.scene)
        self.minimap = Minimap(self.view)
        self.tray = PinTray(workspace)
        self._hint = ElidedLabel("muted")
        self.zoom_in, self.zoom_out, self.fit_all, *_ = [
            make_action(self, spec._replace(menu=Menu.VIEW), local=True)
            for spec in (*view_actions(self.view), *selection_actions(self.view))
        ]
        heat = ActionSpec(
            "Heat", self.scene.set_heat, ("Shift+H",), "fire", "Colour by weight alone"
        )
        about_history = "Also show what is in the file but not in the context"
        history = ActionSpec("History", workspace.show_history, ("H",), "history", about_history)
        self.heat, self.history = (
            make_action(self, spec._replace(checkable=True, menu=Menu.VIEW))
            for spec in (heat, history)
        )
        header = row(
            label("Timeline", "heading"),
            self.tray,
            self._hint,
            tool_button(self.heat, with_text=True),
            tool_button(self.history, with_text=True),
            *map(tool_button, (self.zoom_out, self.zoom_in, self.fit_all)),
        )
        header.setStretchFactor(self._hint, 1)
        self.setLayout(column(header, self.minimap, self.view, spacing=5, margin=10))
        workspace.plan_changed.connect(self._refresh)
        workspace.history_toggled.connect(self._refresh)
        self.heat.toggled.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session = self._workspace.session
        self.history.setEnabled(len(session.parts) > len(session.live))
        self.history.setChecked(self._workspace.shows_history)
        colours = "Teal is light, red is heavy" if self.heat.isChecked() else "Width is tokens"
        self._hint.setText(f"{colours} · hatched is cut · ▾ marks your words")

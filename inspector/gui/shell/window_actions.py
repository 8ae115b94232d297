"""The actions that belong to the window, whichever session is in view."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup

from inspector.gui.commands.palette import CommandPalette
from inspector.gui.commands.sheet import ShortcutSheet
from inspector.gui.shell.menus import show_about
from inspector.gui.shell.session_tab import SessionTab
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.actions import Action, ActionSpec, Menu, actions_of, make_action
from inspector.gui.widgets.theme import chosen_theme

if TYPE_CHECKING:
    from inspector.gui.shell.main_window import MainWindow

_THEMES = {"system": "Theme of the system", "light": "Light theme", "dark": "Dark theme"}


class WindowActions:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._workspace: Workspace | None = None
        file, edit, go, help_ = (
            partial(self._make, menu) for menu in (Menu.FILE, Menu.EDIT, Menu.GO, Menu.HELP)
        )
        self.open = file("&Open…", window.ask_for_files, "Ctrl+O", icon="folder-open-outline")
        self.export = file("&Export…", window.export, "Ctrl+E", icon="export")
        self.undo = edit(
            "&Undo", partial(self._in_workspace, Workspace.undo), "Ctrl+Z", icon="undo"
        )
        self.redo = edit(
            "&Redo",
            partial(self._in_workspace, Workspace.redo),
            "Ctrl+Shift+Z",
            "Ctrl+Y",
            icon="redo",
        )
        self.close = file("&Close the tab", window.close_tab, "Ctrl+W")
        self.palette = help_(
            "Commands…", self.show_palette, "Ctrl+K", "Ctrl+Shift+P", icon="console-line"
        )
        self.first = [
            self.open,
            self.export,
            file("Read &again", window.reload, "F5"),
            self.undo,
            self.redo,
            go("All &sessions", self._show_sessions, "Ctrl+T"),
            go("Next tab", lambda: window.tabs.step(1), "Ctrl+Tab", "Ctrl+PgDown"),
            go("Previous tab", lambda: window.tabs.step(-1), "Ctrl+Shift+Tab", "Ctrl+PgUp"),
        ]
        self.last = [
            self.close,
            file("&Quit", lambda: window.close(), "Ctrl+Q"),
            self._make(Menu.VIEW, "Reset the layout", window.reset_layout),
            *self._themes(),
            self.palette,
            help_("&Keyboard shortcuts", self.show_sheet, "?", "F1"),
            help_("&About", partial(show_about, window)),
        ]
        """The menus put a page's actions between `first` and `last`."""
        self._show_undo()

    @property
    def of_page(self) -> list[Action]:
        return actions_of(self._window.page) if self._window.page else []

    @property
    def all(self) -> list[Action]:
        return [action for action in (*self.first, *self.of_page, *self.last) if action.isVisible()]

    def follow(self, tab: SessionTab | None) -> None:
        if self._workspace:
            self._workspace.undo_changed.disconnect(self._show_undo)
        self._workspace = tab.page.workspace if tab and tab.page else None
        if self._workspace:
            self._workspace.undo_changed.connect(self._show_undo)
        self._show_undo()
        self.close.setEnabled(tab is not None)
        self.export.setEnabled(self._workspace is not None)

    def _in_workspace(self, act: Callable[[Workspace], None]) -> None:
        if self._workspace:
            act(self._workspace)

    def _show_undo(self) -> None:
        history = self._workspace.engine.undo_history if self._workspace else None
        names = (history.undo_name, history.redo_name) if history else (None, None)
        for action, verb, name in zip(
            (self.undo, self.redo), ("&Undo", "&Redo"), names, strict=True
        ):
            action.setEnabled(name is not None)
            _rename(action, verb, name or "")

    def show_palette(self) -> None:
        CommandPalette(self._window, [a for a in self.all if a is not self.palette]).show()

    def show_sheet(self) -> None:
        remark = (
            "The keys of a panel work while it has the focus."
            if self._window.page
            else "Open a session to see the keys that work on one."
        )
        ShortcutSheet(self._window, self.all, remark).open()

    def _make(
        self, menu: Menu, text: str, run: Callable[[], object], *keys: str, icon: str = ""
    ) -> Action:
        return make_action(self._window, ActionSpec(text, run, keys, icon, menu=menu))

    def _themes(self) -> list[Action]:
        group = QActionGroup(self._window)
        made = {
            name: self._make(Menu.VIEW, text, partial(self._window.choose_theme, name))
            for name, text in _THEMES.items()
        }
        for name, action in made.items():
            group.addAction(action).setCheckable(True)
            action.setChecked(name == chosen_theme())
        return list(made.values())

    def _show_sessions(self) -> None:
        self._window.tabs.show_tab(self._window.welcome)
        self._window.welcome.setFocus()


def _rename(action: QAction, verb: str, what: str) -> None:
    action.setText(f"{verb} {what}".strip())

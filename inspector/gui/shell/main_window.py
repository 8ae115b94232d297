"""The window: its menus, its tabs, its own actions, and the ways to open a session."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QAction,
    QActionGroup,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QFileDialog, QMainWindow, QMenuBar, QWidget

from inspector.engine import ReadOptions
from inspector.errors import InspectorError
from inspector.gui.connections.chip import open_connections
from inspector.gui.sessions.welcome import Welcome
from inspector.gui.shell.menus import Menus, show_about
from inspector.gui.shell.open_tabs import place_of, remembered
from inspector.gui.shell.session_page import SessionPage
from inspector.gui.shell.session_tab import SessionTab
from inspector.gui.shell.status_line import StatusLine, facts_of
from inspector.gui.shell.tab_strip import TabStrip
from inspector.gui.state.place import Place
from inspector.gui.state.worker import (
    close_workers,
)
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.actions import Action, ActionSpec, Menu, actions_of, make_action
from inspector.gui.widgets.builders import STRETCH, row, tool_button
from inspector.gui.widgets.theme import apply_theme, chosen_theme
from inspector.model.labels import one_line
from inspector.store.window_settings import (
    Layout,
    Preferences,
    change_preferences,
    save_settings,
    usable_settings,
)

if TYPE_CHECKING:
    from inspector.gui.export.dialog import ExportDialog

_NAME = "Session Inspector"
_SHORT_WINDOW_PX = 760
_THEMES = {"system": "Theme of the system", "light": "Light theme", "dark": "Dark theme"}


class MainWindow(QMainWindow):
    tab_settled = Signal(object)

    def __init__(self, *, remembers: bool = True) -> None:
        super().__init__()
        self._remembers = remembers
        self._layout, self._has_begun = Layout(), False
        self.commands = commands = WindowActions(self)
        self.open_action, self.export_action = commands.open, commands.export
        self.undo_action, self.redo_action = commands.undo, commands.redo
        self.close_action = commands.close
        self.welcome = Welcome(self.open_action)
        self.tabs = TabStrip(self.welcome)
        self._menus, self.status = Menus(), StatusLine()
        self.recent_menu = self._menus.recent
        self.setMenuWidget(self._header())
        self.setCentralWidget(self.tabs.stack)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.welcome.chosen.connect(self._open_later)
        if remembers:
            self.welcome.sorted.connect(lambda order: change_preferences(list_order=order))
        self._menus.file_chosen.connect(lambda path: self._open_later(Place(path)))
        self.tabs.close_requested.connect(self.close_tab)
        self.status.messageChanged.connect(self._fit_status)
        self.tabs.shown_changed.connect(self._follow_tab)
        self._follow_tab()
        self._has_begun = True
        self.tabs.tabMoved.connect(self._remember_tabs)
        self.welcome.setFocus()

    @property
    def tab(self) -> SessionTab | None:
        shown = self.tabs.stack.currentWidget()
        return shown if isinstance(shown, SessionTab) else None

    @property
    def page(self) -> SessionPage | None:
        return self.tab.page if self.tab else None

    @property
    def session_tabs(self) -> list[SessionTab]:
        return [widget for widget in self.tabs.widgets if isinstance(widget, SessionTab)]

    @property
    def pages(self) -> list[SessionPage]:
        return [tab.page for tab in self.session_tabs if tab.page]

    def menuBar(self) -> QMenuBar:
        """Qt's own would replace the header with a new bar."""
        return self._menus

    def open_path(self, path: Path, options: ReadOptions | None = None) -> None:
        self.open_place(Place(path, options or ReadOptions()))

    def open_place(self, place: Place) -> None:
        tab = self._tab_for(place)
        tab.wake(place)
        if tab.error:
            tab.reload()
        self.tabs.show_tab(tab)
        tab.go_to_phrase(place.phrase)

    def restore_tabs(self, *, to_front: bool = True) -> None:
        """Brings back the tabs of the last use. Each reads its session when it is first shown."""
        front = None
        for saved in usable_settings(Preferences).open_tabs:
            if place := place_of(saved):
                tab = self._tab_for(place, saved.title)
                front = tab if saved.is_front else front
        if front and to_front:
            self.tabs.show_tab(front)

    def _tab_for(self, place: Place, known_as: str = "") -> SessionTab:
        tab = next((tab for tab in self.session_tabs if tab.place.is_same(place)), None)
        if tab is None:
            tab = SessionTab(place, self.export_action, lambda: self._layout, known_as)
            tab.shown.connect(partial(self._adopt, tab))
            tab.settled.connect(partial(self.tab_settled.emit, tab))
            tab.changed.connect(self._follow_tab)
            tab.close_requested.connect(partial(self.close_tab, tab))
            self.tabs.add(tab, tab.title, str(tab.path))
        return tab

    def ask_for_files(self) -> None:
        recent = usable_settings(Preferences).recent_files
        folder = str(Path(recent[0]).parent) if recent else ""
        kinds = "Sessions (*.jsonl *.json *.traj *.gz *.zst);;All files (*)"
        for name in QFileDialog.getOpenFileNames(self, "Open a session", folder, kinds)[0]:
            self.open_path(Path(name))

    def export(self) -> "ExportDialog | None":
        from inspector.gui.export.dialog import ExportDialog

        if self.page is None:
            return None
        dialog = ExportDialog(self, self.page.workspace)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()
        return dialog

    def reload(self) -> None:
        if self.tab:
            self.tab.reload()
        else:
            self.welcome.sessions.rows.look()

    def close_tab(self, tab: SessionTab | None = None) -> None:
        if tab := tab or self.tab:
            tab.shut()
            self.tabs.remove(tab)
            self._follow_tab()

    def choose_theme(self, name: str) -> None:
        apply_theme(name)
        self._remember(usable_settings(Preferences).model_copy(update={"theme": name}))

    def restore_layout(self) -> None:
        self._layout = usable_settings(Layout)
        self.restoreGeometry(bytes.fromhex(self._layout.geometry))

    def reset_layout(self) -> None:
        self._layout = Layout()
        for page in self.pages:
            page.arrangement.restore(self._layout)

    def _header(self) -> QWidget:
        header = QWidget()
        layout = row(
            self._menus,
            self.tabs,
            STRETCH,
            self.status.following,
            tool_button(self.undo_action),
            tool_button(self.redo_action),
            tool_button(self.commands.palette, with_text=True),
        )
        layout.setContentsMargins(2, 3, 10, 1)
        layout.setAlignment(self._menus, Qt.AlignmentFlag.AlignVCenter)
        header.setLayout(layout)
        return header

    def _follow_tab(self) -> None:
        if self.tab:
            self.tab.wake()
        self.commands.follow(self.tab)
        self._menus.fill(self.commands.first, self.commands.of_page, self.commands.last)
        files = usable_settings(Preferences).recent_files
        self.welcome.show_recent(files)
        self._menus.list_recent(files)
        self._describe()

    def _describe(self) -> None:
        for tab in self.session_tabs:
            self.tabs.describe(
                tab, tab.title, str(tab.path), *(facts_of(tab.page) if tab.page else ())
            )
        # Qt reads [*] in a title as the place for a mark.
        title = one_line(self.tab.title, 80).replace("[*]", "[ *]") if self.tab else ""
        self.setWindowTitle(f"{title} – {_NAME}" if title else _NAME)
        self.status.describe(self.page)
        self._remember_tabs()

    def _remember_tabs(self) -> None:
        """Stores them at each change, so that they outlast a crash too."""
        if self._remembers and self._has_begun:
            tabs = (remembered(t.place, t.title, is_front=t is self.tab) for t in self.session_tabs)
            change_preferences(open_tabs=tuple(tabs))

    def _open_later(self, place: Place) -> None:
        """Opens it on the next turn, since opening rebuilds the list that the click came from."""
        QTimer.singleShot(0, self, partial(self.open_place, place))

    def _adopt(self, tab: SessionTab) -> None:
        if page := tab.page:
            page.arrangement.divider_moved.connect(partial(self._note_layout, "splitters"))
            page.arrangement.tabs_changed.connect(partial(self._note_layout, "areas"))
            page.arrangement.folding_changed.connect(partial(self._note_layout, "unfolded"))
            page.subagents.run_chosen.connect(self._open_later)
            page.workspace.session_changed.connect(self._describe)
            page.follower.changed.connect(self._describe)
            page.follower.threshold_passed.connect(partial(self._announce, tab))
            if not tab.place.export_arguments:
                self._remember(usable_settings(Preferences).with_recent(tab.path))
        self._follow_tab()

    def _note_layout(self, field: str, name: str, value: object) -> None:
        noted = {**getattr(self._layout, field), name: value}
        self._layout = self._layout.model_copy(update={field: noted})

    def _announce(self, tab: SessionTab, news: str) -> None:
        self.tabs.flag(tab)
        QApplication.alert(self)
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, news))

    def _remember(self, settings: Layout | Preferences) -> None:
        if self._remembers:
            with suppress(InspectorError):
                save_settings(settings)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_status()

    def _fit_status(self) -> None:
        is_shown = self.height() >= _SHORT_WINDOW_PX or bool(self.status.currentMessage())
        self.status.setVisible(is_shown)
        self.tabs.stack.setContentsMargins(0, 0, 0, 0 if is_shown else 8)

    def closeEvent(self, event: QCloseEvent) -> None:
        geometry = bytes(self.saveGeometry().data()).hex()
        self._remember(self._layout.model_copy(update={"geometry": geometry}))
        for tab in self.session_tabs:
            tab.shut()
        close_workers(self)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls():
            if url.isLocalFile():
                self.open_path(Path(url.toLocalFile()))
        # Never a move, which would tell a file manager to delete the source.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()


class WindowActions:
    """The actions that belong to the window, whichever session is in view."""

    def __init__(self, window: MainWindow) -> None:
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
        self.connect = file("Co&nnect agents…", self._connect, icon="power-plug-outline")
        self.first = [
            self.open,
            self.export,
            self.connect,
            file("Read &again", window.reload, "F5"),
            self.undo,
            self.redo,
            go("All &sessions", self._show_sessions, "Ctrl+T"),
            go("Next tab", lambda: window.tabs.step(1), "Ctrl+Tab", "Ctrl+PgDown"),
            go("Previous tab", lambda: window.tabs.step(-1), "Ctrl+Shift+Tab", "Ctrl+PgUp"),
        ]
        self.last = [
            self.close,
            file("&Quit", window.close, "Ctrl+Q"),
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

    def _connect(self) -> None:
        open_connections(self._window, self._workspace)

    def show_palette(self) -> None:
        from inspector.gui.commands.palette import CommandPalette

        CommandPalette(self._window, [a for a in self.all if a is not self.palette]).show()

    def show_sheet(self) -> None:
        from inspector.gui.commands.sheet import ShortcutSheet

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

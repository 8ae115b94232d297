"""The menu bar, filled from the window's actions and those of the page in view."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal, qVersion
from PySide6.QtWidgets import QApplication, QMenu, QMenuBar, QMessageBox, QSizePolicy, QWidget

from inspector import __version__
from inspector.gui.widgets.actions import Action, Menu, fill_menu
from inspector.gui.widgets.builders import menu_text
from inspector.store.versioned import data_folder


class Menus(QMenuBar):
    file_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._menus: dict[Menu, QMenu] = {
            menu: self.addMenu(menu.value) for menu in Menu if menu is not Menu.PASSAGE
        }
        self._submenus: dict[str, QMenu] = {}
        self.recent = QMenu("Open &recent", self)

    def fill(
        self, first: Sequence[Action], of_page: Sequence[Action], last: Sequence[Action]
    ) -> None:
        for menu in self._menus.values():
            menu.clear()
        for submenu in self._submenus.values():
            submenu.deleteLater()
        self._submenus = {}
        for actions in (first, of_page, last):
            for name in Menu:
                self._add(name, [action for action in actions if action.spec.menu is name])
        files = self._menus[Menu.FILE]
        files.insertMenu(files.actions()[1], self.recent)
        for menu in self._menus.values():
            menu.setEnabled(not menu.isEmpty())

    def list_recent(self, files: Sequence[str]) -> None:
        self.recent.clear()
        self.recent.setEnabled(bool(files))
        for file in files:
            self.recent.addAction(menu_text(file), partial(self._choose, Path(file)))

    def _add(self, name: Menu, actions: list[Action]) -> None:
        """Adds actions to a menu. Each panel's ways of looking get a submenu."""
        menu = self._menus.get(name, self._menus[Menu.MESSAGE])
        of_panels = [action for action in actions if name is Menu.VIEW and action.panel]
        for action in of_panels:
            if action.panel not in self._submenus:
                self._submenus[action.panel] = menu.addMenu(action.panel)
            self._submenus[action.panel].addAction(action)
        fill_menu(menu, [action for action in actions if action not in of_panels])

    def _choose(self, path: Path) -> None:
        self.file_chosen.emit(path)


def show_about(parent: QWidget) -> None:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("About Session Inspector")
    box.setIconPixmap(QApplication.windowIcon().pixmap(64))
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(
        f"Session Inspector {__version__}, on Qt {qVersion()}\n\n"
        "It never changes a session's file, and uses the network only for a summary "
        f"that you ask for.\n\nYour choices and the archive are kept in {data_folder()}."
    )
    box.open()

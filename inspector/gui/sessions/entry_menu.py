"""What can be done with a listed session besides opening it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QFile, QObject, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox, QWidget

from inspector.engine import Entry
from inspector.gui.sessions.session_model import Row
from inspector.gui.widgets.actions import Action, ActionSpec, make_action, refresh_actions
from inspector.model.labels import one_line


class EntryActions(QObject):
    """The actions on the current row, whose keys work while the focus is in `owner`."""

    said = Signal(str)
    trashed = Signal()

    def __init__(
        self, owner: QWidget, current: Callable[[], Row | None], open_row: Callable[[], None]
    ) -> None:
        super().__init__(owner)
        self._owner, self._current = owner, current
        self.actions = [
            make_action(owner, ActionSpec("&Open", open_row)),
            self._add(
                ActionSpec("&Copy the resume command", self._copy_command, ("Ctrl+Shift+C",)),
                lambda entry: entry.resume_command,
            ),
            self._add(
                ActionSpec("Show in its &folder", self._reveal, ("Ctrl+Shift+F",)),
                lambda entry: entry.stored.path,
            ),
            self._add(
                ActionSpec("Move this copy to the &trash", self._ask_to_trash, ("Ctrl+Shift+Del",)),
                lambda entry: entry.own_files,
            ),
        ]

    def _add(self, spec: ActionSpec, needs: Callable[[Entry], object]) -> Action:
        """`spec.run` is given the current row, and only one whose entry has what it needs."""

        def fitting() -> Row | None:
            row = self._current()
            return row if row and needs(row.entry) else None

        bound = spec._replace(
            run=lambda: (row := fitting()) and spec.run(row), applies=lambda: bool(fitting())
        )
        return make_action(self._owner, bound, local=True)

    def refresh(self) -> None:
        refresh_actions(self.actions)

    def menu(self) -> QMenu:
        self.refresh()
        menu = QMenu(self._owner)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        *usual, trash = self.actions
        menu.addActions(usual)
        if (row := self._current()) and row.entry.own_copy:
            menu.addSeparator()
            menu.addAction(trash)
        return menu

    def _copy_command(self, row: Row) -> None:
        if command := row.entry.resume_command:
            QApplication.clipboard().setText(command)
            self.said.emit(f"Copied: {command}")

    def _reveal(self, row: Row) -> None:
        path = row.stored.path
        if path and QDesktopServices.openUrl(QUrl.fromLocalFile(path.parent)):
            self.said.emit(f"Its file is {path.name}.")
        elif path:
            self.said.emit(f"No file manager opened. It is at {path}.")

    def _ask_to_trash(self, row: Row) -> None:
        """Asks only if work would go along that the source does not have."""
        if row.entry.is_as_written and row.source:
            self._trash(row)
            return
        buttons = QMessageBox.StandardButton
        box = QMessageBox(self._owner)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setWindowTitle("Move this copy to the trash?")
        box.setTextFormat(Qt.TextFormat.PlainText)
        risk = "may hold work that was done since it was written"
        box.setText(
            f"“{one_line(row.title, 80)}” {risk if row.source else 'has no source in this list'}."
        )
        box.setDefaultButton(box.addButton(buttons.Cancel))
        trash = box.addButton("Move to the trash", QMessageBox.ButtonRole.DestructiveRole)
        trash.clicked.connect(partial(self._trash, row))
        box.open()

    def _trash(self, row: Row) -> None:
        problems = filter(None, map(_moved_to_trash, row.entry.own_files))
        self.said.emit(next(problems, f"“{one_line(row.title, 60)}” is in the trash."))
        self.trashed.emit()


def _moved_to_trash(path: Path) -> str:
    """Returns why not, if it stays. Where there is no trash, nothing is deleted."""
    file = QFile(path)
    return "" if file.moveToTrash() else f"Cannot move {path} to the trash: {file.errorString()}."

"""Writes the choices to a file of the user's, and takes them from one."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from inspector.errors import InspectorError
from inspector.gui.edits.toast import Toast
from inspector.gui.state.workspace import Workspace

_KINDS = "Choices (*.json);;All files (*)"


def ask_to_save(page: QWidget, workspace: Workspace, toast: Toast) -> None:
    name = f"{workspace.path.name.partition('.')[0]}.choices.json"
    if chosen := QFileDialog.getSaveFileName(page, "Save choices", name, _KINDS)[0]:
        save_to(Path(chosen), workspace, toast)


def save_to(path: Path, workspace: Workspace, toast: Toast) -> None:
    try:
        workspace.engine.write_choices(path)
    except InspectorError as error:
        toast.say(f"Nothing was saved. {error}")
    else:
        toast.say(f"Saved {path.name}. Give it to prune --choices to write the same copy.")


def ask_to_load(page: QWidget, workspace: Workspace, toast: Toast) -> None:
    if chosen := QFileDialog.getOpenFileName(page, "Load choices", "", _KINDS)[0]:
        load_from(Path(chosen), workspace, toast)


def load_from(path: Path, workspace: Workspace, toast: Toast) -> None:
    try:
        choices = workspace.engine.choices_in(path)
    except InspectorError as error:
        toast.say(str(error))
        return
    undone = set(workspace.choices.redactions) - set(choices.redactions)
    workspace.preview(None)
    workspace.choose(choices, "load choices")
    workspace.settle()
    caution = ["It lacks a redaction that you had made; Undo brings that back."] * bool(undone)
    toast.say(" ".join([f"Loaded {path.name}.", *caution, *workspace.derived.warnings()]))

"""The actions that make and remove pins."""

from functools import partial

from PySide6.QtWidgets import QWidget

from inspector.gui.pins.dialogs import NoteDialog, RuleDialog
from inspector.gui.pins.pinner import add_pins, remove_pin, toggle_pin
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.actions import ActionSpec, Menu, make_action
from inspector.pruning.choices import passage_of, pin_on_passage


def add_pin_actions(page: QWidget, workspace: Workspace) -> None:
    pin = make_action(
        page,
        ActionSpec(
            "&Pin or unpin",
            partial(toggle_pin, workspace),
            ("P",),
            hint="Keep the selected messages word for word",
            menu=Menu.MESSAGE,
            applies=lambda: bool(workspace.selection),
        ),
    )
    pin.setProperty("recovers", "Pin")
    for spec in (
        ActionSpec(
            "Pin or unpin the &passage",
            partial(_toggle_passage, workspace),
            ("Shift+P",),
            hint="Quote the selected text word for word in the context note",
            menu=Menu.PASSAGE,
            applies=lambda: bool(workspace.passage and workspace.passage.text.strip()),
        ),
        ActionSpec(
            "Pin a &note…", lambda: NoteDialog(page, workspace).open(), ("N",), menu=Menu.EDIT
        ),
        ActionSpec("Pin &by rule…", lambda: RuleDialog(page, workspace).open(), menu=Menu.EDIT),
        ActionSpec("Pin &all suggested", lambda: workspace.pin_suggested(), menu=Menu.EDIT),
    ):
        make_action(page, spec)


def _toggle_passage(workspace: Workspace) -> None:
    if passage := workspace.passage:
        same = (p for p in workspace.choices.pins if passage_of(workspace.session, p) == passage)
        if pinned := next(same, None):
            remove_pin(workspace, pinned)
        else:
            add_pins(workspace, [pin_on_passage(passage)], "pin passage")

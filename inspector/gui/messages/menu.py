"""The context menu of the selected messages, the same in every view."""

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from inspector.gui.state.fates import fate_of
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.actions import ActionSpec, Menu, actions_of, fill_menu, make_action

GO_TO_CAUSE = "Go there"
"""The `objectName` of the action that follows a reason such as "read again at #97"."""


def show_message_menu(parent: QWidget, workspace: Workspace, where: QPoint) -> None:
    page: QObject | None = workspace.parent()
    if page and workspace.selection:
        menu = QMenu(parent)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        add_message_entries(menu, page)
        if not menu.isEmpty():
            menu.popup(where)


def add_message_entries(menu: QMenu, page: QObject) -> None:
    """Adds the actions that apply to the selected messages and to their turn."""
    fill_menu(menu, [a for a in actions_of(page, Menu.MESSAGE) if a.isEnabled()])
    if verbs := [a for a in actions_of(page, Menu.TURN) if a.objectName() and a.isEnabled()]:
        menu.addSeparator()
        menu.addMenu("Its turn").addActions(verbs)


def add_message_actions(page: QWidget, workspace: Workspace) -> None:
    def copy() -> None:
        QApplication.clipboard().setText("\n\n".join(p.text for p in workspace.selected_parts))

    def has_partner() -> bool:
        parts = workspace.selected_parts if len(workspace.selection) == 1 else []
        return any(len(workspace.session.pair_of(part)) > 1 for part in parts)

    for spec in (
        ActionSpec(
            "Jump between call and result",
            lambda: go_to_partner(workspace),
            ("]", "["),
            menu=Menu.MESSAGE,
            applies=has_partner,
        ),
        ActionSpec(
            "Copy the text", copy, menu=Menu.MESSAGE, applies=lambda: bool(workspace.selection)
        ),
    ):
        make_action(page, spec)

    def cause() -> int | None:
        current = workspace.current
        pair = workspace.session.pair_of(workspace.session.parts[current]) if current else ()
        causes = (fate_of(workspace, part).points_at for part in pair if workspace.selection)
        return next((index for index in causes if index is not None), None)

    follow = ActionSpec(
        "Go to what makes it needless",
        lambda: workspace.go_to(cause() or 0),
        ("G",),
        menu=Menu.MESSAGE,
        applies=lambda: cause() is not None,
    )
    make_action(page, follow).setObjectName(GO_TO_CAUSE)


def go_to_partner(workspace: Workspace) -> None:
    if workspace.current is not None and workspace.current >= 0:
        part = workspace.session.parts[workspace.current]
        pair = workspace.session.pair_of(part)
        workspace.go_to(pair[min(1, len(pair) - 1) if part is pair[0] else 0].index)

"""Each action is described once; menus, buttons and keys all come from that."""

from collections.abc import Callable, Iterable
from enum import Enum
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from inspector.gui.widgets.builders import on_theme_change
from inspector.gui.widgets.keys import platform_keys, spelled
from inspector.gui.widgets.theme import icon

_MAC_ROLES = {"Quit": QAction.MenuRole.QuitRole, "About": QAction.MenuRole.AboutRole}


class Menu(Enum):
    FILE = "&File"
    EDIT = "&Edit"
    MESSAGE = "&Message"
    """Acts on the selected messages, and is their context menu too."""
    TURN = "&Turn"
    """Acts on the turns that hold the selection."""
    PASSAGE = "&Passage"
    """Acts on the selected text, and is its context menu too."""
    VIEW = "&View"
    GO = "&Go"
    HELP = "&Help"


class ActionSpec(NamedTuple):
    text: str
    run: Callable[..., object]
    """Takes the new state if the action is checkable, else nothing."""
    keys: tuple[str, ...] = ()
    icon: str = ""
    hint: str = ""
    checkable: bool = False
    menu: Menu | None = None
    applies: Callable[[], bool] | None = None
    """Asked again whenever the selection or the cascade changes, so it must be quick."""


class Action(QAction):
    def __init__(self, owner: QWidget, spec: ActionSpec) -> None:
        super().__init__(spec.text, owner)
        self.spec = spec

    @property
    def title(self) -> str:
        """The action's text without the mark of its menu key."""
        return self.text().replace("&&", "\0").replace("&", "").replace("\0", "&")

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(map(spelled, platform_keys(self.spec.keys))))

    @property
    def panel(self) -> str:
        """The name of the nearest panel around it that has one."""
        owner: QObject | None = self.parent()
        while isinstance(owner, QWidget) and not owner.accessibleName():
            owner = owner.parent()
        return owner.accessibleName() if isinstance(owner, QWidget) else ""

    @property
    def group(self) -> str:
        menu = self.spec.menu or Menu.VIEW
        return (menu is Menu.VIEW and self.panel) or menu.value.replace("&", "")


def make_action(owner: QWidget, spec: ActionSpec, *, local: bool = False) -> Action:
    """Gives `owner` an action. A local one's keys work only while the focus is inside its owner."""
    action = Action(owner, spec)
    action.setCheckable(spec.checkable)
    action.setShortcuts([QKeySequence(key) for key in platform_keys(spec.keys)])
    key = "".join(action.keys[:1])
    action.setToolTip((spec.hint or action.iconText()) + (f" ({key})" if key else ""))
    # macOS would move an action into the application's menu if its words suggest so.
    action.setMenuRole(_MAC_ROLES.get(action.title, QAction.MenuRole.NoRole))
    if local:
        action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    if spec.icon:
        on_theme_change(owner, lambda: action.setIcon(icon(spec.icon)))
    if spec.checkable:
        action.toggled.connect(spec.run)
    else:
        action.triggered.connect(lambda: spec.run())
    owner.addAction(action)
    return action


def actions_of(owner: QObject, menu: Menu | None = None) -> list[Action]:
    """The actions of `owner` and of all inside it."""
    return [a for a in owner.findChildren(Action) if menu is None or a.spec.menu is menu]


def refresh_actions(actions: Iterable[Action]) -> None:
    for action in actions:
        if action.spec.applies:
            action.setEnabled(action.spec.applies())


def fill_menu(menu: QMenu, actions: list[Action]) -> None:
    """Adds actions to a menu, with a separator between those that different modules made."""
    for _, group in groupby(actions, key=lambda action: _maker(action.spec.run)):
        if not menu.isEmpty():
            menu.addSeparator()
        menu.addActions(list(group))


def _maker(run: Callable[..., object]) -> str | None:
    return getattr(getattr(run, "func", run), "__module__", None)

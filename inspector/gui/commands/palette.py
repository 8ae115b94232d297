"""Runs any action by a few letters of its name."""

import re
from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from inspector.gui.widgets.actions import Action
from inspector.gui.widgets.builders import ElidedLabel, column, named
from inspector.gui.widgets.filter_box import FilterBox
from inspector.gui.widgets.popup import Popup
from inspector.gui.widgets.theme import theme

_BELOW_TOP_PX = 70


def matching(actions: Sequence[Action], query: str) -> list[Action]:
    """The actions that match: first those that can be done now, then those whose words fit best."""
    words = query.casefold().split()

    def rank(action: Action) -> tuple[bool, int, bool]:
        title = action.title.casefold()
        misses = sum(
            (word not in title) + (not re.search(rf"\b{re.escape(word)}", title)) for word in words
        )
        return not action.isEnabled(), misses, not title.startswith(" ".join(words))

    def matches(action: Action) -> bool:
        text = f"{action.title} {action.group} {action.spec.hint}".casefold()
        return all(word in text for word in words)

    return sorted(filter(matches, actions), key=rank)


class CommandPalette(Popup):
    def __init__(self, parent: QWidget, actions: Sequence[Action]) -> None:
        super().__init__(parent, "Command palette")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._parent, self._actions = parent, actions
        self._shown: list[Action] = []
        self.list = named(QTreeWidget(columnCount=3), "Commands")
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        header = self.list.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.query = FilterBox("Type a command", self.list)
        self.hint = ElidedLabel("muted")
        self.setLayout(column(self.query, self.list, self.hint, margin=10))
        self.resize(620, 420)
        self.query.textChanged.connect(self._list)
        self.query.returnPressed.connect(self._run)
        self.list.itemClicked.connect(self._run)
        self.list.currentItemChanged.connect(self._explain)
        self._list("")

    def showEvent(self, event: QShowEvent) -> None:
        top = self._parent.mapToGlobal(self._parent.rect().center())
        top.setY(self._parent.mapToGlobal(self._parent.rect().topLeft()).y() + _BELOW_TOP_PX)
        self.move(top.x() - self.width() // 2, top.y())
        self.query.setFocus()

    @property
    def current(self) -> Action | None:
        position = self.list.currentIndex().row()
        return self._shown[position] if position >= 0 else None

    def _list(self, query: str) -> None:
        self.list.clear()
        self._shown = matching(self._actions, query)
        for action in self._shown:
            title = f"{action.title}  ✓" if action.isChecked() else action.title
            item = QTreeWidgetItem(self.list, [title, action.group, "".join(action.keys[:1])])
            item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            for muted in range(action.isEnabled(), 3):
                item.setForeground(muted, QColor(theme().muted))
        self.list.setCurrentIndex(self.list.model().index(0, 0))
        self._explain()

    def _explain(self) -> None:
        action = self.current
        if action is None:
            self.hint.setText("No command matches.")
        elif action.isEnabled():
            self.hint.setText(action.spec.hint or "Enter runs it, and Esc closes this list.")
        else:
            self.hint.setText("This does not apply to what is open or selected.")

    def _run(self) -> None:
        action = self.current
        if action and action.isEnabled():
            self.close()
            # By then the focus is back where the action expects it.
            QTimer.singleShot(0, action, action.trigger)

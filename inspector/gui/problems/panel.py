"""The session's faults. A ticked fix shows at once in the preview, and undoes like any choice."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from inspector.gui.problems.entries import Entry, State, entries_of
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import (
    STRETCH,
    button,
    column,
    label,
    named,
    on_theme_change,
    row,
)
from inspector.gui.widgets.theme import theme
from inspector.model.labels import printable


class ProblemsPanel(QWidget):
    count_changed = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._entries: list[Entry] = []
        self.list = named(QListWidget(), "Problems")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setWordWrap(True)
        self.summary = label(look="muted", wrap=True)
        self.fix_all = button("Fix all", self._fix_all)
        header = row(self.summary, STRETCH, self.fix_all)
        header.setStretchFactor(self.summary, 1)
        self.setLayout(column(header, self.list, margin=6))
        # Queued, since answering a tick rebuilds the list that is still reporting it.
        self.list.itemChanged.connect(self._toggle, Qt.ConnectionType.QueuedConnection)
        self.list.itemClicked.connect(self._show)
        self.list.itemActivated.connect(self._show)
        workspace.session_changed.connect(self.refresh)
        on_theme_change(self, self.refresh)

    @property
    def count(self) -> int:
        return sum(not fix.is_automatic for fix in self._workspace.derived.repaired.remaining)

    def refresh(self) -> None:
        self._entries = entries_of(self._workspace.derived)
        inks = {State.OPEN: theme().text, State.FIXED: theme().good}
        with QSignalBlocker(self.list):
            self.list.clear()
            for entry in self._entries:
                item = QListWidgetItem(printable(entry.text), self.list)
                item.setForeground(QColor(inks.get(entry.state, theme().muted)))
                if entry.state is State.FIXED:
                    item.setCheckState(Qt.CheckState.Checked)
                elif entry.state is not State.AUTOMATIC:
                    item.setCheckState(Qt.CheckState.Unchecked)
        self.summary.setText(self._summary())
        self.fix_all.setVisible(bool(self.count))
        self.count_changed.emit(self.count)

    def _summary(self) -> str:
        states = {entry.state for entry in self._entries}
        if self._workspace.is_estimate:
            return "Looking…"
        if State.OPEN in states:
            return "Tick a fix to preview it. The export includes what is ticked."
        if State.FIXED in states:
            return "Nothing is left to fix."
        if State.AUTOMATIC in states:
            return "There is nothing for you to do."
        return "No problems found in this session."

    def _choose(self, keys: list[str], name: str) -> None:
        workspace = self._workspace
        workspace.choose(workspace.choices.but(repairs=tuple(dict.fromkeys(keys))), name)

    def _fix_all(self) -> None:
        keys = [fix.key for fix in self._workspace.derived.repaired.remaining]
        self._choose([*self._workspace.choices.repairs, *keys], "fix all")

    def _toggle(self) -> None:
        ticked = (
            n
            for n in range(self.list.count())
            if self.list.item(n).checkState() == Qt.CheckState.Checked
        )
        self._choose([key for n in ticked for key in self._entries[n].keys], "fix")

    def _show(self, item: QListWidgetItem) -> None:
        if part := self._entries[self.list.row(item)].part:
            self._workspace.go_to_same(part)

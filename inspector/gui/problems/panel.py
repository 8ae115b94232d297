"""The session's faults. A ticked fix shows at once in the preview, and undoes like any choice."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from inspector.analysis.faults.fixes import Fix
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import (
    STRETCH,
    button,
    column,
    label,
    named,
    on_theme_change,
    row,
    tooltip,
)
from inspector.gui.widgets.theme import theme
from inspector.model.labels import printable


class ProblemsPanel(QWidget):
    count_changed = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._fixes: list[Fix] = []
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
        return len(self._workspace.derived.repaired.remaining)

    def refresh(self) -> None:
        repaired = self._workspace.derived.repaired
        self._fixes = [*repaired.remaining, *repaired.fixed, *repaired.offered]
        with QSignalBlocker(self.list):
            self.list.clear()
            for position, fix in enumerate(self._fixes):
                is_fixed = 0 <= position - len(repaired.remaining) < len(repaired.fixed)
                is_optional = position >= len(self._fixes) - len(repaired.offered)
                action = "Fixed" if is_fixed else "Only if that happens" if is_optional else "Fix"
                ink = theme().good if is_fixed else theme().muted if is_optional else theme().text
                item = QListWidgetItem(
                    printable(f"{fix.fault.description}.\n{action}: {fix.words}."), self.list
                )
                item.setCheckState(Qt.CheckState.Checked if is_fixed else Qt.CheckState.Unchecked)
                item.setForeground(QColor(ink))
                item.setToolTip(tooltip(fix.fault.description))
        if self._workspace.is_estimate:
            self.summary.setText("Looking…")
        elif repaired.remaining:
            self.summary.setText("Tick a fix to preview it. The export includes what is ticked.")
        else:
            self.summary.setText(
                "Nothing is left to fix."
                if repaired.fixed
                else "No problems found in this session."
            )
        self.fix_all.setVisible(bool(repaired.remaining))
        self.count_changed.emit(self.count)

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
        self._choose([self._fixes[position].key for position in ticked], "fix")

    def _show(self, item: QListWidgetItem) -> None:
        if part := self._fixes[self.list.row(item)].part:
            self._workspace.go_to_same(part)

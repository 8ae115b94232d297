"""Fills the cascade's list with stages and their groups, and words what each one saves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from inspector.gui.cascade.stage_tree import NAME, ROW_PX, SAVING, SETTINGS
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.badges import stage_pixmap
from inspector.gui.widgets.builders import tooltip
from inspector.gui.widgets.theme import icon, theme
from inspector.model.labels import compact_number
from inspector.pruning import PASS_DESCRIPTIONS, PASS_TITLES, Pass, Stage

_Check = Qt.CheckState


class Status(NamedTuple):
    """How a stage or a group stands."""

    switch: Qt.CheckState
    saved: int = 0
    has_cuts: bool = False
    """It has some to offer, whether or not the budget needs them."""
    stops_here: bool = False
    is_counting: bool = False

    @property
    def words(self) -> str:
        if self.saved:
            return saving_words(self.saved)
        if self.switch is _Check.Unchecked:
            return "off"
        return "counting…" if self.is_counting else "not needed" if self.has_cuts else "no cuts"


def saving_words(tokens: int) -> str:
    return f"{'+' if tokens < 0 else '−'}{compact_number(abs(tokens))}"


def statuses(
    workspace: Workspace, stages: Sequence[Stage[Any]], *, adjustable: bool
) -> list[Status]:
    """The status of each stage. Until the tokens are counted, only its switch is known."""
    switches = [
        _Check.Unchecked
        if adjustable and not workspace.settings.settings(stage.name).enabled
        else _Check.Checked
        for stage in stages
    ]
    if workspace.is_estimate:
        return [Status(switch, is_counting=True) for switch in switches]
    found, at_budget, previewed = [], workspace.budget_plan, workspace.previewed
    stop = at_budget.stopped_in
    for position, round_ in enumerate(workspace.cascade.rounds):
        # Past the previewed stage, the rows go on telling what the budget does.
        plan = workspace.plan if previewed is not None and position <= previewed else at_budget
        found.append(
            Status(switches[position], plan.saved_in(round_), bool(round_.steps), round_ is stop)
        )
    return found


def group_status(members: Sequence[Status]) -> Status:
    switches = {member.switch for member in members}
    return Status(
        switches.pop() if len(switches) == 1 else _Check.PartiallyChecked,
        sum(member.saved for member in members),
        any(member.has_cuts for member in members),
        any(member.stops_here for member in members),
        any(member.is_counting for member in members),
    )


class Row(QTreeWidgetItem):
    def __init__(self, parent: QTreeWidget | QTreeWidgetItem, title: str, about: str) -> None:
        super().__init__(parent, [title])
        self.status: Status | None = None
        self.setSizeHint(NAME, QSize(0, ROW_PX))
        self.setToolTip(NAME, tooltip(title, about))
        self.setTextAlignment(SAVING, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def show_status(self, status: Status) -> None:
        """Changes the row only if it must, since every move of the slider asks."""
        if status != self.status:
            self.status = status
            self._draw(status)

    def _draw(self, status: Status) -> None:
        ink = theme().text if status.saved else theme().muted
        self.setText(SAVING, status.words)
        self.setToolTip(SAVING, "The cascade stops here." if status.stops_here else "")
        self.setForeground(NAME, QColor(ink))
        self.setForeground(SAVING, QColor(theme().accent if status.stops_here else ink))


class GroupRow(Row):
    def __init__(self, tree: QTreeWidget, in_pass: Pass) -> None:
        super().__init__(tree, PASS_TITLES[in_pass], PASS_DESCRIPTIONS[in_pass])
        font = tree.font()
        font.setWeight(QFont.Weight.Medium)
        self.setFont(NAME, font)

    def show_folding(self) -> None:
        glyph = "chevron-down" if self.isExpanded() else "chevron-right"
        self.setIcon(SETTINGS, icon(glyph, theme().muted))

    def _draw(self, status: Status) -> None:
        super()._draw(status)
        self.setCheckState(NAME, status.switch)
        self.show_folding()


class StageRow(Row):
    def __init__(self, parent: QTreeWidget | GroupRow, stage: Stage[Any]) -> None:
        """A stage outside a group is another strategy's, which cannot be set or moved."""
        super().__init__(parent, stage.title, stage.description)
        self.stage, self.is_adjustable = stage, isinstance(parent, GroupRow)
        if self.is_adjustable:
            self.setToolTip(SETTINGS, "Settings (Enter)")

    def _draw(self, status: Status) -> None:
        super()._draw(status)
        self.setIcon(NAME, stage_pixmap(self.stage.name, faint=not status.saved))
        if self.is_adjustable:
            self.setCheckState(NAME, status.switch)
            self.setIcon(SETTINGS, icon("tune-variant", theme().muted))

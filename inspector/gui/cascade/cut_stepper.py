"""Walks through the cuts of the stage that is previewed."""

from bisect import bisect_left, bisect_right
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from inspector.gui.state.jumps import jump_to
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.actions import ActionSpec, Menu, make_action
from inspector.gui.widgets.builders import label, row, tool_button
from inspector.model import Part
from inspector.model.labels import counted
from inspector.pruning import Plan, Round


def places_cut_in(plan: Plan, round_: Round) -> list[list[Part]]:
    """A round's cuts in reading order.

    A call and its result are one place, and so are neighbours that are dropped together.
    """
    cut = set(plan.cascade.parts_cut_in(round_))
    by_lead: dict[int, list[Part]] = {}
    for part in plan.session.live:
        members = by_lead.setdefault(part.lead, [])
        if part.index in cut:
            members.append(part)
    places: list[list[Part]] = []
    was_dropped = False
    for parts in by_lead.values():
        is_dropped = bool(parts) and plan.text_of(parts[0]) is None
        if is_dropped and was_dropped:
            places[-1] += parts
        elif parts:
            places.append(parts)
        was_dropped = is_dropped
    return places


class CutStepper(QWidget):
    def __init__(self, workspace: Workspace, owner: QWidget) -> None:
        """The actions go to `owner`, since their keys would not work while this is hidden."""
        super().__init__()
        self._workspace = workspace
        self._round: Round | None = None
        self._places: list[list[Part]] = []
        self.position = label(look="muted")
        self.previous, self.next = (
            make_action(
                owner,
                ActionSpec(
                    f"{word} cut of the chosen stage",
                    partial(self._step, direction),
                    (key,),
                    glyph,
                    menu=Menu.GO,
                    applies=lambda: bool(self._places),
                ),
            )
            for word, direction, key, glyph in (
                ("Previous", -1, "Shift+F8", "chevron-up"),
                ("Next", 1, "F8", "chevron-down"),
            )
        )
        leave = ActionSpec(
            "Back to the budget (Esc)", lambda: workspace.preview(None), icon="close"
        )
        self.leave = make_action(self, leave)
        buttons = [tool_button(action) for action in (self.previous, self.next, self.leave)]
        for each in buttons:
            each.setIconSize(QSize(16, 16))
            each.setFixedSize(24, 22)
        self.setLayout(row(self.position, row(*buttons, spacing=0), spacing=4))
        workspace.plan_changed.connect(self._follow_plan)
        workspace.selection_changed.connect(self._say_position)

    def go_to_first(self) -> None:
        self._go_to(0)

    def _follow_plan(self) -> None:
        if (round_ := self._workspace.previewed_round) is not self._round:
            self._round = round_
            self._places = places_cut_in(self._workspace.plan, round_) if round_ else []
            for action in (self.previous, self.next):
                action.setEnabled(bool(self._places))
            self._say_position()

    def _step(self, direction: int) -> None:
        """Goes on from the current message, wherever that is, and wraps round."""
        current = self._current_lead()
        if direction > 0:
            self._go_to(0 if current is None else self._started_by(current))
        elif current is None:
            self._go_to(-1)
        else:
            self._go_to(bisect_left(self._places, current, key=lambda parts: parts[-1].lead) - 1)

    def _current_lead(self) -> int | None:
        current = self._workspace.current
        return (
            None if current is None or current < 0 else self._workspace.session.parts[current].lead
        )

    def _started_by(self, index: int) -> int:
        """How many places start at or ahead of a part."""
        return bisect_right(self._places, index, key=lambda parts: parts[0].lead)

    def _go_to(self, position: int) -> None:
        if self._places:
            workspace = self._workspace
            jump_to(workspace, workspace.session, self._places[position % len(self._places)])

    def _say_position(self) -> None:
        current, total = self._current_lead(), len(self._places)
        number = 0 if current is None else self._started_by(current)
        if current is not None and number and current <= self._places[number - 1][-1].lead:
            self.position.setText(f"Cut {number:,} of {total:,}")
        elif self._round:
            self.position.setText(counted(total, "cut") if total else "No cuts")

"""The turns beside the conversation, with the verbs for them and an offer for finished work."""

from functools import partial

from PySide6.QtWidgets import QToolButton, QWidget

from inspector.analysis.turns import Reducible, TurnState, named_turns
from inspector.gui.state.workspace import Workspace
from inspector.gui.turns.selection import Verb, act_on_turns, select_turns, turn_action
from inspector.gui.turns.turn_list import TurnList
from inspector.gui.widgets.builders import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    framed,
    named,
    row,
    tooltip,
)
from inspector.gui.widgets.theme import small_font
from inspector.model.labels import compact_number

_DONE_BY = {
    TurnState.KEPT: Verb.KEEP,
    TurnState.REDUCED: Verb.REDUCE,
    TurnState.DROPPED: Verb.DROP,
    TurnState.CUT_OFF: Verb.DROP,
}


class TurnsPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._offered: Reducible | None = None
        self.list = TurnList(workspace)
        self.finished = button("", self._show_finished, "link")
        self.saving = ElidedLabel("good")
        self.reduce_finished = named(
            button("Reduce", self._reduce_finished), "Reduce finished work"
        )
        offer = row(self.saving, self.reduce_finished, spacing=4)
        offer.setStretch(0, 1)
        self._offer = framed(column(self.finished, offer, margin=6, spacing=0))
        self.reduce_finished.setProperty("look", "small")
        self.finished.setMinimumWidth(1)
        for widget in (self.saving, self.reduce_finished):
            widget.setFont(small_font())
        self.buttons = {verb: self._button(verb) for verb in Verb}
        self._verbs = row(*self.buttons.values(), STRETCH, spacing=0)
        self.setLayout(column(self.list, self._offer, self._verbs, spacing=2))
        self.setFocusProxy(self.list)
        workspace.selection_changed.connect(self._refresh)
        workspace.plan_changed.connect(self._refresh)
        self._refresh()

    def _button(self, verb: Verb) -> QToolButton:
        made = named(QToolButton(), f"{verb} the selected turns")
        made.setText(verb)
        made.setFont(small_font(bold=True))
        made.clicked.connect(partial(self._trigger, verb))
        return made

    def _trigger(self, verb: Verb) -> None:
        if action := turn_action(self._workspace, verb):
            action.trigger()

    def _refresh(self) -> None:
        rows, chosen = self.list.rows, [index.row() for index in self.list.selectedIndexes()]
        self._show_verbs({rows.states[at] for at in chosen})
        near = (rows.finished[at] for at in chosen if at in rows.finished)
        found = self._workspace.standing.finished
        best = max(found, key=lambda work: (not work.is_latest, work.saving), default=None)
        self._offered = work = next(near, best)
        self._offer.setVisible(work is not None)
        if work:
            turns, saving = named_turns(work.turns).capitalize(), compact_number(work.saving)
            verb, rest = ("end", "in a commit") if work.is_latest else ("look", "finished")
            self.finished.setText(f"{turns} {verb}{'s' * (len(work.turns) == 1)} {rest}")
            self.saving.setText(f"Saves {saving} of {compact_number(work.tokens)}")
            about = "The saving is of the session as it is. The budget may cut part of it anyway."
            for widget in (self._offer, self.saving):
                widget.setToolTip(tooltip(work.why, about))

    def _show_verbs(self, states: set[TurnState]) -> None:
        """Restore takes the place of the verb that has been done, so that no other moves there."""
        hidden = _DONE_BY.get(next(iter(states))) if len(states) == 1 else None
        restore, place = self.buttons[Verb.RESTORE], list(Verb).index(hidden or Verb.RESTORE)
        if self._verbs.indexOf(restore) != place:
            self._verbs.removeWidget(restore)
            self._verbs.insertWidget(place, restore)
        for verb, made in self.buttons.items():
            made.setVisible(any(states) if verb is Verb.RESTORE else verb is not hidden)
            made.setEnabled(bool(states))
            if not made.toolTip() and (action := turn_action(self._workspace, verb)):
                made.setToolTip(action.toolTip())

    def _show_finished(self) -> None:
        if work := self._offered:
            select_turns(self._workspace, work.turns)
            self._workspace.reveal_requested.emit(work.turns[0].head.index)

    def _reduce_finished(self) -> None:
        if work := self._offered:
            act_on_turns(self._workspace, work.turns, Verb.REDUCE)

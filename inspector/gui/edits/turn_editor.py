"""Keeps, reduces or drops whole turns, and says what came of it."""

from collections.abc import Callable, Sequence
from functools import partial

from inspector.analysis.turns import OutlinedTurn, named_turns, turn_outline
from inspector.engine import spared_parts, way_through, what_stays, with_turn_edit
from inspector.gui.edits.editor import Editor
from inspector.gui.edits.toast import Toast
from inspector.gui.state.workspace import Workspace
from inspector.model import Part
from inspector.model.labels import compact_number
from inspector.pruning import Choices, Plan
from inspector.pruning.choices import EditKind

_VERBS = {
    EditKind.KEEP: ("keep", "Kept"),
    EditKind.REDUCE: ("reduce", "Reduced"),
    EditKind.DROP_TURN: ("drop", "Dropped"),
}
_Offer = tuple[str, Callable[[], object] | None]


class TurnEditor:
    def __init__(self, workspace: Workspace, toast: Toast, editor: Editor) -> None:
        self._workspace, self._toast, self._editor = workspace, toast, editor

    def edit(
        self, kind: EditKind, turns: Sequence[OutlinedTurn], *, selected: Sequence[Part] = ()
    ) -> None:
        """Makes one step of undo. `selected` are messages that the user may have meant instead."""
        workspace = self._workspace
        before, earlier = workspace.budget_plan, workspace.choices
        choices = with_turn_edit(workspace.cascade, earlier, turns, kind)
        workspace.choose(choices, f"{_VERBS[kind][0]} {named_turns(turns)}")
        self._editor.once_settled(partial(self._tell, kind, turns, before, earlier, selected))

    def _tell(
        self,
        kind: EditKind,
        turns: Sequence[OutlinedTurn],
        before: Plan,
        earlier: Choices,
        selected: Sequence[Part],
    ) -> None:
        plan = self._workspace.budget_plan
        if plan.session is not before.session:
            return
        outline = turn_outline(plan.session)
        positions = [outline.position_of(turn.head.index) for turn in turns]
        whole, left = (
            compact_number(sizes[positions].sum())
            for sizes in (outline.tokens_before(plan), outline.tokens_after(plan))
        )
        done = f"{_VERBS[kind][1]} {named_turns(turns)}"
        if kind is EditKind.KEEP:
            self._toast.say(f"{done} whole, with {left} tokens. {_size_of_copy(before, plan)}")
            return
        stays = what_stays(plan.cascade, turns, kind).items()
        staying = ", ".join(f"{noun} ({compact_number(tokens)})" for noun, tokens in stays)
        sentences = (
            f"{done}: {whole} → {left} tokens.",
            _size_of_copy(before, plan),
            f"What stays: {staying}." if staying else "",
        )
        offer = self._instead(turns, earlier, selected) if selected else self._further(kind, turns)
        self._toast.say(" ".join(filter(None, sentences)), *offer)

    def _instead(
        self, turns: Sequence[OutlinedTurn], earlier: Choices, selected: Sequence[Part]
    ) -> _Offer:
        """Offers what the key does to any other messages: to delete just those, with no archive."""

        def delete() -> None:
            with self._workspace.as_one_step("drop"):
                self._workspace.choose(earlier, "drop")
                self._editor.edit(EditKind.DROP, list(selected))

        if len(selected) < sum(len(turn.parts) for turn in turns):
            return f"Drop only the prompt{'s' * (len(selected) > 1)}", delete
        further = self._further(EditKind.DROP_TURN, turns)
        return further if further[1] else ("Delete with no line or archive", delete)

    def _further(self, kind: EditKind, turns: Sequence[OutlinedTurn]) -> _Offer:
        """Offers to move the edge of the protection that held some of it back. Pins stay."""
        workspace, cascade = self._workspace, self._workspace.cascade
        held = [p for p in spared_parts(cascade, turns, kind) if p.index not in cascade.pinned]
        way = way_through(cascade, workspace.choices, held) if held else None
        if way is None or way.choices.protection == workspace.choices.protection:
            return "", None

        def go() -> None:
            with workspace.as_one_step("move the edge"):
                moved = workspace.choices.but(protection=way.choices.protection)
                workspace.choose(moved, "move the edge")
                self.edit(kind, turns)

        return f"Move the edge and {_VERBS[kind][0]} more", go


def _size_of_copy(before: Plan, plan: Plan) -> str:
    old, new = compact_number(before.tokens_after), compact_number(plan.tokens_after)
    size = f"The copy stays at {new}" if old == new else f"The copy goes from {old} to {new}"
    if not plan.met:
        return f"{size}, which is {plan.tokens_after - (plan.budget or 0):,} over budget."
    has_room = plan.budget == before.budget and plan.steps_taken and plan.budget is not None
    is_refilled = has_room and plan.cascade.manual_saving > before.cascade.manual_saving
    return f"{size}, since the budget gives the room to other turns." if is_refilled else f"{size}."

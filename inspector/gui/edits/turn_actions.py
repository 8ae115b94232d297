"""The actions on the turns that hold the selection, and on finished work."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from inspector.analysis.turns import OutlinedTurn, turn_outline
from inspector.gui.edits.editor import Editor
from inspector.gui.edits.turn_editor import TurnEditor
from inspector.gui.state.workspace import Workspace
from inspector.gui.summaries.actions import summarise_turns
from inspector.gui.turns.selection import Verb, select_turns, selected_turns, states_of
from inspector.gui.widgets.actions import ActionSpec, Menu, make_action
from inspector.pruning.choices import EditKind


def add_turn_actions(
    page: QWidget, workspace: Workspace, editor: Editor, turn_editor: TurnEditor
) -> None:
    def edit(kind: EditKind) -> Callable[[], None]:
        def run() -> None:
            workspace.settle()
            turn_editor.edit(kind, selected_turns(workspace))

        return run

    def restore() -> None:
        editor.restore([part for turn in selected_turns(workspace) for part in turn.parts])

    def has_turns() -> bool:
        return any(workspace.session.parts[index].live for index in workspace.selection)

    def has_decided() -> bool:
        return any(states_of(workspace, selected_turns(workspace)))

    verbs = {
        Verb.KEEP: ActionSpec(
            "&Keep the turn whole",
            edit(EditKind.KEEP),
            ("Shift+K",),
            hint="No stage cuts anything in the selected turns",
        ),
        Verb.REDUCE: ActionSpec(
            "&Reduce the turn to prompt and answer",
            edit(EditKind.REDUCE),
            ("Shift+R",),
            hint="Keep the prompts and answers of the selected turns, with a line for their calls",
        ),
        Verb.SUMMARISE: ActionSpec(
            "&Summarise the turn…",
            lambda: summarise_turns(page, workspace),
            ("Shift+S",),
            hint="Replace the selected turns with a summary",
        ),
        Verb.DROP: ActionSpec(
            "&Drop the turn",
            edit(EditKind.DROP_TURN),
            ("Shift+D",),
            hint="Leave the selected turns out, but for a line that says what was done",
        ),
        Verb.RESTORE: ActionSpec(
            "R&estore the turn",
            restore,
            ("Shift+E",),
            hint="Take back all that you decided about the selected turns",
            applies=has_decided,
        ),
    }
    for verb, spec in verbs.items():
        full = spec._replace(menu=Menu.TURN, applies=spec.applies or has_turns)
        make_action(page, full).setObjectName(verb.value)

    def has_finished() -> bool:
        return bool(workspace.standing.finished)

    def left_behind() -> list[OutlinedTurn]:
        found = workspace.standing.finished
        return [turn for work in found if not work.is_latest for turn in work.turns]

    def reduce_finished() -> None:
        workspace.settle()
        if turns := left_behind():
            turn_editor.edit(EditKind.REDUCE, turns)

    for spec in (
        ActionSpec("&Next turn", partial(_step, workspace, 1), ("}",)),
        ActionSpec("&Previous turn", partial(_step, workspace, -1), ("{",)),
        ActionSpec(
            "Next &finished work",
            partial(_select_next_finished, workspace),
            ("Shift+F",),
            hint="Select the next turns whose files the session has not come back to",
            applies=has_finished,
        ),
        ActionSpec(
            "Reduce &all finished work",
            reduce_finished,
            hint="Reduce every turn that looks finished, but not the latest work",
            applies=lambda: bool(left_behind()),
        ),
    ):
        make_action(page, spec._replace(menu=Menu.TURN))


def _step(workspace: Workspace, direction: int) -> None:
    """Selects the turn beside the selection, or else the one that is being read."""
    outline, selected = turn_outline(workspace.session), selected_turns(workspace)
    if selected:
        at = outline.position_of(selected[-1 if direction > 0 else 0].head.index) + direction
    else:
        at = outline.position_of(workspace.in_view.start)
    if 0 <= at < len(outline.turns):
        select_turns(workspace, [outline.turns[at]])
        workspace.reveal_requested.emit(outline.turns[at].head.index)


def _select_next_finished(workspace: Workspace) -> None:
    if found := workspace.standing.finished:
        last = max(workspace.selection, default=-1)
        turns = next((w for w in found if w.turns[0].span.start > last), found[0]).turns
        select_turns(workspace, turns)
        workspace.reveal_requested.emit(turns[0].head.index)

"""Selects whole turns, and acts on the selected ones, for any view that shows turns."""

from collections.abc import Sequence
from enum import StrEnum

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from inspector.analysis.turns import (
    OutlinedTurn,
    TurnState,
    turn_outline,
)
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.actions import Action
from inspector.model import Kind


class Verb(StrEnum):
    """What can be done to turns. Each is the `objectName` of one of the page's actions."""

    KEEP = "Keep"
    REDUCE = "Reduce"
    SUMMARISE = "Summarise"
    DROP = "Drop"
    RESTORE = "Restore"


def states_of(workspace: Workspace, turns: Sequence[OutlinedTurn]) -> set[TurnState]:
    states, outline = workspace.standing.states, turn_outline(workspace.session)
    return {states[outline.position_of(turn.head.index)] for turn in turns}


def selected_turns(workspace: Workspace) -> list[OutlinedTurn]:
    """The turns that hold a selected message which the model is sent."""
    parts = workspace.session.parts
    live = (index for index in workspace.selection if parts[index].live)
    return turn_outline(workspace.session).turns_holding(live)


def meant_turns(workspace: Workspace, *, by_prompts: bool = True) -> list[OutlinedTurn]:
    """The turns that the selection stands for, if it has all of each, or just its prompts."""
    turns, selection = selected_turns(workspace), workspace.selection

    def is_meant(turn: OutlinedTurn) -> bool:
        chosen = [part for part in turn.parts if part.index in selection]
        is_prompts = all(part.kind is Kind.USER for part in chosen)
        return len(chosen) == len(turn.parts) or (by_prompts and is_prompts)

    return turns if any(turn.prompts for turn in turns) and all(map(is_meant, turns)) else []


def select_turns(
    workspace: Workspace, turns: Sequence[OutlinedTurn], current: OutlinedTurn | None = None
) -> None:
    """Selects all their messages, with the prompt of `current`, or of the first, as the current."""
    lead = current or next(iter(turns), None)
    indices = (part.index for turn in turns for part in turn.parts)
    workspace.select(indices, lead.head.index if lead else None)


def turn_action(workspace: Workspace, verb: Verb) -> Action | None:
    """The action on the selected turns. There is none until the page is complete."""
    page = workspace.parent()
    return page.findChild(Action, verb.value) if page else None


def act_on_turns(workspace: Workspace, turns: Sequence[OutlinedTurn], verb: Verb) -> None:
    select_turns(workspace, turns)
    if action := turn_action(workspace, verb):
        action.trigger()


def show_turn_menu(
    parent: QWidget, workspace: Workspace, turn: OutlinedTurn, where: QPoint
) -> None:
    """Offers the verbs for the selected turns, or for this one if it is not among them."""
    if turn.number not in (each.number for each in selected_turns(workspace)):
        select_turns(workspace, [turn])
    menu = QMenu(parent, toolTipsVisible=True)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.addActions([action for verb in Verb if (action := turn_action(workspace, verb))])
    menu.popup(where)

"""A session as its user thinks of it: numbered turns, with what a plan leaves of each."""

from inspector.analysis.turns.finished import Reducible, finished_work, worth_reducing
from inspector.analysis.turns.outline import OutlinedTurn, TurnOutline, named_turns, turn_outline
from inspector.analysis.turns.states import TurnState, turn_states

__all__ = [
    "OutlinedTurn",
    "Reducible",
    "TurnOutline",
    "TurnState",
    "finished_work",
    "named_turns",
    "turn_outline",
    "turn_states",
    "worth_reducing",
]

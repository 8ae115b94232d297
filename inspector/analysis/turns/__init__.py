"""A session as its user thinks of it: numbered turns, with what a plan leaves of each."""

from inspector.analysis.turns.finished import FinishedWork, reducible_tokens, worth_reducing
from inspector.analysis.turns.outline import OutlinedTurn, TurnOutline, turn_outline
from inspector.analysis.turns.states import TurnState, turn_states

__all__ = [
    "FinishedWork",
    "OutlinedTurn",
    "TurnOutline",
    "TurnState",
    "reducible_tokens",
    "turn_outline",
    "turn_states",
    "worth_reducing",
]

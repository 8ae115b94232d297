"""A session as its user thinks of it: numbered turns, with what a plan leaves of each."""

from inspector.analysis.turns.outline import OutlinedTurn, TurnOutline, turn_outline

__all__ = ["OutlinedTurn", "TurnOutline", "turn_outline"]

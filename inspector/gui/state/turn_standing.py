"""What the user has decided about the turns, and which of them look finished."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from inspector.analysis.turns import Reducible, TurnState, turn_states, worth_reducing
from inspector.engine import Derived
from inspector.pruning import Cascade


class TurnStanding(NamedTuple):
    states: list[TurnState]
    """By position in the outline."""
    finished: list[Reducible]


_standings: WeakKeyDictionary[Cascade, TurnStanding] = WeakKeyDictionary()


def standing_in(derived: Derived, *, is_estimate: bool) -> TurnStanding:
    """Works the standing out once for each cascade. An estimate has no finished work."""
    if (cascade := derived.cascade) not in _standings:
        states = turn_states(cascade.weights.session, derived.asked)
        finished = [] if is_estimate else worth_reducing(cascade, states)
        _standings[cascade] = TurnStanding(states, finished)
    return _standings[cascade]

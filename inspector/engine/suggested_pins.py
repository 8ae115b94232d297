"""Accepts the suggested pins, for `prune --pin-suggested` and the window's "Pin all"."""

from inspector.analysis.losses.remains import Remains
from inspector.analysis.losses.suggestions import pins_in_order, possible_pins, suggested_pins
from inspector.engine.derived import Derived, derive
from inspector.engine.opened_file import OpenedFile
from inspector.pruning.plan import plan_for

_ROUNDS = 3


def with_suggested_pins(opened: OpenedFile, derived: Derived) -> Derived:
    """Pins take room, so the cut goes further and may reach what was safe: it looks again.

    The last round pins all that could ever be suggested, which leaves nothing to reach.
    """
    own, budget, accepted = derived.choices.pins, derived.choices.budget, []
    for round_ in range(1, _ROUNDS + 1):
        plan = plan_for(derived.cascade, budget)
        if not (found := suggested_pins(plan)):
            break
        accepted += possible_pins(Remains(plan)) if round_ == _ROUNDS else found
        pins = tuple(dict.fromkeys((*own, *pins_in_order(accepted))))
        derived = derive(opened, derived.choices.but(pins=pins), derived, only_for=budget)
    return derived

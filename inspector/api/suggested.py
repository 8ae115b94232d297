"""Accepts the suggested pins, for `prune --pin-suggested`."""

from inspector.analysis.losses.lost import Lost
from inspector.analysis.suggestions import pins_in_order, possible_pins, suggested_pins
from inspector.deriving import Derived, derive
from inspector.opening import OpenedFile
from inspector.pruning.manual import is_deletion
from inspector.pruning.plan import Plan, plan_for

_ROUNDS = 3


def with_suggested_pins(opened: OpenedFile, derived: Derived) -> Derived:
    """Pins take room, so the cut goes further and may reach what was safe: it looks again.

    The last round pins all that could ever be suggested, which leaves nothing to reach.
    """
    own, budget, accepted = derived.choices.pins, derived.choices.budget, []
    for round_ in range(1, _ROUNDS + 1):
        plan = plan_for(derived.cascade, budget)
        if not (found := _undeleted(plan, suggested_pins(plan))):
            break
        accepted += _undeleted(plan, possible_pins(plan.session)) if round_ == _ROUNDS else found
        pins = tuple(dict.fromkeys((*own, *pins_in_order(accepted))))
        derived = derive(opened, derived.choices.but(pins=pins), derived, only_for=budget)
    return derived


def _undeleted(plan: Plan, suggestions: list[Lost]) -> list[Lost]:
    """A pin would bring back what the user deleted by hand."""
    deleted = {cut.part for cut in plan.cuts if is_deletion(cut)}
    return [lost for lost in suggestions if lost.part.index not in deleted]

"""Everything that has to happen, off the window's thread, before a session can be shown."""

from dataclasses import dataclass, replace

from inspector.engine.derived import Derived, derive, uncut
from inspector.engine.opened_file import OpenedFile, open_file
from inspector.engine.warm_up import weigh_for_pruning
from inspector.errors import InspectorError
from inspector.gui.state.interpreter import uncollected
from inspector.gui.state.origin import Place
from inspector.model.progress import Progress
from inspector.pruning.note.findings import findings_of
from inspector.pruning.note.pin_entries import with_carried_pins
from inspector.pruning.plan import plan_for
from inspector.pruning.presets import MODERATE
from inspector.pruning.session_choices import Choices
from inspector.store.saved_choices import saved_choices
from inspector.tokens.weights import estimate

# Less text is counted too quickly for an estimate to be more than a flicker.
LEAST_ESTIMATED_TOKENS = 200_000


@dataclass(frozen=True, slots=True)
class Loaded:
    place: Place
    opened: OpenedFile
    choices: Choices
    derived: Derived
    warnings: tuple[str, ...]
    is_estimate: bool = True
    """The sizes go by the length of the texts, and no cut is planned yet."""


def load(place: Place, progress: Progress) -> Loaded:
    path, options = place.path, place.options
    place.fetch(progress)
    with uncollected():
        opened = open_file(path, options, progress, estimate)
    saved, warnings = None, []
    try:
        saved = saved_choices(path, options.conversation)
    except InspectorError as error:
        warnings.append(f"{error} That file is kept as it is.")
    choices = with_carried_pins(opened.weights.session, saved or MODERATE.choices)
    loaded = Loaded(place, opened, choices, uncut(opened, choices), tuple(warnings))
    # An estimate would show the text as it was before a redaction or a repair.
    if choices.redactions or choices.repairs or opened.weights.total < LEAST_ESTIMATED_TOKENS:
        return refine(loaded, progress)
    return loaded


def refine(loaded: Loaded, progress: Progress) -> Loaded:
    weights = weigh_for_pruning(loaded.opened.weights.session, progress)
    opened = replace(loaded.opened, weights=weights)
    derived = derive_to_show(opened, loaded.choices, None, progress)
    return replace(loaded, opened=opened, derived=derived, is_estimate=False)


def derive_to_show(
    opened: OpenedFile, choices: Choices, earlier: Derived | None, progress: Progress
) -> Derived:
    """Also fills the caches that the window's thread would otherwise have to."""
    derived = derive(opened, choices, earlier, progress)
    cascade = derived.cascade
    findings_of(cascade.weights.session)
    plan = plan_for(cascade, choices.budget)
    _ = plan.tokens_in_place, plan.ledger, cascade.cuts_by_part
    return derived

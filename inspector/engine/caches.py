"""Fills the caches of the stages and the plan ahead of need, and frees them afterwards."""

from collections.abc import Iterator
from itertools import chain

from inspector.engine.derived import Derived
from inspector.model.part import OUTPUT_KINDS
from inspector.model.progress import Progress, no_progress
from inspector.model.session import Session
from inspector.pruning.need.evidence import forget_needs, remembered_signs
from inspector.pruning.note.findings import findings_of
from inspector.pruning.note.name_index import WITHOUT_NAMES, index_of
from inspector.pruning.plan import plan_for
from inspector.pruning.stages.noise.repeats import windows_of
from inspector.pruning.text.cache import forget_texts, per_text
from inspector.pruning.text.lines import unnumbering, without_gutters
from inspector.pruning.text.name_table import table_of
from inspector.tokens.weights import Scales, Weights, counting_scales, weigh_on


def weigh_for_pruning(session: Session, progress: Progress = no_progress) -> Weights:
    """Gives what `weigh` gives, and fills caches that `run_cascade` would otherwise have to."""
    scales = counting_scales(session)
    texts = chain((part.text for part in session.live), _without_gutters(scales, session))
    scales.count_ahead(texts, progress, meanwhile=_reading(scales, session))
    return weigh_on(scales, session)


def fill_for_showing(derived: Derived) -> Derived:
    """Fills the caches that the window's thread would otherwise have to."""
    cascade = derived.cascade
    findings_of(cascade.weights.session)
    plan = plan_for(cascade, derived.asked.budget)
    _ = plan.tokens_in_place, plan.ledger, cascade.cuts_by_part
    return derived


def free_workings(weights: Weights) -> None:
    """Frees what the stages have cached, for a caller that runs no further cascade."""
    # The names of each text are filed under its form without gutters.
    forget_texts(weights.scales, but=without_gutters)
    table_of(weights.scales).finder.clear()
    forget_needs(weights)


def _without_gutters(scales: Scales, session: Session) -> Iterator[str]:
    """Each output as the first stage is likely to leave it."""
    for part in session.live:
        if part.kind in OUTPUT_KINDS:
            unnumber = unnumbering(part.tool)
            yield per_text(scales, unnumber)(part.text) if unnumber else part.text


def _reading(scales: Scales, session: Session) -> Iterator[object]:
    """All that needs no count, in steps between which the work can be cancelled."""
    table = table_of(scales)
    for part in session.live:
        yield part.digest
        if part.kind not in WITHOUT_NAMES:
            yield table.numbers_in(part.kind, part.text)
    yield remembered_signs(scales, session, len(session.parts))
    yield index_of(scales, session)
    for text in _without_gutters(scales, session):
        yield windows_of(scales, text)
    yield findings_of(session)

"""Does the cascade's reading while other cores count the tokens."""

from collections.abc import Iterator
from itertools import chain

from inspector.model.part import OUTPUT_KINDS
from inspector.model.progress import Progress, no_progress
from inspector.model.session import Session
from inspector.pruning.need.evidence import remembered_signs
from inspector.pruning.note.findings import findings_of
from inspector.pruning.note.name_index import WITHOUT_NAMES, index_of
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


def free_workings(weights: Weights) -> None:
    """For a caller that runs no further cascade, and has better use for the memory."""
    # The names of each text are filed under its form without gutters.
    forget_texts(weights.scales, but=without_gutters)
    table_of(weights.scales).finder.clear()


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

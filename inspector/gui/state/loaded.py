"""Opens a session off the window's thread, as far as is needed to show it."""

from dataclasses import dataclass

from inspector.analysis.usage import Composition
from inspector.engine import Derived, OpenSession, Start, settings_for
from inspector.errors import InspectorError
from inspector.gui.state.columns import columns_of
from inspector.gui.state.interpreter import uncollected
from inspector.gui.state.place import Place
from inspector.gui.state.turn_standing import standing_in
from inspector.live.monitor import Followed, follow
from inspector.model import Progress
from inspector.store.window_settings import Preferences, usable_settings


@dataclass(frozen=True, slots=True)
class Loaded:
    place: Place
    engine: OpenSession
    warnings: tuple[str, ...]
    followed: Followed | None = None


def load(place: Place, progress: Progress) -> Loaded:
    """Reads the session. A large one is left as an estimate, which its workspace refines."""
    place.fetch(progress)
    with uncollected():
        engine = OpenSession.at_first_sight(place.path, place.options, progress, _start())
    followed = follow(engine.opened, is_export=bool(place.export_arguments))
    engine.batch_preview = followed.next_batch if followed else None
    if not engine.is_worth_estimating:
        engine.take(engine.derivation()(progress))
    ready_to_show(engine.derived, is_estimate=engine.is_estimate)
    _ = engine.plan
    return Loaded(place, engine, tuple(engine.opening_remarks()), followed)


def ready_to_show(derived: Derived, *, is_estimate: bool = False) -> Derived:
    """Works out what the views remember, since each walk would stall the window's thread."""
    weights = derived.cascade.weights
    _ = weights.session.layers, columns_of(weights.session), Composition(weights)
    standing_in(derived, is_estimate=is_estimate)
    return derived


def _start() -> Start:
    """Starts from the preset that the user chose last, unless that has been deleted."""
    try:
        return Start(settings_for(None, usable_settings(Preferences).preset or None, None, None))
    except InspectorError:
        return Start()

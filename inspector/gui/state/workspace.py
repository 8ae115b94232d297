"""The window's side of an open session: its signals, its background work and its selection."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from inspector.engine import Derivation, Derived, OpenedFile
from inspector.errors import InspectorError
from inspector.gui.state.link import Link
from inspector.gui.state.loaded import Loaded, ready_to_show
from inspector.gui.state.same_part import same_part
from inspector.gui.state.turn_standing import TurnStanding, standing_in
from inspector.gui.state.worker import Worker, close_workers
from inspector.model import Part, Session
from inspector.pruning import Cascade, Choices, Round, plan_after
from inspector.pruning.choices import (
    Passage,
    Pin,
    held_parts,
    with_pin,
    without_pins,
)
from inspector.tokens.weights import Weights

_SAVE_DELAY_MS = 300
_WATCH_MS = 500


class Workspace(QObject):
    choices_changed = Signal()
    undo_changed = Signal()
    plan_changed = Signal()
    session_changed = Signal()
    selection_changed = Signal()
    passage_changed = Signal()
    history_toggled = Signal()
    reveal_requested = Signal(int)
    in_view_changed = Signal()
    scroll_requested = Signal(int)
    """Asks the conversation to scroll to a part, and leaves the selection alone."""
    problem = Signal(str)
    counting_progressed = Signal(str, float)
    counted = Signal()
    """The estimate has given way to exact sizes and a plan."""
    counting_failed = Signal(object)

    def __init__(self, loaded: Loaded) -> None:
        super().__init__()
        self.engine = loaded.engine
        """Read it freely, but change it only through the workspace, which sends the signals."""
        self.link = Link(loaded, self)
        self.link.preview_switched.connect(self._switch_preview)
        self.pinned = self.cascade.pinned
        self.budget_plan = self.plan = self.engine.plan
        """`plan` is what is shown. It differs from `budget_plan` while a stage is previewed."""
        self.previewed: int | None = None
        """A position in the cascade's rounds."""
        self.selection: frozenset[int] = frozenset()
        self.current: int | None = None
        self.passage: Passage | None = None
        """The text that is selected within the current message."""
        self.in_view = range(0)
        """The indices of the parts that the conversation has on screen; none while it is hidden."""
        self.shows_history = False
        self._cascade_choices, self._cascade_preview = self.choices, self.engine.batch_preview
        """What the running work, or else the last, was started for."""
        self._wants_suggested_pins = False
        self._worker = Worker(self)
        self._worker.progressed.connect(self._report_counting)
        self._error: InspectorError | None = None
        self._saver = QTimer(self, singleShot=True)
        self._saver.timeout.connect(self._save)
        # A watcher loses a file that is replaced, and cannot wait for a folder that is not there.
        self._watch = QTimer(self, interval=_WATCH_MS)
        self._watch.timeout.connect(self.take_outside_changes)
        self._watch.start()

    @property
    def opened(self) -> OpenedFile:
        return self.engine.opened

    @property
    def derived(self) -> Derived:
        return self.engine.derived

    @property
    def choices(self) -> Choices:
        return self.engine.choices

    @property
    def settings(self) -> Choices:
        """The choices as the preview follows them. For a batch, they have the policy's settings."""
        return self.engine.settings

    @property
    def path(self) -> Path:
        return self.opened.path

    @property
    def cascade(self) -> Cascade:
        return self.derived.cascade

    @property
    def weights(self) -> Weights:
        return self.cascade.weights

    @property
    def session(self) -> Session:
        return self.weights.session

    @property
    def is_settled(self) -> bool:
        """Whether the plan reflects the choices."""
        return not (self._worker.is_busy or self._error or self.is_estimate)

    @property
    def is_estimate(self) -> bool:
        return self.engine.is_estimate

    @property
    def standing(self) -> TurnStanding:
        return standing_in(self.derived, is_estimate=self.is_estimate)

    @property
    def previewed_round(self) -> Round | None:
        return None if self.previewed is None else self.cascade.rounds[self.previewed]

    @property
    def shown_parts(self) -> tuple[Part, ...]:
        return self.session.parts if self.shows_history else self.session.live

    @property
    def selected_parts(self) -> list[Part]:
        return [self.session.parts[index] for index in sorted(self.selection)]

    def choose(self, choices: Choices, name: str, *, dragging: bool | None = None) -> None:
        """Takes new choices as one step of undo; `dragging` is as in `OpenSession.choose`."""
        with self._following_choices():
            self.engine.choose(choices, name, dragging=dragging)

    def adjust(self, choices: Choices, name: str, *, dragging: bool | None = None) -> None:
        """As `choose`, for a setting. That has no say in a batch, so an export is previewed."""
        self.choose(choices, name, dragging=dragging)
        self.link.show_batch(False)

    def undo(self) -> None:
        with self._following_choices():
            self.engine.undo()

    def redo(self) -> None:
        with self._following_choices():
            self.engine.redo()

    @contextmanager
    def as_one_step(self, name: str) -> Iterator[None]:
        """Makes one step of undo of all that is chosen meanwhile."""
        with self.engine.undo_history.as_one_step(name):
            yield
        self.undo_changed.emit()

    def take_outside_changes(self) -> None:
        """Shows what another process has saved for this session."""
        # Choices that cannot be read are reported on opening and on saving.
        with self._following_choices(), suppress(InspectorError):
            self.engine.take_outside_changes()

    def change_pins(self, added: Sequence[Pin], removed: Sequence[Pin], name: str) -> None:
        """Adds and removes pins, the project's standing ones included."""
        try:
            with self._following_choices():
                self.engine.change_pins(added, removed, name)
        except InspectorError as error:
            self.problem.emit(f"The project's pins were not changed. {error}")

    def pin_suggested(self) -> None:
        """Starts to pin all that is suggested, once any running work is over."""
        self._wants_suggested_pins = True
        if self._error and not self.is_estimate:
            self._start_cascade()
        self._pin_if_wanted()

    def pin(self, parts: Iterable[Part]) -> None:
        self.choose(self.choices.but(pins=with_pin(self.session, self.choices.pins, parts)), "pin")

    def unpin(self, parts: Iterable[Part]) -> None:
        pins = without_pins(self.session, self.choices.pins, parts)
        self.choose(self.choices.but(pins=pins), "unpin")

    def move_pin(self, held: Iterable[Part], onto: Iterable[Part]) -> None:
        pins = with_pin(self.session, without_pins(self.session, self.choices.pins, held), onto)
        self.choose(self.choices.but(pins=pins), "move pin")

    def toggle_pin(self) -> None:
        parts = self.selected_parts
        (self.unpin if all(part.index in self.pinned for part in parts) else self.pin)(parts)

    def preview(self, round_position: int | None) -> None:
        if round_position != self.previewed:
            self.previewed = round_position
            self._replan()

    def select(self, indices: Iterable[int], current: int | None = None) -> None:
        selection = frozenset(indices)
        current = min(selection, default=None) if current is None else current
        if (selection, current) != (self.selection, self.current):
            self.selection, self.current = selection, current
            self.select_passage(None)
            self.selection_changed.emit()

    def select_passage(self, passage: Passage | None) -> None:
        if passage != self.passage:
            self.passage = passage
            self.passage_changed.emit()

    def set_in_view(self, indices: range) -> None:
        if indices != self.in_view:
            self.in_view = indices
            self.in_view_changed.emit()

    def go_to_passage(self, passage: Passage) -> None:
        self.go_to(passage.part.index)
        self.select_passage(passage)

    def go_to(self, index: int) -> None:
        if not self.session.parts[index].live:
            self.show_history(True)
        self.select([index])
        self.reveal_requested.emit(index)

    def go_to_same(self, part: Part) -> None:
        """Finds a part that may come from before a repair, or failing that its neighbourhood."""
        parts = self.session.parts
        near = parts[min(part.index, len(parts) - 1)]
        self.go_to(
            (near if near is part else self.session.live_by_digest.get(part.digest, near)).index
        )

    def show_history(self, shown: bool) -> None:
        if shown != self.shows_history:
            self.shows_history = shown
            self.select(part.index for part in self.selected_parts if shown or part.live)
            self.history_toggled.emit()

    def settle(self) -> None:
        """Returns once the plan is up to date."""
        if self._error and not self.is_estimate:
            self._start_cascade()
        self.count()
        self._worker.wait("Bringing the plan up to date")
        if self._error:
            raise self._error

    def count(self) -> None:
        """Starts to refine an estimate. Choices made meanwhile are taken up afterwards."""
        if self.is_estimate and not self._worker.is_busy:
            self._cascade_choices = self.choices
            self._start(self.engine.derivation(), self._take_counts)

    def take_file(self, opened: OpenedFile) -> None:
        """Takes the same file, read again. The choices, their history and the selection stay."""
        self.engine.take_file(opened)
        # A batch is recorded before its agent writes it, and must never pass for a compaction.
        self.link.poll()
        self._start_cascade()

    def derive_again(self) -> None:
        """Runs the cascade after a change outside the choices, such as of the archive's switch."""
        self._start_cascade()

    def close(self) -> None:
        self._watch.stop()
        self.link.stop()
        # Saving may take in another's change, and start work for it.
        self.save_now()
        self._saver.stop()
        close_workers(self)

    def save_now(self) -> None:
        if self._saver.isActive():
            self._saver.stop()
            self._save()

    @contextmanager
    def _following_choices(self) -> Iterator[None]:
        earlier = self.choices
        yield
        if self.choices is not earlier:
            self._follow(earlier)

    def _follow(self, earlier: Choices) -> None:
        choices = self.choices
        if choices.pins != earlier.pins:
            self.pinned = held_parts(self.session, choices.pins)
        if choices.budget != earlier.budget:
            self.previewed = None
        if not choices.same_cascade(self._cascade_choices):
            self._start_cascade()
        self._announce_choices(is_budget=choices.same_cascade(earlier))
        self._replan()

    def _switch_preview(self) -> None:
        self.previewed = None
        self._start_cascade()
        self._replan()

    def _announce_choices(self, *, is_budget: bool = False) -> None:
        # A connected agent may prune at any moment.
        self._saver.start(0 if self.link.binds and not is_budget else _SAVE_DELAY_MS)
        self.choices_changed.emit()
        self.undo_changed.emit()

    def _start_cascade(self) -> None:
        if not self.is_estimate:
            self._cascade_choices = self.choices
            self._start(self.engine.derivation(), self._take)

    def _pin_if_wanted(self) -> None:
        if self._wants_suggested_pins and self.is_settled:
            self._start(self.engine.pinning_suggested(), partial(self._take_pins, self.choices))

    def _start(self, work: Derivation, take: Callable[[Derived], None]) -> None:
        self._error, self._cascade_preview = None, self.engine.batch_preview
        self._worker.start(lambda progress: ready_to_show(work(progress)), take, self._report)

    def _report_counting(self, step: str, share: float) -> None:
        if self.is_estimate:
            self.counting_progressed.emit(step, share)

    def _take_counts(self, derived: Derived) -> None:
        self._take(derived)
        self.counted.emit()

    def _take_pins(self, basis: Choices, derived: Derived) -> None:
        if self.choices is not basis:
            # The budget has moved, and with it what is at risk.
            self._pin_if_wanted()
            return
        self._wants_suggested_pins, self._cascade_choices = False, derived.asked
        is_changed = self.engine.choose(derived.asked, "pin all suggested")
        self._take(derived)
        if is_changed:
            self._announce_choices()

    def _take(self, derived: Derived) -> None:
        earlier, is_new_session = self.session, derived.cascade.weights is not self.weights
        if _outline_of(derived.cascade) != _outline_of(self.cascade):
            self.previewed = None
        self.engine.take(derived)
        self.pinned = derived.cascade.pinned
        is_other_preview = self._cascade_preview != self.engine.batch_preview
        if is_other_preview or not self.choices.same_cascade(self._cascade_choices):
            self.pinned = held_parts(self.session, self.choices.pins)
            self._start_cascade()
        if is_new_session:
            self._carry_selection(earlier)
        self._replan()
        if is_new_session:
            self.session_changed.emit()
            self.selection_changed.emit()
            self.passage_changed.emit()
        self._pin_if_wanted()

    def _carry_selection(self, earlier: Session) -> None:
        """Finds the selection again, since a repair or the file's growth can renumber the parts."""
        found = ((index, same_part(self.session, earlier.parts[index])) for index in self.selection)
        same = {index: part for index, part in found if part and (part.live or self.shows_history)}
        self.selection = frozenset(part.index for part in same.values())
        if self.current is not None and self.current >= 0:
            current = same.get(self.current)
            self.current = current.index if current else min(self.selection, default=None)
        if self.passage:
            holder = same.get(self.passage.part.index)
            is_intact = holder and holder.text == self.passage.part.text
            self.passage = self.passage._replace(part=holder) if holder and is_intact else None

    def _replan(self) -> None:
        self.budget_plan = self.engine.plan
        round_ = self.previewed_round
        self.plan = (
            plan_after(self.cascade, round_, self.budget_plan.budget)
            if round_
            else self.budget_plan
        )
        self.plan_changed.emit()

    def _save(self) -> None:
        try:
            with self._following_choices():
                self.engine.save()
        except InspectorError as error:
            self.problem.emit(f"Your choices are not being saved. {error}")

    def _report(self, error: InspectorError) -> None:
        self._error, self._wants_suggested_pins = error, False
        self.problem.emit(str(error))
        if self.is_estimate:
            self.counting_failed.emit(error)


def _outline_of(cascade: Cascade) -> list[object]:
    return [(round_.in_pass, round_.stage.name) for round_ in cascade.rounds]

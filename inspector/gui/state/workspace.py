"""One open session: the choices made about it, the plan that follows, and what is selected."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoStack

from inspector.engine.derived import Derived
from inspector.engine.opened_file import OpenedFile
from inspector.engine.redaction.anchor_moves import without_values
from inspector.errors import InspectorError
from inspector.gui.state.loaded import Loaded, derive_to_show, refine
from inspector.gui.state.undo import Choose
from inspector.gui.state.worker import (
    Worker,
    close_workers,
)
from inspector.model.part import Part
from inspector.model.progress import Progress
from inspector.model.session import Session
from inspector.pruning.cascade import Cascade, Round
from inspector.pruning.choices.anchors import Passage, anchor_on, find_part
from inspector.pruning.choices.pins import held_parts, with_pin, without_pins
from inspector.pruning.plan import plan_after, plan_for
from inspector.pruning.session_choices import Choices
from inspector.store.saved_choices import save_choices
from inspector.tokens.weights import Weights

_SAVE_DELAY_MS = 300


class Workspace(QObject):
    choices_changed = Signal()
    plan_changed = Signal()
    session_changed = Signal()
    selection_changed = Signal()
    passage_changed = Signal()
    history_toggled = Signal()
    reveal_requested = Signal(int)
    problem = Signal(str)
    counting_progressed = Signal(str, float)
    counted = Signal()
    """The estimate has given way to exact sizes and a plan."""
    counting_failed = Signal(object)

    def __init__(self, loaded: Loaded) -> None:
        super().__init__()
        self.opened, self.derived = loaded.opened, loaded.derived
        self.choices = choices = loaded.choices
        self.pinned = self.cascade.pinned
        self.budget_plan = self.plan = plan_for(self.cascade, choices.budget)
        """`plan` is what is shown. It differs from `budget_plan` while a stage is previewed."""
        self.previewed: int | None = None
        """A position in the cascade's rounds."""
        self.selection: frozenset[int] = frozenset()
        self.current: int | None = None
        self.passage: Passage | None = None
        """The text that is selected within the current message."""
        self.shows_history = False
        self.undo_stack = QUndoStack(self)
        self._cascade_choices = choices
        self._newest = self.opened
        """The file as last read, which `opened` becomes once its cascade is ready."""
        self._worker = Worker(self)
        self._worker.progressed.connect(self._report_counting)
        self._error: InspectorError | None = None
        self._estimate = loaded if loaded.is_estimate else None
        self._saver = QTimer(self, singleShot=True, interval=_SAVE_DELAY_MS)
        self._saver.timeout.connect(self._save)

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
        """The plan reflects the choices."""
        return not (self._worker.is_busy or self._error or self._estimate)

    @property
    def is_estimate(self) -> bool:
        return self._estimate is not None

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
        """Pass `dragging` for a control that sends a stream of values, so they undo as one."""
        choices = without_values(choices, self.derived.redacted)
        if choices != self.choices:
            self.undo_stack.push(Choose(self.apply, self.choices, choices, name, dragging))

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
        if self._error and not self._estimate:
            self._start_cascade()
        self.count()
        self._worker.wait("Bringing the plan up to date")
        if self._error:
            raise self._error

    def count(self) -> None:
        """Starts to refine an estimate. Choices made meanwhile are taken up afterwards."""
        if self._estimate and not self._worker.is_busy:
            self._start(partial(refine, self._estimate), self._take_counts)

    def take_file(self, opened: OpenedFile) -> None:
        """The same file, read again. The choices, their history and the selection stay."""
        self._newest = opened
        self._start_cascade()

    def derive_again(self) -> None:
        """For when something outside the choices has changed, such as the archive's switch."""
        self._start_cascade()

    def close(self) -> None:
        close_workers(self)
        self.save_now()

    def save_now(self) -> None:
        if self._saver.isActive():
            self._saver.stop()
            self._save()

    def apply(self, choices: Choices) -> None:
        """Only the undo stack calls this."""
        earlier, self.choices = self.choices, choices
        if choices.pins != earlier.pins:
            self.pinned = held_parts(self.session, choices.pins)
        if choices.budget != earlier.budget:
            self.previewed = None
        if not choices.same_cascade(self._cascade_choices):
            self._start_cascade()
        self._saver.start()
        self.choices_changed.emit()
        self._replan()

    @property
    def _reusable(self) -> Derived | None:
        return self.derived if self._newest is self.opened else None

    def _start_cascade(self) -> None:
        if not self._estimate:
            self._cascade_choices = self.choices
            work = partial(derive_to_show, self._newest, self.choices, self._reusable)
            self._start(work, self._take)

    def _start(self, work: Callable[[Progress], object], take: Callable[[Any], None]) -> None:
        self._error = None
        self._worker.start(work, take, self._report)

    def _report_counting(self, step: str, share: float) -> None:
        if self._estimate:
            self.counting_progressed.emit(step, share)

    def _take_counts(self, loaded: Loaded) -> None:
        self._newest, self._estimate = loaded.opened, None
        self._take(loaded.derived)
        self.counted.emit()

    def _take(self, derived: Derived) -> None:
        earlier, is_new_session = self.session, derived.cascade.weights is not self.weights
        if _outline_of(derived.cascade) != _outline_of(self.cascade):
            self.previewed = None
        self.opened, self.derived = self._newest, derived
        self.pinned = derived.cascade.pinned
        if not self.choices.same_cascade(self._cascade_choices):
            self.pinned = held_parts(self.session, self.choices.pins)
            self._start_cascade()
        if is_new_session:
            self._carry_selection(earlier)
        self._replan()
        if is_new_session:
            self.session_changed.emit()
            self.selection_changed.emit()
            self.passage_changed.emit()

    def _carry_selection(self, earlier: Session) -> None:
        """A repair renumbers the parts, and so can a file's growth."""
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
        self.budget_plan = plan_for(self.cascade, self.choices.budget)
        round_ = self.previewed_round
        self.plan = (
            plan_after(self.cascade, round_, self.budget_plan.budget)
            if round_
            else self.budget_plan
        )
        self.plan_changed.emit()

    def _save(self) -> None:
        try:
            save_choices(self.path, self.choices, self.opened.options.conversation)
        except InspectorError as error:
            self.problem.emit(f"Your choices are not being saved. {error}")

    def _report(self, error: InspectorError) -> None:
        self._error = error
        self.problem.emit(str(error))
        if self._estimate:
            self.counting_failed.emit(error)


def same_part(session: Session, part: Part) -> Part | None:
    """For a part of the session as it was before a repair, a redaction or more of its file."""
    in_place = session.parts[part.index] if part.index < len(session.parts) else None
    if in_place and (in_place.id, in_place.kind) != (part.id, part.kind):
        in_place = None
    if in_place and in_place.text == part.text:
        return in_place
    return find_part(session, anchor_on(part)) or in_place


def _outline_of(cascade: Cascade) -> list[object]:
    return [(round_.in_pass, round_.stage.name) for round_ in cascade.rounds]

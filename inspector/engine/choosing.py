"""A session's choices, kept in step with undo and with what other processes save."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

from inspector.engine.opened_file import OpenedFile
from inspector.engine.persistence import ChoiceStore, with_standing
from inspector.engine.starting_choices import Start, starting_choices, with_carried_pins
from inspector.engine.undo import UndoHistory
from inspector.pruning.choices.edits import by_content_if_veto
from inspector.pruning.choices.pins import Pin, PinOrigin
from inspector.pruning.session_choices import Choices
from inspector.store.merge import merged
from inspector.store.saved_choices import read_choices, write_choices


class Choosing(ABC):
    """The half of an open session that holds the choices. Nothing here runs a stage."""

    def __init__(self, opened: OpenedFile, start: Start) -> None:
        self.opened = opened
        self.undo_history = UndoHistory()
        self._store = ChoiceStore(opened)
        self._begun = starting_choices(opened, start, self._store)
        self.saved = self._begun.saved
        self.choices = with_standing(self._begun.choices, _standing_in(self._begun.choices))
        self._in_store = self.choices
        """The choices as the store last held them. What differs from these is still unsaved."""

    @abstractmethod
    def _without_redacted(self, choices: Choices) -> Choices:
        """The choices with the redacted values taken out of all that was typed."""

    def choose(self, choices: Choices, name: str, *, dragging: bool | None = None) -> bool:
        """Takes new choices as one step of undo, and says whether they differ.

        Pass `dragging` for a control that sends a stream of values, so that they undo as one.
        """
        choices = with_standing(self._without_redacted(choices), self.standing_pins)
        if choices == self.choices:
            return False
        self.undo_history.record(name, self.choices, choices, dragging)
        self.choices = choices
        return True

    def undo(self) -> None:
        self.choices = self.undo_history.undo() or self.choices

    def redo(self) -> None:
        self.choices = self.undo_history.redo() or self.choices

    def save(self) -> None:
        """Stores what has been chosen here, on top of what other processes have saved meanwhile."""
        if self.choices == self._in_store:
            return

        def update(saved: Choices | None) -> Choices:
            theirs = self._completed(saved, self.standing_pins) if saved else self._in_store
            return merged(self._in_store, self.choices, theirs)

        stored = self._completed(self._store.change(update), self.standing_pins)
        self._in_store = self.choices
        self._take_stored(stored)

    def take_outside_changes(self) -> bool:
        """Takes in what another process has saved, and says whether the choices changed.

        It is quick when there is nothing, and what is unsaved here stays.
        """
        if not self._store.may_have_changed():
            return False
        saved = self._store.own() or self._in_store
        return self._take_stored(self._completed(saved, self._store.standing()))

    def _take_stored(self, stored: Choices) -> bool:
        """Another's change is no step of undo, so it goes into every step instead."""
        earlier, choices = self.choices, merged(self._in_store, self.choices, stored)
        choices, self._in_store = with_standing(choices, _standing_in(stored)), stored
        if choices != earlier:
            self.undo_history.rewrite(partial(merged, earlier, choices))
            self.choices = choices
        return choices != earlier

    def _completed(self, saved: Choices, standing: tuple[Pin, ...]) -> Choices:
        return with_standing(self._with_carried(with_standing(saved, standing)), standing)

    def save_for_compaction(self, note_digest: str | None) -> None:
        """Saves what the choices need to outlast a batch in the agent, which gains this note.

        The note holds no pin but the present ones. The next opening would else take them over
        from it, even those removed meanwhile. And an agent may give what it keeps new ids.
        """
        own = self.saved.own or Choices()
        carried = [pin for pin in self._without_redacted(self.choices).pins if pin not in own.pins]

        def update(saved: Choices) -> Choices:
            return saved.but(
                pins=tuple(dict.fromkeys((*saved.pins, *carried))),
                edits=tuple(dict.fromkeys(map(by_content_if_veto, saved.edits))),
                carried_from=note_digest or saved.carried_from,
            )

        if self.choices.pins or own.edits:
            self._store.amend(update)

    @property
    def project(self) -> str | None:
        """The folder whose standing pins hold here; None if the session has none."""
        return self._store.project

    @property
    def standing_pins(self) -> tuple[Pin, ...]:
        """The project's pins. They are among the choices, but only `change_pins` changes them."""
        return _standing_in(self.choices)

    def change_pins(self, added: Sequence[Pin], removed: Sequence[Pin], name: str = "pin") -> None:
        """Adds and removes pins of any origin. Within the session, new ones take the old's places.

        A change to the standing pins is saved at once, and is no step of undo.
        """
        standing = [[pin for pin in pins if pin.is_standing] for pins in (added, removed)]
        if any(standing):
            self._take_stored(with_standing(self._in_store, self._store.change_standing(*standing)))
        successors = dict(zip(removed, added, strict=False))
        kept = (successors.get(p) if p in removed else p for p in self.choices.pins)
        pins = dict.fromkeys(pin for pin in (*kept, *added) if pin)
        self.choose(self.choices.but(pins=tuple(pins)), name)

    def origin_of(self, pin: Pin) -> PinOrigin:
        """Says where one of the choices' pins comes from."""
        is_carried = pin.origin is PinOrigin.SESSION and pin.id in self._carried_ids
        return PinOrigin.CARRIED if is_carried else pin.origin

    @cached_property
    def _carried_ids(self) -> set[str]:
        return {pin.id for pin in self._with_carried(Choices()).pins}

    def choices_in(self, path: Path) -> Choices:
        """Reads a choices file of the user's, with the pins that this session's note carries."""
        return self._with_carried(read_choices(path))

    def write_choices(self, path: Path) -> None:
        write_choices(path, self.choices)

    def _with_carried(self, choices: Choices) -> Choices:
        return with_carried_pins(self.opened.weights.session, choices)


def _standing_in(choices: Choices) -> tuple[Pin, ...]:
    return tuple(pin for pin in choices.pins if pin.is_standing)

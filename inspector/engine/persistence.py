"""The one place where the engine loads and saves a session's choices."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from inspector.engine.opened_file import OpenedFile, open_file
from inspector.errors import InspectorError
from inspector.jsonfile.document import ReadOptions
from inspector.pruning.choices.edits import TURN_EDITS
from inspector.pruning.choices.pins import Pin
from inspector.pruning.choices.redactions import Redaction
from inspector.pruning.presets import MODERATE
from inspector.pruning.session_choices import Choices
from inspector.store.agent_sessions import project_folder
from inspector.store.identity import Identity, identity_of
from inspector.store.projects import change_standing_pins, project_path, standing_pins
from inspector.store.saved_choices import SavedChoices
from inspector.tokens.weights import estimate


@dataclass(frozen=True, slots=True)
class Saved:
    """What the data folder holds for a session."""

    own: Choices | None = None
    others: tuple[Redaction, ...] = ()
    """The redactions of the file's other conversations, whose records a copy may hold too."""
    standing: tuple[Pin, ...] = ()

    @property
    def edits(self) -> int:
        """All reduced turns count as one edit, and so do all dropped turns."""
        own = self.own or Choices()
        edits = {edit.kind if edit.kind in TURN_EDITS else edit for edit in own.edits}
        return len(edits) + len(own.summaries) + len(own.repairs) + bool(own.ends_after)

    @property
    def redactions(self) -> tuple[Redaction, ...]:
        return tuple(dict.fromkeys((*(self.own.redactions if self.own else ()), *self.others)))

    def counts(self) -> dict[str, int]:
        """Counts each kind of decision, under the names that `PruneReport` has for them."""
        return {
            "saved_pins": len(self.standing) + (len(self.own.pins) if self.own else 0),
            "saved_edits": self.edits,
            "saved_redactions": len(self.redactions),
        }


class ChoiceStore:
    """The saved choices of one session and its project's pins. Its methods raise InspectorError."""

    def __init__(self, opened: OpenedFile) -> None:
        self._opened = opened
        self._stamp: object = None

    @cached_property
    def project(self) -> str | None:
        """The folder whose standing pins hold for the session."""
        return project_folder(self._opened.weights.session, os.environ)

    @cached_property
    def _identity(self) -> Identity:
        return _identity_of(self._opened)

    @property
    def _saved(self) -> SavedChoices:
        return SavedChoices(self._identity)

    def own(self) -> Choices | None:
        """Reads the session's own choices."""
        return self._saved.load()

    def others(self) -> tuple[Redaction, ...]:
        """Reads the redactions of the file's other conversations."""
        return self._saved.neighbours_redactions()

    def standing(self) -> tuple[Pin, ...]:
        """Reads the project's pins."""
        return standing_pins(self.project) if self.project else ()

    def may_have_changed(self) -> bool:
        """Whether any of the files has been written since the last call. It reads none."""
        files = [*self._saved.files(), *([project_path(self.project)] if self.project else [])]
        stamp, earlier = list(map(_stamp_of, files)), self._stamp
        self._stamp = stamp
        return stamp != earlier

    def change(self, update: Callable[[Choices | None], Choices]) -> Choices:
        """Saves what `update` makes of the present choices, but for any standing pins."""
        return self._saved.change(lambda saved: with_standing(update(saved), ()))

    def amend(self, update: Callable[[Choices], Choices]) -> None:
        """As `change`, from the default preset if nothing is saved yet."""
        self._saved.amend(lambda saved: with_standing(update(saved), ()))

    def change_standing(self, added: Sequence[Pin], removed: Sequence[Pin]) -> tuple[Pin, ...]:
        """Changes the project's pins, and gives them all."""
        if not self.project:
            raise InspectorError("The session states no working folder, so it has no project.")
        if any(pin.anchors for pin in added):
            raise InspectorError("Only notes and rules can stand for a project.")
        gone = {pin.id for pin in (*added, *removed)}
        return change_standing_pins(
            self.project, lambda pins: (*(pin for pin in pins if pin.id not in gone), *added)
        )

    def save_for_copy(self, copy: Path, choices: Choices | None, *, has_note: bool) -> None:
        """Gives an exported copy its first choices. It is written already, so this never fails."""
        with suppress(InspectorError):
            # With neither an id nor a note, it could pass for its source.
            is_alike = not (has_note or self._opened.weights.session.id)
            if not (choices or (is_alike and self.own())):
                return
            identity = _identity_of(_read_copy(copy, self._opened.options.conversation))
            if is_alike and identity.messages == self._identity.messages:
                identity = replace(identity, family="")
            SavedChoices(identity).change(lambda _: choices or MODERATE.choices)


def with_standing(choices: Choices, standing: Iterable[Pin]) -> Choices:
    """The choices with just these standing pins, ahead of the session's own."""
    pins = (*standing, *(pin for pin in choices.pins if not pin.is_standing))
    return choices if pins == choices.pins else choices.but(pins=pins)


def _identity_of(opened: OpenedFile) -> Identity:
    return identity_of(opened.weights.session, opened.path, opened.options.conversation)


def _read_copy(copy: Path, conversation: int) -> OpenedFile:
    """Reads the exported conversation, which a converted copy holds alone."""
    with suppress(InspectorError):
        return open_file(copy, ReadOptions(conversation=conversation), weigh=estimate)
    return open_file(copy, weigh=estimate)


def _stamp_of(path: Path) -> tuple[int, ...]:
    """Each save makes a new file, so its inode tells two saves within one tick apart."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_mtime_ns, status.st_size

"""The one place where the engine loads and saves a session's choices."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from inspector.engine.opened_file import OpenedFile
from inspector.errors import InspectorError
from inspector.pruning.choices.redactions import Redaction
from inspector.pruning.session_choices import Choices
from inspector.store.saved_choices import save_choices, saved_choices, saved_for_file


@dataclass(frozen=True, slots=True)
class Saved:
    """What the data folder holds for a session."""

    own: Choices | None = None
    others: tuple[Redaction, ...] = ()
    """The redactions of the file's other conversations, whose records a copy may hold too."""

    @property
    def edits(self) -> int:
        own = self.own or Choices()
        return len(own.edits) + len(own.summaries) + len(own.repairs) + bool(own.ends_after)

    @property
    def redactions(self) -> tuple[Redaction, ...]:
        return tuple(dict.fromkeys((*(self.own.redactions if self.own else ()), *self.others)))

    def counts(self) -> dict[str, int]:
        """Counts each kind of decision, under the names that `PruneReport` has for them."""
        return {
            "saved_pins": len(self.own.pins) if self.own else 0,
            "saved_edits": self.edits,
            "saved_redactions": len(self.redactions),
        }


class ChoiceStore:
    """The saved choices of one session. Its methods raise InspectorError."""

    def __init__(self, opened: OpenedFile) -> None:
        self._path, self._conversation = opened.path, opened.options.conversation
        self._has_place = opened.is_on_disk
        self._known: Choices | None = None
        """As they were last loaded or saved here."""

    def load(self) -> Saved:
        """Reads the session's own choices."""
        if self._has_place:
            self._known = saved_choices(self._path, self._conversation)
        return Saved(self._known)

    def load_with_others(self) -> Saved:
        """Also reads the redactions of the file's other conversations."""
        found = saved_for_file(self._path) if self._has_place else {}
        self._known = found.pop(self._conversation, None)
        return Saved(self._known, tuple(r for other in found.values() for r in other.redactions))

    def save(self, choices: Choices) -> None:
        if self._has_place:
            save_choices(self._path, choices, self._conversation)
            self._known = choices

    def changed_outside(self) -> Choices | None:
        """The saved choices, if another process has changed them since the last load or save."""
        known = self._known
        saved = self.load().own
        return None if saved == known else saved

    def save_for_copy(self, copy: Path, choices: Choices) -> None:
        """Gives an exported copy its first choices. It is written already, so this never fails."""
        with suppress(InspectorError):
            save_choices(copy, choices, self._conversation)

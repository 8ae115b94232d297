"""Keeps each session's choices between runs, under its identity, and reads choices files."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from inspector.errors import InspectorError
from inspector.pruning.choices.pins import PinOrigin
from inspector.pruning.choices.redactions import Redaction
from inspector.pruning.presets import MODERATE
from inspector.pruning.session_choices import Choices
from inspector.store.files import reason_for
from inspector.store.identity import Identity, key_of
from inspector.store.merge import joined
from inspector.store.versioned import data_folder, locked, read_versioned, write_versioned

_WHAT = "saved choices"


class Owner(BaseModel):
    """The conversation that saved choices belong to, as it was when they were last saved."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    places: tuple[str, ...] = ()
    conversation: int = 0
    shared_file: str = ""
    messages: str = ""
    """As in `Identity`, with spaces between them."""
    first_saved_at: int = 0
    """How many messages it had then."""


class ChoicesFile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1, 2, 3, 4] = 4
    choices: Choices
    owner: Owner = Owner()


def up_to_date(choices: Choices, version: int) -> Choices:
    """Migrates choices. In version 1, `thin` also did the work of `trail` and `instructions`.

    Version 4 only added the edits of whole turns.
    """
    if version > 1:
        return choices
    thin = dict(choices.settings("thin"))
    choices = choices.with_setting("trail", "enabled", thin["enabled"])
    return choices.with_setting("instructions", "enabled", thin["enabled"] and thin["injected"])


def read_choices(path: Path) -> Choices:
    """Reads a choices file. Its pins become the session's own, since a file sets no project's."""
    stored = read_versioned(path, ChoicesFile, _WHAT)
    pins = (pin.from_(PinOrigin.SESSION) if pin.is_standing else pin for pin in stored.choices.pins)
    return up_to_date(stored.choices, stored.version).but(pins=tuple(pins))


def write_choices(path: Path, choices: Choices) -> None:
    """Writes a choices file. It replaces only another, so that a slip costs no session."""
    write_versioned(path, ChoicesFile(choices=choices), "choices")


def choices_folder() -> Path:
    return data_folder() / "choices"


class _Found(NamedTuple):
    rank: tuple[bool, bool, int]
    """Whether they are its own, whether they were saved at its path, and the messages shared."""
    path: Path
    stored: ChoicesFile

    @property
    def is_own(self) -> bool:
        """Whether they are its own, and not those of a conversation that it branched from."""
        return self.rank[0]


class SavedChoices:
    """The saved choices of one session. Any number of processes may change them at once.

    A file is named `FAMILY-PLACE-SHARED_FILE-KEY.json`, so that one listing finds the candidates.
    Versions 1 and 2 were named `PLACE-CONVERSATION.json`, and move over when they are first read.
    """

    def __init__(self, identity: Identity) -> None:
        self._identity = identity

    @property
    def path(self) -> Path:
        """The file that holds them, or that the first save will make."""
        found, own = self._find(), self._identity
        if found and found.is_own:
            return found.path
        key = key_of((own.place, str(own.conversation), *own.messages), 8)
        return choices_folder() / f"{own.family}-{own.place}-{own.shared_file}-{key}.json"

    def files(self) -> list[Path]:
        """Every file that `load` may read."""
        own = self._identity
        names = (
            name
            for name in _names()
            if (own.family and name.startswith(f"{own.family}-"))
            or (own.messages and own.path and f"-{own.place}-" in name)
        )
        return [*(choices_folder() / name for name in names), *self._filed_by_path()]

    def load(self) -> Choices | None:
        """Reads them; None if none were saved."""
        earlier = self._filed_by_path()
        if earlier:
            # A data folder that cannot be written must still be read.
            with suppress(InspectorError):
                return self.change(lambda choices: choices or Choices())
        return self._with_earlier(self._find(), earlier)

    def change(self, update: Callable[[Choices | None], Choices]) -> Choices:
        """Saves what `update` makes of the present ones, while other processes wait."""
        with locked():
            found, earlier = self._find(), self._filed_by_path()
            choices = update(self._with_earlier(found, earlier))
            owner = self._owner(found.stored.owner if found and found.is_own else None)
            write_versioned(self.path, ChoicesFile(choices=choices, owner=owner), _WHAT)
            for path in earlier:
                with suppress(OSError):
                    path.unlink()
        return choices

    def amend(self, update: Callable[[Choices], Choices]) -> None:
        """As `change`. A session that has none yet starts from those that it would open with."""
        self.change(lambda saved: update(saved or MODERATE.choices))

    def neighbours_redactions(self) -> tuple[Redaction, ...]:
        """Those of the file's other conversations, whose records a copy may hold too."""
        own, redactions = self._identity, list[Redaction]()
        for name in _names() if own.has_neighbours else ():
            clues = name.removesuffix(".json").split("-")
            if (own.path and own.place in clues) or (own.shared_file and own.shared_file in clues):
                stored = _read(choices_folder() / name)
                is_by_path = len(clues) == 2
                number = clues[1] if is_by_path else stored and str(stored.owner.conversation)
                if stored and number != str(own.conversation):
                    redactions += stored.choices.redactions
        return tuple(redactions)

    def _filed_by_path(self) -> list[Path]:
        own = self._identity
        names = {f"{place}-{own.conversation}.json" for place in own.former_places}
        return [choices_folder() / name for name in _names() if name in names]

    def _with_earlier(self, found: _Found | None, earlier: list[Path]) -> Choices | None:
        """Adds those that were filed by path. One session may have had several paths."""
        old = [up_to_date(s.choices, s.version) for s in filter(None, map(_read, earlier))]
        present = [found.stored.choices] if found and (found.is_own or not old) else []
        return reduce(joined, (*present, *old)) if present or old else None

    def _find(self) -> _Found | None:
        return max(self._matches(), key=lambda found: found.rank, default=None)

    def _matches(self) -> Iterator[_Found]:
        earlier = self._filed_by_path()
        for path in self.files():
            stored = None if path in earlier else _read(path)
            is_family = path.name.partition("-")[0] == self._identity.family
            if stored and (rank := _rank(self._identity, stored.owner, is_family=is_family)):
                yield _Found(rank, path, stored)

    def _owner(self, known: Owner | None) -> Owner:
        own, messages = self._identity, " ".join(self._identity.messages)
        places: tuple[str, ...] = (own.place,) if own.path and messages else ()
        if known and known.messages.startswith(messages):
            # A window may show less than the file now holds.
            messages, places = known.messages, tuple(dict.fromkeys((*known.places, *places)))
        return Owner(
            places=places,
            conversation=own.conversation,
            shared_file=own.shared_file,
            messages=messages,
            first_saved_at=min(len(own.messages), known.first_saved_at)
            if known
            else len(own.messages),
        )


def _rank(own: Identity, owner: Owner, *, is_family: bool) -> tuple[bool, bool, int] | None:
    """How well saved choices fit a conversation; None if they are another's."""
    if not own.messages:
        return True, True, 0
    is_same_file = bool(own.shared_file) and own.shared_file == owner.shared_file
    is_same_number = own.conversation == owner.conversation
    if is_same_file and not is_same_number:
        return None
    saved = tuple(owner.messages.split())
    pairs = enumerate(zip(saved, own.messages, strict=False))
    shorter = min(len(saved), len(own.messages))
    shared = next((at for at, (old, new) in pairs if old != new), shorter)
    if own.path and own.place in owner.places and is_same_number:
        # The file may have been edited, or have been replaced by another conversation.
        kept = len(set(saved).intersection(own.messages))
        if shared == shorter or 2 * kept > len(set(saved)):
            return True, True, shared
    if is_family and saved == own.messages:
        return True, False, shared
    # It holds all that the choices were first made about, and that was more than a prompt.
    if is_family and shared >= owner.first_saved_at and shared > own.first_reply:
        return False, False, shared
    return None


def _read(path: Path) -> ChoicesFile | None:
    """Reads a listed file; None if another process has just migrated it."""
    try:
        return read_versioned(path, ChoicesFile, _WHAT)
    except InspectorError:
        if os.path.lexists(path):
            raise
        return None


def _names() -> list[str]:
    """Lists the saved files. A folder that cannot be listed is an error, since it may hold some."""
    folder = choices_folder()
    try:
        return sorted(path.name for path in folder.iterdir() if path.suffix == ".json")
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise InspectorError(
            f"Cannot read the {_WHAT} in {folder}: {reason_for(error)}."
        ) from error

"""Keeps each session's choices between runs. They point at the session's text by digests."""

import hashlib
import os
import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from inspector.errors import InspectorError
from inspector.pruning.session_choices import Choices
from inspector.store.files import reason_for
from inspector.store.migrations import current
from inspector.store.versioned import data_folder, read_versioned, write_versioned

_WHAT = "saved choices"


class ChoicesFile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1, 2] = 2
    choices: Choices


def choices_path(session_path: Path, conversation: int = 0) -> Path:
    return data_folder() / "choices" / f"{_name_for(session_path)}-{conversation}.json"


def _name_for(session_path: Path) -> str:
    return hashlib.sha256(os.fsencode(session_path.resolve())).hexdigest()[:32]


def read_choices(path: Path) -> Choices:
    stored = read_versioned(path, ChoicesFile, _WHAT)
    return current(stored.choices, stored.version)


def write_choices(path: Path, choices: Choices) -> None:
    """Replaces only another choices file, so that a slip of the hand costs no session."""
    write_versioned(path, ChoicesFile(choices=choices), "choices")


def saved_choices(session_path: Path, conversation: int = 0) -> Choices | None:
    path = choices_path(session_path, conversation)
    return read_choices(path) if path.exists() else None


def saved_for_file(session_path: Path) -> dict[int, Choices]:
    """By conversation. A folder that cannot be listed is an error, since it may hold some."""
    folder = choices_path(session_path).parent
    try:
        names = sorted(path.name for path in folder.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise InspectorError(
            f"Cannot read the {_WHAT} in {folder}: {reason_for(error)}."
        ) from error
    own = map(re.compile(rf"{_name_for(session_path)}-(\d+)\.json").fullmatch, names)
    return {int(found[1]): read_choices(folder / found[0]) for found in own if found}


def save_choices(session_path: Path, choices: Choices, conversation: int = 0) -> None:
    write_versioned(choices_path(session_path, conversation), ChoicesFile(choices=choices), _WHAT)

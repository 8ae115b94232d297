"""Projects and their standing pins. A project is the working folder that a session states."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from inspector.model.labels import as_unicode
from inspector.pruning.choices.pins import Pin, PinOrigin
from inspector.store.files import project_of
from inspector.store.identity import key_of
from inspector.store.versioned import data_folder, locked, read_versioned, write_versioned

_WHAT = "standing pins"


class ProjectFile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    folder: str
    """For a person who looks through the files."""
    pins: tuple[Pin, ...] = ()


def project_path(working_folder: str) -> Path:
    return data_folder() / "projects" / f"{key_of([project_of(working_folder)])}.json"


def standing_pins(working_folder: str) -> tuple[Pin, ...]:
    """Reads the pins that hold for every session of a project."""
    path = project_path(working_folder)
    return _standing(read_versioned(path, ProjectFile, _WHAT).pins) if os.path.lexists(path) else ()


def change_standing_pins(
    working_folder: str, update: Callable[[tuple[Pin, ...]], Iterable[Pin]]
) -> tuple[Pin, ...]:
    """Saves what `update` makes of the present ones, while other processes wait."""
    # JSON cannot hold a file name that is not valid Unicode.
    folder = as_unicode(project_of(working_folder))
    with locked():
        pins = _standing(update(standing_pins(working_folder)))
        write_versioned(project_path(working_folder), ProjectFile(folder=folder, pins=pins), _WHAT)
    return pins


def _standing(pins: Iterable[Pin]) -> tuple[Pin, ...]:
    return tuple(dict.fromkeys(pin.from_(PinOrigin.PROJECT) for pin in pins))


def nearness(project: str | None, folder: Path) -> int:
    """How closely a project holds a folder: 0 if it does not, and most for the innermost."""
    root = Path(project_of(project or ""))
    if not root.is_absolute():
        return 0
    # An agent that was once started in the home folder does not own all that is in it.
    holds_home = Path.home().resolve().is_relative_to(root)
    is_inside = folder == root if holds_home else folder.is_relative_to(root)
    return 1 + len(root.parts) if is_inside else 0

"""Remembers which of the agents' sessions are copies that we wrote, and of what."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from inspector.errors import InspectorError
from inspector.formats.registry import AGENTS
from inspector.model.session import Session
from inspector.store.archive.folder import all_copies
from inspector.store.identity import key_of
from inspector.store.versioned import data_folder, read_versioned, write_versioned

_WHAT = "record of a copy"


class OwnCopy(BaseModel):
    """It names sessions by their keys, and so holds neither a path nor any text."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    source: tuple[str, ...]
    size_bytes: int | None = None
    """As it was written. None when that is not known."""


def file_key(path: Path | str) -> str:
    return key_of(["file", os.path.realpath(path)])


def id_key(agent: str, session_id: str) -> str:
    return key_of(["id", agent, session_id])


def note_copy(source: Session, source_path: Path, copy: Session, path: Path | None) -> None:
    """Notes a copy that has been written, to `path` or else into its agent's database.

    Without the note it only passes for any other session, so a failure does not undo the export.
    """
    key = file_key(path) if path else copy.id and id_key(copy.format, copy.id)
    if source.format in AGENTS and key:
        keys = (file_key(source_path), *([id_key(source.format, source.id)] if source.id else ()))
        with suppress(InspectorError, OSError):
            record = OwnCopy(source=keys, size_bytes=path.stat().st_size if path else None)
            write_versioned(_folder() / f"{key}.json", record, _WHAT)


def own_copies() -> dict[str, OwnCopy]:
    """Each copy by its key. The archives know those that an earlier release wrote."""
    archived = (copy for _, copy in all_copies() if copy.output and copy.source)
    earlier = {file_key(c.output): OwnCopy(source=(file_key(c.source),)) for c in archived}
    return earlier | dict(_noted())


def _noted() -> Iterator[tuple[str, OwnCopy]]:
    for path in _folder().glob("*.json"):
        with suppress(InspectorError):
            yield path.stem, read_versioned(path, OwnCopy, _WHAT)


def _folder() -> Path:
    return data_folder() / "copies"

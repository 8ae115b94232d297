"""The archives in the user's data folder, and the switch that stops new text going into them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from inspector.errors import InspectorError, UsageError
from inspector.formats.kit.agent_folders import newest_first
from inspector.store.archive.archive import Archive
from inspector.store.archive.cut_text import Copy
from inspector.store.archive.media import MediaFolder
from inspector.store.archive.reports import ArchiveReport
from inspector.store.files import OWNER_ONLY, reason_for
from inspector.store.versioned import data_folder, read_versioned, write_versioned

ID_DIGITS = 12
ID_PATTERN = re.compile(f"[0-9a-f]{{{ID_DIGITS}}}")
SUFFIX = ".db"

_WHAT = "archive settings"


class _Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    enabled: bool = True


def _settings_path() -> Path:
    return data_folder() / "archiving.json"


def is_archiving() -> bool:
    path = _settings_path()
    return not _exists(path) or read_versioned(path, _Settings, _WHAT).enabled


def set_archiving(enabled: bool) -> None:
    """Switches archiving on or off for all later exports. What is archived stays."""
    write_versioned(_settings_path(), _Settings(enabled=enabled), _WHAT)


def folder_stamp() -> list[tuple[str, int]]:
    """A value that changes whenever an archive or the switch does."""
    stamp = []
    for path in (_settings_path(), *archives_folder().glob(f"*{SUFFIX}")):
        with suppress(OSError):
            stamp.append((path.name, path.stat().st_mtime_ns))
    return sorted(stamp)


def archives_folder() -> Path:
    return data_folder() / "archives"


def archive_path(archive_id: str) -> Path:
    if not ID_PATTERN.fullmatch(archive_id):
        raise UsageError(f"{archive_id!r} is not an archive's id, which is {ID_DIGITS} hex digits.")
    return archives_folder() / f"{archive_id}{SUFFIX}"


def stored_archive(archive_id: str) -> Archive | None:
    path = archive_path(archive_id)
    return Archive(path) if _exists(path) else None


def archive_named(name: str) -> Archive:
    """Opens an archive by its id, or by its file for a shell whose data folder is another."""
    path = Path(name) if name.endswith(SUFFIX) else archive_path(name)
    if not _exists(path):
        raise InspectorError(
            f"There is no archive {path}: it was purged, or made by another user or machine."
        )
    return Archive(path)


def all_archives() -> list[Archive]:
    paths = sorted(filterfalse(_is_empty, archives_folder().glob(f"*{SUFFIX}")))
    return [Archive(path) for path in paths if ID_PATTERN.fullmatch(path.stem)]


def archives_filed_under(family: str) -> list[Archive]:
    """The archives that `file_under` has noted for a family of sessions, the latest first."""
    tags = newest_first(archives_folder().glob(f"*{SUFFIX}-of-{family}"))
    ids = (tag.name[:ID_DIGITS] for tag in tags if ID_PATTERN.match(tag.name))
    return list(filter(None, map(stored_archive, ids)))


def file_under(family: str, archive_id: str) -> None:
    """Leaves an empty file beside the archive, so that finding it takes no opening of the rest."""
    # Without it, the next export only starts another archive.
    with suppress(OSError):
        Path(f"{archive_path(archive_id)}-of-{family}").touch(OWNER_ONLY)


def list_archives() -> list[ArchiveReport]:
    """The archives of cut text, the latest export first."""
    reports = (archive.report() for archive in all_archives())
    return sorted(reports, key=lambda report: report.exported or "", reverse=True)


def all_copies() -> Iterator[tuple[Archive, Copy]]:
    """Yields the copies of every archive that can be read."""
    for archive in all_archives():
        with suppress(InspectorError):
            yield from ((archive, copy) for copy in archive.copies())


def purge(archive_id: str) -> ArchiveReport:
    path = archive_path(archive_id)
    report = archive_named(archive_id).report()
    # The media go first, since nothing would list them without the database.
    MediaFolder(path).delete()
    try:
        path.unlink()
        for beside in path.parent.glob(f"{path.name}-*"):
            beside.unlink(missing_ok=True)
    except OSError as error:
        raise InspectorError(f"Cannot purge {path}: {reason_for(error)}.") from error
    return report


def _is_empty(path: Path) -> bool:
    """Whether the file is empty, as a first export leaves it when it is refused or cancelled."""
    try:
        return not path.stat().st_size
    except OSError:
        return False


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        # Whatever opens it then names the cause.
        return True

"""The functions that read and manage the archives of cut text."""

from pathlib import Path

from inspector.store.archive import ArchiveReport, LoggedQuery, Match, Retrieved, folder
from inspector.store.archive.default_archive import archive_for
from inspector.store.archive.folder import is_archiving, list_archives, set_archiving

__all__ = [
    "ArchiveReport",
    "LoggedQuery",
    "Match",
    "Retrieved",
    "archive_log",
    "is_archiving",
    "list_archives",
    "purge_archive",
    "retrieve",
    "set_archiving",
]


def retrieve(query: str, *, archive: str | None = None, page: int = 1) -> Retrieved:
    """The exact text that a ref stands for, or the cut text that best matches any other query.

    `archive` is an id or a file. Without it, a ref is looked up in every archive, and words only in
    the latest archive of the project in the current folder.
    """
    chosen = archive_for(query, Path.cwd()) if archive is None else folder.archive_named(archive)
    return chosen.retrieve(query, page)


def archive_log(archive: str) -> list[LoggedQuery]:
    """Each query that the archive answered, newest first."""
    return folder.archive_named(archive).queries()


def purge_archive(archive: str) -> ArchiveReport:
    """Deletes the archive with this id, and says what it held."""
    return folder.purge(archive)

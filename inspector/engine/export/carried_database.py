"""Copies a SQLite database that belongs to one session, even while its agent has it open."""

import sqlite3
from contextlib import closing
from pathlib import Path

from inspector.engine.export.carried_text import UnredactableError, redacted
from inspector.formats.kit.agent_folders import opened_database
from inspector.pruning.choices.redactions import Scrubber

SIDE_FILES = (".db-wal", ".db-shm", ".db-journal")
_MAGIC = b"SQLite format 3\0"
_COLUMNS = (
    "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
)
# These two bytes of the header say that a database has a write-ahead log, which memory cannot.
_JOURNAL_MODE = slice(18, 20)


def is_database(path: Path) -> bool:
    if path.suffix != ".db":
        return False
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def quoted(name: str) -> str:
    """A table's or a column's name as SQL spells it."""
    return '"' + name.replace('"', '""') + '"'


def database_image(path: Path, scrubber: Scrubber) -> bytes:
    """The database as one file, without the redacted values.

    Raises sqlite3.Error and UnredactableError.
    """
    with opened_database(path) as original:
        image = bytearray(original.serialize())
    image[_JOURNAL_MODE] = b"\1\1"
    if not scrubber.forms:
        return bytes(image)
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        copy.deserialize(image)
        copy.create_function(
            "clean", 1, lambda text: redacted(text, scrubber, is_json=text.startswith('{"'))
        )
        for table, column in (map(quoted, row) for row in copy.execute(_COLUMNS).fetchall()):
            holds = f"CASE typeof({column}) WHEN 'text' THEN {column} != clean({column}) END"
            copy.execute(f"UPDATE {table} SET {column} = clean({column}) WHERE {holds}")
        # Free pages keep what was there before.
        copy.execute("VACUUM")
        clean = copy.serialize()
    text = clean.decode(errors="surrogateescape")
    if redacted(text, scrubber, is_json=False) != text:
        raise UnredactableError
    return clean

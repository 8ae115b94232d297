"""Keeps an archive's word index, and takes redacted values out of it and of the texts."""

from collections.abc import Sequence
from sqlite3 import Connection

from inspector.pruning.choices.redactions import MARK, Scrubber, spellings_of
from inspector.pruning.text.search import ADD_TO_INDEX, indexable
from inspector.store.archive.database import from_blob, to_blob

_TELLING_CHARS = 6
_COLUMNS = {
    "texts": ("label", "body"),
    "queries": ("query",),
    "copies": ("title", "project", "source", "output", "run_in"),
}


def index_text(database: Connection, row: int, label: str, body: str) -> None:
    database.execute(ADD_TO_INDEX, (row, indexable(f"{label}\n{body}")))


def index_rows(database: Connection, rows: Sequence[int]) -> None:
    """Indexes texts that need no respelling, in one statement, which frees the GIL."""
    database.execute(
        "INSERT INTO words (rowid, text)"
        " SELECT id, CAST(label AS TEXT) || char(10) || CAST(body AS TEXT)"
        f" FROM texts WHERE id IN ({','.join(map(str, rows))}) ORDER BY id"
    )


def rebuild_index(database: Connection) -> None:
    """Indexes every text anew, since a deleted row's words would stay in older segments."""
    database.execute("INSERT INTO words (words) VALUES ('delete-all')")
    for row, label, body in database.execute("SELECT id, label, body FROM texts"):
        index_text(database, row, from_blob(label), from_blob(body))


def scrub(database: Connection, values: Sequence[str]) -> int:
    """Takes the values out and counts the changed fields. Refs stay, for earlier copies."""
    # A label is one line, and may end in the middle of a value.
    one_line = [" ".join(value.split()) for value in spellings_of(values)]
    scrubber = Scrubber(values)
    changed = 0
    for table, columns in _COLUMNS.items():
        for column in columns:
            for row, blob in database.execute(f"SELECT rowid, {column} FROM {table}"):
                text = from_blob(blob)
                clean = scrubber.scrub(text)
                if column in ("label", "title"):
                    clean = _without_clipped(clean, one_line)
                if clean != text:
                    update = f"UPDATE {table} SET {column} = ? WHERE rowid = ?"
                    database.execute(update, (to_blob(clean), row))
                    changed += 1
    if changed:
        rebuild_index(database)
    return changed


def _without_clipped(label: str, values: list[str]) -> str:
    if label.endswith("…"):
        for start in range(len(label) - _TELLING_CHARS):
            if any(value.startswith(label[start:-1]) for value in values):
                return label[:start] + MARK
    return label

"""An archive's SQLite file. One that is damaged, foreign or newer is reported and never written.

It has a rollback journal, since a reader of a write-ahead log must write beside it, which an
agent's sandbox forbids. Text is stored as bytes, so that NULs and lone surrogates come back.
"""

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from inspector.errors import InspectorError
from inspector.pruning.text.search import CREATE_INDEX
from inspector.store.files import OWNER_ONLY, make_private_folder, reason_for

VERSION = 2

_APPLICATION_ID = 0x53496172
_LOCK_WAIT_SECONDS = 60
_ADDED_IN_VERSION_2 = (
    "CREATE TABLE sources (marks TEXT NOT NULL)",
    f"PRAGMA user_version = {VERSION}",
)
_SCHEMA = (
    "CREATE TABLE texts (id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE,"
    " kind TEXT NOT NULL, label BLOB NOT NULL, body BLOB NOT NULL)",
    "CREATE TABLE spans (digest TEXT NOT NULL, position INTEGER NOT NULL,"
    " text_id INTEGER NOT NULL REFERENCES texts, UNIQUE (digest, position))",
    "CREATE INDEX spans_by_text ON spans (text_id)",
    "CREATE TABLE copies (time TEXT NOT NULL, seal TEXT NOT NULL, title BLOB NOT NULL,"
    " project BLOB NOT NULL, source BLOB NOT NULL, output BLOB NOT NULL, run_in BLOB NOT NULL)",
    "CREATE TABLE queries (time TEXT NOT NULL, query BLOB NOT NULL, page INTEGER NOT NULL,"
    " refs TEXT NOT NULL, chars INTEGER NOT NULL)",
    CREATE_INDEX,
    f"PRAGMA application_id = {_APPLICATION_ID}",
    *_ADDED_IN_VERSION_2,
)


def to_blob(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def from_blob(blob: bytes) -> str:
    return blob.decode(errors="surrogatepass")


class Database:
    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._in_memory = None if path else _blank()
        if self._in_memory:
            weakref.finalize(self, self._in_memory.close)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._connected("read") as connection, connection:
            connection.execute("BEGIN")
            if _has_schema(connection):
                yield connection
            else:
                with closing(_blank()) as blank:
                    yield blank

    @contextmanager
    def writing(self, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction, which holds other writers off from its start."""
        with self._connected("write", create=create) as connection, connection:
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("BEGIN IMMEDIATE")
            if not _has_schema(connection):
                _create_schema(connection)
            yield connection

    def compact(self) -> None:
        with self._connected("write") as connection:
            connection.execute("VACUUM")

    @contextmanager
    def _connected(self, verb: str, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                if self._in_memory:
                    yield self._in_memory
                elif self.path:
                    with closing(_open(self.path, create=create)) as connection:
                        yield connection
        except (OSError, sqlite3.Error, UnicodeDecodeError) as error:
            reason = reason_for(error) if isinstance(error, OSError) else error
            where = self.path or "in memory"
            raise InspectorError(f"Cannot {verb} the archive {where}: {reason}.") from error


def source_marks(connection: sqlite3.Connection) -> set[str]:
    """Reads what the archive's exports were made from. Version 1 did not record it."""
    rows = connection.execute("SELECT marks FROM sources") if _version(connection) > 1 else ()
    return {mark for (marks,) in rows for mark in marks.split()}


def add_source_marks(connection: sqlite3.Connection, marks: Iterable[str]) -> None:
    """Records more of them, which brings an archive of version 1 up to date."""
    for statement in _ADDED_IN_VERSION_2 if _version(connection) == 1 else ():
        connection.execute(statement)
    connection.execute("INSERT INTO sources VALUES (?)", (" ".join(marks),))


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _open(path: Path, *, create: bool) -> sqlite3.Connection:
    # Closing any descriptor of a file drops the process's locks on it, so only a new one is opened.
    if create and not path.exists():
        make_private_folder(path.parent)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, OWNER_ONLY))
    address = f"{path.absolute().as_uri()}?mode=rw"
    return sqlite3.connect(
        address, _LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )


def _blank() -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    _create_schema(connection)
    return connection


def _create_schema(connection: sqlite3.Connection) -> None:
    for statement in _SCHEMA:
        connection.execute(statement)


def _has_schema(connection: sqlite3.Connection) -> bool:
    """Whether the file is an archive already. An export that is killed early leaves it empty."""
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    version = _version(connection)
    if application == _APPLICATION_ID and version > VERSION:
        raise sqlite3.DatabaseError("a newer Session Inspector wrote it")
    if application == _APPLICATION_ID:
        return True
    if version or connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise sqlite3.DatabaseError("it is another program's database")
    return False

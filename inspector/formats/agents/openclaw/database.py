"""Reads the sessions in the SQLite database of one of OpenClaw's agents, and never writes to it."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import islice
from pathlib import Path

from inspector import limits
from inspector.errors import InspectorError
from inspector.formats.agents.pi.folders import last_request_in, title_in
from inspector.formats.kit.agent_folders import (
    StoredSession,
    is_plain_id,
    opened_database,
    records_in,
)
from inspector.formats.kit.billing import epoch_seconds
from inspector.jsonfile.packed import unpacking
from inspector.jsonfile.values import as_text
from inspector.model.labels import one_line

_TOP_LEVEL_SESSIONS = (
    "SELECT current_session_id, session_key, updated_at, coalesce(label, display_name) "
    "FROM session_nodes WHERE spawned_by IS NULL"
)
_ENTRIES_SEARCHED = 40
_PRINTER = (sys.executable, "-P", "-m", "inspector.formats.agents.openclaw")


def resume_arguments(key: str, session_id: str) -> tuple[str, ...]:
    """The command that carries on a session. Without its key, there is none."""
    if not (key.startswith("agent:") and key.isprintable()):
        return ()
    names = ("--session-key", key, "--session-id", session_id)
    return ("openclaw", "agent", *names, "--message", "Continue.")


def transcript(database: Path, session_id: str) -> Iterator[bytes]:
    """The lines of a session's log. Raises sqlite3.Error and InspectorError."""
    with opened_database(database) as connection:
        yield from (line + b"\n" for line in _entries(connection, session_id, "ASC"))


def sessions_in(database: Path) -> list[StoredSession]:
    found = []
    with suppress(sqlite3.Error, OSError), opened_database(database) as connection:
        for name, key, updated_ms, label in connection.execute(_TOP_LEVEL_SESSIONS).fetchall():
            with suppress(InspectorError, sqlite3.OperationalError):
                first = list(records_in(_end(connection, name, "ASC")))
                if not (first and is_plain_id(as_text(name))):
                    continue
                stored = StoredSession(
                    id=name,
                    path=None,
                    modified=epoch_seconds(updated_ms) or 0,
                    title=one_line(as_text(label), 100) or title_in(first),
                    project=as_text(first[0].get("cwd")) or None,
                    export_arguments=(*_PRINTER, str(database), name),
                    resume_arguments=resume_arguments(as_text(key), name),
                    last_request=last_request_in(_end(connection, name, "DESC")),
                )
                found.append(stored)
    return found


def _end(connection: sqlite3.Connection, session_id: str, order: str) -> Iterator[bytes]:
    return islice(_entries(connection, session_id, order), _ENTRIES_SEARCHED)


def _entries(connection: sqlite3.Connection, session_id: str, order: str) -> Iterator[bytes]:
    query = f"SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq {order}"
    rows = connection.execute(query, (session_id,))
    names = [column[0] for column in rows.description]
    for row in (dict(zip(names, values, strict=True)) for values in rows):
        if isinstance(packed := row.get("event_zstd"), bytes):
            yield b"".join(unpacking(BytesIO(packed), len(packed), limits.MIB))
        else:
            yield as_text(row.get("event_json")).encode()

"""Lists the sessions in opencode's SQLite database, which is only ever opened to read.

Whoever runs `export_arguments` must give it a file as standard output: into a pipe, the agent
cuts a long export short and still exits with 0.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from inspector.formats.kit.agent_folders import (
    Environment,
    LastRequest,
    StoredSession,
    folder_from,
    once_each,
    opened_database,
    records_in,
)
from inspector.jsonfile.values import JsonObject, as_count, as_object, as_text, dig

# An id goes into a command, where it must not be taken for an option.
_SESSION_ID = re.compile(r"ses\w+", re.ASCII)
_TOP_LEVEL_SESSIONS = (
    "SELECT id, title, directory, time_updated FROM session WHERE parent_id IS NULL"
)
_LAST_MESSAGES = (
    "SELECT CAST(data AS BLOB) FROM message WHERE session_id = ? ORDER BY time_created DESC LIMIT 8"
)
_PARTS = "SELECT CAST(data AS BLOB) FROM part WHERE session_id = ? ORDER BY id"
_MESSAGES_OF_TIME = """
    SELECT session.id, CAST(data AS BLOB) FROM message JOIN session ON session.id = session_id
    WHERE message.time_created = ? AND session.id != ? ORDER BY session.time_created
"""
_USUAL_NAME = "opencode.db"
_COUNTS = (("input",), ("output",), ("cache", "read"), ("cache", "write"))


def export_arguments(session_id: str) -> tuple[str, ...]:
    """The agent's command that prints a session, which is empty for what is not a session's id."""
    return ("opencode", "export", session_id) if _SESSION_ID.fullmatch(session_id) else ()


def _databases(environment: Environment) -> list[Path]:
    """The usual database first. A build of another channel, such as `dev`, has one of its own."""
    data = folder_from(environment, "XDG_DATA_HOME", ".local", "share") / "opencode"
    if named := environment.get("OPENCODE_DB"):
        return [data / named]
    return [*data.glob(_USUAL_NAME), *sorted(data.glob("opencode-*.db"))] or [data / _USUAL_NAME]


def database_path(environment: Environment) -> Path:
    """The database that the installed agent is taken to use."""
    return _databases(environment)[0]


def stored_sessions(environment: Environment) -> Iterator[StoredSession]:
    databases, found = _databases(environment), []
    for path in databases:
        # The usual one is never forced on another build, which might migrate it.
        is_implied = len(databases) == 1 or path.name == _USUAL_NAME
        found += _sessions_in(path, () if is_implied else (f"OPENCODE_DB={path.name}",))
    yield from once_each(sorted(found, key=lambda stored: -stored.modified))


def _sessions_in(database: Path, variables: tuple[str, ...]) -> list[StoredSession]:
    found = []
    with (
        suppress(sqlite3.Error, OSError),
        opened_database(database) as connection,
    ):
        connection.text_factory = lambda raw: raw.decode(errors="replace")
        rows = connection.execute(_TOP_LEVEL_SESSIONS).fetchall()
        found = [
            StoredSession(
                id=name,
                path=None,
                modified=updated_ms / 1000 if isinstance(updated_ms, int | float) else 0,
                title=as_text(title) or None,
                project=as_text(directory) or None,
                export_arguments=(*variables, *arguments),
                last_request=_last_request(connection, name),
                resume_arguments=(*variables, "opencode", "--session", name),
            )
            for name, title, directory, updated_ms in rows
            if (arguments := export_arguments(as_text(name)))
        ]
    return found


def stored_texts(stored: StoredSession, environment: Environment) -> Iterator[str]:
    """The texts of a listed session, to search without an export. What was said comes first."""
    for path in _databases(environment):
        rows = []
        with suppress(sqlite3.Error, OSError), opened_database(path) as connection:
            rows = connection.execute(_PARTS, (stored.id,)).fetchall()
        parts = list(records_in(data for (data,) in rows if data))
        yield from (as_text(part.get("text")) for part in parts)
        for state in (as_object(part.get("state")) for part in parts):
            inputs = as_object(state.get("input")).values()
            yield from map(as_text, (*inputs, state.get("output"), state.get("error")))


def source_of_new_fork(export: JsonObject, environment: Environment) -> str | None:
    """The session that a fork's last reply was written in. None once it has a reply of its own.

    A fork does not name its source, but its messages keep their times.
    """
    infos = (as_object(message.get("info")) for message in reversed(export["messages"]))
    times = next((as_object(i.get("time")) for i in infos if i.get("role") == "assistant"), {})
    written, forked = times.get("created"), dig(export, ("info", "time", "created"))
    if not (written and forked and written < forked):
        return None
    for path in _databases(environment):
        with suppress(sqlite3.Error, OSError), opened_database(path) as connection:
            for name, data in connection.execute(
                _MESSAGES_OF_TIME, (written, export["info"]["id"])
            ):
                if any(message.get("time") == times for message in records_in([data])):
                    return str(name)
    return None


def _last_request(connection: sqlite3.Connection, session_id: str) -> LastRequest | None:
    with suppress(sqlite3.Error):
        rows = connection.execute(_LAST_MESSAGES, (session_id,)).fetchall()
        for message in records_in(data for (data,) in rows if data):
            # A summary's usage is that of the context which it replaced.
            if message.get("summary") is True:
                return None
            if tokens := sum(as_count(dig(message, ("tokens", *key))) for key in _COUNTS):
                model, provider = (as_text(message.get(k)) for k in ("modelID", "providerID"))
                return LastRequest(tokens, model or None, provider=provider or None)
    return None

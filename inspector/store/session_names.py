"""Finds the session that a command's SESSION stands for: a file, a listed id, or `latest`."""

import os
from pathlib import Path
from typing import NamedTuple

from inspector.errors import InspectorError
from inspector.formats.kit.agent_folders import Environment, StoredSession, is_plain_id
from inspector.jsonfile.input import STANDARD_INPUT
from inspector.model.labels import one_line
from inspector.store.agent_sessions import found_sessions
from inspector.store.projects import nearness

LATEST = "latest"
_MOST_MATCHES_SHOWN = 5


class Listed(NamedTuple):
    agent: str
    stored: StoredSession


def listed_session(name: str | os.PathLike[str], environment: Environment) -> Listed | None:
    """The listed session of that name, or None when the name is a path. A file always wins."""
    text = os.fspath(name)
    if os.path.lexists(text) or Path(text) == STANDARD_INPUT or not is_plain_id(text):
        return None
    return session_named(text, environment)


def session_named(name: str, environment: Environment) -> Listed:
    """Finds a listed session by its id, the unique start of that, or `latest`."""
    return _latest(environment) if name == LATEST else _with_id(name, environment)


def _latest(environment: Environment) -> Listed:
    try:
        folder = Path.cwd()
    except OSError:
        raise InspectorError("There is no latest session: the current folder is gone.") from None
    listed = _all(environment)
    near = {name: nearness(name, folder) for name in {each.stored.project for each in listed}}
    latest = max(listed, key=lambda e: (near[e.stored.project], e.stored.modified), default=None)
    if latest is None or not near[latest.stored.project]:
        raise InspectorError(
            f"No agent lists a session of the project in {folder}. `list` shows all sessions."
        )
    return latest


def _with_id(start: str, environment: Environment) -> Listed:
    found = [each for each in _all(environment) if start and each.stored.id.startswith(start)]
    matches = [each for each in found if each.stored.id == start] or found
    if not matches:
        raise InspectorError(
            f"Cannot open {start}: there is no such file, and no listed session's id starts so. "
            "`list` shows the ids."
        )
    if len(matches) > 1:
        named = [_described(*match) for match in matches[:_MOST_MATCHES_SHOWN]]
        more = f"; and {len(matches) - len(named):,} more" if len(matches) > len(named) else ""
        advice = "more of the id" if len({s.id for _, s in matches}) > 1 else "the file"
        raise InspectorError(
            f"{start} names {len(matches):,} sessions: {'; '.join(named)}{more}. Give {advice}."
        )
    return matches[0]


def _all(environment: Environment) -> list[Listed]:
    return [Listed(agent.NAME, stored) for agent, stored in found_sessions(environment)]


def _described(agent: str, stored: StoredSession) -> str:
    facts = (agent, one_line(stored.title or "", 40), one_line(stored.project or "", 80))
    return f"{one_line(stored.id, 80)} ({', '.join(filter(None, facts))})"

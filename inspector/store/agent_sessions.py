"""Finds the sessions that the installed agents keep, and hands copies to those with a database."""

import heapq
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import repeat
from pathlib import Path

from inspector.errors import InspectorError
from inspector.formats.kit.agent_folders import Environment, StoredSession
from inspector.formats.registry import AGENTS, AgentFormat
from inspector.model.labels import gist, one_line
from inspector.model.report import Report
from inspector.model.session import Session
from inspector.store.commands import command_line
from inspector.tokens.profiles import profile_for
from inspector.tokens.window import WindowSource, window_from

_IMPORT_SECONDS = 120


class ListedSession(Report):
    file: str | None
    """None when the session lies in the agent's database; `export_command` then prints it."""
    agent: str
    id: str
    title: str | None
    project: str | None
    modified: str
    size_bytes: int | None
    export_command: str | None
    context_tokens: int | None
    """From the last recorded usage. None when there is none, or a compaction followed it."""
    window: int | None


def list_sessions(environment: Environment) -> list[ListedSession]:
    """Lists the installed agents' sessions, newest first."""
    found = sorted(found_sessions(environment), key=lambda pair: -pair[1].modified)
    return [listed_as(agent.NAME, stored) for agent, stored in found]


def found_sessions(environment: Environment) -> Iterator[tuple[AgentFormat, StoredSession]]:
    """Yields each agent's sessions as soon as they are found, about newest first."""
    each_agents = (
        zip(repeat(agent), agent.stored_sessions(environment)) for agent in AGENTS.values()
    )
    return heapq.merge(*each_agents, key=lambda pair: -pair[1].modified)


def project_folder(session: Session, environment: Environment) -> str | None:
    """The working folder that a session states, or else the one that its agent lists it under."""
    agent = AGENTS.get(session.format)
    if session.working_folder or not (agent and session.id):
        return session.working_folder
    listed = agent.stored_sessions(environment)
    return next((stored.project for stored in listed if stored.id == session.id), None)


def window_of(stored: StoredSession) -> int | None:
    """The window of a listed session; None when it could only be assumed."""
    if last := stored.last_request:
        window = window_from(last.window, profile_for(last.model).window, last.tokens)
        return None if window.source is WindowSource.ASSUMED else window.tokens
    return None


def listed_as(agent: str, stored: StoredSession) -> ListedSession:
    """Describes a session as `list` prints it."""
    return ListedSession(
        file=str(stored.path) if stored.path else None,
        agent=agent,
        id=stored.id,
        title=gist(stored.title, 200) if stored.title else None,
        project=stored.project,
        modified=datetime.fromtimestamp(stored.modified, UTC).isoformat(timespec="seconds"),
        size_bytes=stored.size_bytes,
        export_command=command_line(stored.export_arguments) if stored.export_arguments else None,
        context_tokens=stored.last_request.tokens if stored.last_request else None,
        window=window_of(stored),
    )


def run_import(arguments: Sequence[str], copy: Path, project: str | None) -> None:
    """Has the agent import a copy. It runs in the project, since the agent files it there."""
    advice = f"Export to a file instead, and run: {command_line([*arguments, 'FILE'])}"
    program = shutil.which(arguments[0])
    if program is None:
        raise InspectorError(
            f"Cannot install the copy: {arguments[0]} is not on the PATH. {advice}"
        )
    try:
        done = subprocess.run(
            [program, *arguments[1:], str(copy)],
            cwd=project if project and Path(project).is_dir() else None,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_IMPORT_SECONDS,
            check=False,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise InspectorError(f"Cannot install the copy: {error}. {advice}") from error
    if done.returncode:
        said = one_line((done.stderr + done.stdout).decode(errors="replace"), 300)
        raise InspectorError(f"{arguments[0]} refused the copy: {said}")

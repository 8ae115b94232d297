"""Finds the sessions that the installed agents keep, and hands copies to those with a database."""

import heapq
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from inspector.errors import InspectorError
from inspector.formats.kit.agent_folders import Environment, StoredSession
from inspector.formats.registry import AGENTS, AgentFormat, limits_of, read_session
from inspector.jsonfile.document import ReadOptions
from inspector.model.agent_limits import Setup
from inspector.model.labels import gist, one_line
from inspector.model.report import Report
from inspector.model.session import Session
from inspector.store.commands import command_line
from inspector.store.programs import environment_for_agent, find_program
from inspector.tokens.weights import estimate
from inspector.tokens.window import Window, WindowSource, window_from

_IMPORT_SECONDS = 120
# A file that is smaller than these allow for its last request may have lost history.
_USUAL_OVERHEAD, _LEAST_BYTES_PER_TOKEN = 40_000, 3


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
    compacts_at: int | None = None
    """The size from which the agent compacts it. None when that is not known, or it does not."""


class Fullness(NamedTuple):
    tokens: int | None
    window: Window | None
    """None when it could only be assumed."""


def list_sessions(environment: Environment) -> list[ListedSession]:
    """Lists the installed agents' sessions, newest first."""
    found = sorted(found_sessions(environment), key=lambda pair: -pair[1].modified)
    return [listed_as(agent.NAME, stored, environment) for agent, stored in found]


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


def fullness_of(agent: str, stored: StoredSession, environment: Environment) -> Fullness:
    """How full a listed session is, by the last request that it records."""
    last = stored.last_request
    if last is None:
        return Fullness(None, None)
    setup = Setup(last.model, last.provider, stored.project, last.window)
    window = window_from(setup, limits_of(agent, setup, environment), last.tokens)
    tokens, path, size = last.tokens, stored.path, stored.size_bytes or 0
    is_too_small = tokens > _USUAL_OVERHEAD + size / _LEAST_BYTES_PER_TOKEN
    # A compressed file's size says nothing of what it holds.
    if is_too_small and path and path.suffix in (".json", ".jsonl"):
        tokens = _without_lost_history(agent, path, size, stored.modified) or tokens
    return Fullness(tokens, None if window.source is WindowSource.ASSUMED else window)


@lru_cache(maxsize=50_000)
def _without_lost_history(agent: str, path: Path, *stamp: float) -> int | None:
    """Estimates what a resume sends, if the file has lost history that its usage counts.

    Only a file that is too small for its usage is read for this, so the read is short.
    """
    with suppress(OSError, InspectorError):
        weights = estimate(read_session(path.read_bytes(), ReadOptions(format=agent, path=path)))
        return weights.total if weights.recorded_overhead.lost_tokens else None
    return None


def listed_as(agent: str, stored: StoredSession, environment: Environment) -> ListedSession:
    """Describes a session as `list` prints it."""
    tokens, window = fullness_of(agent, stored, environment)
    return ListedSession(
        file=str(stored.path) if stored.path else None,
        agent=agent,
        id=stored.id,
        title=gist(stored.title, 200) if stored.title else None,
        project=stored.project,
        modified=datetime.fromtimestamp(stored.modified, UTC).isoformat(timespec="seconds"),
        size_bytes=stored.size_bytes,
        export_command=command_line(stored.export_arguments) if stored.export_arguments else None,
        context_tokens=tokens,
        window=window.tokens if window else None,
        compacts_at=window.compacts_at(tokens or 0) if window else None,
    )


def run_import(arguments: Sequence[str], copy: Path, project: str | None) -> None:
    """Has the agent import a copy. It runs in the project, since the agent files it there."""
    advice = f"Export to a file instead, and run: {command_line([*arguments, 'FILE'])}"
    program = find_program(arguments[0])
    if program is None:
        raise InspectorError(
            f"Cannot install the copy: {arguments[0]} is not on the PATH. {advice}"
        )
    try:
        done = subprocess.run(
            [program, *arguments[1:], str(copy)],
            cwd=project if project and Path(project).is_dir() else None,
            env=environment_for_agent(),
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

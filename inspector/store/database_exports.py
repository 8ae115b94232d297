"""Has an agent that keeps its sessions in a database print one, so that it can be read."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from inspector.errors import InspectorError
from inspector.model.labels import one_line
from inspector.model.progress import Progress
from inspector.store.commands import command_line, split_variables
from inspector.store.connected.plans import stored_plan
from inspector.store.files import reason_for, write_atomically
from inspector.store.programs import environment_for_agent, find_program

_POLL_SECONDS = 0.1
_MOST_POLLS = 1200


def export_path(arguments: Sequence[str]) -> Path:
    """Where the window keeps a session that it has fetched, for as long as its tab is open."""
    folder = user_cache_path("session-inspector", appauthor=False) / "exports"
    command = split_variables(arguments)[1]
    return folder / f"{_agent_in(command)}-{command[-1]}.json"


def _agent_in(command: Sequence[str]) -> str:
    """An agent that has no such command is served by a module of ours, which bears its name."""
    is_ours = command[0] == sys.executable and "-m" in command
    return command[command.index("-m") + 1].rpartition(".")[2] if is_ours else command[0]


def run_export(arguments: Sequence[str], progress: Progress) -> None:
    """Writes the session to its `export_path`."""
    write_atomically(export_path(arguments), printed_session(arguments, progress), replace=True)


def printed_session(arguments: Sequence[str], progress: Progress) -> bytes:
    """Runs a session's export command. A connected session comes as its model is sent it."""
    advice = f"Run “{command_line(arguments)} > session.json”, and open that file."
    variables, arguments = split_variables(arguments)
    refusal = f"Cannot read this session from {_agent_in(arguments)}'s database"
    program = find_program(arguments[0])
    if program is None:
        raise InspectorError(f"{refusal}: {arguments[0]} is not on the PATH. {advice}")
    try:
        # Into a pipe, opencode cuts a long export short.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(
                [program, *arguments[1:]],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                env=environment_for_agent(variables),
            )
            status = _status_of(process, f"Asking {_agent_in(arguments)} for the session", progress)
            output.seek(0)
            errors.seek(0)
            data, said = output.read(), errors.read().decode(errors="replace")
    except OSError as error:
        raise InspectorError(f"{refusal}: {reason_for(error)}. {advice}") from error
    if status is None:
        raise InspectorError(f"{refusal}: it did not answer in time. {advice}")
    if status or not data:
        raise InspectorError(f"{refusal}: {one_line(said, 300) or 'it printed nothing.'}")
    return _as_planned(data, _agent_in(arguments), arguments[-1])


def _as_planned(export: bytes, agent: str, session_id: str) -> bytes:
    if (plan := stored_plan(agent, session_id)) is None:
        return export
    from inspector.formats.registry import AGENTS, PlannedFormat

    known = AGENTS.get(agent)
    # The reader says what is wrong with an export that is no JSON.
    with suppress(ValueError):
        return known.with_plan(export, plan) if isinstance(known, PlannedFormat) else export
    return export


def _status_of(process: subprocess.Popen[bytes], step: str, progress: Progress) -> int | None:
    """Waits for the exit status. `progress` raises on a cancel, which ends the process too."""
    try:
        for _ in range(_MOST_POLLS):
            progress(step, 0)
            try:
                return process.wait(_POLL_SECONDS)
            except subprocess.TimeoutExpired:
                continue
        return None
    finally:
        process.kill()
        process.wait()

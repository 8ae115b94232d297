"""Where OpenClaw keeps its settings and each agent's sessions."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from inspector.formats.agents.openclaw.database import resume_arguments, sessions_in
from inspector.formats.agents.pi.folders import stored_session
from inspector.formats.kit.agent_folders import (
    Environment,
    StoredSession,
    described,
    home_of,
    is_plain_id,
    once_each,
)
from inspector.formats.kit.agent_settings import settings_in
from inspector.jsonfile.values import dig
from inspector.model.session import Installation

_DATABASE = "agent/openclaw-agent.sqlite"


def _state_folder(environment: Environment) -> Path:
    return _expanded(environment.get("OPENCLAW_STATE_DIR") or "~/.openclaw", _home(environment))


def settings_file(environment: Environment) -> Path:
    if named := environment.get("OPENCLAW_CONFIG_PATH"):
        return _expanded(named, _home(environment))
    return _state_folder(environment) / "openclaw.json"


def _home(environment: Environment) -> Path:
    return _expanded(environment.get("OPENCLAW_HOME") or "~", home_of(environment))


def _expanded(named: str, home: Path) -> Path:
    return home / named[2:] if named == "~" or named.startswith(("~/", "~\\")) else Path(named)


def agent_of(path: Path | None) -> str | None:
    """The agent in whose folder a transcript lies."""
    match path.absolute().parts if path else ():
        case (*_, "agents", str(agent), "sessions", _) if is_plain_id(agent):
            return agent
    return None


def uses_databases(environment: Environment) -> bool:
    """Whether the installed version reads sessions from databases alone."""
    agents = _state_folder(environment) / "agents"
    # Moving the sessions into a database also takes their index away.
    return any(agents.glob(f"*/{_DATABASE}")) and not any(agents.glob("*/sessions/sessions.json"))


def installation_of(agent: str, new_id: str, environment: Environment) -> Installation | None:
    if uses_databases(environment):
        return None
    path = _state_folder(environment) / "agents" / agent / "sessions" / f"{new_id}.jsonl"
    return Installation(path, resume_arguments(_own_key(agent, new_id), new_id))


def _own_key(agent: str, session_id: str) -> str:
    """A key that keeps a session from taking the place of the agent's main one."""
    return f"agent:{agent}:explicit:{session_id}"


def _resumable(stored: StoredSession, is_read: bool) -> StoredSession:
    """Replaces pi's command by the agent's own, with the key under which its index has the file."""
    if not (is_read and stored.path and (agent := agent_of(stored.path))):
        return replace(stored, resume_arguments=())
    index = settings_in(stored.path.with_name("sessions.json"))
    keys = (key for key in index if dig(index, (key, "sessionId")) == stored.id)
    key = next(keys, _own_key(agent, stored.id))
    return replace(stored, resume_arguments=resume_arguments(key, stored.id))


def stored_sessions(environment: Environment) -> Iterator[StoredSession]:
    agents = _state_folder(environment) / "agents"
    rows = [stored for path in agents.glob(f"*/{_DATABASE}") for stored in sessions_in(path)]
    # Checkpoints and traces lie beside the transcripts, with a second suffix.
    logs = (path for path in agents.glob("*/sessions/*.jsonl") if "." not in path.stem)
    are_read = not uses_databases(environment)
    files = (_resumable(stored, are_read) for stored in described(logs, stored_session))
    yield from sorted(once_each((*rows, *files)), key=lambda stored: -stored.modified)

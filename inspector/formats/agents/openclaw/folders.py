"""Where OpenClaw keeps its settings and each agent's sessions."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from inspector.formats.agents.openclaw.database import sessions_in
from inspector.formats.agents.pi.folders import stored_session
from inspector.formats.kit.agent_folders import (
    Environment,
    StoredSession,
    described,
    home_of,
    is_plain_id,
    once_each,
)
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
    # The key keeps the copy from taking the place of the agent's main session.
    names = ("--session-key", f"agent:{agent}:explicit:{new_id}", "--session-id", new_id)
    path = _state_folder(environment) / "agents" / agent / "sessions" / f"{new_id}.jsonl"
    return Installation(path, ("openclaw", "agent", *names, "--message", "Continue."))


def stored_sessions(environment: Environment) -> Iterator[StoredSession]:
    agents = _state_folder(environment) / "agents"
    rows = [stored for path in agents.glob(f"*/{_DATABASE}") for stored in sessions_in(path)]
    # Checkpoints and traces lie beside the transcripts, with a second suffix.
    logs = (path for path in agents.glob("*/sessions/*.jsonl") if "." not in path.stem)
    # pi's command would not do, and the agent's own needs a key that the transcript lacks.
    files = (replace(stored, resume_arguments=()) for stored in described(logs, stored_session))
    yield from sorted(once_each((*rows, *files)), key=lambda stored: -stored.modified)

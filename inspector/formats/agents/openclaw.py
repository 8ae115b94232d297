"""OpenClaw's transcripts: pi's logs, in `~/.openclaw/agents/<agent>/sessions/<id>.jsonl`.

Traps: a reply that only mirrors what went to a chat channel is not sent; newer versions keep live
sessions in a database and read no file, so nothing can be installed for them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from inspector.formats.agents.pi import folders, reader
from inspector.formats.agents.pi.reader import is_passed_over
from inspector.formats.agents.pi.tree import Tree
from inspector.formats.agents.pi.writer import PiSource
from inspector.formats.kit.agent_folders import (
    Environment,
    StoredSession,
    described,
    home_of,
    is_plain_id,
    newest_first,
)
from inspector.jsonfile.document import Document
from inspector.jsonfile.values import JsonObject, as_object, as_text
from inspector.model.part import Presence
from inspector.model.session import Installation, Session

__all__ = ["NAME", "TITLE", "is_passed_over", "read", "score", "stored_sessions"]

NAME = "openclaw"
TITLE = "OpenClaw"
_RECORDS_PROBED = 200
_MIRRORS = ("delivery-mirror", "gateway-injected")


def score(document: Document) -> int:
    entries = map(as_object, document.values[:_RECORDS_PROBED])
    is_own = _agent_of(document.options.path) or any(map(_is_marked, entries))
    return 91 if is_own and reader.score(document) else 0


def _is_marked(entry: JsonObject) -> bool:
    message = as_object(entry.get("message"))
    return (
        as_text(entry.get("customType")).startswith(("openclaw", "model-snapshot"))
        or "/.openclaw/workspace" in as_text(entry.get("cwd")).replace("\\", "/")
        or "__openclaw" in message
        or message.get("provider") == "openclaw"
    )


def _agent_of(path: Path | None) -> str | None:
    """The agent in whose folder a transcript lies."""
    match path.absolute().parts if path else ():
        case (*_, "agents", str(agent), "sessions", _) if is_plain_id(agent):
            return agent
    return None


def read(document: Document) -> Session:
    session = reader.session_in(tree := _Tree(document))
    assert isinstance(session.source, PiSource)
    source = _Source(tree, session.source.builder, _agent_of(document.options.path) or "main")
    own = replace(session, format=NAME, format_title=TITLE, source=source)
    return replace(own, usual_preamble_tokens=13_000, runs_bash_on_windows=False)


class _Tree(Tree):
    def presence_of(self, position: int) -> Presence:
        presence = super().presence_of(position)
        message = as_object(self.entries[position].get("message"))
        is_mirror = message.get("provider") == "openclaw" and message.get("model") in _MIRRORS
        return Presence.NOT_SENT if is_mirror and presence is Presence.LIVE else presence

    def shed(self, position: int) -> None:
        if self.presence_of(position) is not Presence.NOT_SENT:
            super().shed(position)


@dataclass(frozen=True, slots=True)
class _Source(PiSource):
    agent: str

    def resume_arguments(self, path: str) -> None:
        return None

    def installation(self, new_id: str, environment: Mapping[str, str]) -> Installation | None:
        folder = _agents(environment) / self.agent
        # Moving the sessions into the database also takes their index away.
        has_index = (folder / "sessions/sessions.json").exists()
        if (folder / "agent/openclaw-agent.sqlite").exists() and not has_index:
            return None
        # The key keeps the copy from taking the place of the agent's main session.
        names = ("--session-key", f"agent:{self.agent}:explicit:{new_id}", "--session-id", new_id)
        resume = ("openclaw", "agent", *names, "--message", "Continue.")
        return Installation(folder / "sessions" / f"{new_id}.jsonl", resume)


def _agents(environment: Environment) -> Path:
    home = _expanded(environment.get("OPENCLAW_HOME") or "~", home_of(environment))
    return _expanded(environment.get("OPENCLAW_STATE_DIR") or "~/.openclaw", home) / "agents"


def _expanded(named: str, home: Path) -> Path:
    return home / named[2:] if named == "~" or named.startswith(("~/", "~\\")) else Path(named)


def stored_sessions(environment: Environment) -> Iterator[StoredSession]:
    # Checkpoints and traces lie beside the transcripts, with a second suffix.
    logs = _agents(environment).glob("*/sessions/*.jsonl")
    found = described(newest_first(p for p in logs if "." not in p.stem), folders.stored_session)
    # pi's command would not do, and the agent's own needs a key that the transcript lacks.
    return (replace(stored, resume_arguments=()) for stored in found)

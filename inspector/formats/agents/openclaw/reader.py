"""Tells OpenClaw's transcripts from pi's logs, and reads them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from inspector.formats.agents.openclaw.folders import agent_of, installation_of
from inspector.formats.agents.openclaw.tree import OpenClawTree
from inspector.formats.agents.pi import reader
from inspector.formats.agents.pi.writer import PiSource
from inspector.jsonfile.document import Document
from inspector.jsonfile.values import JsonObject, as_object, as_text
from inspector.model.session import Installation, Session

NAME = "openclaw"
TITLE = "OpenClaw"
_RECORDS_PROBED = 200


def score(document: Document) -> int:
    entries = map(as_object, document.values[:_RECORDS_PROBED])
    is_own = agent_of(document.options.path) or any(map(_is_marked, entries))
    return 91 if is_own and reader.score(document) else 0


def _is_marked(entry: JsonObject) -> bool:
    message = as_object(entry.get("message"))
    return (
        as_text(entry.get("customType")).startswith(("openclaw", "model-snapshot"))
        or "/.openclaw/workspace" in as_text(entry.get("cwd")).replace("\\", "/")
        or "__openclaw" in message
        or message.get("provider") == "openclaw"
    )


def read(document: Document) -> Session:
    session = reader.session_in(tree := OpenClawTree(document))
    assert isinstance(session.source, PiSource)
    source = _Source(tree, session.source.builder, agent_of(document.options.path) or "main")
    own = replace(session, format=NAME, format_title=TITLE, source=source)
    return replace(own, usual_preamble_tokens=13_000, runs_bash_on_windows=False)


@dataclass(frozen=True, slots=True)
class _Source(PiSource):
    agent: str

    def resume_arguments(self, path: str) -> None:
        return None

    def installation(self, new_id: str, environment: Mapping[str, str]) -> Installation | None:
        return installation_of(self.agent, new_id, environment)

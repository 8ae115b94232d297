"""Where Copilot CLI keeps sessions: `~/.copilot/session-state/<id>/events.jsonl`."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from inspector.formats.agents.copilot_cli import events
from inspector.formats.agents.copilot_cli.events import data_of, type_of
from inspector.formats.kit.agent_folders import (
    Environment,
    LastRequest,
    StoredSession,
    described,
    ends_of,
    folder_from,
    is_plain_id,
    lines_from_end,
    newest_first,
    records_in,
)
from inspector.jsonfile.values import as_count, as_object, as_text, dig
from inspector.model.belongings import Destination, Folder
from inspector.model.labels import one_line
from inspector.model.session import Installation

WORKSPACE_FILE = "workspace.yaml"
_LOG_FILE = "events.jsonl"
# A name over several lines is the first prompt, which the log has too.
_NAME = re.compile(r"^name: ([^|>\n].*)", re.MULTILINE)
_BESIDE_THE_LOG = {"plan.md": "plan", "session.db": "to-do list", "checkpoints": "checkpoints"}
_SNAPSHOTS = "rewind-file-snapshots"


def _sessions(environment: Environment) -> Path:
    return folder_from(environment, "COPILOT_HOME", ".copilot") / "session-state"


def installation_of(new_id: str, environment: Environment) -> Installation:
    path = _sessions(environment) / new_id / _LOG_FILE
    return Installation(path, ("copilot", f"--resume={new_id}"))


def belongings_of(destination: Destination) -> Iterator[Folder]:
    """All that lies in a session's folder. Its subagents' messages are in the log itself."""
    old, target = destination.source.parent, destination.target
    if not target or destination.source.name != _LOG_FILE or not (old / WORKSPACE_FILE).is_file():
        return
    root, new = old.parent, _sessions(destination.environment) / destination.new_id
    for name, what in _BESIDE_THE_LOG.items():
        yield Folder(what, root, f"{old.name}/{name}", new / name)
    # Their index has paths into the session's folder, and a rewind must not touch the original's.
    snapshots, ids = f"{old.name}/{_SNAPSHOTS}", (old.name, new.name)
    yield Folder("checkpoints", root, snapshots, new / _SNAPSHOTS, is_verbatim=True, ids=ids)
    named = (_LOG_FILE, WORKSPACE_FILE, _SNAPSHOTS, *_BESIDE_THE_LOG)
    yield Folder("session files", root, old.name, new, without=named)


def workspace_of(new_id: str, working_folder: str, title: str) -> bytes:
    """The file from which the agent's list takes a session's name and project."""
    now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}.000Z"
    # The agent does not find a name that has a double quote.
    name = title.replace('"', "'")
    fields = {"id": new_id, "cwd": working_folder, "name": name, "user_named": True}
    fields |= {"summary_count": 0, "created_at": now, "updated_at": now}
    lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    return "".join(lines).encode(errors="replace")


def stored_sessions(environment: Environment) -> Iterator[StoredSession]:
    logs = _sessions(environment).glob(f"*/{_LOG_FILE}")
    for stored in described(newest_first(p for p in logs if is_plain_id(p.parent.name)), _stored):
        # Renaming a session does not touch its log.
        name = _name_in(_sessions(environment) / stored.id / WORKSPACE_FILE)
        yield replace(stored, title=one_line(name, 100) or stored.title)


def _name_in(workspace: Path) -> str:
    with suppress(OSError, ValueError):
        if workspace.is_file() and (found := _NAME.search(b"\n".join(ends_of(workspace)).decode())):
            name = found[1].strip()
            if name.startswith("'"):
                return name[1:-1].replace("''", "'")
            return as_text(json.loads(name)) if name.startswith('"') else name
    return ""


def _stored(path: Path) -> StoredSession | None:
    lines, status = ends_of(path), path.stat()
    start = next(records_in(lines), {})
    if type_of(start) != events.START:
        return None
    prompts = map(events.typed_prompt, records_in(lines, b'"user.message"'))
    return StoredSession(
        path.parent.name,
        path,
        status.st_mtime,
        status.st_size,
        one_line(next(filter(None, prompts), ""), 100) or None,
        as_text(dig(start, ("data", "context", "cwd"))) or None,
        last_request=_last_request(path),
        resume_arguments=("copilot", f"--resume={path.parent.name}"),
    )


def _last_request(path: Path) -> LastRequest | None:
    kinds = (events.USAGE, events.COMPACTION, events.CLEARING)
    for event in records_in(lines_from_end(path), *(kind.encode() for kind in kinds)):
        if type_of(event) not in kinds or events.is_subagents(event):
            continue
        usage = as_object(data_of(event).get("usage"))
        if not (prompt := as_count(usage.get("inputTokens"))):
            return None
        tokens = prompt + as_count(usage.get("outputTokens"))
        window = as_count(usage.get("maxPromptTokens")) or None
        return LastRequest(tokens, as_text(usage.get("model")) or None, window)
    return None

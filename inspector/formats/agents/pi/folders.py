"""Where pi keeps sessions: `~/.pi/agent/sessions/--<working folder>--/<time>_<id>.jsonl`."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from inspector.formats.agents.pi.tree import is_header, role_of
from inspector.formats.kit.agent_folders import (
    Environment,
    LastRequest,
    StoredSession,
    described,
    ends_of,
    home_of,
    lines_from_end,
    newest_first,
    records_in,
)
from inspector.jsonfile.values import (
    JsonObject,
    as_count,
    as_object,
    as_text,
    dig,
)
from inspector.model.labels import one_line
from inspector.model.session import Installation

_SEPARATOR = re.compile(r"[/\\:\x00-\x1f\ud800-\udfff]")
_LEADING_SEPARATOR = re.compile(r"^[/\\]")


def _named_folder(environment: Environment, variable: str) -> Path | None:
    named = environment.get(variable, "")
    if named == "~" or named.startswith("~/"):
        return home_of(environment) / named[2:]
    return Path(named) if named else None


def _folder(environment: Environment, project: str) -> Path:
    """The folder in which the agent keeps a project's sessions.

    A folder that the user names for sessions holds those of every project.
    """
    agent = _named_folder(environment, "PI_CODING_AGENT_DIR") or home_of(environment) / ".pi/agent"
    return _named_folder(environment, "PI_CODING_AGENT_SESSION_DIR") or agent / "sessions" / project


def installation_of(working_folder: str, new_id: str, environment: Environment) -> Installation:
    project = _SEPARATOR.sub("-", _LEADING_SEPARATOR.sub("", working_folder))
    name = f"{datetime.now(UTC):%Y-%m-%dT%H-%M-%S}-000Z_{new_id}.jsonl"
    path = _folder(environment, f"--{project}--") / name
    # Given an id from another project, the agent would offer to fork it.
    return Installation(path, ("pi", "--session", str(path)))


def stored_sessions(environment: Environment) -> Iterator[StoredSession]:
    root = _folder(environment, "")
    return described(newest_first((*root.glob("*.jsonl"), *root.glob("*/*.jsonl"))), _stored)


def _stored(path: Path) -> StoredSession | None:
    lines, status = ends_of(path), path.stat()
    if not is_header(header := next(records_in(lines), {})):
        return None
    return StoredSession(
        header["id"],
        path,
        status.st_mtime,
        status.st_size,
        _title(list(records_in(lines, b'"session_info"', b'"user"'))),
        as_text(header.get("cwd")) or None,
        last_request=_last_request(path),
    )


def _last_request(path: Path) -> LastRequest | None:
    for entry in records_in(lines_from_end(path), b'"usage"', b'"compaction"'):
        if entry.get("type") == "compaction":
            return None
        figures = as_object(dig(entry, ("message", "usage")))
        tokens = sum(
            as_count(figures.get(k)) for k in ("input", "output", "cacheRead", "cacheWrite")
        )
        if tokens and role_of(entry) == "assistant":
            return LastRequest(tokens, as_text(dig(entry, ("message", "model"))) or None)
    return None


def _title(entries: list[JsonObject]) -> str | None:
    names = (e.get("name") for e in reversed(entries) if e.get("type") == "session_info")
    prompt = next((dig(e, ("message", "content")) for e in entries if role_of(e) == "user"), None)
    text = as_text(next(names, None)) or as_text(prompt) or as_text(dig(prompt, (0, "text")))
    return one_line(text, 100) or None

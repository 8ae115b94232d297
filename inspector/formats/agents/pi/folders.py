"""Where pi keeps sessions: `~/.pi/agent/sessions/--<working folder>--/<time>_<id>.jsonl`."""

import re
from collections.abc import Iterable, Iterator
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
    lines_holding,
    newest_first,
    records_in,
)
from inspector.formats.kit.agent_settings import settings_in
from inspector.jsonfile.values import (
    JsonObject,
    as_count,
    as_object,
    as_text,
    dig,
)
from inspector.model.labels import one_line, telling_prompt
from inspector.model.session import Installation

_SEPARATOR = re.compile(r"[/\\:\x00-\x1f\ud800-\udfff]")
_LEADING_SEPARATOR = re.compile(r"^[/\\]")


def _expanded(environment: Environment, named: str) -> Path | None:
    if named == "~" or named.startswith("~/"):
        return home_of(environment) / named[2:]
    return Path(named) if named else None


def agent_folder(environment: Environment) -> Path:
    named = _expanded(environment, environment.get("PI_CODING_AGENT_DIR", ""))
    return named or home_of(environment) / ".pi/agent"


def _chosen_folder(environment: Environment, working_folder: Path) -> Path | None:
    """The folder that the user names for sessions, which has no subfolder for each project."""
    choices = (
        environment.get("PI_CODING_AGENT_SESSION_DIR"),
        _setting_in(working_folder / ".pi"),
        _setting_in(agent_folder(environment)),
    )
    named = _expanded(environment, next(filter(None, choices), ""))
    return (working_folder / named).absolute() if named else None


def _setting_in(folder: Path) -> str:
    return as_text(settings_in(folder / "settings.json").get("sessionDir"))


def installation_of(working_folder: str, new_id: str, environment: Environment) -> Installation:
    project = _SEPARATOR.sub("-", _LEADING_SEPARATOR.sub("", working_folder))
    name = f"{datetime.now(UTC):%Y-%m-%dT%H-%M-%S}-000Z_{new_id}.jsonl"
    usual = agent_folder(environment) / "sessions" / f"--{project}--"
    path = (_chosen_folder(environment, Path(working_folder)) or usual) / name
    # Given an id from another project, the agent would offer to fork it.
    return Installation(path, ("pi", "--session", str(path)))


def stored_sessions(environment: Environment) -> Iterator[StoredSession]:
    """The sessions in the usual folder, and in those that are set for the user and this project."""
    chosen = (_chosen_folder(environment, folder) for folder in (home_of(environment), Path()))
    roots = {(agent_folder(environment) / "sessions").absolute(), *filter(None, chosen)}
    paths = (
        p for root in roots for pattern in ("*.jsonl", "*/*.jsonl") for p in root.glob(pattern)
    )
    return described(newest_first(paths), stored_session)


def stored_session(path: Path) -> StoredSession | None:
    lines, status = ends_of(path), path.stat()
    if not is_header(header := next(records_in(lines), {})):
        return None
    return StoredSession(
        header["id"],
        path,
        status.st_mtime,
        status.st_size,
        title_in(
            [*records_in(lines, b'"user"'), *records_in(lines_holding(path, b'"session_info"'))]
        ),
        as_text(header.get("cwd")) or None,
        last_request=last_request_in(lines_from_end(path)),
        resume_arguments=("pi", "--session", str(path)),
    )


def last_request_in(last_lines: Iterable[bytes]) -> LastRequest | None:
    for entry in records_in(last_lines, b'"usage"', b'"compaction"', b'"reset"'):
        if entry.get("type") in ("compaction", "reset"):
            return None
        figures = as_object(dig(entry, ("message", "usage")))
        tokens = sum(
            as_count(figures.get(k)) for k in ("input", "output", "cacheRead", "cacheWrite")
        )
        if tokens and role_of(entry) == "assistant":
            model, provider = (as_text(dig(entry, ("message", k))) for k in ("model", "provider"))
            return LastRequest(tokens, model or None, provider=provider or None)
    return None


def title_in(entries: list[JsonObject]) -> str | None:
    names = (e.get("name") for e in reversed(entries) if e.get("type") == "session_info")
    contents = (dig(e, ("message", "content")) for e in entries if role_of(e) == "user")
    prompts = (as_text(content) or as_text(dig(content, (0, "text"))) for content in contents)
    return one_line(as_text(next(names, None)) or telling_prompt(prompts), 100) or None

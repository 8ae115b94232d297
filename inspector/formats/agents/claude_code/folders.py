"""Where Claude Code keeps its sessions. It has no index: the file's name is the session's id."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from inspector.formats.agents.claude_code.chain import is_boundary
from inspector.formats.kit.agent_folders import (
    Environment,
    LastRequest,
    StoredSession,
    described,
    ends_of,
    folder_from,
    lines_from_end,
    newest_first,
    records_in,
)
from inspector.formats.kit.intent.authorship import kind_of_user_text
from inspector.formats.kit.usage import read_usage
from inspector.jsonfile.values import JsonObject, as_object, as_text, dig
from inspector.model.part import Kind

_TITLE_KEYS = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}
_LONGEST_FOLDER_NAME = 200


def config_folder(environment: Environment) -> Path:
    return folder_from(environment, "CLAUDE_CONFIG_DIR", ".claude")


def _projects(environment: Environment) -> Path:
    return config_folder(environment) / "projects"


def copy_path(environment: Environment, working_folder: str | None, name: str) -> Path:
    project = re.sub(r"[^A-Za-z0-9]", "-", working_folder or str(Path.cwd()))
    return _projects(environment) / project[:_LONGEST_FOLDER_NAME] / name


def title_of(records: Sequence[JsonObject]) -> str | None:
    types = tuple(_TITLE_KEYS)
    titles = [record for record in records if record.get("type") in types]
    for record_type, key in _TITLE_KEYS.items():
        for record in reversed(titles):
            if record.get("type") == record_type and as_text(record.get(key)):
                return as_text(record[key])
    return None


def stored_sessions(environment: Environment) -> Iterator[StoredSession]:
    paths = _projects(environment).glob("*/*.jsonl")
    return described(newest_first(p for p in paths if not p.name.startswith("agent-")), _stored)


def _stored(path: Path) -> StoredSession:
    status, lines = path.stat(), ends_of(path)
    folders = (as_text(record.get("cwd")) for record in records_in(lines, b'"cwd"'))
    titles = list(records_in(lines, b'-title"', b'"summary"'))
    return StoredSession(
        path.stem,
        path,
        status.st_mtime,
        status.st_size,
        title_of(titles) or _first_prompt(records_in(lines, b'"user"')),
        next(filter(None, folders), None),
        last_request=_last_request(path),
    )


def _last_request(path: Path) -> LastRequest | None:
    for record in records_in(lines_from_end(path), b'"usage"', b'"compact_boundary"'):
        if record.get("isSidechain"):
            continue
        if is_boundary(record):
            return None
        message = as_object(record.get("message"))
        if usage := read_usage(message.get("usage"), 0, as_text(message.get("model"))):
            return LastRequest(usage.prompt_tokens + usage.output_tokens, usage.model)
    return None


def _first_prompt(records: Iterable[JsonObject]) -> str | None:
    typed = (r for r in records if r.get("type") == "user" and not r.get("isMeta"))
    contents = (dig(record, ("message", "content")) for record in typed)
    texts = (as_text(content) or as_text(dig(content, (0, "text"))) for content in contents)
    return next((text for text in texts if text and kind_of_user_text(text) is Kind.USER), None)

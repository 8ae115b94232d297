"""Where Claude Code keeps its sessions. It has no index: the file's name is the session's id."""

import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from string import ascii_lowercase, digits

from inspector.formats.agents.claude_code.envelope import is_boundary
from inspector.formats.kit.agent_folders import (
    Environment,
    LastRequest,
    StoredSession,
    described,
    ends_of,
    folder_from,
    lines_from_end,
    lines_holding,
    newest_first,
    records_in,
)
from inspector.formats.kit.intent.authorship import kind_of_user_text, typed_words
from inspector.formats.kit.usage import read_usage
from inspector.jsonfile.values import JsonObject, as_list, as_object, as_text, dig
from inspector.model.labels import telling_prompt
from inspector.model.part import Kind

LARGE_WINDOW = 1_000_000
_TITLE_KEYS = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}
_LONGEST_FOLDER_NAME = 200


def config_folder(environment: Environment) -> Path:
    return folder_from(environment, "CLAUDE_CONFIG_DIR", ".claude")


def _projects(environment: Environment) -> Path:
    return config_folder(environment) / "projects"


def copy_path(environment: Environment, working_folder: str | None, name: str) -> Path:
    return _projects(environment) / _folder_name(working_folder or str(Path.cwd())) / name


def _folder_name(working_folder: str) -> str:
    """The name of a project's folder. The agent works in UTF-16, where an emoji is two units."""
    encoded = working_folder.encode("utf-16-le", "surrogatepass")
    units = [unit for (unit,) in struct.iter_unpack("<H", encoded)]
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _LONGEST_FOLDER_NAME:
        return name
    return f"{name[:_LONGEST_FOLDER_NAME]}-{_short_hash(units)}"


def _short_hash(units: list[int]) -> str:
    """Java's hash of a string, without its sign and in base 36."""
    value = 0
    for unit in units:
        value = (value * 31 + unit) % 2**32
    value, spelt = min(value, 2**32 - value), ""
    while value:
        value, digit = divmod(value, 36)
        spelt = (digits + ascii_lowercase)[digit] + spelt
    return spelt or "0"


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
    # A title stays where it was given, which may be far from both ends.
    titles = [*records_in(lines, b'"summary"'), *records_in(lines_holding(path, b'-title"'))]
    return StoredSession(
        path.stem,
        path,
        status.st_mtime,
        status.st_size,
        title_of(titles) or _first_prompt(records_in(lines, b'"user"')),
        next(filter(None, folders), None),
        last_request=_last_request(path),
        resume_arguments=("claude", "--resume", path.stem),
    )


def _last_request(path: Path) -> LastRequest | None:
    for record in records_in(lines_from_end(path), b'"usage"', b'"compact_boundary"'):
        if record.get("isSidechain"):
            continue
        if is_boundary(record):
            return None
        message = as_object(record.get("message"))
        if usage := read_usage(message.get("usage"), 0, as_text(message.get("model"))):
            tokens = usage.prompt_tokens + usage.output_tokens
            return LastRequest(tokens, usage.model, window_stated_by(record))
    return None


def window_stated_by(reply: JsonObject) -> int | None:
    """The window that a reply was asked for with. Only a proxy echoes the suffix in its model."""
    model = as_text(reply.get("requestedModel") or as_object(reply.get("message")).get("model"))
    return LARGE_WINDOW if model.lower().endswith("[1m]") else None


def _first_prompt(records: Iterable[JsonObject]) -> str | None:
    typed = (r for r in records if r.get("type") == "user" and not r.get("isMeta"))
    contents = (dig(record, ("message", "content")) for record in typed)
    blocks = (block for content in contents for block in as_list(content) or [content])
    texts = (as_text(block) or as_text(dig(block, ("text",))) for block in blocks)
    prompts = (typed_words(text) for text in texts if kind_of_user_text(text) is Kind.USER)
    return telling_prompt(prompts) or None

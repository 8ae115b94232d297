"""Where Qwen Code keeps sessions: `~/.qwen/projects/<working folder>/chats/<id>.jsonl`."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from inspector.formats.agents.qwen_code.chain import is_compression, is_record, title_in
from inspector.formats.kit.agent_folders import (
    Environment,
    LastRequest,
    StoredSession,
    described,
    ends_of,
    home_of,
    is_plain_id,
    lines_from_end,
    newest_first,
    records_in,
)
from inspector.jsonfile.values import JsonObject, as_count, as_object, as_text, dig
from inspector.model.belongings import Destination, Folder
from inspector.model.labels import one_line
from inspector.model.session import Installation

_NOT_ALPHANUMERIC = re.compile(r"[^a-zA-Z0-9]")


def _expanded(named: str, environment: Environment) -> Path:
    is_in_home = named == "~" or named.startswith(("~/", "~\\"))
    return home_of(environment) / named[2:] if is_in_home else Path(named)


def settings_folder(environment: Environment) -> Path:
    return _expanded(environment.get("QWEN_HOME") or "~/.qwen", environment)


def _runtime_folder(environment: Environment) -> Path:
    named = environment.get("QWEN_RUNTIME_DIR")
    return _expanded(named, environment) if named else settings_folder(environment)


def _projects(environment: Environment) -> Path:
    return _runtime_folder(environment) / "projects"


def subagents_folder(chat: Path | None) -> Path | None:
    """Where the runs of a listed chat's subagents lie."""
    is_listed = chat and chat.absolute().parent.name == "chats" and is_plain_id(chat.stem)
    return chat.absolute().parents[1] / "subagents" / chat.stem if chat and is_listed else None


def belongings_of(destination: Destination, old_id: str) -> Iterator[Folder]:
    """What the agent keeps under a session's id. Large outputs lie in one folder for all."""
    new_id, environment = destination.new_id, destination.environment
    if not is_plain_id(old_id):
        return
    home, ids = settings_folder(environment), (old_id, new_id)
    todos, plans = _runtime_folder(environment) / "todos", home / "plans"
    yield Folder("to-do list", todos, f"{old_id}.json", todos / f"{new_id}.json", ids=ids)
    yield Folder("plan", plans, f"{old_id}.md", plans / f"{new_id}.md")
    history = home / "file-history"
    yield Folder("file checkpoints", history, old_id, history / new_id, is_verbatim=True)
    if (old := subagents_folder(destination.source)) and (target := destination.target):
        new = target.parent.parent / "subagents" / new_id
        yield Folder("subagents", old.parent, old.name, new, is_cited=True, ids=ids)


def installation_of(working_folder: str, new_id: str, environment: Environment) -> Installation:
    folder = working_folder.lower() if sys.platform == "win32" else working_folder
    # JavaScript sees two characters in an emoji.
    project = _NOT_ALPHANUMERIC.sub(lambda found: "--" if found[0] > "\uffff" else "-", folder)
    path = _projects(environment) / (project or "-") / "chats" / f"{new_id}.jsonl"
    return Installation(path, ("qwen", "--resume", new_id))


def stored_sessions(environment: Environment) -> Iterator[StoredSession]:
    # Files such as `<id>.ledger.jsonl` lie beside the chats.
    chats = _projects(environment).glob("*/chats/*.jsonl")
    return described(newest_first(path for path in chats if is_plain_id(path.stem)), _stored)


def _stored(path: Path) -> StoredSession | None:
    records, status = list(filter(is_record, records_in(ends_of(path)))), path.stat()
    if not records:
        return None
    prompts = (r for r in records if r["type"] == "user" and not r.get("subtype"))
    prompt = as_text(dig(next(prompts, None), ("message", "parts", 0, "text")))
    return StoredSession(
        path.stem,
        path,
        status.st_mtime,
        status.st_size,
        one_line(next(filter(None, map(title_in, reversed(records))), prompt), 100) or None,
        as_text(records[0].get("cwd")) or None,
        last_request=_last_request(path),
        resume_arguments=("qwen", "--resume", path.stem),
    )


def tokens_of(record: JsonObject) -> tuple[int, int]:
    """The size of a reply's request, and of the reply."""
    usage = as_object(record.get("usageMetadata"))
    prompt, total = as_count(usage.get("promptTokenCount")), as_count(usage.get("totalTokenCount"))
    # Thoughts are within the candidates' count for some providers, and beside it for others.
    return prompt, total - prompt if total > prompt else as_count(usage.get("candidatesTokenCount"))


def _last_request(path: Path) -> LastRequest | None:
    for record in records_in(lines_from_end(path), b'"usageMetadata"', b'"chat_compression"'):
        if is_compression(record):
            return None
        prompt, output = tokens_of(record)
        if prompt:
            model, window = as_text(record.get("model")), as_count(record.get("contextWindowSize"))
            return LastRequest(prompt + output, model or None, window or None)
    return None

"""Where Gemini CLI keeps chats: `~/.gemini/tmp/<project>/chats/session-<time>-<id>.jsonl`.

A chat names its project only by the SHA-256 of the path. Older versions name the folder by that
hash; newer ones by a short name, with the path in `.project_root` and in `projects.json`.
In its macOS sandbox, the agent keeps all this under `~/.cache/.gemini` instead.
"""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from inspector.formats.agents.gemini_cli.log import Chat
from inspector.formats.dialects.gemini_parts import located, text_of
from inspector.formats.kit.agent_folders import (
    Environment,
    LastRequest,
    StoredSession,
    described,
    ends_of,
    folder_from,
    id_stated_in,
    lines_holding,
    newest_first,
    once_each,
)
from inspector.jsonfile.values import as_object, as_text, dig, parse, strings_in
from inspector.model.belongings import Destination, Folder
from inspector.model.labels import one_line
from inspector.model.session import Installation

_HASH = re.compile(r"[0-9a-f]{64}")
_LISTED_FOLDER = re.compile(r"(?:^ *- |directory: )((?:/|[A-Za-z]:\\).*)$", re.MULTILINE)
_JSON_STRING = rb'("(?:[^"\\]|\\.)*")'
# Matched in the text, because a chat of the older layout is one value and may be large.
_SESSION_ID = re.compile(rb'"sessionId": ?' + _JSON_STRING)
_STATED_ID = re.compile(rb'"sessionId": ?"([0-9a-fA-F-]{36})"')
_SUMMARY = re.compile(rb'^(?:  |\{"\$set":\{|\{"sessionId".*,)"summary": ?' + _JSON_STRING, re.M)
_PROMPT = re.compile(rb'"type": ?"user",\s*"content": ?(?:\[\s*\{\s*"text": ?)?' + _JSON_STRING)
_TOKENS = re.compile(
    rb'"tokens": ?\{\s*"input": ?(\d{1,9}),\s*"output": ?(\d{1,9})[^{}]*\}'
    rb'(?:,\s*"model": ?"([\w./-]+)")?'
)


def _hash_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def project_hash(chat: Chat) -> str:
    """The hash that names a chat's project, which is always safe as the name of a folder."""
    stated = as_text(chat.header.get("projectHash"))
    return stated if _HASH.fullmatch(stated) else _hash_of(stated)


def project_named_in(chat: Chat) -> str | None:
    """The folder, among those that the opening context names, that has the project's hash."""
    opening = (part for m in chat.messages[:3] for part, _ in located(m.value.get("content"), ()))
    named = _LISTED_FOLDER.findall("\n".join(map(text_of, opening)))
    folders = (*named, *strings_in(chat.header.get("directories")))
    return next((folder for folder in folders if _hash_of(folder) == project_hash(chat)), None)


def _homes(environment: Environment) -> tuple[Path, Path]:
    """The agent's usual folder, and that of its macOS sandbox."""
    home = folder_from(environment, "GEMINI_CLI_HOME")
    return home / ".gemini", home / ".cache" / ".gemini"


def _projects(home: Path) -> dict[Path, str | None]:
    """The folder of each project, with its working folder if that is known."""
    registered: dict[str, str] = {}
    with suppress(OSError, ValueError):
        listed = as_object(dig(parse((home / "projects.json").read_bytes()), ("projects",)))
        registered = {as_text(name): root for root, name in listed.items()}
    projects: dict[Path, str | None] = {}
    for folder in sorted(home.glob("tmp/*/")):
        projects[folder] = registered.get(folder.name)
        with suppress(OSError, ValueError):
            projects[folder] = (folder / ".project_root").read_text(encoding="utf-8").strip()
    return projects


def installation_of(
    chat: Chat, source: Path | None, new_id: str, environment: Environment
) -> Installation:
    usual, sandbox = _homes(environment)
    is_sandboxed = source is not None and sandbox.resolve() in source.resolve().parents
    home, flags = (sandbox, ("--sandbox",)) if is_sandboxed else (usual, ())
    projects = _projects(home)
    wanted = project_hash(chat)
    candidates = (
        *(folder for folder, path in projects.items() if path and _hash_of(path) == wanted),
        *(folder for folder in projects if source and folder.resolve() in source.resolve().parents),
        *(folder for folder in projects if folder.name == wanted),
    )
    # The agent appends lines to a .jsonl file, which would ruin a chat of the older layout.
    suffix = "jsonl" if chat.is_log else "json"
    name = f"session-{datetime.now(UTC):%Y-%m-%dT%H-%M}-{new_id[:8]}.{suffix}"
    if candidates:
        return Installation(candidates[0] / "chats" / name, ("gemini", *flags, "--resume", new_id))
    # The agent adopts this folder when it first runs in the project; until then no id finds it.
    path = home / "tmp" / wanted / "chats" / name
    return Installation(path, ("gemini", *flags, "--session-file", str(path)))


def belongings_of(destination: Destination) -> Iterator[Folder]:
    """The folders that the agent keeps for a chat.

    The agent gives a chat that it resumes by path another id, so only a listed one has any.
    """
    source, target, new_id = destination.source, destination.target, destination.new_id
    old_id = id_stated_in(source, _STATED_ID)
    if not old_id or not target or source.parent.name != "chats":
        return
    old, new = source.parent.parent, target.parent.parent
    yield Folder("subagents", old, f"chats/{old_id}", new / "chats" / new_id)
    yield Folder("task list", old, f"{old_id}/tracker", new / new_id / "tracker")
    # Version 0.72 empties a session's folders as it resumes it, so cited files go beside those.
    for what, own, prefix in (
        ("stored outputs", f"tool-outputs/session-{old_id}", "tool-outputs/outputs-"),
        ("plans", f"{old_id}/plans", "tool-outputs/plans-"),
    ):
        for name in own, prefix + old_id:
            yield Folder(what, old, name, new / (prefix + new_id), is_cited=True)


def stored_sessions(environment: Environment) -> Iterator[StoredSession]:
    projects = {
        path: project
        for home in _homes(environment)
        for folder, project in _projects(home).items()
        for path in folder.glob("chats/session-*.json*")
        if path.suffix in (".json", ".jsonl")
    }
    # Resuming an older chat, or moving a project's folder, leaves a stale twin.
    for stored in once_each(described(newest_first(projects), _stored)):
        project = projects[stored.path] if stored.path else None
        is_sandboxed = stored.path and stored.path.is_relative_to(_homes(environment)[1])
        named = ("--resume", stored.id) if project else ("--session-file", str(stored.path))
        resume = ("gemini", *(["--sandbox"] if is_sandboxed else ()), *named)
        yield replace(stored, project=project, resume_arguments=resume)


def _stored(path: Path) -> StoredSession | None:
    text, status = b"\n".join(ends_of(path)), path.stat()
    named = _SESSION_ID.search(text)
    if named is None:
        return None
    prompts = (prompt for prompt in map(parse, _PROMPT.findall(text)) if prompt[:1] not in "</?")
    later = b"".join(lines_holding(path, b'{"$set":{"summary"')) if path.suffix == ".jsonl" else b""
    summaries = _SUMMARY.findall(later) or _SUMMARY.findall(text)
    title = one_line(parse(summaries[-1]) if summaries else next(prompts, ""), 100) or None
    return StoredSession(
        parse(named[1]),
        path,
        status.st_mtime,
        status.st_size,
        title,
        last_request=_last_request(path),
    )


def _last_request(path: Path) -> LastRequest | None:
    for most_bytes in (1 << 16, 1 << 21):
        with path.open("rb") as file:
            file.seek(max(0, file.seek(0, 2) - most_bytes))
            counts = [found for found in _TOKENS.findall(file.read()) if int(found[0])]
        if counts:
            prompt, output, model = counts[-1]
            return LastRequest(int(prompt) + int(output), model.decode() or None)
    return None

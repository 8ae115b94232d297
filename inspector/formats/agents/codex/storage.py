"""Where Codex keeps its rollouts: $CODEX_HOME/sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl.

It packs old ones with zstd, and adds `.zst` to their names.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from inspector import limits
from inspector.errors import InspectorError
from inspector.formats.agents.codex.records import (
    is_prompt_event,
    payload_of,
    prompt_shown_by,
    type_of,
)
from inspector.formats.kit.agent_folders import (
    Environment,
    LastRequest,
    StoredSession,
    described,
    ends_of,
    folder_from,
    is_plain_id,
    lines_from_end,
    once_each,
    records_in,
)
from inspector.formats.kit.intent.authorship import typed_words
from inspector.jsonfile.packed import unpacking
from inspector.jsonfile.values import (
    JsonObject,
    as_count,
    as_object,
    as_text,
    dig,
    parse,
)
from inspector.model.belongings import Destination, Rows, Selection
from inspector.model.labels import one_line
from inspector.model.part import Part
from inspector.model.session import SubagentRun

_TREES = ("sessions", "archived_sessions")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", re.ASCII)
_UNKNOWN_TIME = "2025-01-01T00:00:00"
_SUFFIXES = (".jsonl", ".jsonl.zst")
# The header and the opening items hold the whole system prompt.
_HEAD_BYTES = 1 << 18
# The end of a packed file is reached only by unpacking all of it.
_MOST_UNPACKED_FOR_END = 4 * limits.MIB
_BLOCKS_AT_END = 4
_TITLE_CHARS = 100
_SPAWNED = re.compile(r'"agent_id": ?"([^"]+)"')


def start_time(header: JsonObject) -> str:
    """The time at which a thread started.

    Digits and separators alone, since it becomes part of a path.
    """
    found = _TIME.match(as_text(header.get("timestamp")))
    return found[0] if found else _UNKNOWN_TIME


def file_name(started: str, thread_id: str) -> str:
    return f"rollout-{started.replace(':', '-')}-{thread_id}.jsonl"


def installed_path(started: str, thread_id: str, environment: Environment) -> Path:
    day = started[:10].split("-")
    return _home(environment).joinpath("sessions", *day, file_name(started, thread_id))


def files_named_for(rollout_id: str, neighbour: Path) -> Iterator[Path]:
    """The files that may hold a rollout.

    A rewind is named <thread id>_<its own id>, so the end of a name is what identifies it.
    """
    found: list[Iterable[Path]] = [neighbour.parent.glob("*.jsonl*")]
    if home := _home_above(neighbour):
        found += [(home / tree).rglob("rollout-*.jsonl*") for tree in _TREES]
    endings = tuple(rollout_id + suffix for suffix in _SUFFIXES)
    for paths in found:
        named = (path for path in paths if path.name.endswith(endings) and path.is_file())
        yield from sorted(named, key=_is_packed)


def first_record(path: Path) -> JsonObject:
    with suppress(ValueError):
        return as_object(parse(_head_of(path).partition(b"\n")[0]))
    return {}


def given_name(thread_id: str, path: Path | None) -> str | None:
    home = _home_above(path) if path else None
    return _names(home).get(thread_id) if home else None


def stored_sessions(environment: Environment) -> Iterator[StoredSession]:
    """The agent's sessions, without subagents' runs.

    A thread that was rewound has only its newest file.
    """
    home = _home(environment)
    names = _names(home)
    paths = (p for p in (home / "sessions").rglob("rollout-*") if p.name.endswith(_SUFFIXES))
    latest_first = sorted(paths, key=_age_order, reverse=True)
    for stored in once_each(described(latest_first, _stored)):
        name = one_line(names.get(stored.id, ""), _TITLE_CHARS)
        yield replace(stored, title=name) if name else stored


def _age_order(path: Path) -> tuple[str, int, str, bool]:
    """By the time in the name. A rewind follows its thread, and a plain file its packed twin."""
    stem = _plain_stem(path)
    return stem[:27], len(stem), stem, not _is_packed(path)


def _stored(path: Path) -> StoredSession | None:
    first = first_record(path)
    header = payload_of(first) or first
    thread_id = as_text(header.get("id"))
    if not thread_id or dig(header, ("source", "subagent")):
        return None
    lines = _head_of(path).split(b"\n") if _is_packed(path) else ends_of(path, _HEAD_BYTES)
    records = records_in(lines, b"user_message", b"UserMessage")
    prompts = (prompt_shown_by(record) for record in records if is_prompt_event(record))
    title = one_line(typed_words(next(prompts, "")), _TITLE_CHARS)
    status, project = path.stat(), as_text(header.get("cwd"))
    return StoredSession(
        thread_id,
        path,
        status.st_mtime,
        status.st_size,
        title or None,
        project or None,
        last_request=_last_request(path),
        resume_arguments=("codex", "resume", thread_id),
    )


def _last_request(path: Path) -> LastRequest | None:
    for record in records_in(_last_lines_of(path), b'"token_count"', b'"compacted"'):
        if type_of(record) == "compacted":
            return None
        info = as_object(payload_of(record).get("info"))
        last = as_object(info.get("last_token_usage"))
        if prompt := as_count(last.get("input_tokens")):
            window = as_count(info.get("model_context_window")) or None
            return LastRequest(prompt + as_count(last.get("output_tokens")), window=window)
    return None


def subagent_runs(parts: Sequence[Part], path: Path | None) -> Iterator[SubagentRun]:
    """The runs that a session's calls started.

    `spawn_agent` answers with the id of a thread, which has a rollout of its own.
    """
    for part in parts:
        if path and part.tool and part.tool.name == "spawn_agent" and part.call is not None:
            spawned = _SPAWNED.search(part.text) if part.index != part.call else None
            if spawned and is_plain_id(spawned[1]):
                names = tuple(f"rollout-*{spawned[1]}{suffix}" for suffix in _SUFFIXES)
                home = _home_above(path)
                files = tuple(f"{t}/**/{name}" for t in _TREES for name in names) if home else names
                yield SubagentRun(part.call, home or path.parent, files)


def belongings_of(destination: Destination) -> Iterator[Rows]:
    """The rows that the agent keeps for a thread in its database.

    A rollout tells of its goal, but the agent goes by its database.
    """
    old_id = as_text(payload_of(first_record(destination.source)).get("id"))
    environment = destination.environment
    folder = Path(environment.get("CODEX_SQLITE_HOME") or _home(environment))
    databases = sorted(folder.glob("goals_*.sqlite"), key=lambda path: (len(path.name), path.name))
    if databases and is_plain_id(old_id):
        goal = Selection("thread_goals", "thread_id", old_id)
        yield Rows(
            "goal", databases[-1], (goal,), lambda text: text.replace(old_id, destination.new_id)
        )


def _names(home: Path) -> dict[str, str]:
    """The names that the user gave to threads. A later line wins."""
    try:
        entries = records_in((home / "session_index.jsonl").read_bytes().split(b"\n"))
    except OSError:
        return {}
    return {as_text(entry.get("id")): as_text(entry.get("thread_name")) for entry in entries}


def _home(environment: Environment) -> Path:
    return folder_from(environment, "CODEX_HOME", ".codex")


def _home_above(path: Path) -> Path | None:
    # A tree is at most year, month and day deep.
    folders = list(path.absolute().parents)[:4]
    return next((folder.parent for folder in folders if folder.name in _TREES), None)


def _is_packed(path: Path) -> bool:
    return path.suffix == ".zst"


def _plain_stem(path: Path) -> str:
    return path.name.removesuffix(".zst").removesuffix(".jsonl")


def _head_of(path: Path) -> bytes:
    """The first bytes, unpacked. Empty if they cannot be read."""
    with suppress(OSError, InspectorError):
        if path.is_file():
            with path.open("rb") as file:
                if _is_packed(path):
                    return next(unpacking(file, path.stat().st_size, _HEAD_BYTES), b"")
                return file.read(_HEAD_BYTES)
    return b""


def _last_lines_of(path: Path) -> Iterator[bytes]:
    """The last lines, last first. A large packed file gives none."""
    if not _is_packed(path):
        yield from lines_from_end(path)
    elif (size_bytes := path.stat().st_size) <= _MOST_UNPACKED_FOR_END:
        with suppress(InspectorError), path.open("rb") as file:
            blocks = deque(unpacking(file, size_bytes, limits.MIB), _BLOCKS_AT_END)
            yield from reversed(b"".join(blocks).split(b"\n"))

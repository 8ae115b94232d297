"""The program that Gemini CLI starts ahead of each request: `request FOLDER COMMAND...`.

It adds the note that lies prepared in the folder, and runs the command for a new one only when
something has happened that could change it. Each request waits, so it imports little.
"""

import json
import os
import re
import sys
import time
import zlib
from pathlib import Path
from typing import Any

Fields = dict[str, Any]

VERSION = 1
CONTEXT_TAGS = ("<session_context>", "</session_context>")
_MARK_CHARS = 200
_RESULT_ID = re.compile(rb'"functionResponse": ?\{"id": ?"([^"]+)"')
# Below the agent's own time limit for the hook.
_PREPARING_SECONDS = 45
_RETRY_SECONDS = 180
_FAILED = "No pins are added for now, because preparing them failed. Run: session-inspector connect"


def file_name(session_id: str) -> str:
    return f"{session_id.encode(errors='replace').hex()}.json"


def stamp_of(beginnings: list[str]) -> list[str]:
    """Changes whenever a file does whose path has one of these beginnings."""
    stamp = []
    for beginning in map(Path, beginnings):
        for path in beginning.parent.glob(f"{beginning.name}*"):
            status = path.stat()
            stamp.append(f"{path.name} {status.st_ino} {status.st_mtime_ns}")
    return sorted(stamp)


def mark_of(text: str, length: int = _MARK_CHARS) -> list[int]:
    """Stands for how a text opens, without holding any of it."""
    opening = text.lstrip()[:length].rstrip()
    return [len(opening), zlib.crc32(opening.encode(errors="replace"))]


def _is_current(prepared: Fields, chat: str) -> bool:
    if prepared["version"] != VERSION:
        return False
    if "failed_at" in prepared:
        return bool(0 <= time.time() - prepared["failed_at"] < _RETRY_SECONDS)
    if prepared["chat"] != chat or prepared["stamp"] != stamp_of(prepared["watched"]):
        return False
    with Path(chat).open("rb") as file:
        if file.seek(0, os.SEEK_END) < prepared["size"]:
            return False
        file.seek(prepared["size"])
        news = file.read()
    if any(sign.encode() in news for sign in prepared["signs"]):
        return False
    return not (prepared["has_rules"] and _shortens_unseen_output(news))


def _shortens_unseen_output(news: bytes) -> bool:
    """Whether the agent has edited a result that no pin's rule has been tried on yet."""
    added, edited = set[bytes](), set[bytes]()
    for line in news.split(b"\n"):
        (edited if line.startswith(b'{"$patch"') else added).update(_RESULT_ID.findall(line))
    return not added.isdisjoint(edited)


def _prepared(path: Path, chat: str) -> Fields | None:
    try:
        prepared: Fields = json.loads(path.read_bytes())
        return prepared if _is_current(prepared, chat) else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _prepare(path: Path, command: list[str], call: bytes) -> Fields:
    """A failure is saved too, so that not every request waits for the next one."""
    import subprocess

    from inspector.store.files import make_private_folder, write_atomically

    try:
        done = subprocess.run(
            command, input=call, capture_output=True, timeout=_PREPARING_SECONDS, check=True
        )
        prepared: Fields = json.loads(done.stdout)
    except (OSError, ValueError, subprocess.SubprocessError):
        prepared = {"failed_at": time.time(), "note": "", "warning": _FAILED}
    saved = prepared | {"version": VERSION, "warning": None}
    make_private_folder(path.parent)
    write_atomically(path, json.dumps(saved).encode(), replace=True)
    return prepared


def _with_note(messages: list[Fields], prepared: Fields) -> list[Fields] | None:
    """Adds the note to the first message. None for a subagent, which calls under the same id."""
    texts = (
        text.partition(CONTEXT_TAGS[1])[2] if text.startswith(CONTEXT_TAGS[0]) else text
        for text in (message["content"] for message in messages if message["role"] == "user")
    )
    if not any(mark_of(text, mark[0]) == mark for text in texts for mark in prepared["marks"]):
        return None
    at = next(at for at, message in enumerate(messages) if message["role"] == "user")
    noted = messages[at] | {"content": f"{messages[at]['content']}\n\n{prepared['note']}"}
    # The agent rebuilds each message that is returned, and takes the others as they were before
    # any hook. That would undo the changes of a hook of the user's.
    return [*messages[:at], noted, *(messages[at + 1 :] if prepared["shares_hook"] else ())]


def answer(folder: str, command: list[str], call: bytes) -> Fields:
    fields = json.loads(call)
    path, chat = Path(folder, file_name(fields["session_id"])), fields["transcript_path"]
    if not (chat and Path(chat).exists()):
        return {}
    prepared = _prepared(path, chat) or _prepare(path, command, call)
    said: Fields = {}
    if prepared["warning"]:
        said["systemMessage"] = f"Session Inspector: {prepared['warning']}"
    if prepared["note"] and (messages := _with_note(fields["llm_request"]["messages"], prepared)):
        changed = {"hookEventName": "BeforeModel", "llm_request": {"messages": messages}}
        said["hookSpecificOutput"] = changed
    return said


if __name__ == "__main__":
    # In ASCII, since the agent decodes each piece of the output by itself.
    sys.stdout.write(json.dumps(answer(sys.argv[1], sys.argv[2:], sys.stdin.buffer.read())))

"""Writes large synthetic Claude Code logs for the benchmarks, the same on every run.

The shares and sizes below were measured on 10,086 records of public Claude Code sessions. Most
records are small, and most of their bytes are envelopes, signatures and display copies.
"""

import base64
import random
import struct
import uuid
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from scripts.benchmarks.synthetic_text import Author

_SESSION_ID = str(uuid.UUID(int=1))
_TIME = "2026-01-01T10:00:00.000Z"
_CALLS_PER_TASK, _CALLS_PER_COMPACTION, _CALLS_PER_IMAGE = 80, 200, 10
_IMAGE_BYTES = 450_000
# For each call, how many of these a session has.
_PROMPTS, _REMARKS, _THOUGHTS, _PROGRESS, _NOTICES, _FAILURES = 0.1, 0.37, 0.38, 0.72, 0.1, 0.05
_TOOL_SHARES = {
    "Bash": 40, "Read": 20, "Edit": 20, "Grep": 6, "Write": 3, "TodoWrite": 3, "Agent": 2,
    "mcp__tracker__update": 6,
}  # fmt: skip
_CHARS_PER_TOKEN = 2.8

Fields = dict[str, Any]


class Shape(NamedTuple):
    live_mb: float
    dead_mb: float = 0
    """History behind compactions, most of it images."""
    line_mb: float = 0
    """One more call, ahead of the live ones, reads a file of this size."""
    scale: float = 1
    """Of the length of every text, for logs with more parts than their size would give."""
    seed: int = 1


class _Call(NamedTuple):
    arguments: Fields
    output: str
    display_copy: object
    """What Claude Code keeps beside the result to draw it."""


def write_log(path: Path, shape: Shape) -> None:
    log = _Log(shape)
    with path.open("wb") as file:
        while file.tell() < shape.dead_mb * 1e6:
            for number in range(_CALLS_PER_COMPACTION):
                file.writelines(log.step(number, shows_image=number % _CALLS_PER_IMAGE == 0))
            file.writelines(log.compaction())
        end = file.tell() + (shape.live_mb + shape.line_mb) * 1e6
        for number in count():
            file.writelines(log.step(number))
            if shape.line_mb and number == _CALLS_PER_TASK // 4:
                file.writelines(log.giant_read(int(shape.line_mb * 1e6)))
                end = file.tell() + shape.live_mb * 1e6
            if file.tell() >= end:
                break


class _Log:
    def __init__(self, shape: Shape) -> None:
        self.random = random.Random(shape.seed)
        self.author = Author(self.random, shape.scale)
        self.parent: str | None = None
        self.context_chars = 60_000

    def step(self, number: int, *, shows_image: bool = False) -> Iterator[bytes]:
        """One call, and all that a log has around it."""
        author = self.author
        if number % _CALLS_PER_TASK == 0:
            author.start_task()
        if ends_turn := number > 0 and self._chance(_PROMPTS):
            yield from self._response(self._text(author.prose((450, 750))))
            yield from self._end_of_turn()
        if not number or ends_turn:
            yield self._user(author.prompt((80, 300)))
        (name,) = self.random.choices(list(_TOOL_SHARES), list(_TOOL_SHARES.values()))
        call = self._call(name)
        if self._chance(_FAILURES):
            failure = f"Exit code 1\n{author.output((135, 900))}"
            yield from self._exchange(name, _Call(call.arguments, failure, failure), is_error=True)
        elif shows_image:
            yield from self._exchange(name, call, content=[self._image()])
        else:
            yield from self._exchange(name, call)
        if self._chance(_NOTICES):
            notice = {"type": "edited_text_file", "content": author.code((500, 2300))}
            self.context_chars += len(notice["content"])
            yield self._linked("attachment", attachment=notice)

    def giant_read(self, size_bytes: int) -> Iterator[bytes]:
        listing = _numbered(1, self.author.code_of_length(int(size_bytes / 1.2)))
        return self._exchange("Read", _Call({"file_path": "/project/generated.py"}, listing, {}))

    def compaction(self) -> Iterator[bytes]:
        earlier, self.parent, self.context_chars = self.parent, None, 60_000
        yield self._linked("system", subtype="compact_boundary", logicalParentUuid=earlier)
        yield self._user(self.author.prose((8000, 9000)), isCompactSummary=True)

    def _call(self, name: str) -> _Call:
        author = self.author
        path, text = author.file()
        path = f"/project/{path}"
        match name:
            case "Bash":
                output = author.output((352, 1139))
                arguments = {"command": author.command((90, 220)), "description": "Run the checks"}
                return _Call(arguments, output, {"stdout": output, "stderr": "", "isImage": False})
            case "Read":
                first, shown = author.excerpt(text, (1900, 4500))
                file = {"filePath": path, "content": shown, "startLine": first}
                return _Call({"file_path": path}, _numbered(first, shown), {"file": file})
            case "Edit":
                first, old = author.excerpt(text, (250, 400))
                new = f"{old[: len(old) // 2]}\n{author.code((300, 520))}"
                edit = {"file_path": path, "old_string": old, "new_string": new}
                patch = [{"oldStart": first, "lines": f"{old}\n{new}".split("\n")}]
                output = f"The file {path} has been updated successfully."
                if self._chance(0.3):
                    output += f" Here is a snippet:\n{_numbered(first, new)}"
                return _Call(edit, output, {**edit, "originalFile": text, "structuredPatch": patch})
            case "Grep":
                output = author.matches((341, 1125))
                arguments = {"pattern": author.path(), "path": "/project", "output_mode": "content"}
                return _Call(arguments, output, {"content": output, "filenames": []})
            case "Write":
                path = f"/project/{author.path()}"
                arguments = {"file_path": path, "content": author.code((1150, 3100))}
                return _Call(arguments, f"File created successfully at: {path}", arguments)
            case "TodoWrite":
                todos = [{"content": author.prose((80, 90)), "status": "pending"} for _ in range(6)]
                return _Call({"todos": todos}, "Todos have been modified.", {"newTodos": todos})
            case "Agent":
                arguments = {"description": "Look into it", "prompt": author.prose((1400, 1700))}
                report = author.prose((940, 3373))
                return _Call(arguments, report, {**arguments, "content": [self._text(report)]})
        output = author.output((60, 400))
        return _Call({"ticket": self.random.randrange(9000), "status": "done"}, output, output)

    def _exchange(self, name: str, call: _Call, **outcome: object) -> Iterator[bytes]:
        call_id, blocks = self._id("toolu"), []
        if self._chance(_THOUGHTS):
            thought = self.author.prose((150, 520)) if self._chance(0.5) else ""
            seal = base64.b64encode(self.random.randbytes(self.author.length((520, 1560))))
            blocks.append({"type": "thinking", "thinking": thought, "signature": seal.decode()})
        if self._chance(_REMARKS):
            blocks.append(self._text(self.author.prose((95, 140))))
        use = {"type": "tool_use", "id": call_id, "name": name, "input": call.arguments}
        yield from self._response(*blocks, use)
        if self._chance(_PROGRESS):
            hook = {
                "type": "hook_progress",
                "hookName": name,
                "output": self.author.output((99, 400)),
            }
            on_chain = self.parent
            yield self._linked("progress", data=hook, toolUseID=call_id, parentToolUseID=call_id)
            self.parent = on_chain
        result = {"type": "tool_result", "tool_use_id": call_id, "content": call.output, **outcome}
        self.context_chars += len(call.output)
        yield self._user([result], toolUseResult=call.display_copy)

    def _response(self, *blocks: Fields) -> Iterator[bytes]:
        """Each block has a line of its own, which repeats the usage."""
        message = {"model": "claude-sonnet-4-5", "id": self._id("msg"), "role": "assistant"}
        cached, chars = int(self.context_chars / _CHARS_PER_TOKEN), len(orjson.dumps(blocks))
        tokens = {
            "input_tokens": 3,
            "cache_creation_input_tokens": 500,
            "cache_read_input_tokens": cached,
            "output_tokens": int(chars / _CHARS_PER_TOKEN),
            "cache_creation": {"ephemeral_1h_input_tokens": 500, "ephemeral_5m_input_tokens": 0},
        }
        passes = [{**tokens, "type": "message"}]
        usage = {**tokens, "service_tier": "standard", "iterations": passes}
        self.context_chars += chars
        for block in blocks:
            said = {**message, "content": [block], "stop_reason": None, "usage": usage}
            yield self._linked("assistant", message=said, requestId=self._id("req"))

    def _end_of_turn(self) -> Iterator[bytes]:
        yield self._linked("system", subtype="turn_duration", durationMs=61_000, isMeta=False)
        backup = {"backupFileName": self._id("backup"), "version": 1, "backupTime": _TIME}
        snapshot = {"trackedFileBackups": {self.author.path(): backup for _ in range(7)}}
        for state in (
            {"type": "file-history-snapshot", "messageId": self.parent, "snapshot": snapshot},
            {"type": "last-prompt", "lastPrompt": self.author.prose((80, 100))},
            {"type": "permission-mode", "permissionMode": "default"},
            {"type": "ai-title", "aiTitle": "A synthetic session"},
            {"type": "mode", "mode": "normal"},
        ):
            yield orjson.dumps({**state, "sessionId": _SESSION_ID}) + b"\n"

    def _user(self, content: str | list[Fields], **fields: object) -> bytes:
        self.context_chars += len(content)
        message = {"role": "user", "content": content}
        return self._linked("user", promptId=self._uuid(), message=message, **fields)

    def _linked(self, kind: str, **fields: object) -> bytes:
        parent, self.parent = self.parent, self._uuid()
        record = {
            "parentUuid": parent,
            "isSidechain": False,
            "type": kind,
            **fields,
            "uuid": self.parent,
            "timestamp": _TIME,
            "userType": "external",
            "entrypoint": "cli",
            "cwd": "/project",
            "sessionId": _SESSION_ID,
            "version": "2.1.110",
            "gitBranch": "a-synthetic-branch",
            "slug": "a-synthetic-session-for-the-benchmark",
        }
        return orjson.dumps(record) + b"\n"

    def _image(self) -> Fields:
        header = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 1440, 900)
        data = base64.b64encode(header + self.random.randbytes(_IMAGE_BYTES)).decode()
        source = {"type": "base64", "media_type": "image/png", "data": data}
        return {"type": "image", "source": source}

    @staticmethod
    def _text(text: str) -> Fields:
        return {"type": "text", "text": text}

    def _chance(self, share: float) -> bool:
        return self.random.random() < share

    def _id(self, prefix: str) -> str:
        return f"{prefix}_{self.random.getrandbits(96):024x}"

    def _uuid(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128)))


def _numbered(first: int, text: str) -> str:
    return "\n".join(f"{n}\t{line}" for n, line in enumerate(text.split("\n"), first))

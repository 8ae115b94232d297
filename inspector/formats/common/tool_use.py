"""Works out what a tool call does from its name and input, whichever agent made it."""

import re
from functools import lru_cache
from typing import Any

from inspector.formats.common.json_values import JsonObject, as_object, as_text, strings_in
from inspector.formats.common.shell_reads import printed_files
from inspector.model.blocks import clipped
from inspector.model.part import Action, ToolUse

_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file",
              "filename", "file")  # fmt: skip
_COMMAND_KEYS = ("command", "cmd")
_SUBJECT_KEYS = ("pattern", "query", "url", "description", "subject", "skill", "name", "prompt")
_LINE_KEYS = frozenset(
    {"insert_line", "start_line", "end_line", "line_number", "line", "startLine"}
)

_WHOLE_FILE_KEYS = frozenset({"content", "contents", "file_text"})

_WHOLE_WRITES = re.compile("write|create")
_READS = re.compile(r"(?:read|view|open|cat)(?:_?(?:text_)?files?)?|notebookread")
_WRITES = re.compile(
    r"(?:multi|notebook)?(?:edit|write|create|insert|replace|patch)(?:_?(?:to_|in_)?(?:file|content))?"
    r"|apply_(?:patch|diff)|str_replace|search_(?:and_)?replace|find_and_replace_code"
)
_EDITOR_COMMANDS = {
    "view": Action.READ,
    "create": Action.WRITE,
    "str_replace": Action.WRITE,
    "insert": Action.WRITE,
}
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
_SHELL_LINE_EDIT = re.compile(r"\bsed -i\S* +['\"]?\d|^edit \d+:\d+|:start_line:", re.MULTILINE)


def tool_use(name: str, call_id: str, arguments: Any) -> ToolUse:
    fields = as_object(arguments)
    path = _first(fields, _PATH_KEYS)
    command = _first(fields, _COMMAND_KEYS)
    texts = strings_in(arguments)
    body = "\n".join(map(clipped, texts))
    if "*** Begin Patch" in body and (patched := tuple(_PATCHED_FILE.findall("\n".join(texts)))):
        return ToolUse(name, call_id, Action.WRITE, ", ".join(patched), patched)
    action = _action(name, path, command)
    if action is Action.RUN:
        by_line = _SHELL_LINE_EDIT.search(command) is not None
        return ToolUse(name, call_id, action, command, printed_files(command), by_line)
    if action is Action.OTHER:
        target = _first(fields, _SUBJECT_KEYS) or path or body.partition("\n")[0]
        return ToolUse(name, call_id, action, target)
    by_line = action is Action.WRITE and bool(_LINE_KEYS & fields.keys() or ":start_line:" in body)
    is_whole = action is Action.WRITE and not by_line and bool(_WHOLE_FILE_KEYS & fields.keys())
    replaces = is_whole and _WHOLE_WRITES.search(f"{name.lower()} {command}") is not None
    return ToolUse(name, call_id, action, path, (path,) if path else (), by_line, replaces)


def _action(name: str, path: str, command: str) -> Action:
    if path and command in _EDITOR_COMMANDS:
        return _EDITOR_COMMANDS[command]
    named = _action_named(name)
    if named is Action.WRITE or (path and named is Action.READ):
        return named
    return Action.RUN if command else Action.OTHER


@lru_cache(256)
def _action_named(name: str) -> Action:
    bare_name = name.rpartition("__")[2].lower()
    if _WRITES.fullmatch(bare_name):
        return Action.WRITE
    return Action.READ if _READS.fullmatch(bare_name) else Action.OTHER


def _first(fields: JsonObject, keys: tuple[str, ...]) -> str:
    for value in filter(None, map(fields.get, keys)):
        if text := " ".join(strings_in(value)) if isinstance(value, list) else as_text(value):
            return text
    return ""

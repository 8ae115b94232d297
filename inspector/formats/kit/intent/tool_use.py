"""Works out what a tool call does from its name and input, whichever agent made it."""

import json
import re
from typing import Any

from inspector.formats.kit.intent.shell_files import shell_files
from inspector.formats.kit.intent.tool_names import action_named
from inspector.jsonfile.values import (
    JsonObject,
    as_list,
    as_object,
    as_text,
    strings_in,
)
from inspector.model.part import Action, Gutter, ToolUse

_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file",
              "filename", "file")  # fmt: skip
_COMMAND_KEYS = ("command", "cmd", "keystrokes")
_FOLDER_KEYS = ("workdir", "cwd", "dir_path", "directory")
_SUBJECT_KEYS = ("pattern", "query", "url", "description", "subject", "skill", "name", "prompt")
_TARGET_KEYS = {
    Action.SEARCH: ("pattern", "regex", "query", "queries", "search_term", "file_name", "dir_path"),
    Action.QUESTION: ("question", "questions", "prompt", "message", "query"),
    Action.PLAN: ("title", "plan", "response", "plan_path", "plan_filename"),
    Action.TODO: ("subject", "explanation", "taskId"),
    Action.SKILL: ("skill", "name", "skill_name", "command"),
    Action.SUBAGENT: ("description", "task_name", "message", "prompt", "task", "objective"),
    Action.FINISH: ("result", "message", "answer", "summary"),
}
_LINE_KEYS = frozenset(
    {"insert_line", "start_line", "end_line", "line_number", "line", "startLine"}
)
_WHOLE_FILE_KEYS = frozenset({"content", "contents", "file_text"})
_WHOLE_WRITES = re.compile("write|create")
_EDITOR_COMMANDS = {
    "view": Action.READ,
    "create": Action.WRITE,
    "str_replace": Action.WRITE,
    "insert": Action.WRITE,
}
# By a tool's exact name and the key of its path: pi's `read`, for one, adds no numbers.
_GUTTERS = {
    **{(name, "file_path"): Gutter.TAB for name in ("Read", "Edit", "MultiEdit", "Write")},
    ("str_replace_editor", "path"): Gutter.TAB,
    ("str_replace_based_edit_tool", "path"): Gutter.TAB,
    ("file_editor", "path"): Gutter.TAB,
    ("read", "filePath"): Gutter.COLON,
}
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
_SHELL_LINE_EDIT = re.compile(r"\bsed -i\S* +['\"]?\d|^edit \d+:\d+|:start_line:", re.MULTILINE)
# An installed skill lies in a hidden folder. Elsewhere the file is a project's source.
_SKILL_FILE = re.compile(r"(?:\A|[/\\])\.\w.*[/\\]([^/\\]+)[/\\]SKILL\.md\Z")
# Codex can call its tools from a script.
_SCRIPTED_COMMAND = re.compile(
    r'tools\.(?:exec|shell)_command\(\{\s*+"?(?:cmd|command)"?:\s*+("(?:[^"\\]++|\\.)*+")'
)
_LONGEST_TARGET = 500


def tool_use(name: str, call_id: str, arguments: Any) -> ToolUse:
    fields = as_object(arguments)
    path = _first(fields, _PATH_KEYS)
    command = _first(fields, _COMMAND_KEYS)
    body = "\n".join(strings_in(arguments))
    action = action_named(name)
    if action in _TARGET_KEYS:
        return ToolUse(name, call_id, action, _target(action, fields) or path or _first_line(body))
    if "*** Begin Patch" in body and (patched := tuple(_PATCHED_FILE.findall(body))):
        return ToolUse(name, call_id, Action.WRITE, ", ".join(patched), patched)
    if path and command in _EDITOR_COMMANDS:
        action = _EDITOR_COMMANDS[command]
    if action is Action.WRITE or (path and action is Action.READ):
        return _as_skill(_file_use(ToolUse(name, call_id, action, path), fields, command, body))
    if command := command or _scripted_commands(name, body):
        return _as_skill(_shell_use(name, call_id, command, _first(fields, _FOLDER_KEYS)))
    target = _first(fields, _SUBJECT_KEYS) or path or body.partition("\n")[0]
    return ToolUse(name, call_id, Action.OTHER, target)


def _file_use(tool: ToolUse, fields: JsonObject, command: str, body: str) -> ToolUse:
    name, path, writes = tool.name, tool.target, tool.action is Action.WRITE
    by_line = writes and bool(_LINE_KEYS & fields.keys() or ":start_line:" in body)
    is_whole = writes and not by_line and bool(_WHOLE_FILE_KEYS & fields.keys())
    replaces = is_whole and _WHOLE_WRITES.search(f"{name.lower()} {command}") is not None
    gutter = next((found for key in fields if (found := _GUTTERS.get((name, key)))), None)
    paths = (path,) if path else ()
    return ToolUse(name, tool.call_id, tool.action, path, paths, by_line, replaces, gutter=gutter)


def _shell_use(name: str, call_id: str, command: str, folder: str) -> ToolUse:
    printed, written, is_numbered, handled = shell_files(command)
    may_edit = "sed -i" in command or "edit " in command or ":start_line:" in command
    by_line = may_edit and _SHELL_LINE_EDIT.search(command) is not None
    gutter = Gutter.TAB if is_numbered else None
    return ToolUse(
        name, call_id, Action.RUN, command, printed, by_line,
        shell_writes=written, folder=folder, gutter=gutter, shell_handles=handled,
    )  # fmt: skip


def _scripted_commands(name: str, script: str) -> str:
    try:
        literals = _SCRIPTED_COMMAND.findall(script) if name == "exec" else ()
        return "\n".join(json.loads(literal, strict=False) for literal in literals)
    except ValueError:
        return ""


def _as_skill(tool: ToolUse) -> ToolUse:
    """Takes the read of a skill's file for its loading, as agents without a skill tool do."""
    if not tool.paths or tool.changed_files or not tool.paths[0].endswith("SKILL.md"):
        return tool
    found = [_SKILL_FILE.search(path[-_LONGEST_TARGET:]) for path in tool.paths]
    if not all(found):
        return tool
    names = ", ".join(match[1] for match in found if match)
    return ToolUse(
        tool.name, tool.call_id, Action.SKILL, names, tool.paths,
        folder=tool.folder, gutter=tool.gutter,
    )  # fmt: skip


def _target(action: Action, fields: JsonObject) -> str:
    questions = as_list(fields.get("questions")) if action is Action.QUESTION else ()
    if asked := [as_text(q) or _first(as_object(q), _TARGET_KEYS[action]) for q in questions]:
        return " ".join(asked)
    target = _first(fields, _TARGET_KEYS[action])
    return target if action in (Action.SEARCH, Action.QUESTION) else _first_line(target)


def _first_line(text: str) -> str:
    return text[:_LONGEST_TARGET].strip().partition("\n")[0].lstrip("# ")


def _first(fields: JsonObject, keys: tuple[str, ...]) -> str:
    for value in filter(None, map(fields.get, keys)):
        if text := " ".join(strings_in(value)) if isinstance(value, list) else as_text(value):
            return text
    return ""

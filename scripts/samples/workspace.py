"""The coding agent's tools, run on an in-memory project so that reads, edits and diffs agree."""

import difflib
import re
from dataclasses import dataclass

from scripts.samples import billing_data, billing_output
from scripts.samples.pytest_output import pytest_run
from scripts.samples.screenplay import Cue, Json, cues, expand

ROOT = "/home/dev/ledgerline"


@dataclass(frozen=True)
class Call:
    name: str
    input: Json
    result: str
    display: object
    failed: bool = False


def _numbered(lines: list[str], first: int) -> str:
    return "\n".join(f"{number:6}→{line}" for number, line in enumerate(lines, first))


class Workspace:
    """Each `_cue_<verb>` method plays one verb of the screenplay."""

    def __init__(self) -> None:
        self.generators = billing_data.GENERATORS | billing_output.GENERATORS
        self.generators |= {
            "pytest": lambda *arguments: pytest_run(self.files, *arguments),
            "diff": self._diff,
            "status": self._status,
            "commit": self._commit,
            "files": lambda: "\n".join(sorted(self.files)),
        }
        self.files = {
            cue.argument: expand(cue.body, self.generators) + "\n"
            for cue in cues("billing_project.txt")
        }
        self.committed = dict(self.files)
        self.tasks: list[str] = []
        self.todos: list[Json] = []

    def run(self, cue: Cue) -> Call:
        return getattr(self, f"_cue_{cue.verb}")(cue, expand(cue.body, self.generators))

    def _cue_read(self, cue: Cue, body: str) -> Call:
        """`read PATH [OFFSET LIMIT]`"""
        path, *window = cue.argument.split()
        lines = self.files[path].splitlines()
        offset, limit = map(int, window or (1, len(lines)))
        shown = lines[offset - 1 : offset - 1 + limit]
        arguments: Json = {"file_path": f"{ROOT}/{path}"}
        if window:
            arguments |= {"offset": offset, "limit": limit}
        file = {
            "filePath": f"{ROOT}/{path}",
            "content": "\n".join(shown),
            "numLines": len(shown),
            "startLine": offset,
            "totalLines": len(lines),
        }
        return Call("Read", arguments, _numbered(shown, offset), {"type": "text", "file": file})

    def _cue_write(self, cue: Cue, body: str) -> Call:
        path = f"{ROOT}/{cue.argument}"
        self.files[cue.argument] = content = body + "\n"
        result = f"Created {path} ({len(content.splitlines())} lines)."
        display = {"type": "create", "filePath": path, "content": content, "structuredPatch": []}
        return Call("Write", {"file_path": path, "content": content}, result, display)

    def _cue_edit(self, cue: Cue, body: str) -> Call:
        """`edit PATH` with a body of old text, `=>` and new text; or `edit PATH FUNCTION`."""
        name, _, function = cue.argument.partition(" ")
        before = self.files[name]
        if function:
            pattern = rf"^def {function}\(.*?(?=\n\n\n|\n\Z)"
            old, new = re.findall(pattern, before, re.MULTILINE | re.DOTALL)[0], body
        else:
            old, new = body.split("\n=>\n")
        if before.count(old) != 1:
            raise ValueError(f"{name} holds {old!r} {before.count(old)} times")
        self.files[name] = after = before.replace(old, new)
        line = before[: before.index(old)].count("\n")
        first = max(line - 4, 0)
        excerpt = _numbered(after.splitlines()[first : line + new.count("\n") + 5], first + 1)
        path = f"{ROOT}/{name}"
        return Call(
            "Edit",
            {"file_path": path, "old_string": old, "new_string": new},
            f"Updated {path}. The lines around the change are now:\n{excerpt}",
            {"filePath": path, "oldString": old, "newString": new, "originalFile": before},
        )

    def _cue_bash(self, cue: Cue, body: str) -> Call:
        """`bash DESCRIPTION $ COMMAND`"""
        description, command = cue.argument.split(" $ ", 1)
        arguments = {"command": command, "description": description}
        if cue.fails:
            result = f"Exit code 1\n{body}"
            return Call("Bash", arguments, result, f"Error: {result}", failed=True)
        display = {"stdout": body, "stderr": "", "interrupted": False, "isImage": False}
        return Call("Bash", arguments, body, display)

    def _cue_grep(self, cue: Cue, body: str) -> Call:
        hits = [
            f"{path}:{number}:{line}"
            for path, text in sorted(self.files.items())
            for number, line in enumerate(text.splitlines(), 1)
            if re.search(cue.argument, line)
        ]
        result = "\n".join(hits) or "No matches found"
        arguments = {"pattern": cue.argument, "output_mode": "content", "-n": True}
        return Call("Grep", arguments, result, {"mode": "content", "content": result})

    def _cue_agent(self, cue: Cue, body: str) -> Call:
        prompt, report = body.split("\n=>\n")
        arguments = {"description": cue.argument, "subagent_type": "Explore", "prompt": prompt}
        content = [{"type": "text", "text": report}]
        display = {"status": "completed", "prompt": prompt, "content": content}
        return Call("Agent", arguments, report, display)

    def _cue_todo(self, cue: Cue, body: str) -> Call:
        """`todo DONE`; each line of the body adds a task, as `Verb/Verbing the rest`."""
        self.tasks += body.splitlines()
        done, old, self.todos = int(cue.argument), self.todos, []
        for number, task in enumerate(self.tasks):
            verb, active, rest = re.split("[/ ]", task, maxsplit=2)
            status = "completed" if number < done else "pending"
            self.todos.append(
                {
                    "content": f"{verb} {rest}",
                    "status": "in_progress" if number == done else status,
                    "activeForm": f"{active} {rest}",
                }
            )
        result = f"Task list saved: {done} of {len(self.tasks)} done. Keep it current as you work."
        display = {"oldTodos": old, "newTodos": self.todos}
        return Call("TodoWrite", {"todos": self.todos}, result, display)

    def _changed(self) -> list[str]:
        return sorted(path for path, text in self.files.items() if text != self.committed.get(path))

    def _status(self) -> str:
        return "\n".join(
            f"{' M' if path in self.committed else '??'} {path}" for path in self._changed()
        )

    def _diff(self, prefix: str = "") -> str:
        lines = []
        for path in self._changed():
            if path in self.committed and path.startswith(prefix):
                old, new = self.committed[path].splitlines(), self.files[path].splitlines()
                lines.append(f"diff --git a/{path} b/{path}")
                lines += difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm="")
        return "\n".join(lines)

    def _commit(self, revision: str, subject: str) -> str:
        changed = self._changed()
        created = [f" create mode 100644 {path}" for path in changed if path not in self.committed]
        self.committed = dict(self.files)
        head = f"[fix/webhook-retries {revision}] {subject}"
        return "\n".join([head, f" {len(changed)} files changed", *created])

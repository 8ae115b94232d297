"""Hooks that an agent runs as a shell command, with JSON in and out."""

from collections.abc import Sequence

from inspector.jsonfile.values import JsonObject
from inspector.live.connected.session import ConnectedSession, Job, job_from
from inspector.store.commands import Shell, agents_shell, command_line

_NAMES = {"session": "session_id", "file": "transcript_path", "folder": "cwd"}
_FAILED = "Session Inspector could not run, so pins may be missing. Run: session-inspector connect"


def session_calling(agent: str, fields: JsonObject) -> ConnectedSession:
    """The session that a hook's input names."""
    stated = {ours: fields.get(theirs) for ours, theirs in _NAMES.items()}
    return ConnectedSession(agent, job_from(stated, Job))


def context_answer(text: str, warning: str | None) -> JsonObject:
    """Has a `SessionStart` hook add a text to the history, and show the user a warning."""
    added = {"hookEventName": "SessionStart", "additionalContext": text}
    told = {"systemMessage": f"Session Inspector: {warning}"} if warning else {}
    return {"hookSpecificOutput": added, **told}


def guarded(arguments: Sequence[str], shell: Shell | None = None) -> str:
    """A command line whose every failure has status 1, and says so.

    Any other status can stop a turn, even the shell's own for a program that is missing.
    """
    shell = shell or agents_shell(runs_bash=False)
    command = command_line(arguments, shell)
    if shell is Shell.POWERSHELL:
        failed = f"[Console]::Error.WriteLine('{_FAILED}'); exit 1"
        return f"try {{ {command} }} catch {{ {failed} }}; if ($LASTEXITCODE -ne 0) {{ {failed} }}"
    # An agent that gives up ends only the shell, and waits for all that still hold its pipes.
    failed = f'{{ echo "{_FAILED}" >&2; exit 1; }}'
    script = f'hook_answer=$(exec "$@" 2>/dev/null) || {failed}; printf %s "$hook_answer"'
    # The user's own shell may be of another family.
    return f"exec {command_line(['/bin/sh', '-c', script, 'hook'], shell)} {command}"

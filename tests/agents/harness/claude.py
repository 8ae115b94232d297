"""Drives Claude Code in the sandbox.

The job names a `model`, and any `session` (a path or an id) to resume. With `prompts`, one process
takes them one after another. With `typed`, it runs in a terminal. What the agent prints is
left in its home folder, as `printed`.
"""

import json

from tests.agents.harness.anthropic_mock import respond
from tests.agents.harness.sandbox import PROMPT
from tests.agents.harness.terminal import run_in_terminal

__all__ = ["PACKAGES", "environment", "program", "respond", "run"]

PACKAGES = {"claude": "@anthropic-ai/claude-code@2.1.358"}


def program(packages):
    return [next(packages.glob("claude/node_modules/@anthropic-ai/claude-code-*/claude"))]


def environment(box):
    return {
        "ANTHROPIC_BASE_URL": box.url,
        "ANTHROPIC_API_KEY": "dummy",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_ERROR_REPORTING": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
    }


def run(box):
    job = box.job
    if "typed" in job:
        return _in_terminal(box)
    streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    command = [
        *program(box.packages),
        "-p",
        *(streams if "prompts" in job else [job.get("prompt", PROMPT)]),
        *("--model", job["model"]),
        *(("--resume", job["session"]) if "session" in job else ()),
        *job.get("flags", ()),
        *job.get("arguments", ()),
        *("--permission-mode", job.get("mode", "default")),
        *("--allowedTools", job.get("tools", "Read,Edit")),
    ]
    if "prompts" in job:
        done = box.converse(command, environment(box), _message, lambda e: e["type"] == "result")
    else:
        done = box.run(command, environment(box))
    (box.home / "printed").write_text(done.stdout, encoding="utf-8")
    return done


def _in_terminal(box):
    answered = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
        "projects": {str(box.project): {"hasTrustDialogAccepted": True}},
    }
    (box.home / ".claude.json").write_text(json.dumps(answered))
    command = [*program(box.packages), "--model", box.job["model"], "--allowedTools", "Read"]
    return run_in_terminal(box, command, environment(box))


def _message(prompt):
    return {"type": "user", "message": {"role": "user", "content": prompt}}

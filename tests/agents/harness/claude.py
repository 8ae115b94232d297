"""Drives Claude Code in the sandbox.

The job names a `model`, and any `session` (a path or an id) to resume. What the agent prints is
left in its home folder, as `printed`.
"""

from tests.agents.harness.anthropic_mock import respond
from tests.agents.harness.sandbox import PROMPT

__all__ = ["PACKAGES", "respond", "run"]

PACKAGES = {"claude": "@anthropic-ai/claude-code@2.1.358"}


def run(box):
    executable = next(box.packages.glob("claude/node_modules/@anthropic-ai/claude-code-*/claude"))
    command = [
        executable,
        "-p",
        box.job.get("prompt", PROMPT),
        "--model",
        box.job["model"],
        *(("--resume", box.job["session"]) if "session" in box.job else ()),
        *box.job.get("flags", ()),
    ]
    permissions = [
        "--permission-mode",
        box.job.get("mode", "default"),
        "--allowedTools",
        box.job.get("tools", "Read,Edit"),
    ]
    environment = {
        "ANTHROPIC_BASE_URL": box.url,
        "ANTHROPIC_API_KEY": "dummy",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_ERROR_REPORTING": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
    }
    done = box.run([*command, *box.job.get("arguments", ()), *permissions], environment)
    (box.home / "printed").write_text(done.stdout, encoding="utf-8")
    return done

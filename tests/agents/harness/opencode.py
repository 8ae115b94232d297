"""Drives opencode in the sandbox.

The job's `commands` are run in turn, without the program's name. What an `export` prints is saved
as `exported.json` beside the project. A `window` makes the model's smaller. With `steps`, the
agent runs as a server instead, as `opencode_server` says.
"""

import json
from types import SimpleNamespace

from tests.agents.harness import anthropic_mock
from tests.agents.harness.opencode_server import run_as_server
from tests.agents.harness.terminal import run_in_terminal

PACKAGES = {"opencode": "opencode-ai@1.19.5"}
_MODEL = "anthropic/claude-sonnet-4-5"
_DISABLED = (
    "AUTOUPDATE",
    "MODELS_FETCH",
    "DEFAULT_PLUGINS",
    "LSP_DOWNLOAD",
    "CLAUDE_CODE",
    "SHARE",
)


def program(packages):
    return [min(packages.glob("opencode/node_modules/opencode-linux*/bin/opencode"))]


def asks_for_summary(body):
    return "[User]: " in json.dumps(body["messages"]) and not body.get("tools")


def respond(box, path, body):
    """A job's `calls_after` holds the calls for each session that runs at once, by its prompt."""
    opening = json.dumps(body["messages"][0])
    own = (calls for words, calls in box.job.get("calls_after", {}).items() if words in opening)
    script = SimpleNamespace(calls=next(own, box.calls), job=box.job, tokens_in=box.tokens_in)
    events = anthropic_mock.respond(script, path, body)
    if asks_for_summary(body):
        summary = box.job.get("summary", anthropic_mock.SUMMARY)
        return json.loads(json.dumps(events).replace("MOCK_OK", summary))
    return events


def environment(box):
    config = {
        "model": _MODEL,
        "small_model": _MODEL,
        "enabled_providers": ["anthropic"],
        "provider": {"anthropic": {"options": {"baseURL": f"{box.url}/v1", "apiKey": "dummy"}}},
    }
    if "window" in box.job:
        limit = {"limit": {"context": box.job["window"], "output": 1000}}
        config["provider"]["anthropic"]["models"] = {_MODEL.partition("/")[2]: limit}
    return {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "PWD": str(box.project),
        "npm_config_offline": "true",
        **{f"OPENCODE_DISABLE_{feature}": "1" for feature in _DISABLED},
    }


def run(box):
    [executable] = program(box.packages)
    if "steps" in box.job:
        return run_as_server(box, executable, environment(box))
    if "typed" in box.job:
        return run_in_terminal(box, [executable], environment(box))
    for arguments in box.job["commands"]:
        # Into a pipe, the agent cuts a long export short and still exits with 0.
        to_file = ["sh", "-c", '"$@" > ../exported.json', "sh"] if arguments[0] == "export" else []
        done = box.run([*to_file, executable, *arguments], environment(box))
        if done.returncode:
            break
    return done

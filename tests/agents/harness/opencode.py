"""Drives opencode in the sandbox.

The job's `commands` are run in turn, without the program's name. What an `export` prints is saved
as `exported.json` beside the project. A `window` makes the model's smaller.
"""

import json

from tests.agents.harness.anthropic_mock import respond

__all__ = ["PACKAGES", "respond", "run"]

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


def run(box):
    executable = min(box.packages.glob("opencode/node_modules/opencode-linux*/bin/opencode"))
    config = {
        "model": _MODEL,
        "small_model": _MODEL,
        "enabled_providers": ["anthropic"],
        "provider": {"anthropic": {"options": {"baseURL": f"{box.url}/v1", "apiKey": "dummy"}}},
    }
    if "window" in box.job:
        limit = {"limit": {"context": box.job["window"], "output": 1000}}
        config["provider"]["anthropic"]["models"] = {_MODEL.partition("/")[2]: limit}
    environment = {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "PWD": str(box.project),
        "npm_config_offline": "true",
        **{f"OPENCODE_DISABLE_{feature}": "1" for feature in _DISABLED},
    }
    for arguments in box.job["commands"]:
        # Into a pipe, the agent cuts a long export short and still exits with 0.
        to_file = ["sh", "-c", '"$@" > ../exported.json', "sh"] if arguments[0] == "export" else []
        done = box.run([*to_file, executable, *arguments], environment)
        if done.returncode:
            break
    return done

"""The on-call session, written as OpenClaw's transcript: pi's log, with commands for tools."""

import json
import shlex

from scripts.samples.agents import pi
from scripts.samples.screenplay import Json

FILE_NAME = "openclaw-incident.jsonl"
HEADER = {"id": "3f6b8a12-5c7d-4e90-a1b3-9d2e4f6a8c05", "cwd": "/home/dev/.openclaw/workspace"}


def _as_commands(message: Json) -> None:
    """The agent leaves out calls of tools that it does not have."""
    if "toolName" in message:
        message["toolName"] = "exec"
    for block in message["content"]:
        if block["type"] == "toolCall":
            options = (f"--{key}={value}" for key, value in block["arguments"].items())
            block["arguments"] = {"command": shlex.join((block["name"], *options))}
            block["name"] = "exec"


def build() -> str:
    header, *entries = map(json.loads, pi.build().splitlines())
    for entry in entries:
        if entry["type"] == "message":
            _as_commands(entry["message"])
    snapshot = {
        "type": "custom",
        "customType": "model-snapshot",
        "data": pi.MODEL,
        "id": "5a0c17e3",
    }
    snapshot |= {"parentId": entries[-1]["id"], "timestamp": entries[-1]["timestamp"]}
    records = (header | HEADER, *entries, snapshot)
    return "".join(json.dumps(r, ensure_ascii=False, separators=(",", ":")) + "\n" for r in records)

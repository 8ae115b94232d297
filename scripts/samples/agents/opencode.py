"""The on-call session, written as `opencode export` does."""

import json
from random import Random

from scripts.samples.retelling import Call, Reply, Story, incident_story
from scripts.samples.screenplay import Json, identifier

FILE_NAME = "opencode-incident.json"
FOLDER = "/home/dev/oncall"
MODEL = {"providerID": "anthropic", "modelID": "claude-sonnet-4-5"}
STARTED_MS = 1_776_193_080_000


class _Export:
    def __init__(self) -> None:
        self.rng = Random(9)
        self.now_ms = STARTED_MS
        self.session_id = self.new_id("ses")
        self.prompt_id = ""

    def new_id(self, prefix: str) -> str:
        self.now_ms += self.rng.randint(500, 9000)
        return identifier(self.rng, f"{prefix}_{self.now_ms * 0x1000 % (1 << 48):012x}", 14)

    def message(self, info: Json, parts: list[Json]) -> Json:
        ids = {"id": self.new_id("msg"), "sessionID": self.session_id}
        info = {**info, "time": {"created": self.now_ms}, "agent": "build", **ids}
        owner = {"sessionID": self.session_id, "messageID": ids["id"]}
        return {"info": info, "parts": [p | {"id": self.new_id("prt"), **owner} for p in parts]}

    def prompt(self, text: str) -> Json:
        message = self.message({"role": "user", "model": MODEL}, [{"type": "text", "text": text}])
        self.prompt_id = message["info"]["id"]
        return message

    def reply(self, reply: Reply) -> Json:
        written = reply.input_tokens - reply.cached_tokens - 3
        tokens: Json = {"total": reply.input_tokens + reply.output_tokens, "input": 3}
        tokens |= {"output": reply.output_tokens, "reasoning": 0}
        tokens["cache"] = {"write": written, "read": reply.cached_tokens}
        spent, finish = {"tokens": tokens, "cost": 0}, "tool-calls" if reply.calls else "stop"
        parts: list[Json] = [{"type": "step-start"}]
        if reply.thinking:
            signed = {"anthropic": {"signature": identifier(self.rng, "", 400)}}
            thought = {"type": "reasoning", "text": reply.thinking, "metadata": signed}
            parts.append(thought | {"time": self.span()})
        parts += [{"type": "text", "text": reply.text}] if reply.text else []
        parts += map(self.tool, reply.calls)
        parts.append({"type": "step-finish", "reason": finish, **spent})
        info = {"parentID": self.prompt_id, "role": "assistant", "mode": "build", **MODEL}
        info |= {"path": {"cwd": FOLDER, "root": FOLDER}, **spent, "finish": finish}
        return self.message(info, parts)

    def span(self) -> Json:
        return {"start": self.now_ms, "end": self.now_ms + 400}

    def tool(self, call: Call) -> Json:
        state: Json = {"status": "error", "input": call.arguments, "error": call.output}
        if not call.failed:
            shown = {"preview": "\n".join(call.output.split("\n")[:6]), "truncated": False}
            state = {"status": "completed", "input": call.arguments, "output": call.output}
            state |= {"metadata": shown, "title": next(iter(call.arguments.values()))}
        state["time"] = self.span()
        return {"type": "tool", "tool": call.name, "callID": call.id, "state": state}


def build(story: Story | None = None) -> str:
    export, messages = _Export(), []
    for reply in (story or incident_story(scale=1.2, overhead=8000)).replies:
        messages += [export.prompt(reply.prompt)] if reply.prompt else []
        messages.append(export.reply(reply))
    info = {
        "id": export.session_id,
        "slug": "brisk-harbor",
        "projectID": "global",
        "directory": FOLDER,
        "title": "Find why checkout is slow",
        "version": "1.19.5",
        "time": {"created": STARTED_MS, "updated": export.now_ms},
    }
    return json.dumps({"info": info, "messages": messages}, ensure_ascii=False, indent=2) + "\n"

"""The on-call session, written as Qwen Code's log, with its telemetry between the messages."""

import json
from datetime import UTC, datetime, timedelta
from random import Random
from uuid import UUID

from scripts.samples.retelling import Call, Reply, incident_story
from scripts.samples.screenplay import Json

FILE_NAME = "qwen-code-incident.jsonl"
MODEL = "qwen3-coder-plus"
SESSION = {
    "sessionId": "7c1e52b4-93d0-4a6f-8b27-5e0d4f3a91c8",
    "cwd": "/home/dev/oncall",
    "version": "0.24.4",
}


class _Log:
    def __init__(self) -> None:
        self.rng = Random(11)
        self.now = datetime(2026, 4, 14, 18, 58, tzinfo=UTC)
        self.records: list[Json] = []

    def add(self, kind: str, **fields: object) -> None:
        self.now += timedelta(milliseconds=self.rng.randint(1000, 12000))
        links = {
            "uuid": str(UUID(int=self.rng.getrandbits(128), version=4)),
            "parentUuid": self.records[-1]["uuid"] if self.records else None,
            "timestamp": self.now.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        }
        self.records.append({**links, **SESSION, "type": kind, **fields})

    def reply(self, reply: Reply) -> None:
        parts: list[Json] = [{"text": reply.thinking, "thought": True}] if reply.thinking else []
        parts += [{"text": reply.text}] if reply.text else []
        parts += [
            {"functionCall": {"id": call.id, "name": call.name, "args": call.arguments}}
            for call in reply.calls
        ]
        usage = {
            "promptTokenCount": reply.input_tokens,
            "candidatesTokenCount": reply.output_tokens,
            "totalTokenCount": reply.input_tokens + reply.output_tokens,
            "cachedContentTokenCount": reply.cached_tokens,
        }
        message = {"role": "model", "parts": parts}
        self.add(
            "assistant", model=MODEL, message=message, usageMetadata=usage, contextWindowSize=262144
        )
        for call in reply.calls:
            self.result(call)

    def result(self, call: Call) -> None:
        event = {"event.name": "qwen-code.tool_call", "function_name": call.name}
        payload = {"uiEvent": event | {"function_args": call.arguments}}
        self.add("system", subtype="ui_telemetry", systemPayload=payload)
        response = {"error" if call.failed else "output": call.output}
        part = {"functionResponse": {"id": call.id, "name": call.name, "response": response}}
        outcome = {
            "callId": call.id,
            "status": "error" if call.failed else "success",
            "resultDisplay": "\n".join(call.output.split("\n")[:6]),
        }
        self.add("tool_result", message={"role": "user", "parts": [part]}, toolCallResult=outcome)


def build() -> str:
    log = _Log()
    for reply in incident_story(scale=1.1, overhead=12_000).replies:
        if reply.prompt:
            log.add("user", message={"role": "user", "parts": [{"text": reply.prompt}]})
        log.reply(reply)
    title = {"customTitle": "Find why checkout is slow", "titleSource": "manual"}
    log.add("system", subtype="custom_title", systemPayload=title)
    lines = (json.dumps(each, ensure_ascii=False, separators=(",", ":")) for each in log.records)
    return "\n".join(lines) + "\n"

"""The on-call session, written as Copilot CLI's events."""

import json
from datetime import UTC, datetime, timedelta
from random import Random
from uuid import UUID

from scripts.samples.retelling import Call, Reply, incident_story
from scripts.samples.screenplay import Json

FILE_NAME = "copilot-cli-incident.jsonl"
MODEL = "gpt-4.1"


class _Log:
    def __init__(self) -> None:
        self.rng = Random(12)
        self.now = datetime(2026, 4, 14, 18, 58, tzinfo=UTC)
        self.events: list[Json] = []

    def new_id(self) -> str:
        return str(UUID(int=self.rng.getrandbits(128), version=4))

    def time(self) -> str:
        return self.now.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def add(self, kind: str, **data: object) -> None:
        self.now += timedelta(milliseconds=self.rng.randint(500, 8000))
        parent = self.events[-1]["id"] if self.events else None
        envelope = {"id": self.new_id(), "timestamp": self.time(), "parentId": parent}
        self.events.append({"type": kind, "data": data, **envelope})

    def reply(self, turn: str, reply: Reply) -> None:
        if reply.prompt:
            sent = f"<current_datetime>{self.time()}</current_datetime>\n\n{reply.prompt}"
            self.add("user.message", content=reply.prompt, transformedContent=sent)
        self.add("assistant.turn_start", turnId=turn)
        usage = {
            "model": MODEL,
            "inputTokens": reply.input_tokens,
            "outputTokens": reply.output_tokens,
            "cacheReadTokens": reply.cached_tokens,
            "maxPromptTokens": 111_616,
        }
        self.add("session.usage_record", usage=usage)
        requests = [
            {"toolCallId": call.id, "name": call.name, "arguments": call.arguments}
            for call in reply.calls
        ]
        said = {"content": reply.text, "toolRequests": requests}
        self.add("assistant.message", messageId=self.new_id(), model=MODEL, **said)
        for call in reply.calls:
            self.result(call)
        self.add("assistant.turn_end", turnId=turn)

    def result(self, call: Call) -> None:
        named = {"toolCallId": call.id}
        self.add("tool.execution_start", **named, toolName=call.name, arguments=call.arguments)
        shown = "\n".join(call.output.split("\n")[:6])
        outcome: Json = {"result": {"content": call.output, "detailedContent": shown}}
        if call.failed:
            outcome = {"error": {"message": call.output, "code": "failure"}}
        self.add("tool.execution_complete", **named, success=not call.failed, **outcome)


def build() -> str:
    log = _Log()
    log.add(
        "session.start",
        sessionId=log.new_id(),
        version=1,
        producer="copilot-agent",
        copilotVersion="1.0.102",
        startTime=log.time(),
        selectedModel=MODEL,
        context={"cwd": "/home/dev/oncall"},
    )
    for turn, reply in enumerate(incident_story(overhead=10_000).replies):
        log.reply(str(turn), reply)
    lines = (json.dumps(each, ensure_ascii=False, separators=(",", ":")) for each in log.events)
    return "\n".join(lines) + "\n"

"""The on-call session, written as pi's log, with a branch that was abandoned."""

import json
from datetime import UTC, datetime, timedelta
from random import Random

from scripts.samples.retelling import Call, Reply, incident_story
from scripts.samples.screenplay import Json, identifier

FILE_NAME = "pi-incident.jsonl"
MODEL = {"api": "anthropic-messages", "provider": "anthropic", "model": "claude-sonnet-4-6"}
DOLLARS_PER_MILLION = {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75}


class _Log:
    def __init__(self) -> None:
        self.rng = Random(10)
        self.now = datetime(2026, 4, 14, 18, 58, tzinfo=UTC)
        header = {"type": "session", "version": 3, "id": "019d8d5c-a4c0-7b21-9e55-6f0a3c41d7e2"}
        self.entries: list[Json] = [header | {"timestamp": self.time(), "cwd": "/home/dev/oncall"}]
        self.leaf: str | None = None

    def time(self) -> str:
        self.now += timedelta(milliseconds=self.rng.randint(3000, 25000))
        return self.now.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def add(self, kind: str, **fields: object) -> None:
        links = {"id": f"{self.rng.getrandbits(32):08x}", "parentId": self.leaf}
        self.entries.append({"type": kind, **links, "timestamp": self.time(), **fields})
        self.leaf = links["id"]

    def message(self, role: str, content: list[Json], **fields: object) -> None:
        time_ms = round(self.now.timestamp() * 1000)
        self.add(
            "message", message={"role": role, "content": content, **fields, "timestamp": time_ms}
        )

    def reply(self, reply: Reply) -> None:
        content: list[Json] = []
        if reply.thinking:
            signature = {"thinkingSignature": identifier(self.rng, "", 400)}
            content.append({"type": "thinking", "thinking": reply.thinking, **signature})
        content += _text(reply.text)
        for call in reply.calls:
            content.append(
                {"type": "toolCall", "id": call.id, "name": call.name, "arguments": call.arguments}
            )
        stop = "toolUse" if reply.calls else "stop"
        self.message("assistant", content, **MODEL, usage=_usage(reply), stopReason=stop)
        for call in reply.calls:
            self.result(call)

    def result(self, call: Call) -> None:
        details = {"preview": "\n".join(call.output.split("\n")[:6])}
        names = {"toolCallId": call.id, "toolName": call.name}
        self.message(
            "toolResult", _text(call.output), **names, details=details, isError=call.failed
        )

    def false_start(self) -> None:
        fork = self.leaf
        self.message("user", _text("Restart checkout."))
        stopped = {"usage": _usage(Reply("")), "stopReason": "aborted"}
        self.message("assistant", _text("Before restarting"), **MODEL, **stopped)
        self.leaf = fork


def _text(text: str) -> list[Json]:
    return [{"type": "text", "text": text}] if text else []


def _usage(reply: Reply) -> Json:
    fresh = min(3, reply.input_tokens)
    tokens = {"input": fresh, "output": reply.output_tokens, "cacheRead": reply.cached_tokens}
    tokens["cacheWrite"] = reply.input_tokens - reply.cached_tokens - fresh
    cost = {key: round(count * DOLLARS_PER_MILLION[key] / 1e6, 6) for key, count in tokens.items()}
    cost["total"] = round(sum(cost.values()), 6)
    return {**tokens, "totalTokens": sum(tokens.values()), "cost": cost}


def build() -> str:
    log, prompts = _Log(), 0
    log.add("model_change", provider=MODEL["provider"], modelId=MODEL["model"])
    log.add("thinking_level_change", thinkingLevel="medium")
    log.add("session_info", name="Find why checkout is slow")
    for reply in incident_story(scale=1.2, overhead=1500).replies:
        if reply.prompt:
            prompts += 1
            if prompts == 2:
                log.false_start()
            log.message("user", _text(reply.prompt))
        log.reply(reply)
    lines = (json.dumps(entry, ensure_ascii=False, separators=(",", ":")) for entry in log.entries)
    return "\n".join(lines) + "\n"

"""The incident as a pydantic-ai agent records it."""

import json
from collections.abc import Iterator
from typing import Any

from scripts.samples.retelling import Call, Reply, Story, incident_story

FILE_NAME = "pydantic-ai-incident.json"


def _result(call: Call) -> dict[str, Any]:
    kind = "retry-prompt" if call.failed else "tool-return"
    link = {"tool_name": call.name, "tool_call_id": call.id}
    shown = {} if call.failed else {"metadata": {"shown_to_operator": call.output}}
    return {**link, "content": call.output, **shown, "part_kind": kind}


def _response(reply: Reply, timestamp: str) -> dict[str, Any]:
    texts = (("thinking", reply.thinking), ("text", reply.text))
    calls = [
        {
            "tool_name": call.name,
            "args": json.dumps(call.arguments),
            "tool_call_id": call.id,
            "part_kind": "tool-call",
        }
        for call in reply.calls
    ]
    return {
        "parts": [{"content": text, "part_kind": kind} for kind, text in texts if text] + calls,
        "usage": {
            "input_tokens": reply.input_tokens,
            "cache_read_tokens": reply.cached_tokens,
            "output_tokens": reply.output_tokens,
            "details": {},
        },
        "model_name": "gpt-5",
        "timestamp": timestamp,
        "kind": "response",
        "provider_name": "openai",
        "finish_reason": "tool_call" if calls else "stop",
    }


def _messages(story: Story) -> Iterator[dict[str, Any]]:
    parts = [{"content": story.system, "part_kind": "system-prompt"}]
    for minute, reply in enumerate(story.replies):
        timestamp = f"2026-03-10T09:{minute:02}:00Z"
        if reply.prompt:
            parts.append({"content": reply.prompt, "part_kind": "user-prompt"})
        yield {"parts": [{**part, "timestamp": timestamp} for part in parts], "kind": "request"}
        yield _response(reply, timestamp)
        parts = [_result(call) for call in reply.calls]


def build(story: Story | None = None) -> str:
    return json.dumps(list(_messages(story or incident_story())), indent=1) + "\n"

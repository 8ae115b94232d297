"""The on-call session, as Claude Code prints it with `stream-json` and its prompts replayed."""

import json
from collections.abc import Iterator
from random import Random
from uuid import UUID

from scripts.samples.retelling import Reply, incident_story
from scripts.samples.screenplay import Json, identifier

FILE_NAME = "claude-stream-incident.jsonl"
_MODEL = "claude-sonnet-4-6"
_SESSION_ID = "6f1d3c52-8a47-4b19-9e20-5c7d41a8b3f6"


def _said(role: str, **message: object) -> Json:
    return {"type": role, "message": {"role": role, **message}, "parent_tool_use_id": None}


def _events(reply: Reply, rng: Random) -> Iterator[Json]:
    if reply.prompt:
        yield _said("user", content=reply.prompt) | {"isReplay": True}
    blocks: list[Json] = []
    if reply.thinking:
        signature = identifier(rng, "", 320)
        blocks.append({"type": "thinking", "thinking": reply.thinking, "signature": signature})
    blocks += [{"type": "text", "text": reply.text}] if reply.text else []
    blocks += [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
        for call in reply.calls
    ]
    usage = {
        "input_tokens": reply.input_tokens - reply.cached_tokens,
        "cache_read_input_tokens": reply.cached_tokens,
        "output_tokens": reply.output_tokens,
    }
    response = identifier(rng, "msg_01")
    for block in blocks:
        yield _said("assistant", id=response, model=_MODEL, content=[block], usage=usage)
    for call in reply.calls:
        result = {"type": "tool_result", "tool_use_id": call.id, "content": call.output}
        event = _said("user", content=[result | {"is_error": call.failed}])
        yield event | {"tool_use_result": call.output}
    if not reply.calls:
        yield {"type": "result", "subtype": "success", "is_error": False, "result": reply.text}


def build() -> str:
    rng, story = Random(16), incident_story()
    tools = [tool["name"] for tool in story.tools]
    opening = {"type": "system", "subtype": "init", "cwd": "/home/dev/oncall", "tools": tools}
    events = [opening | {"model": _MODEL}, *(e for r in story.replies for e in _events(r, rng))]
    for event in events:
        event |= {"session_id": _SESSION_ID, "uuid": str(UUID(int=rng.getrandbits(128), version=4))}
    return "".join(f"{json.dumps(event, ensure_ascii=False)}\n" for event in events)

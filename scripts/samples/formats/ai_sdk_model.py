"""The incident as the Vercel AI SDK's ModelMessage list."""

import json
from collections.abc import Iterator
from typing import Any

from scripts.samples.retelling import Call, Reply, Story, incident_story

FILE_NAME = "ai-sdk-model-incident.json"


def written_parts(reply: Reply) -> list[dict[str, Any]]:
    texts = (("reasoning", reply.thinking), ("text", reply.text))
    return [{"type": kind, "text": text} for kind, text in texts if text]


def _part(kind: str, call: Call, **fields: Any) -> dict[str, Any]:
    return {"type": kind, "toolCallId": call.id, "toolName": call.name, **fields}


def _output(call: Call) -> dict[str, Any]:
    return {"type": "error-text" if call.failed else "text", "value": call.output}


def _messages(reply: Reply) -> Iterator[dict[str, Any]]:
    if reply.prompt:
        yield {"role": "user", "content": reply.prompt}
    calls = [_part("tool-call", call, input=call.arguments) for call in reply.calls]
    yield {"role": "assistant", "content": written_parts(reply) + calls}
    if results := [_part("tool-result", call, output=_output(call)) for call in reply.calls]:
        yield {"role": "tool", "content": results}


def build(story: Story | None = None) -> str:
    story = story or incident_story()
    messages = [message for reply in story.replies for message in _messages(reply)]
    return json.dumps([{"role": "system", "content": story.system}, *messages], indent=1) + "\n"

"""The incident as LangChain's `messages_to_dict` writes it, with OpenAI's copy of each call."""

import json
from collections.abc import Iterator
from typing import Any

from scripts.samples.retelling import Reply, Story, incident_story

FILE_NAME = "langchain-incident.json"


def _message(kind: str, content: str, **fields: Any) -> dict[str, Any]:
    empty: dict[str, Any] = {"additional_kwargs": {}, "response_metadata": {}}
    return {"type": kind, "data": {"content": content, **empty, "type": kind, **fields}}


def _reply(reply: Reply) -> dict[str, Any]:
    raw_calls = [
        {
            "id": call.id,
            "function": {"arguments": json.dumps(call.arguments), "name": call.name},
            "type": "function",
        }
        for call in reply.calls
    ]
    prompt, output = reply.input_tokens, reply.output_tokens
    return _message(
        "ai",
        reply.text,
        additional_kwargs={"tool_calls": raw_calls} if raw_calls else {},
        response_metadata={
            "token_usage": {"prompt_tokens": prompt, "completion_tokens": output},
            "model_name": "gpt-4.1",
        },
        tool_calls=[
            {"name": call.name, "args": call.arguments, "id": call.id, "type": "tool_call"}
            for call in reply.calls
        ],
        usage_metadata={
            "input_tokens": prompt,
            "output_tokens": output,
            "total_tokens": prompt + output,
            "input_token_details": {"cache_read": reply.cached_tokens},
        },
    )


def _messages(reply: Reply) -> Iterator[dict[str, Any]]:
    if reply.prompt:
        yield _message("human", reply.prompt)
    yield _reply(reply)
    for call in reply.calls:
        status, artifact = "error" if call.failed else "success", {"stdout": call.output}
        yield _message("tool", call.output, tool_call_id=call.id, artifact=artifact, status=status)


def build(story: Story | None = None) -> str:
    story = story or incident_story()
    messages = [message for reply in story.replies for message in _messages(reply)]
    return json.dumps([_message("system", story.system), *messages], indent=1) + "\n"

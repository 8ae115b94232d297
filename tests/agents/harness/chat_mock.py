"""Answers in the Chat Completions format, and lists what a request in that format holds."""

import json
import uuid


def respond(box, path, body):
    message = {"role": "assistant", "content": "MOCK_OK"}
    if box.calls and body.get("tools"):
        name, arguments = box.calls.pop(0)
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function"}
        message = {
            "role": "assistant",
            "content": None,
            "tool_calls": [call | {"function": function}],
        }
    if thought := box.job.get("thought"):
        message["reasoning_content"] = thought
    stop = "tool_calls" if "tool_calls" in message else "stop"
    # An agent judges its own compaction by these figures.
    size = len(json.dumps(body)) // 4
    usage = {"prompt_tokens": size, "completion_tokens": 5, "total_tokens": size + 5}
    answer = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": 1, "model": body.get("model")}
    if not body.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": stop}
        return answer | {"object": "chat.completion", "choices": [choice], "usage": usage}
    chunk = answer | {"object": "chat.completion.chunk"}
    return [
        chunk | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": stop}], "usage": usage},
    ]


def sent_content(request):
    """The role and text of all that follows the system prompt, with a call's input parsed."""
    found = []
    for message in request["messages"]:
        role, content = message["role"], message.get("content") or []
        texts = [content] if isinstance(content, str) else [b.get("text") for b in content]
        thoughts = filter(None, [message.get("reasoning_content")])
        found += [(role, text) for text in (*thoughts, *texts) if role != "system"]
        calls = message.get("tool_calls") or ()
        found += [(role, json.loads(call["function"]["arguments"])) for call in calls]
    return found

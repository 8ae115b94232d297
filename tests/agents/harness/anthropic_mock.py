"""Answers in the Anthropic Messages stream format.

Among a job's `calls`, a list of calls is made at once, and None ends a turn. With `thinks`, each
response starts with signed thinking.
"""

import json
import uuid

SUMMARY = "MOCK_SUMMARY"


def asks_for_summary(body):
    """Whether this is Claude Code's or pi's request for its own compaction."""
    if "context summarization assistant" in json.dumps(body.get("system")):
        return True
    return "create a detailed summary" in json.dumps(body["messages"][-2:])


def respond(box, path, body):
    is_summary = asks_for_summary(body)
    step = box.calls.pop(0) if box.calls and body.get("tools") and not is_summary else None
    calls = [step] if step and isinstance(step[0], str) else step or []
    blocks = [_call(*call) for call in calls] or [_text(SUMMARY if is_summary else "MOCK_OK")]
    if box.job.get("thinks"):
        blocks.insert(0, _thought())
    usage = {"input_tokens": box.tokens_in(body), "output_tokens": 5}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    message |= {"model": body.get("model"), "content": [], "usage": usage}
    events = [{"type": "message_start", "message": message}]
    for index, (block, *deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        events.append({"type": "content_block_stop", "index": index})
    stop = "tool_use" if calls else "end_turn"
    ending = {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
    return [*events, ending, {"type": "message_stop"}]


def _text(text):
    return {"type": "text", "text": ""}, {"type": "text_delta", "text": text}


def _call(name, arguments):
    block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": {}}
    return block, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}


def _thought():
    return (
        {"type": "thinking", "thinking": "", "signature": ""},
        {"type": "thinking_delta", "thinking": "Let me look."},
        {"type": "signature_delta", "signature": uuid.uuid4().hex},
    )

"""Compares a request that Codex made with a preview."""

import json
import re

from inspector.engine.export import previewed_content
from inspector.formats.dialects.responses_items import ENCRYPTED_SUMMARY
from tests.agents.harness.sandbox import PROMPT

IMAGE = "<image>"
_DESCRIBED_IMAGE = re.compile(r"Image(?:, \d+x\d+| of unknown size) \(\w+\)")


def _texts(content):
    blocks = [{"text": content}] if isinstance(content, str) else content
    texts = [block.get("text", IMAGE) for block in blocks]
    # The agent puts a notice in place of an image that it cannot decode.
    return [IMAGE if t.startswith("image content omitted") else t for t in texts if t.strip()]


def _content(item):
    match item["type"]:
        case "message":
            return [(item["role"], text) for text in _texts(item["content"])]
        case "reasoning":
            return [("assistant", "\n\n".join(block["text"] for block in item["summary"]))]
        case "function_call" | "custom_tool_call":
            return [("assistant", item.get("arguments", item.get("input")))]
        case "function_call_output" | "custom_tool_call_output":
            # What the agent makes up for an unanswered call is not in the file.
            made_up = item["output"] == "aborted"
            return [] if made_up else [("tool", text) for text in _texts(item["output"]) or [""]]
        case "web_search_call":
            return [("assistant", item.get("action", {})), ("assistant", item["status"])]
        case "additional_tools":
            return [("system", item["tools"])]
        case "compaction":
            return [("user", ENCRYPTED_SUMMARY)]
    return [("user", {key: value for key, value in item.items() if key != "id"})]


def sent_content(request):
    return [pair for item in request["input"] for pair in _content(item)]


def assert_request_holds_preview(request, plan):
    """The request is the preview, then nothing but the agent's fresh context and the prompt."""
    sent, expected = sent_content(request), previewed_content(plan)
    if plan.session.live[0].id == "instructions.0":
        (role, instructions), (_, stored) = sent.pop(0), expected.pop(0)
        # The agent takes out of its own prompt what concerns a tool that is turned off.
        assert role == "developer"
        assert set(instructions.split("\n")) <= set(stored.split("\n"))
    elif sent[0][0] == "developer" and sent[0] != expected[0]:
        # A file that holds no instructions gets the model's own.
        sent.pop(0)
    assert len(sent) > len(expected)
    for position, ((role, text), found) in enumerate(zip(expected, sent, strict=False)):
        if _DESCRIBED_IMAGE.fullmatch(text):
            text = IMAGE
        assert found == (role, text if isinstance(found[1], str) else json.loads(text)), position
    rest = sent[len(expected) :]
    added = rest[: rest.index(("user", PROMPT))]
    context = ("<environment_context>", "# AGENTS.md instructions")
    assert [
        text for role, text in added if role != "developer" and not text.startswith(context)
    ] == []

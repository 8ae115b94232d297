"""A sample's story as neutral turns, for telling it again in another format."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from inspector.tokens.vocabulary import count_tokens
from scripts.samples import incident

_CALL_FRAMING_TOKENS = 20


@dataclass
class Call:
    id: str
    name: str
    arguments: dict[str, Any]
    output: str = ""
    failed: bool = False


@dataclass
class Reply:
    """One model response, the prompt that led to it if any, and the results of its calls."""

    prompt: str
    thinking: str = ""
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0


@dataclass
class Story:
    system: str
    tools: list[dict[str, Any]]
    """Each with `name`, `description` and `input_schema`."""
    replies: list[Reply]


def _blocks(content: Any) -> list[dict[str, Any]]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _text(content: Any) -> str:
    return "\n".join(block["text"] for block in _blocks(content) if block["type"] == "text")


def _replies(messages: list[dict[str, Any]]) -> Iterator[Reply]:
    prompt, calls = "", {}
    for message in messages:
        blocks = _blocks(message["content"])
        if message["role"] == "user":
            prompt = _text(blocks)
            for result in (block for block in blocks if block["type"] == "tool_result"):
                call = calls[result["tool_use_id"]]
                call.output, call.failed = _text(result["content"]), result.get("is_error", False)
        else:
            uses = (block for block in blocks if block["type"] == "tool_use")
            calls = {use["id"]: Call(use["id"], use["name"], use["input"]) for use in uses}
            thinking = "".join(block.get("thinking", "") for block in blocks)
            yield Reply(prompt, thinking, _text(blocks), list(calls.values()))


def incident_story(*, scale: float = 1.0, overhead: int = 0) -> Story:
    return story_in(json.loads(incident.build()), scale=scale, overhead=overhead)


def story_in(body: dict[str, Any], *, scale: float = 1.0, overhead: int = 0) -> Story:
    """Of a request to Anthropic.

    Usage grows with the text at `scale`, on top of the tokens that the file will not hold.
    """
    story = Story(_text(body["system"]), body["tools"], list(_replies(body["messages"])))
    context = overhead + scale * count_tokens(story.system + json.dumps(story.tools))
    cached = 0
    for reply in story.replies:
        context += scale * count_tokens(reply.prompt)
        inputs = "".join(call.name + json.dumps(call.arguments) for call in reply.calls)
        reply.output_tokens = round(scale * count_tokens(reply.thinking + reply.text + inputs))
        reply.input_tokens, reply.cached_tokens = round(context), cached
        cached = reply.input_tokens
        outputs = sum(scale * count_tokens(c.output) + _CALL_FRAMING_TOKENS for c in reply.calls)
        context += reply.output_tokens + outputs
    return story

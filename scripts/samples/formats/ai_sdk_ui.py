"""The incident as a chat application stores the Vercel AI SDK's UIMessage list."""

import json
from typing import Any

from scripts.samples.formats.ai_sdk_model import written_parts
from scripts.samples.retelling import Call, Story, incident_story

FILE_NAME = "ai-sdk-ui-incident.json"


def _tool_part(call: Call) -> dict[str, Any]:
    state, key = ("output-error", "errorText") if call.failed else ("output-available", "output")
    named = {"type": f"tool-{call.name}", "toolCallId": call.id}
    return {**named, "state": state, "input": call.arguments, key: call.output}


def build(story: Story | None = None) -> str:
    messages: list[dict[str, Any]] = []
    usage: dict[str, int] = {}
    for number, reply in enumerate((story or incident_story()).replies):
        if reply.prompt:
            usage = {"inputTokens": 0, "outputTokens": 0, "cachedInputTokens": 0}
            metadata = {"model": "gpt-5", "totalUsage": usage}
            prompt = [{"type": "text", "text": reply.prompt}]
            messages += [
                {"id": f"prompt-{number}", "role": "user", "parts": prompt},
                {"id": f"reply-{number}", "role": "assistant", "metadata": metadata, "parts": []},
            ]
        step = [{"type": "step-start"}, *written_parts(reply), *map(_tool_part, reply.calls)]
        messages[-1]["parts"] += step
        usage["inputTokens"] += reply.input_tokens
        usage["outputTokens"] += reply.output_tokens
        usage["cachedInputTokens"] += reply.cached_tokens
    return json.dumps({"id": "incident", "messages": messages}, indent=1) + "\n"

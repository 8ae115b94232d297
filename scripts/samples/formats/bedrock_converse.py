"""The on-call session, written as the body of a request to Bedrock's Converse API."""

import json
from random import Random

from scripts.samples.retelling import Call, incident_story
from scripts.samples.screenplay import Json, identifier

FILE_NAME = "bedrock-converse-incident.json"


def _use(call: Call) -> Json:
    return {"toolUse": {"toolUseId": call.id, "name": call.name, "input": call.arguments}}


def _result(call: Call) -> Json:
    status = "error" if call.failed else "success"
    content = [{"text": call.output}]
    return {"toolResult": {"toolUseId": call.id, "content": content, "status": status}}


def _tool(tool: Json) -> Json:
    schema = {"json": tool["input_schema"]}
    spec = {"name": tool["name"], "description": tool["description"], "inputSchema": schema}
    return {"toolSpec": spec}


def build() -> str:
    rng, story = Random(15), incident_story()
    messages: list[Json] = []
    for reply in story.replies:
        if reply.prompt:
            messages.append({"role": "user", "content": [{"text": reply.prompt}]})
        blocks: list[Json] = []
        if reply.thinking:
            thought = {"text": reply.thinking, "signature": identifier(rng, "", 320)}
            blocks.append({"reasoningContent": {"reasoningText": thought}})
        blocks += [{"text": reply.text}] if reply.text else []
        messages.append({"role": "assistant", "content": [*blocks, *map(_use, reply.calls)]})
        if reply.calls:
            messages.append({"role": "user", "content": list(map(_result, reply.calls))})
    body = {
        "modelId": "us.anthropic.claude-sonnet-4-6",
        "system": [{"text": story.system}, {"cachePoint": {"type": "default"}}],
        "toolConfig": {"tools": list(map(_tool, story.tools))},
        "messages": messages,
    }
    return json.dumps(body, ensure_ascii=False, indent=1) + "\n"

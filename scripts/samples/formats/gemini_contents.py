"""The on-call session, written as the body of a request to Gemini."""

import json
from random import Random

from scripts.samples.agents.gemini_cli import call_part, result_part
from scripts.samples.retelling import Story, incident_story
from scripts.samples.screenplay import Json, identifier

FILE_NAME = "gemini-contents-incident.json"


def build(story: Story | None = None) -> str:
    rng, story = Random(8), story or incident_story()
    contents: list[Json] = []
    for reply in story.replies:
        if reply.prompt:
            contents.append({"role": "user", "parts": [{"text": reply.prompt}]})
        parts: list[Json] = [{"text": reply.thinking, "thought": True}] if reply.thinking else []
        parts += [{"text": reply.text}] if reply.text else []
        calls = [call_part(call) for call in reply.calls]
        if calls:
            calls[0]["thoughtSignature"] = identifier(rng, "", 320)
        contents.append({"role": "model", "parts": parts + calls})
        if calls:
            contents.append({"role": "user", "parts": [result_part(call) for call in reply.calls]})
    declarations = [
        {"name": t["name"], "description": t["description"], "parameters": t["input_schema"]}
        for t in story.tools
    ]
    body = {
        "model": "gemini-3-flash-preview",
        "systemInstruction": {"parts": [{"text": story.system}]},
        "tools": [{"functionDeclarations": declarations}],
        "contents": contents,
    }
    return json.dumps(body, ensure_ascii=False, indent=1) + "\n"

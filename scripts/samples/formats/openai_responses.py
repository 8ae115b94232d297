"""The on-call session, as the body of a Responses request."""

import json
from random import Random

from scripts.samples.formats.responses_items import message, model_items, output_item
from scripts.samples.retelling import Story, incident_story

FILE_NAME = "openai-responses-incident.json"


def build(story: Story | None = None) -> str:
    story, rng = story or incident_story(), Random(11)
    items = []
    for reply in story.replies:
        if reply.prompt:
            items.append(message("user", reply.prompt))
        items += [*model_items(reply, rng), *map(output_item, reply.calls)]
    tools = [
        {
            "type": "function",
            "name": tool["name"],
            "description": tool["description"],
            "parameters": tool["input_schema"],
        }
        for tool in story.tools
    ]
    body = {
        "model": "gpt-5.4",
        "instructions": story.system,
        "tools": tools,
        "store": False,
        "include": ["reasoning.encrypted_content"],
        "input": items,
    }
    return json.dumps(body, indent=2, ensure_ascii=False) + "\n"

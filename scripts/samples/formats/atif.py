"""The incident as an ATIF trajectory."""

import json
from collections.abc import Iterator
from typing import Any

from scripts.samples.retelling import Reply, Story, incident_story

FILE_NAME = "atif-incident.trajectory.json"


def _agent_step(reply: Reply) -> dict[str, Any]:
    step: dict[str, Any] = {"source": "agent", "message": reply.text}
    if reply.thinking:
        step["reasoning_content"] = reply.thinking
    if reply.calls:
        step["tool_calls"] = [
            {"tool_call_id": call.id, "function_name": call.name, "arguments": call.arguments}
            for call in reply.calls
        ]
        results = [{"source_call_id": call.id, "content": call.output} for call in reply.calls]
        step["observation"] = {"results": results}
        step["extra"] = {"stdout": [call.output for call in reply.calls]}
    step["metrics"] = {
        "prompt_tokens": reply.input_tokens,
        "completion_tokens": reply.output_tokens,
        "cached_tokens": reply.cached_tokens,
    }
    return step


def _steps(story: Story) -> Iterator[dict[str, Any]]:
    yield {"source": "system", "message": story.system}
    for reply in story.replies:
        if reply.prompt:
            yield {"source": "user", "message": reply.prompt}
        yield _agent_step(reply)


def build(story: Story | None = None) -> str:
    story = story or incident_story()
    steps = [{"step_id": number, **step} for number, step in enumerate(_steps(story), 1)]
    functions = (
        {"name": t["name"], "description": t["description"], "parameters": t["input_schema"]}
        for t in story.tools
    )
    trajectory = {
        "schema_version": "ATIF-v1.6",
        "session_id": "6f1d2c0e-7a53-4b1e-9c44-0d5a8e3b7f21",
        "agent": {
            "name": "on-call",
            "version": "1.0.0",
            "model_name": "gpt-5",
            "tool_definitions": [{"type": "function", "function": f} for f in functions],
        },
        "steps": steps,
        "final_metrics": {
            "total_prompt_tokens": sum(reply.input_tokens for reply in story.replies),
            "total_completion_tokens": sum(reply.output_tokens for reply in story.replies),
            "total_steps": len(steps),
        },
    }
    return json.dumps(trajectory, indent=1) + "\n"

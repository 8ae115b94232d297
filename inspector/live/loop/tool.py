"""How a model is told of the tool that gets pruned text back."""

from typing import Any, Literal

from inspector.errors import UsageError
from inspector.pruning.note.entries import Retrieval

ToolApi = Literal["openai-chat", "openai-responses", "anthropic-messages", "bedrock-converse"]

_NAME = "retrieve_pruned"
_QUERY = 'The ref in a "[pruned" mark, for that exact text, or words to search for.'
RETRIEVAL = Retrieval(
    "loop", f"Call the tool {_NAME} with the ref in a mark, or with words to search for."
)


def tool_schema(api: ToolApi) -> dict[str, Any]:
    tool = {"name": _NAME, "description": "Get back text that was pruned from this conversation."}
    schema = {
        "type": "object",
        "properties": {
            "query": {"type": "string", "description": _QUERY},
            "page": {"type": "integer", "description": "Which page of a long answer, from 1."},
        },
        "required": ["query"],
        "additionalProperties": False,
    }
    spellings: dict[str, dict[str, Any]] = {
        "openai-chat": {"type": "function", "function": {**tool, "parameters": schema}},
        "openai-responses": {"type": "function", **tool, "parameters": schema, "strict": False},
        "anthropic-messages": {**tool, "input_schema": schema},
        "bedrock-converse": {"toolSpec": {**tool, "inputSchema": {"json": schema}}},
    }
    if api not in spellings:
        raise UsageError(f"There is no API {api!r}; choose from {', '.join(spellings)}.")
    return spellings[api]

"""Takes out of a large log's parsed records the bulk that the reader has no use for."""

from collections import deque

from inspector.formats.agents.claude_code.envelope import blocks_of, is_linked
from inspector.jsonfile.open_log import Fetch, leave_in_log
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_list,
    as_object,
    as_text,
)

_UNREAD = ("userType", "gitBranch", "slug", "requestId", "promptId", "sourceToolAssistantUUID")
# Each line of a response repeats its usage, which is about a sixth of the parsed records.
_latest_usage: deque[object] = deque([None], maxlen=1)


def lighten(record: JsonObject, fetch: Fetch) -> None:
    """Takes the unread bulk out of a parsed record.

    The writer is not affected, since it starts from the bytes.
    """
    if not is_linked(record) or "parentUuid" not in record:
        return
    for key in _UNREAD:
        record.pop(key, None)
    if "usage" in (message := as_object(record.get("message"))):
        if message["usage"] == (latest := _latest_usage[0]):
            message["usage"] = latest
        _latest_usage.append(message["usage"])
    # Of the display copies and a tool's progress, only the name of a subagent is read.
    for key in ("toolUseResult", "wireToolInputs", "data"):
        if key in record:
            agent = as_object(record[key]).get("agentId")
            record[key] = agent and {"agentId": agent}
    for number, block in enumerate(blocks_of(record) if record["type"] == "user" else ()):
        if block.get("type") == "image":
            _leave_image(block, (number,), fetch)
        elif block.get("type") == "tool_result":
            for position, inner in enumerate(map(as_object, as_list(block.get("content")))):
                if inner.get("type") == "image":
                    _leave_image(inner, (number, "content", position), fetch)


def _leave_image(block: JsonObject, place: JsonPath, fetch: Fetch) -> None:
    source = as_object(block.get("source"))
    if as_text(source.get("media_type")).startswith("image"):
        leave_in_log(source, ("message", "content", *place, "source", "data"), fetch)

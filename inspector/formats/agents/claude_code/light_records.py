"""Takes out of a large log's parsed records the bulk that the reader has no use for."""

from sys import intern

from inspector.formats.agents.claude_code.envelope import blocks_of, is_linked
from inspector.jsonfile.open_log import Fetch, leave_in_log
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_list,
    as_object,
    as_text,
)

_UNREAD = frozenset({
    "userType", "version", "gitBranch", "slug", "requestId", "promptId", "sourceToolAssistantUUID",
})  # fmt: skip
_ALIKE_IN_RECORDS = ("type", "cwd", "sessionId", "entrypoint")
_ALIKE_IN_MESSAGES = ("type", "role", "model", "stop_reason")
_ALIKE_IN_BLOCKS = ("type", "name")
# A record names the one before as its parent, and each line of a response repeats its usage.
_latest: dict[str, object] = {}


def lighten(record: JsonObject, fetch: Fetch) -> None:
    """Takes the unread bulk out of a parsed record.

    The writer is not affected, since it starts from the bytes.
    """
    if not is_linked(record) or "parentUuid" not in record:
        return
    # A dict does not shrink as keys are taken out.
    kept = {key: value for key, value in record.items() if key not in _UNREAD}
    record.clear()
    record.update(kept)
    _share(record, _ALIKE_IN_RECORDS)
    _share(message := as_object(record.get("message")), _ALIKE_IN_MESSAGES)
    if "usage" in message:
        message["usage"] = _latest["usage"] = _or_latest("usage", message["usage"])
    record["parentUuid"] = _or_latest("uuid", record["parentUuid"])
    _latest["uuid"] = record["uuid"]
    # Of the display copies and a tool's progress, only the name of a subagent is read.
    for key in ("toolUseResult", "wireToolInputs", "data"):
        if key in record:
            agent = as_object(record[key]).get("agentId")
            record[key] = agent and {"agentId": agent}
    for number, block in enumerate(blocks_of(record)):
        _share(block, _ALIKE_IN_BLOCKS)
        if record["type"] != "user":
            continue
        if block.get("type") == "image":
            _leave_image(block, (number,), fetch)
        elif block.get("type") == "tool_result":
            for position, inner in enumerate(map(as_object, as_list(block.get("content")))):
                if inner.get("type") == "image":
                    _leave_image(inner, (number, "content", position), fetch)


def _or_latest(name: str, value: object) -> object:
    latest = _latest.get(name)
    return latest if latest == value else value


def _share(holder: JsonObject, keys: tuple[str, ...]) -> None:
    for key in keys:
        if type(value := holder.get(key)) is str:
            holder[key] = intern(value)


def _leave_image(block: JsonObject, place: JsonPath, fetch: Fetch) -> None:
    source = as_object(block.get("source"))
    if as_text(source.get("media_type")).startswith("image"):
        leave_in_log(source, ("message", "content", *place, "source", "data"), fetch)

"""Takes out of a large rollout's parsed records the bulk that the reader has no use for."""

from inspector.formats.agents.codex.records import TITLE_KEY, payload_of
from inspector.formats.agents.codex.replay import HISTORY
from inspector.jsonfile.open_log import Fetch, leave_in_log
from inspector.jsonfile.values import JsonObject, JsonPath, as_list, as_object

# Of the events, which repeat the items, only these fields are read.
_READ_OF_EVENTS = (
    "type",
    "info",
    "model_context_window",
    "num_turns",
    "thread_name",
    "thread_settings",
    "turn_id",
)
_FAILURES = ("error", "task_complete")


def lighten(record: JsonObject, fetch: Fetch) -> None:
    if "payload" not in record or not (payload := payload_of(record)):
        return
    if record.get("type") == "response_item":
        _leave_images(payload, ("payload",), fetch)
    elif record.get("type") == "compacted":
        for number, item in enumerate(as_list(payload.get(HISTORY[1]))):
            _leave_images(as_object(item), (*HISTORY, number), fetch)
    elif record.get("type") == "event_msg" and TITLE_KEY not in record:
        if payload.get("type") in _FAILURES:
            payload.pop("last_agent_message", None)
            return
        read = {key: payload[key] for key in _READ_OF_EVENTS if key in payload}
        record["payload"] = read | {"item": {"type": as_object(payload.get("item")).get("type")}}


def _leave_images(item: JsonObject, path: JsonPath, fetch: Fetch) -> None:
    for key in ("content", "output"):
        for number, block in enumerate(map(as_object, as_list(item.get(key)))):
            if block.get("type") == "input_image":
                leave_in_log(block, (*path, key, number, "image_url"), fetch)

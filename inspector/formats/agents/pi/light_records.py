"""Leaves a large log's images on disk."""

from inspector.jsonfile.open_log import Fetch, leave_in_log
from inspector.jsonfile.values import JsonObject, as_list, as_object, dig


def lighten(entry: JsonObject, fetch: Fetch) -> None:
    if "parentId" in entry and entry.get("type") == "message":
        for number, block in enumerate(map(as_object, as_list(dig(entry, ("message", "content"))))):
            if block.get("type") == "image":
                leave_in_log(block, ("message", "content", number, "data"), fetch)

"""Finds the lists of Responses items in a file, and what holds them."""

from dataclasses import dataclass
from typing import Any

from inspector.formats.dialects.responses_items import (
    COMPACTIONS,
    call_id_of,
    is_call,
    is_from_model,
    is_output,
    item_type,
)
from inspector.formats.kit.message_list import blocks_in, is_list_of
from inspector.jsonfile.document import Document
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_object,
    as_text,
    dig,
)
from inspector.model.labels import one_line

_GYM_REQUEST = "responses_create_params"
_REQUEST_PATHS: tuple[JsonPath, ...] = ((_GYM_REQUEST,), ("request",), ("body",), ())
_RESPONSE_PATHS: tuple[JsonPath, ...] = (("response",), ("response", "body"), ())
_LIST_KEYS = ("input", "data", "items", "history", "messages")
_HOLDER_KEYS = {_GYM_REQUEST, "request", "body", "response", "output", *_LIST_KEYS}
_OTHER_TYPES = (*COMPACTIONS, "reasoning", "item_reference", "additional_tools")
_OWN_BLOCKS = ("input_text", "output_text", "input_image", "input_file")
_LABEL_CHARS = 80


@dataclass(frozen=True, slots=True)
class Holder:
    """One conversation."""

    items: list[tuple[JsonPath, Any]]
    """Oldest first."""
    objects: tuple[tuple[JsonPath, JsonObject], ...] = ()
    """The request, the response and what encloses them."""
    prompt: tuple[JsonPath, str] | None = None
    """An `input` that is a plain string."""
    output_path: JsonPath | None = None
    newest_first: bool = False

    def field(self, key: str) -> tuple[JsonPath, Any]:
        found = (((*path, key), fields[key]) for path, fields in self.objects if fields.get(key))
        return next(found, ((), None))

    @property
    def is_api_object(self) -> bool:
        keyed = any(path[-2:-1] in (("input",), ("data",)) for path, _ in self.items)
        return keyed or self.prompt is not None or self.output_path is not None

    @property
    def is_whole_run(self) -> bool:
        return any(_GYM_REQUEST in fields for _, fields in self.objects)

    @property
    def label(self) -> str:
        names = (self.field("instance_id")[1], dig(self.field("metadata")[1], ("instance_id",)))
        contents = [as_object(item).get("content") for _, item in self.items if _is_prompt(item)]
        prompts = (as_text(c) or dig(c, (0, "text")) for c in contents)
        texts = (*names, self.prompt and self.prompt[1], *prompts, self.field("id")[1])
        return one_line(next(filter(None, map(as_text, texts)), "Untitled"), _LABEL_CHARS)


def find_holders(document: Document) -> list[Holder]:
    values = document.values
    if _are_items(values):
        return [Holder(_listed(values, ()))]
    candidates: list[tuple[JsonPath, Any]] = _listed(values, ())
    if len(values) == 1 and isinstance(values[0], list) and not _are_items(values[0]):
        candidates = _listed(values[0], (0,))
    return [holder for path, value in candidates if (holder := _holder(value, path))]


def has_own_items(holder: Holder) -> bool:
    """Whether no other API has such items."""
    items = [item for _, item in holder.items if isinstance(item, dict)]
    if any(map(_is_own_item, (item for item in items if "type" in item))):
        return True
    messages = (item for item in items if item_type(item) == "message")
    return any(block.get("type") in _OWN_BLOCKS for block in blocks_in(messages))


def _is_own_item(item: JsonObject) -> bool:
    if item_type(item) == "reasoning":
        return "summary" in item or "encrypted_content" in item
    if item_type(item).startswith("mcp_") and item.keys() & {"server_label", "approve"}:
        return True
    return "call_id" in item and (is_call(item) or is_output(item))


def _holder(value: Any, path: JsonPath) -> Holder | None:
    if _are_items(value):
        return Holder(_listed(value, path))
    if _HOLDER_KEYS.isdisjoint(as_object(value)):
        return None
    inputs = (((*at, key), dig(value, (*at, key))) for at in _REQUEST_PATHS for key in _LIST_KEYS)
    input_at, listed = next((pair for pair in inputs if _are_items(pair[1])), ((), []))
    outputs = (((*at, "output"), dig(value, (*at, "output"))) for at in _RESPONSE_PATHS)
    output_at, output = next((pair for pair in outputs if _are_items(pair[1])), ((), []))
    items = _listed(listed, (*path, *input_at))
    newest_first = input_at[-1:] == ("data",) and _is_newest_first(listed)
    if newest_first:
        items.reverse()
    items += _listed(output, (*path, *output_at))
    objects = tuple(
        ((*path, *at), fields)
        for at in dict.fromkeys((*_REQUEST_PATHS[:-1], *_RESPONSE_PATHS))
        if (fields := as_object(dig(value, at)))
    )
    prompts = (
        ((*at, "input"), fields["input"])
        for at, fields in objects
        if as_text(fields.get("input")).strip() and (output or "model" in fields)
    )
    prompt = next(prompts, None)
    if not items and not prompt:
        return None
    return Holder(items, objects, prompt, (*path, *output_at) if output else None, newest_first)


def _listed(values: list[Any], path: JsonPath) -> list[tuple[JsonPath, Any]]:
    return [((*path, position), value) for position, value in enumerate(values)]


def _are_items(value: Any) -> bool:
    return is_list_of(value, _is_item)


def _is_item(item: JsonObject) -> bool:
    kind = item_type(item)
    if kind == "message":
        return isinstance(item.get("role"), str) and "content" in item
    return kind in _OTHER_TYPES or kind.endswith(("_call", "_output")) or kind.startswith("mcp_")


def _is_prompt(value: Any) -> bool:
    return as_object(value).get("role") == "user"


def _is_newest_first(listed: list[Any]) -> bool:
    items = [as_object(value) for value in listed]
    calls = {call_id_of(item): at for at, item in enumerate(items) if is_call(item)}
    for at, item in enumerate(items):
        if is_output(item) and call_id_of(item) in calls:
            return at < calls[call_id_of(item)]
    return is_from_model(items[0]) and not is_from_model(items[-1])

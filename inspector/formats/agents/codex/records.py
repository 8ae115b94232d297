"""A rollout's lines: their envelope, those that the agent cannot parse, and a cut-off."""

from collections.abc import Sequence
from typing import Any

from inspector.formats.dialects.responses_edits import item_path
from inspector.formats.kit.builder import PartBuilder
from inspector.formats.kit.copy_edits import dropped_tail
from inspector.jsonfile.values import JsonObject, as_list, as_object, as_text, dig
from inspector.model.overlay import Overlay

TITLE_KEY = "session_inspector_title"
"""Marks the event through which a copy shows its title in the agent's list."""

_TEXT, _LIST = (str,), (list,)
_REQUIRED_FIELDS: dict[str, dict[str, tuple[type, ...]]] = {
    "message": {"role": _TEXT, "content": _LIST},
    "reasoning": {"summary": _LIST},
    "function_call": {"name": _TEXT, "arguments": _TEXT, "call_id": _TEXT},
    "custom_tool_call": {"name": _TEXT, "input": _TEXT, "call_id": _TEXT},
    "function_call_output": {"output": (str, list)},
    "custom_tool_call_output": {"output": (str, list), "call_id": _TEXT},
    "local_shell_call": {"status": _TEXT, "action": (dict,)},
    "compaction": {"encrypted_content": _TEXT},
    "compaction_summary": {"encrypted_content": _TEXT},
}
_OTHER_ITEMS = (
    "additional_tools",
    "agent_message",
    "configuration_update",
    "context_compaction",
    "image_generation_call",
    "tool_search_call",
    "tool_search_output",
    "web_search_call",
)
_TEXT_FIELDS = ("content", "summary", "arguments", "input", "output")
_BLOCK_FIELDS = {
    "input_text": ("text",),
    "output_text": ("text",),
    "input_image": ("image_url", "file_id"),
    "input_audio": ("audio_url",),
}


def payload_of(record: JsonObject) -> JsonObject:
    return as_object(record.get("payload"))


def type_of(record: JsonObject) -> str:
    """An event's own type, or else the record's."""
    holder = payload_of(record) if record.get("type") == "event_msg" else record
    return as_text(holder.get("type"))


def is_prompt_event(record: JsonObject) -> bool:
    shown = dig(record, ("payload", "item", "type"))
    return type_of(record) == "user_message" or shown == "UserMessage"


def prompt_shown_by(record: JsonObject) -> str:
    payload = payload_of(record)
    blocks = as_list(dig(payload, ("item", "content")))
    return as_text(payload.get("message")) or "".join(as_text(dig(b, ("text",))) for b in blocks)


def is_known_item(item: JsonObject) -> bool:
    kind = as_text(item.get("type"))
    return kind in _REQUIRED_FIELDS or kind in _OTHER_ITEMS


def flaw_in_item(value: Any) -> str | None:
    """Why the agent cannot parse an item, as a phrase."""
    item = as_object(value)
    kind = as_text(item.get("type"))
    if not kind:
        return "an item without a type"
    for key, types in _REQUIRED_FIELDS.get(kind, {}).items():
        if not isinstance(item.get(key), types):
            return f"a {kind} item without a valid {key}"
    if kind == "message" and not all(_is_block(as_object(block)) for block in item["content"]):
        return "a message with content of an unknown kind"
    return None


def flaw_in_compaction(payload: JsonObject) -> str | None:
    if not isinstance(payload.get("message"), str):
        return "a compaction without a message"
    history, metadata = map(payload.get, ("replacement_history", "replacement_history_metadata"))
    if history is not None and not isinstance(history, list):
        return "a compaction whose history is no list"
    if metadata is not None and len(as_list(metadata)) != len(as_list(history)):
        return "a compaction whose history and metadata differ in length"
    flaw = next(filter(None, map(flaw_in_item, as_list(history))), None)
    return flaw and f"a compaction with {flaw}"


def _is_block(block: JsonObject) -> bool:
    keys = _BLOCK_FIELDS.get(as_text(block.get("type")), ())
    return any(isinstance(block.get(key), str) for key in keys)


def is_passed_over(record: JsonObject) -> bool:
    """Whether a record holds an item of an unknown type, or is of an unknown type with a known
    item.
    """
    item = payload_of(record)
    if record.get("type") == "response_item":
        return not is_known_item(item) and not item.keys().isdisjoint(_TEXT_FIELDS)
    return record.get("type") != "event_msg" and is_known_item(item)


_OF_A_TURN = ("response_item", "event_msg", "turn_context", "world_state")
TURN_ENDS = ("task_complete", "turn_aborted")


def past_the_end(builder: PartBuilder, overlay: Overlay, records: Sequence[JsonObject]) -> set[int]:
    """The positions of the records that belong to turns which are cut off.

    Left in, they would show as empty turns, and stand for context that was never sent.
    """
    tail = dropped_tail(builder.parts, overlay)
    if not tail:
        return set()
    kept = (part for part in builder.parts[: tail[0].index] if part.live)
    last = max((int(item_path(builder, part.index)[0]) for part in kept), default=0)
    dropped = {int(item_path(builder, part.index)[0]) for part in tail}
    kinds = {at: type_of(records[at]) for at in range(last + 1, len(records))}
    next_turn = next((at for at, kind in kinds.items() if kind == "task_started"), len(records))
    start = min((next_turn, *(at for at in dropped if at > last)))
    return {
        at
        for at in range(start, len(records))
        if records[at].get("type") in _OF_A_TURN
        and kinds[at] != "thread_name_updated"
        and not (kinds[at] in TURN_ENDS and at < next_turn)
    }

"""Keeps a rollout's events true to its pruned items.

Events are never sent. They feed the transcript and the session list, and repeat the items' text.
Some name the call that they belong to; the rest are known only by their place or their text.
"""

from inspector.formats.agents.codex.records import is_prompt_event, payload_of, type_of
from inspector.formats.agents.codex.repeats import Repeats
from inspector.formats.dialects.responses_items import call_id_of, is_call, is_output
from inspector.formats.kit.builder import PartBuilder
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.records import ValueAt
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_object,
    as_text,
    parse,
    placed_strings,
)
from inspector.model.overlay import DROP, Overlay, Replace
from inspector.model.part import Kind

_PRUNED = "[pruned]"
_OUTPUT_KEYS = ("aggregated_output", "formatted_output", "stdout", "stderr")
_TEXT_KEYS = (
    *_OUTPUT_KEYS,
    *("message", "text", "last_agent_message", "summary_text", "raw_content", "content"),
    *("output", "result", "query", "prompt", "completed"),
)
_SPEECH = ("agent_message", "agent_reasoning", "agent_reasoning_raw_content")
_SPEECH_ITEMS = ("AgentMessage", "Reasoning", "Plan")
_TOOL_ITEMS = ("CommandExecution", "FileChange", "McpToolCall", "DynamicToolCall", "ImageView")


class EventEditor:
    """Brings the events into line with the copy's items. Is shown the records in order."""

    def __init__(
        self, builder: PartBuilder, overlay: Overlay, value_at: ValueAt, repeats: Repeats
    ) -> None:
        self._repeats = repeats
        self._new_texts: dict[int, str] = {}
        """By the hash of the old one, since stripping that may copy it."""
        self._new_outputs: dict[str, str] = {}
        self._changed_calls: set[str] = set()
        self._cut_images: set[int] = set()
        self._seen_calls: set[str] = set()
        self._open_calls: set[str] = set()
        for part in builder.parts:
            change = overlay.get(part.index, None if part.live else DROP)
            text = change.text if isinstance(change, Replace) else "" if change else part.text
            # An output that is JSON has lines of its own inside it.
            repeats.mark(_unwrapped(text) if part.tool and change is None else text, is_cut=False)
            if change is None:
                continue
            repeats.mark(_unwrapped(part.text), is_cut=True)
            if part.media:
                block = as_object(value_at(builder.slots[part.index].holders[-1]))
                if (image := as_text(block.get("image_url"))) and image in repeats:
                    self._cut_images.add(hash(image))
            elif text:
                self._new_texts[hash(part.text.strip())] = text
            if part.tool and part.live and part.kind is Kind.TOOL_CALL:
                self._changed_calls.add(part.tool.call_id)
            elif part.tool and part.live:
                self._new_outputs[part.tool.call_id] = text or _PRUNED

    def see_item(self, item: JsonObject) -> None:
        if is_call(item):
            self._open_calls.add(call_id_of(item))
            self._seen_calls.add(call_id_of(item))
        elif is_output(item):
            self._open_calls.discard(call_id_of(item))
        elif item.get("role") == "user":
            self._open_calls.clear()

    def edit(self, record: JsonObject, patch: Patch) -> None:
        payload = payload_of(record)
        item = as_object(payload.get("item"))
        body, path = (item, ("payload", "item")) if item else (payload, ("payload",))
        own_id = as_text(body.get("call_id") or body.get("callId") or item.get("id"))
        owners = {own_id} & self._seen_calls
        if not owners and item.get("type") in _TOOL_ITEMS:
            # A tool that was called from a script has an id of its own.
            owners = self._open_calls
        cut_outputs = sorted(owners & self._new_outputs.keys())
        outputs = [key for key in _OUTPUT_KEYS if key in body]
        if owners & self._changed_calls or (cut_outputs and not outputs):
            patch.deleted = True
            return
        is_speech = type_of(record) in _SPEECH or item.get("type") in _SPEECH_ITEMS
        vanished = self.scrub(body, path, patch)
        if vanished and (is_speech or is_prompt_event(record)):
            patch.deleted = True
        for key in filter(body.get, outputs) if cut_outputs else ():
            patch.set((*path, key), self._new_outputs[cut_outputs[0]])

    def scrub(self, value: JsonObject, path: JsonPath, patch: Patch) -> bool:
        """Replaces each repeat of a cut text. True if one of them has no successor."""
        vanished = False
        for place, text in placed_strings(value, path):
            keys = [step for step in place if isinstance(step, str)]
            if hash(text) in self._cut_images:
                patch.delete(place if isinstance(place[-1], int) else place[:-1])
            elif keys[-1] in _TEXT_KEYS and (new := self._successor(text)):
                vanished |= new == _PRUNED
                patch.set(place, new)
                # These mark spans of the old text by their byte offsets.
                patch.delete((*place[:-1], "text_elements"))
        return vanished

    def _successor(self, text: str) -> str | None:
        if new := self._new_texts.get(hash(text.strip())):
            return new
        return _PRUNED if self._repeats.shows_what_is_cut(text) else None


def speech_event(role: str, text: str, turn: JsonObject | None, item_id: str) -> JsonObject:
    """What shows a message in the transcript. A paginated rollout gives the ids of a `turn`."""
    if turn is None:
        return {"type": "user_message" if role == "user" else "agent_message", "message": text}
    item_type, block_type = ("UserMessage", "text") if role == "user" else ("AgentMessage", "Text")
    item = {"type": item_type, "id": item_id, "content": [{"type": block_type, "text": text}]}
    return {"type": "item_completed", **turn, "item": item}


def _unwrapped(text: str) -> str:
    if not text.startswith("{"):
        return text
    try:
        return "\n".join([text, *(string for _, string in placed_strings(parse(text), ()))])
    except ValueError:
        return text

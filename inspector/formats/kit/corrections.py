"""Corrects the fields around a part's text, such as its id, however a format names them."""

from collections.abc import Sequence

from inspector.formats.kit.builder import Slot
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.records import ValueAt
from inspector.jsonfile.values import placed_strings
from inspector.model.overlay import Correction, Field, Rewrite

_KEYS = {
    Field.CALL_ID: (
        *("id", "call_id", "callID", "tool_use_id", "toolUseId"),
        *("tool_call_id", "tool_call_ids", "toolCallId", "source_call_id"),
    ),
    Field.TOOL_NAME: ("name", "tool", "toolName", "tool_name", "function_name"),
    Field.MEDIA_TYPE: ("media_type", "mediaType", "mime_type", "mimeType", "mime"),
}


def correct(patch: Patch, slots: Sequence[Slot], rewrite: Rewrite, value_at: ValueAt) -> None:
    for index, correction in rewrite.corrections:
        holders = slots[index].holders
        if correction.field is Field.ITEM_ID:
            patch.delete((*holders[0], "id"))
            continue
        # A message may spell a call twice, while each of its images has a type of its own.
        holder = holders[-1] if correction.field is Field.MEDIA_TYPE else holders[0]
        for path, text in placed_strings(value_at(holder), holder):
            key = next((step for step in reversed(path) if isinstance(step, str)), "")
            if new := _corrected(key, text, correction):
                patch.set(path, new)


def _corrected(key: str, text: str, correction: Correction) -> str | None:
    old, new = correction.old, correction.new
    if text == old and key in _KEYS[correction.field]:
        return new
    if correction.field is Field.MEDIA_TYPE and text.startswith(f"data:{old};"):
        return text.replace(old, new, 1)
    if correction.field is Field.MEDIA_TYPE and key == "format" and old == f"image/{text}":
        return new.removeprefix("image/")
    return None

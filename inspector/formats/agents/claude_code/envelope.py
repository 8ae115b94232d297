"""The little that the writer must know of each record. Content is patched in the bytes."""

import sys

from msgspec import Struct

from inspector.formats.agents.claude_code.attachments import attachment_type
from inspector.formats.agents.claude_code.chain import (
    blocks_of,
    is_boundary,
    is_linked,
    response_id,
)
from inspector.jsonfile.values import JsonObject, as_object, as_text, dig

SYNTHETIC_MODEL = "<synthetic>"
# Second renderings of a result or an input, which the model is never sent.
_DISPLAY_COPIES = ("toolUseResult", "wireToolInputs")


class Envelope(Struct, frozen=True, gc=False):
    type: str
    uuid: str
    response: str
    names_session: bool
    is_boundary: bool
    is_from_a_program: bool
    has_usage: bool
    is_synthetic: bool
    is_handover: bool
    """It only marks where another model took over the response."""
    is_goal_met: bool | None
    """None unless the record tells of a goal."""
    display_copies: tuple[str, ...]
    started_call: str
    """For a record that repeats a call's input as the call starts, the call's id."""


def envelope_of(record: JsonObject) -> Envelope:
    """Takes it from a record that the reader has parsed, so that the writer need parse none."""
    record_type, message = as_text(record.get("type")), as_object(record.get("message"))
    is_goal = "attachment" in record and attachment_type(record) == "goal_status"
    blocks = blocks_of(record)
    return Envelope(
        type=sys.intern(record_type),
        uuid=as_text(record.get("uuid")),
        response=response_id(record),
        names_session="sessionId" in record or is_linked(record),
        is_boundary=is_boundary(record),
        is_from_a_program=as_text(record.get("entrypoint")).startswith("sdk"),
        has_usage=bool(message.get("usage")),
        is_synthetic=message.get("model") == SYNTHETIC_MODEL,
        is_handover=len(blocks) == 1 and blocks[0].get("type") == "fallback",
        is_goal_met=bool(dig(record, ("attachment", "met"))) if is_goal else None,
        started_call=as_text(record.get("toolUseId")) if record_type == "call-started" else "",
        display_copies=tuple(filter(record.__contains__, _DISPLAY_COPIES)),
    )

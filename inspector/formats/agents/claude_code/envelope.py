"""What the chain and the writer must know of each record, apart from its content."""

import sys

from msgspec import Struct

from inspector.formats.agents.claude_code.attachments import attachment_type
from inspector.jsonfile.values import JsonObject, as_object, as_text, dig

MESSAGE_TYPES = ("user", "assistant")
THINKING = ("thinking", "redacted_thinking")
SYNTHETIC_MODEL = "<synthetic>"
_LINKED_TYPES = (*MESSAGE_TYPES, "attachment", "system", "progress")
# Second renderings of a result or an input, which the model is never sent.
_DISPLAY_COPIES = ("toolUseResult", "wireToolInputs")


class ToolBlock(Struct, frozen=True, gc=False):
    """A call or a result among the blocks of a message."""

    number: int
    call_id: str
    is_call: bool
    is_running: bool = False


class Envelope(Struct, frozen=True, gc=False):
    """One record in brief. A pass over these is several times as quick as one over the records."""

    type: str
    uuid: str
    parent: str
    is_linked: bool
    is_sidechain: bool
    is_boundary: bool
    names_session: bool
    is_from_a_program: bool
    response: str
    tool_blocks: tuple[ToolBlock, ...]
    has_other_content: bool
    """Its message has more to send than calls, results and thinking."""
    has_usage: bool
    is_synthetic: bool
    has_fallback: bool
    is_handover: bool
    """It only marks where another model took over the response."""
    attachment: str
    """The type of its attachment."""
    is_goal_met: bool | None
    """None unless the record tells of a goal."""
    display_copies: tuple[str, ...]
    started_call: str
    """For a record that repeats a call's input as the call starts, the call's id."""

    @property
    def call_ids(self) -> list[str]:
        return [block.call_id for block in self.tool_blocks if block.is_call]

    @property
    def result_ids(self) -> list[str]:
        return [block.call_id for block in self.tool_blocks if not block.is_call]


def envelope_of(record: JsonObject) -> Envelope:
    record_type, message = as_text(record.get("type")), as_object(record.get("message"))
    attachment = attachment_type(record) if "attachment" in record else ""
    linked, is_goal = is_linked(record), attachment == "goal_status"
    blocks = blocks_of(record) if message else []
    tool_blocks, has_other_content, has_fallback = _sorted_out(blocks)
    return Envelope(
        type=sys.intern(record_type),
        uuid=as_text(record.get("uuid")),
        parent=as_text(record.get("parentUuid")),
        is_linked=linked,
        is_sidechain=bool(record.get("isSidechain")),
        is_boundary=is_boundary(record),
        names_session=linked or "sessionId" in record,
        is_from_a_program=as_text(record.get("entrypoint")).startswith("sdk"),
        response=response_id(record),
        tool_blocks=tool_blocks,
        has_other_content=has_other_content or isinstance(message.get("content"), str),
        has_usage=bool(message.get("usage")),
        is_synthetic=message.get("model") == SYNTHETIC_MODEL,
        has_fallback=has_fallback,
        is_handover=has_fallback and len(blocks) == 1,
        attachment=attachment,
        is_goal_met=bool(dig(record, ("attachment", "met"))) if is_goal else None,
        display_copies=tuple(filter(record.__contains__, _DISPLAY_COPIES)),
        started_call=as_text(record.get("toolUseId")) if record_type == "call-started" else "",
    )


def _sorted_out(blocks: list[JsonObject]) -> tuple[tuple[ToolBlock, ...], bool, bool]:
    """The calls and results, whether any other block has content, and whether one is a fallback."""
    tool_blocks, has_other_content, has_fallback = [], False, False
    for number, block in enumerate(blocks):
        match block.get("type"):
            case "tool_use":
                tool_blocks.append(ToolBlock(number, as_text(block.get("id")), True))
            case "tool_result":
                call_id, status = as_text(block.get("tool_use_id")), block.get("status")
                tool_blocks.append(ToolBlock(number, call_id, False, status == "running"))
            case "text":
                has_other_content |= bool(as_text(block.get("text")).strip())
            case "fallback":
                has_fallback = True
            case other:
                has_other_content |= other not in THINKING
    return tuple(tool_blocks), has_other_content, has_fallback


def is_linked(record: JsonObject) -> bool:
    return record.get("type") in _LINKED_TYPES and isinstance(record.get("uuid"), str)


def is_boundary(record: JsonObject) -> bool:
    return record.get("type") == "system" and record.get("subtype") == "compact_boundary"


def blocks_of(record: JsonObject) -> list[JsonObject]:
    """The blocks of its message. It may be the record's own list, so only read it."""
    content = as_object(record.get("message")).get("content")
    if not isinstance(content, list):
        return []
    for block in content:
        if not isinstance(block, dict):
            return list(map(as_object, content))
    return content


def response_id(record: JsonObject) -> str:
    """The id that the lines of one response share, which is empty for any other record."""
    if record.get("type") != "assistant":
        return ""
    return as_text(as_object(record.get("message")).get("id")) or as_text(record.get("uuid"))

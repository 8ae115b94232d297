"""Reads the items of OpenAI's Responses API, which Codex stores too.

Traps: a call pairs with its output by `call_id`, never by `id`; a hosted tool's item is call and
result in one; nothing marks where a response ends; encrypted reasoning often has no text.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from inspector.formats.kit.builder import MISSING_SCRIPT, Origin, PartBuilder, Slot, Spelling
from inspector.formats.kit.intent.authorship import kind_of_user_text
from inspector.formats.kit.media import inline_document, inline_image
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_list,
    as_object,
    as_text,
    dig,
    dumps,
    parse,
)
from inspector.model.part import Kind, Media, Oddity, Part, Presence, Purpose

COMPACTIONS = ("compaction", "compaction_summary", "context_compaction")
ENCRYPTED_SUMMARY = "Encrypted summary of the earlier conversation"
# For each hosted tool, the field that holds its input.
HOSTED_CALLS = {
    "web_search_call": "action",
    "file_search_call": "queries",
    "code_interpreter_call": "code",
    "image_generation_call": "revised_prompt",
    "mcp_call": "arguments",
}
NEEDS_ID = frozenset(
    {
        *HOSTED_CALLS,
        *("computer_call", "local_shell_call", "clock_call", "program", "mcp_approval_request"),
        *("video_metadata_call", "video_read_call"),
    }
)
"""The model's items whose type requires an id. Its messages have another form that needs none."""
_APPROVAL_REQUEST, _APPROVAL_RESPONSE = "mcp_approval_request", "mcp_approval_response"
_INPUT_KEYS = ("arguments", "input", "action", "actions", "operation", "code")
_HOSTED_RESULT_KEYS = ("error", "output", "results", "outputs", "status")
_TEXT_BLOCKS = ("input_text", "output_text", "text")
_SEALED_KEYS = ("id", "encrypted_content")
_TOOL_LISTS = ("additional_tools", "mcp_list_tools")
# How OpenAI's ids begin, for the items whose ids it is known to check.
_ID_PREFIXES = {
    "message": "msg",
    "reasoning": "rs",
    "function_call": "fc",
    "function_call_output": "fc",
    "custom_tool_call": "ctc",
    "custom_tool_call_output": "ctc",
}
_ITEM_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
_SCRIPTED_COMMAND = re.compile(r"""\bcmd["']?\s*:\s*("(?:[^"\\]|\\.)*")""")
_EXIT_CODE = re.compile(r'"metadata":\s*\{"exit_code":\s*(-?\d+)')

UserKind = Callable[[str], Kind]


def item_type(item: JsonObject) -> str:
    kind = item.get("type")
    return kind if kind and isinstance(kind, str) else "message" if "role" in item else ""


def is_call(item: JsonObject) -> bool:
    """Whether an item is a call that a separate item answers."""
    return (kind := item_type(item)).endswith("_call") and kind not in HOSTED_CALLS


def is_output(item: JsonObject) -> bool:
    return item_type(item).endswith("_output")


def _asks(item: JsonObject) -> bool:
    """Whether an item awaits another: a call, a script, or a request for the user's approval."""
    return is_call(item) or item_type(item) in ("program", _APPROVAL_REQUEST)


def _answers(item: JsonObject) -> bool:
    return is_output(item) or item_type(item) == _APPROVAL_RESPONSE


def is_from_model(item: JsonObject) -> bool:
    kind = item_type(item)
    if kind == "message":
        return item.get("role") == "assistant"
    return kind in ("reasoning", "program", _APPROVAL_REQUEST) or kind.endswith("_call")


def call_id_of(item: JsonObject) -> str:
    # The output of a local shell call has the call's id as its own.
    if call_id := as_text(item.get("call_id")):
        return call_id
    is_own = item_type(item).startswith(("local_shell_call", _APPROVAL_REQUEST))
    return as_text(item.get("id" if is_own else "approval_request_id"))


def response_numbers(items: Sequence[JsonObject], first: int = 0) -> list[int | None]:
    """For each item, its response: a run of the model's items, until its calls are answered."""
    asked: dict[str, int] = {}
    answered_at: dict[int, int] = {}
    for position, item in enumerate(items):
        if _asks(item):
            asked[call_id_of(item)] = position
        elif _answers(item) and (call := asked.get(call_id_of(item))) is not None:
            answered_at[call] = position
    numbers: list[int | None] = []
    number, open_until = first, -1
    for position, item in enumerate(items):
        if is_written := is_from_model(item):
            if position > open_until:
                number = first + position
            open_until = max(open_until, position + 1, answered_at.get(position, 0))
        numbers.append(number if is_written else None)
    return numbers


@dataclass(frozen=True, slots=True)
class ItemReader:
    builder: PartBuilder
    user_kind: UserKind = kind_of_user_text

    def read(
        self, value: Any, path: JsonPath, item_id: str, presence: Presence, response: int | None
    ) -> list[Part]:
        """Adds the parts of one item, and returns them.

        Each part's outermost holder is the item.
        """
        item, first = as_object(value), len(self.builder.parts)
        kind = item_type(item)
        origin = Origin(item_id, "assistant" if is_from_model(item) else "user", presence, response)
        whole = Slot((path,))
        if kind in ("message", "agent_message"):
            self._message(item, path, origin)
        elif kind == "reasoning":
            blocks = (*as_list(item.get("summary")), *as_list(item.get("content")))
            text = "\n\n".join(as_text(as_object(block).get("text")) for block in blocks)
            self.builder.add(origin, Kind.REASONING, text, whole, sealed_chars=_sealed(item))
            self.builder.revise(first, tied_to_next=True)
        elif kind in HOSTED_CALLS:
            self._hosted_call(item, path, origin)
        elif is_call(item) or (_asks(item) and presence is not Presence.NOT_SENT):
            self._call(item, path, origin)
        elif kind == _APPROVAL_RESPONSE and presence is not Presence.NOT_SENT:
            self._approval(item, path, origin)
        elif is_output(item):
            self._output(item, path, Origin(item_id, "tool", presence, response))
        elif kind in COMPACTIONS:
            self.builder.add(
                origin, Kind.SUMMARY, ENCRYPTED_SUMMARY, whole,
                sealed_chars=_sealed(item), fixed=True,
            )  # fmt: skip
        elif kind in _TOOL_LISTS and item.get("tools"):
            self.builder.add_tool_definitions(item_id, item["tools"], path)
            self.builder.revise(first, presence=presence)
        elif not kind and item.keys().isdisjoint(_SEALED_KEYS):
            self.builder.add_stranger(origin, value, path)
        else:
            # Its id may be cleared, so that is no part of its text.
            unsealed = {k: v for k, v in item.items() if k not in _SEALED_KEYS}
            text = dumps(unsealed or value)
            self.builder.add(
                origin, Kind.UNKNOWN, text, whole, sealed_chars=_sealed(item), fixed=True
            )
        if (oddity := _oddity(item, kind)) and len(self.builder.parts) > first:
            self.builder.revise(first, oddity=oddity)
        return self.builder.parts[first:]

    def _message(self, item: JsonObject, path: JsonPath, origin: Origin) -> None:
        role = as_text(item.get("role")) or "user"
        origin = Origin(origin.message_id, role, origin.presence, origin.response)
        for text, slot, media, sealed in _content(item.get("content"), path, "content"):
            if media or slot.text_path is None:
                kind = Kind.MEDIA if media else Kind.UNKNOWN
            elif item_type(item) == "agent_message":
                kind = Kind.INJECTED
            elif role == "user":
                kind = self.user_kind(text)
            else:
                kind = Kind.ASSISTANT if role == "assistant" else Kind.SYSTEM
            part = self.builder.add(origin, kind, text, slot, media=media, sealed_chars=sealed)
            if item_type(item) == "agent_message":
                self.builder.revise(part.index, purpose=Purpose.REPORT)

    def _call(self, item: JsonObject, path: JsonPath, origin: Origin) -> None:
        key = next((key for key in _INPUT_KEYS if item.get(key) is not None), "arguments")
        stored = item.get(key, "")
        is_string = isinstance(stored, str)
        text = stored if is_string else dumps(stored)
        # The input of a built-in tool has a schema that a shortened one might not meet.
        spelling = Spelling.STRING if is_string else Spelling.JSON
        is_free = "name" in item and item_type(item) != _APPROVAL_REQUEST
        slot = Slot((path,), (*path, key), spelling) if is_free else Slot((path,))
        builder, call_id = self.builder, call_id_of(item)
        made: Origin | None = origin
        if "caller" in item and (script_id := as_text(as_object(item["caller"]).get("caller_id"))):
            made = builder.origin_in_script(origin, call_id, script_id)
        call = builder.add_call(made or origin, _name(item), call_id, _arguments(text), text, slot)
        builder.name_server(call, _server(item))
        if made is None:
            builder.revise(call.index, names_missing=MISSING_SCRIPT)

    def _approval(self, item: JsonObject, path: JsonPath, origin: Origin) -> None:
        """Reads the user's decision as the result of the request for it."""
        is_refused, call_id = not item.get("approve"), call_id_of(item)
        decision, reason = "Refused" if is_refused else "Approved", as_text(item.get("reason"))
        self.builder.begin_result(origin, call_id)
        text = f"{decision}: {reason}" if reason else decision
        part = self.builder.add_output(origin, call_id, text, Slot((path,)), is_refused)
        self.builder.revise(part.index, refused=is_refused)

    def _hosted_call(self, item: JsonObject, path: JsonPath, origin: Origin) -> None:
        builder, first = self.builder, len(self.builder.parts)
        self._hosted_parts(item, path, origin)
        if not (request_id := as_text(item.get("approval_request_id"))):
            return
        # An approval whose call is gone would have the provider make that call again.
        if (request := builder.call_for(origin, request_id)[1]) is None:
            builder.revise(first, names_missing="the request for its approval")
        else:
            for index in range(first, len(builder.parts)):
                builder.revise(index, call=request)

    def _hosted_parts(self, item: JsonObject, path: JsonPath, origin: Origin) -> None:
        builder, whole = self.builder, Slot((path,))
        stored = item.get(HOSTED_CALLS[item_type(item)]) or {}
        text = as_text(stored) or dumps(stored)
        call = builder.add_call(origin, _name(item), "", _arguments(text), text, whole)
        builder.name_server(call, _server(item))
        if image := as_text(item.get("result")):
            label, media = inline_image(image)
            builder.add(
                origin, Kind.MEDIA, label, whole, tool=call.tool, call=call.index, media=media
            )
            return
        key = next((key for key in _HOSTED_RESULT_KEYS if item.get(key)), "status")
        result = item.get(key) or ""
        is_text = isinstance(result, str)
        slot = Slot((path,), (*path, key)) if is_text and key == "output" else whole
        failed = key == "error" or item.get("status") == "failed"
        builder.add_output(origin, "", result if is_text else dumps(result), slot, failed)

    def _output(self, item: JsonObject, path: JsonPath, origin: Origin) -> None:
        builder, call_id = self.builder, call_id_of(item)
        origin = builder.origin_of_result(origin, call_id)
        is_script = item_type(item) == "program_output"
        key = "tools" if "tools" in item else "result" if is_script else "output"
        pieces = _content(item.get(key), path, key) or [("", Slot((path,)), None, 0)]
        # Codex reports some events as the output of a tool that nobody called.
        unasked = not call_id and "name" in item
        if not unasked:
            builder.begin_result(origin, call_id, may_repeat=True)
        tool, call = (None, None) if unasked else builder.call_for(origin, call_id)
        for text, slot, media, sealed in pieces:
            if media or unasked or key == "tools":
                kind = Kind.MEDIA if media else Kind.INJECTED if unasked else Kind.UNKNOWN
                part = builder.add(origin, kind, text, slot, tool=tool, call=call, media=media)
            else:
                part = builder.add_output(origin, call_id, text, slot, _failed(item, text))
            if sealed or unasked:
                purpose = Purpose.REPORT if unasked else None
                builder.revise(part.index, sealed_chars=sealed, purpose=purpose)


_Piece = tuple[str, Slot, Media | None, int]
"""The text, where it lies, the media that it describes, and the length of what is sealed."""


def _content(content: Any, item_path: JsonPath, key: str) -> list[_Piece]:
    path = (*item_path, key)
    pieces: list[_Piece] = []
    if isinstance(content, str):
        pieces.append((content, Slot((item_path,), path), None, 0))
    elif isinstance(content, list):
        for position, block in enumerate(content):
            pieces += _block(block, (item_path, (*path, position)))
    elif content is not None:
        # A screenshot: no text can stand in its place.
        text, _, media, sealed = _block(content, (item_path, path))[0]
        pieces.append((text, Slot((item_path,)), media, sealed))
    return [piece for piece in pieces if piece[0].strip()]


def _block(value: Any, holders: tuple[JsonPath, JsonPath]) -> list[_Piece]:
    block, path = as_object(value), holders[-1]
    kind = block.get("type")
    if kind in _TEXT_BLOCKS or kind == "refusal":
        key = "refusal" if kind == "refusal" else "text"
        return [(as_text(block.get(key)), Slot(holders, (*path, key)), None, 0)]
    if "stdout" in block:
        streams = ("stdout", "stderr")
        return [(as_text(block.get(k)), Slot(holders, (*path, k)), None, 0) for k in streams]
    if described := _media(block):
        return [(described[0], Slot(holders, path, Spelling.TEXT_BLOCK), described[1], 0)]
    if sealed := _sealed(block):
        return [("Encrypted content", Slot(holders), None, sealed)]
    return [(dumps(value), Slot(holders), None, 0)]


def _media(block: JsonObject) -> tuple[str, Media] | None:
    match block.get("type"):
        case "input_image" | "computer_screenshot":
            data = as_text(block.get("image_url")) or as_text(block.get("file_id"))
            return inline_image(data, detail=as_text(block.get("detail")))
        case "input_file":
            return inline_document(as_text(block.get("file_data")) or dumps(block))
        case "input_audio":
            return "Audio", Media()
    return None


def _oddity(item: JsonObject, kind: str) -> Oddity | None:
    if kind == "reasoning" and item.get("content"):
        return Oddity.PLAIN_REASONING
    if item.get("name") == "" and is_call(item):
        return Oddity.EMPTY_NAME
    if (item_id := as_text(item.get("id"))) and (prefix := _ID_PREFIXES.get(kind)):
        return (
            None if item_id.startswith(prefix) and _ITEM_ID.fullmatch(item_id) else Oddity.ITEM_ID
        )
    return None


def _sealed(holder: JsonObject) -> int:
    return len(as_text(holder.get("encrypted_content")))


def _server(item: JsonObject) -> str:
    return as_text(item.get("server_label")) or as_text(item.get("namespace"))


def _name(call: JsonObject) -> str:
    return as_text(call.get("name")) or item_type(call).removesuffix("_call")


def _arguments(text: str) -> Any:
    """What a call is about. Newer models call their tools from a script."""
    try:
        return parse(text)
    except ValueError:
        if "tools.apply_patch" in text:
            return text.replace("\\n", "\n")
        command = _SCRIPTED_COMMAND.search(text) if "tools.exec_command" in text else None
        return {"cmd": _arguments(command[1])} if command else text


def _failed(item: JsonObject, text: str) -> bool | None:
    if item.get("status") == "failed" or text.startswith(("aborted", "Script failed")):
        return True
    if dig(item, ("output", 0, "outcome", "exit_code")):
        return True
    code = _EXIT_CODE.search(text[-200:]) if text.startswith('{"output"') else None
    return code[1] != "0" if code else None

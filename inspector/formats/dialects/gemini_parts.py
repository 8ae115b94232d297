"""Reads Gemini's parts, which the API's `contents` and Gemini CLI's chats have in common.

Traps: results have the role `user`; calls often have no id, and pair by name and order; a
signature belongs to the part that carries it, even an empty text; the Python SDK spells its keys
in snake case and writes nulls. https://ai.google.dev/api/caching#Part
"""

import re
from collections import defaultdict, deque
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from msgspec import structs

from inspector.formats.kit.builder import Origin, PartBuilder, Slot, Spelling
from inspector.formats.kit.copy_edits import overlay_patch
from inspector.formats.kit.intent.authorship import kind_of_output, kind_of_user_text
from inspector.formats.kit.media import inline_media
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_list,
    as_object,
    as_text,
    dumps,
    parse,
)
from inspector.model.overlay import Replace, Rewrite, is_note, is_trail_line
from inspector.model.part import Kind, Media, Part, Presence, Purpose, ToolUse

STAND_IN_SIGNATURE = "skip_thought_signature_validator"
SUMMARY_TAG = "<state_snapshot>"
_ATTACHED_FILES = "--- Content from referenced files ---"
_END_OF_FILES = "--- End of content ---"
# A result that says only this is followed by its real content, as parts of their own.
_CONTENT_FOLLOWS = ("Tool execution succeeded.", "Binary content")
_SERVER_TOOLS = (("executableCode", "codeExecutionResult"), ("toolCall", "toolResponse"))
_SNAKE_JOINT = re.compile(r"(?=[A-Z])")


def spelled(holder: JsonObject, key: str) -> str:
    """The spelling of a camel-case key that this object uses."""
    return key if key in holder or (snake := _in_snake_case(key)) not in holder else snake


@cache
def _in_snake_case(key: str) -> str:
    return _SNAKE_JOINT.sub("_", key).lower()


def member(value: Any, key: str) -> Any:
    if not isinstance(value, dict):
        return None
    return value[key] if key in value else value.get(_in_snake_case(key))


def located(content: Any, path: JsonPath) -> list[tuple[Any, JsonPath]]:
    """Parts with their paths, from a list of them, a single one, or a string."""
    if isinstance(content, list):
        return [(part, (*path, position)) for position, part in enumerate(content)]
    return [] if content is None else [(content, path)]


def text_of(value: Any) -> str:
    return as_text(value) or as_text(as_object(value).get("text"))


def failed_response(call: JsonObject, text: str) -> JsonObject:
    names = {key: call[key] for key in ("id", "name") if call.get(key)}
    return {**names, "response": {"error": text}}


class _OpenCalls:
    """Finds the call of the latest response that a result answers. Either may lack an id."""

    def __init__(self) -> None:
        self.answered: set[int] = set()
        self._response: int | None = None
        self._queues: defaultdict[tuple[Presence, str, str], deque[Part]] = defaultdict(deque)

    def add(self, call: Part, call_id: str, name: str) -> None:
        if call.response != self._response:
            self._response = call.response
            self._queues.clear()
        self._queues[call.presence, "id", call_id].append(call)
        self._queues[call.presence, "name", name].append(call)

    def first(self, presence: Presence, call_id: str, name: str) -> Part | None:
        for by, key in (("id", call_id), ("id", name)) if call_id else (("name", name),):
            queue = self._queues[presence, by, key]
            while queue and queue[0].index in self.answered:
                queue.popleft()
            if queue:
                return queue[0]
        return None


@dataclass(slots=True)
class GeminiParts:
    sends_thoughts: bool
    builder: PartBuilder = field(default_factory=PartBuilder)
    _wrapped: set[int] = field(default_factory=set)
    """Results whose text is their whole `response` object."""
    _open_calls: _OpenCalls = field(default_factory=_OpenCalls)
    _server_calls: defaultdict[tuple[Presence, str, str], list[int]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def read(
        self,
        origin: Origin,
        holders: tuple[JsonPath, ...],
        parts: list[tuple[Any, JsonPath]],
        answers: Part | None = None,
    ) -> None:
        """Adds the parts of one content.

        `answers` is the call, when all of these parts are its result.
        """
        media_of, text_from, is_attached = answers, answers, False
        for value, path in parts:
            inner = (*holders, path)
            if isinstance(member(value, "functionCall"), dict):
                key = spelled(value, "functionCall")
                self.add_call(origin, value[key], inner, (*path, key), _sealed_chars(value))
            elif isinstance(member(value, "functionResponse"), dict):
                media_of = self._result(origin, value, inner, answers)
                text_from = media_of if media_of.text.startswith(_CONTENT_FOLLOWS) else answers
            elif described := _media(value):
                sealed = _sealed_chars(value)
                slot = Slot(inner, None if sealed else path)
                self._add_media(origin, described, slot, media_of)
            elif isinstance(value, str) or _is_text(as_object(value)):
                text = text_of(value)
                is_ours = is_trail_line(text) or is_note(text)
                is_attached = is_attached or text.strip() == _ATTACHED_FILES
                # The agent merges an export's line, and the prompt after it, into the turn ahead.
                result, text_from = (None, answers) if is_ours else (text_from, text_from)
                self._text(origin, value, inner, result, is_attached and not is_ours)
                is_attached = is_attached and text.strip() != _END_OF_FILES
            else:
                self._opaque(origin, value, inner, answers)

    def add_call(
        self,
        origin: Origin,
        call: JsonObject,
        holders: tuple[JsonPath, ...],
        path: JsonPath,
        sealed_chars: int = 0,
    ) -> Part:
        name, arguments = as_text(call.get("name")), call.get("args") or {}
        slot = Slot(holders) if sealed_chars else Slot(holders, (*path, "args"), Spelling.JSON)
        call_id = as_text(call.get("id")) or name
        part = self.builder.add_json_call(origin, name, call_id, arguments, slot, sealed_chars)
        self._open_calls.add(part, call_id, name)
        return part

    def response_of(self, result: Part) -> Any:
        """The `response` object of a result."""
        if result.index in self._wrapped:
            return parse(result.text)
        return {"output": result.text}

    def patch_for(self, rewrite: Rewrite) -> Patch:
        """The patch that carries out the overlay's edits."""
        builder = self.builder
        patch = overlay_patch(builder.slots, rewrite.overlay, builder.blank_blocks)
        for index, change in rewrite.overlay.items():
            part, path = builder.parts[index], builder.slots[index].text_path
            if isinstance(change, Replace) and path:
                if part.kind is Kind.MEDIA:
                    patch.set(path, {"text": change.text})
                elif index in self._wrapped:
                    patch.set(path, {"error" if part.kind is Kind.ERROR else "output": change.text})
        return patch

    def _text(
        self,
        origin: Origin,
        value: Any,
        holders: tuple[JsonPath, ...],
        result: Part | None,
        is_attached: bool,
    ) -> None:
        text, sealed, path = text_of(value), _sealed_chars(value), holders[-1]
        if not text.strip() and not sealed:
            return
        if as_object(value).get("thought") or not text.strip():
            if origin.presence is Presence.LIVE and not self.sends_thoughts:
                origin = structs.replace(origin, presence=Presence.NOT_SENT)
            self.builder.add(origin, Kind.REASONING, text, Slot(holders), sealed_chars=sealed)
            return
        text_path = path if isinstance(value, str) else (*path, "text")
        slot = Slot(holders, None if sealed else text_path)
        if result:
            tool, call = result.tool, result.call
            self.builder.add(origin, Kind.TOOL_RESULT, text, slot, tool=tool, call=call)
        else:
            kind = Kind.INJECTED if is_attached else _kind_of(origin.role, text)
            part = self.builder.add(origin, kind, text, slot, sealed_chars=sealed)
            if is_attached:
                self.builder.revise(part.index, purpose=Purpose.ATTACHMENT)

    def _result(
        self, origin: Origin, value: JsonObject, holders: tuple[JsonPath, ...], call: Part | None
    ) -> Part:
        key = spelled(value, "functionResponse")
        result, path = value[key], (*holders[-1], key)
        response = result.get("response")
        fields = as_object(response)
        [(name, text)] = fields.items() if len(fields) == 1 else [("", None)]
        # Any other lone key, such as "temperature", is part of what the result says.
        is_plain = isinstance(text, str) and name in ("output", "error", "content", "result")
        text = as_text(text) if is_plain else dumps(response)
        slot = Slot(holders, (*path, "response", name) if is_plain else (*path, "response"))
        failed = True if fields.get("error") else False if name == "output" else None
        tool, index = self._call_answered(origin, result, call)
        # A result is the user's turn even when the file gives it another role.
        origin = origin.of_result("user")
        kind = kind_of_output(text, failed)
        part = self.builder.add(origin, kind, text, slot, tool=tool, call=index)
        if not is_plain:
            self._wrapped.add(part.index)
        for position, inner in enumerate(as_list(result.get("parts"))):
            if described := _media(inner):
                # No text may stand in this list, so there is no place for a placeholder.
                slot = Slot((*holders, (*path, "parts", position)))
                self._add_media(origin, described, slot, part)
        return part

    def _call_answered(
        self, origin: Origin, result: JsonObject, call: Part | None
    ) -> tuple[ToolUse | None, int | None]:
        call_id, name = as_text(result.get("id")), as_text(result.get("name"))
        call = call or self._open_calls.first(origin.presence, call_id, name)
        if call is None:
            return (
                self.builder.call_for(origin, call_id) if call_id else (ToolUse(name, name), None)
            )
        self._open_calls.answered.add(call.index)
        return call.tool, call.index

    def _add_media(
        self, origin: Origin, described: tuple[str, Media], slot: Slot, result: Part | None
    ) -> None:
        tool, call = (result.tool, result.call) if result else (None, None)
        text, media = described
        self.builder.add(origin, Kind.MEDIA, text, slot, tool=tool, call=call, media=media)

    def _opaque(
        self, origin: Origin, value: Any, holders: tuple[JsonPath, ...], result: Part | None
    ) -> None:
        shown = value
        if isinstance(value, dict):
            signature = spelled(value, "thoughtSignature")
            shown = {k: v for k, v in value.items() if v is not None and k != signature}
        sealed = _sealed_chars(value)
        call = result.call if result else None
        slot = Slot(holders)
        if call is None:
            call = self._server_call(origin, value)
        self.builder.add(origin, Kind.UNKNOWN, dumps(shown), slot, call=call, sealed_chars=sealed)

    def _server_call(self, origin: Origin, value: Any) -> int | None:
        """The index of the call that the next part is or answers, if Gemini's own tool ran it."""
        for asking, answering in _SERVER_TOOLS:
            for key in (asking, answering):
                if isinstance(fields := member(value, key), dict):
                    waiting = self._server_calls[origin.presence, asking, as_text(fields.get("id"))]
                    if key == answering:
                        return waiting.pop() if waiting else None
                    waiting.append(len(self.builder.parts))
                    return waiting[-1]
        return None


def _sealed_chars(value: Any) -> int:
    signature = as_text(member(value, "thoughtSignature"))
    return 0 if signature == STAND_IN_SIGNATURE else len(signature)


def _is_text(part: JsonObject) -> bool:
    if isinstance(part.get("text"), str):
        return True
    said = {key for key, value in part.items() if value is not None}
    return said <= {"thought", spelled(part, "thoughtSignature")}


def _kind_of(role: str, text: str) -> Kind:
    if role != "user":
        return Kind.SYSTEM if role == "system" else Kind.ASSISTANT
    if text.lstrip().startswith((SUMMARY_TAG, "<scratchpad>")) and SUMMARY_TAG in text:
        return Kind.SUMMARY
    return kind_of_user_text(text)


def _media(value: Any) -> tuple[str, Media] | None:
    blob = member(value, "inlineData") or member(value, "fileData")
    if not isinstance(blob, dict):
        return None
    # The Python SDK writes URL-safe base64.
    data = as_text(blob.get("data")).replace("-", "+").replace("_", "/")
    return inline_media(as_text(member(blob, "mimeType")), data or as_text(member(blob, "fileUri")))

"""The Vercel AI SDK's `UIMessage[]`, read as `convertToModelMessages` would send it.

Observed with ai 7.1. https://ai-sdk.dev/docs/reference/ai-sdk-core/ui-message

Traps: one assistant message holds many responses, divided by `step-start`; one part holds both a
call and its result, and the results of a step are sent after all else in it; data, sources and
calls that never finished are not sent; version 4 repeats the parts in other keys of the message.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct, structs

from inspector.formats.dialects.ai_sdk_parts import AiSdkSource, seal_of
from inspector.formats.kit.billing import first_count
from inspector.formats.kit.builder import Origin, Slot
from inspector.formats.kit.content import ContentReader
from inspector.formats.kit.copy_edits import place_within, texts_by_place
from inspector.formats.kit.list_source import Answers, UsageEstimate, put
from inspector.formats.kit.message_list import MessageList, blocks_of, find_lists, messages_in
from inspector.formats.kit.usage import estimate_mark, estimated_scale
from inspector.jsonfile.document import Document
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.records import Records
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_object,
    as_text,
    dig,
    dumps,
    parse,
)
from inspector.model.overlay import Rewrite
from inspector.model.part import Kind, Part, Presence
from inspector.model.session import Session, Usage

NAME = "ai-sdk-ui"
TITLE = "Vercel AI SDK UIMessage"
_DIVIDERS = ("step-start", "steering-message")
_SHOWN_ONLY = ("step-start", "data-", "source")
_USAGE_KEYS = ("usage", "totalUsage")
_FIGURES: tuple[tuple[JsonPath, ...], ...] = (
    (("inputTokens",), ("promptTokens",)),
    (("outputTokens",), ("completionTokens",)),
    (("inputTokenDetails", "cacheReadTokens"), ("cachedInputTokens",)),
    (("inputTokenDetails", "cacheWriteTokens"),),
)


def score(document: Document) -> int:
    messages = messages_in(find_lists(document, _UiMessages.is_message))
    return 66 if any(blocks_of(message, "parts") for message in messages) else 0


def read(document: Document) -> Session:
    return _UiMessages.session_in(document)


class _ToolPart(Struct, frozen=True):
    fields: JsonObject
    path: JsonPath
    """Of the fields, which version 4 keeps one level down."""
    is_old: bool

    @classmethod
    def of(cls, part: JsonObject, at: JsonPath) -> "_ToolPart | None":
        kind = as_text(part.get("type"))
        if isinstance(part.get("toolInvocation"), dict):
            return cls(part["toolInvocation"], (*at, "toolInvocation"), True)
        return cls(part, at, False) if kind.startswith("tool-") or kind == "dynamic-tool" else None

    @property
    def name(self) -> str:
        return as_text(self.fields.get("toolName")) or as_text(self.fields.get("type"))[5:]

    @property
    def result_key(self) -> str | None:
        keys = {"output-available": "output", "output-error": "errorText", "result": "result"}
        return keys.get(as_text(self.fields.get("state")))

    @property
    def is_denied(self) -> bool:
        return dig(self.fields, ("approval", "approved")) is False

    def reopen(self, patch: Patch, text: str | None) -> None:
        """Follows its result: without one, the call is waiting again."""
        if text is None:
            patch.set((*self.path, "state"), "call" if self.is_old else "input-available")
            patch.delete((*self.path, "approval"))

    def fail(self, patch: Patch, text: str) -> None:
        patch.set((*self.path, "state"), "result" if self.is_old else "output-error")
        patch.set((*self.path, "result" if self.is_old else "errorText"), text)
        patch.delete((*self.path, "approval"))


class _UiMessages(AiSdkSource):
    name, title = NAME, TITLE

    def __init__(self, records: Records, found: MessageList) -> None:
        super().__init__(records, found)
        roles = [dig(message, ("role",)) for message in found.messages]
        self._last_prompt = max((n for n, role in enumerate(roles) if role == "user"), default=-1)
        self._tools: dict[int, _ToolPart] = {}

    @staticmethod
    def is_message(fields: JsonObject) -> bool:
        return (
            fields.get("role") in ("system", "user", "assistant")
            and isinstance(fields.get("parts"), list)
            and all(isinstance(part, dict) and "type" in part for part in fields["parts"])
        )

    def read_message(self, position: int, message: JsonObject) -> None:
        responses = []
        for step in _steps_of(message):
            first = len(self.builder.parts)
            self._read_step(position, message, step)
            responses += [p.index for p in self.builder.parts[first:] if p.response is not None][:1]
        metadata = as_object(message.get("metadata"))
        named = as_text(metadata.get("model")) or as_text(metadata.get("modelId"))
        if responses:
            self.model = named or self.model
        figures = next(filter(None, (as_object(metadata.get(key)) for key in _USAGE_KEYS)), {})
        if figures and responses:
            usage = _usage_of(figures, responses[-1], named or None)
            # Over several steps the figures are a sum, which says nothing of the context's size.
            if len(responses) > 1 and not estimated_scale(figures):
                self.record_history(usage)
                usage = None
            self.record_request(position, responses[-1], usage)

    def _read_step(self, position: int, message: JsonObject, step: range) -> None:
        path, role, parts = self.path_of(position), message["role"], message["parts"]
        response = len(self.builder.parts) if role == "assistant" else None
        results: list[tuple[ContentReader, Part]] = []
        for number in step:
            part, at = as_object(parts[number]), (*path, "parts", number)
            origin = Origin(f"m{position}p{number}", role, response=response)
            if tool := _ToolPart.of(part, at):
                reader = self.reader(origin, path, at)
                if (call := self._read_call(reader, tool, position)) is None:
                    continue
                if tool.fields.get("providerExecuted"):
                    self._read_result(reader, call)
                else:
                    results.append((self.reader(origin.of_result(), path, at), call))
            elif part.get("type") == "steering-message":
                reader = self.reader(structs.replace(origin, role="user", response=None), path, at)
                reader.read(part.get("parts"), (*at, "parts"))
            elif not as_text(part.get("type")).startswith(_SHOWN_ONLY):
                self.read_plain_part(self.reader(origin, path), part, at)
        for reader, call in results:
            self._read_result(reader, call)

    def _read_call(self, reader: ContentReader, tool: _ToolPart, position: int) -> Part | None:
        """Adds a part for a call and returns it, or None when the call is not sent."""
        fields, state = tool.fields, tool.fields.get("state")
        keys = (key for key in ("input", "args", "rawInput") if fields.get(key) is not None)
        key = next(keys, "input")
        overtaken = state == "approval-requested" and position < self._last_prompt
        if overtaken or state in ("input-streaming", "partial-call"):
            origin = structs.replace(reader.origin, presence=Presence.NOT_SENT, response=None)
            self.builder.add(origin, Kind.UNKNOWN, dumps(fields), Slot(reader.holders))
            return None
        slot = Slot(reader.holders, None if fields.get("providerExecuted") else (*tool.path, key))
        call_id, sealed = fields.get("toolCallId"), seal_of(fields)
        call = self.add_call(reader.origin, tool.name, call_id, fields.get(key), slot, sealed)
        self.note_item_id(call.index, fields, tool.path)
        self._tools[call.index] = tool
        return call

    def _read_result(self, reader: ContentReader, call: Part) -> None:
        self.builder.begin_result_of(call)
        tool = self._tools[call.index]
        fields, key = tool.fields, tool.result_key
        failed = key == "errorText" or tool.is_denied
        reader = reader.answering(as_text(fields.get("toolCallId")), failed or None)
        at = (*tool.path, key or "approval")
        holders = (*reader.holders, at)
        if key and fields.get("providerExecuted"):
            result = reader.read_sealed_result(fields.get(key), Slot(holders))
        elif key:
            result = reader.read_result(fields.get(key), Slot(holders, at))
        elif tool.is_denied:
            reason = as_text(dig(fields, ("approval", "reason"))) or "Tool call execution denied."
            result = reader.read_result(reason, Slot(holders))
        else:
            return
        if tool.is_denied:
            has_reason = bool(dig(fields, ("approval", "reason")))
            self.builder.revise(result.index, refused=True, quotes_user=has_reason)
        self.followers[result.index].append(tool.reopen)

    def user_message(self, text: str, message_id: str) -> JsonObject:
        message = {"id": message_id, "role": "user"}
        copy = {"content": text} if "content" in self.found.objects[0] else {}
        return {**message, **copy, "parts": [{"type": "text", "text": text}]}

    def message_ids(self) -> set[str]:
        return {as_text(message.get("id")) for message in self.found.objects}

    def add_answers(self, patch: Patch, position: int, answers: Answers) -> None:
        for call, text in answers:
            self._tools[call.index].fail(patch, text)

    def restate_usage(self, patch: Patch, position: int, estimate: UsageEstimate | None) -> None:
        message, path = self.found.messages[position], self.path_of(position)
        stored = [key for key in _USAGE_KEYS if dig(message, ("metadata", key))]
        for key in stored:
            patch.delete((*path, "metadata", key))
        if estimate:
            figures = {
                "inputTokens": estimate.prompt,
                "outputTokens": estimate.output,
                "totalTokens": estimate.prompt + estimate.output,
            }
            keys = ("metadata", stored[0] if stored else "usage")
            put(patch, message, path, keys, figures | estimate_mark(estimate.scale))

    def mend(self, patch: Patch, rewrite: Rewrite) -> None:
        dropped: set[JsonPath] = set()
        kept: set[JsonPath] = set()
        for index, slot in enumerate(self.builder.slots):
            (dropped if rewrite.drops(index) else kept).update(slot.holders[1:2])
        for position, message in self.touched(rewrite):
            path = self.path_of(position)
            for step in _steps_of(message):
                places = {(*path, "parts", number) for number in step}
                if places & dropped and not places & kept:
                    for place in places:
                        patch.delete(place)
            if isinstance(message.get("content"), str):
                patch.set((*path, "content"), self._text_of(position, rewrite))
                patch.delete((*path, "toolInvocations"))
                patch.delete((*path, "reasoning"))

    def _text_of(self, position: int, rewrite: Rewrite) -> str:
        parts = self.builder.parts
        start, stop = (
            bisect_left(range(len(parts)), n, key=self.position_of)
            for n in (position, position + 1)
        )
        return "".join(
            getattr(rewrite.overlay.get(part.index), "text", part.text)
            for part in parts[start:stop]
            if part.kind in (Kind.USER, Kind.ASSISTANT) and not rewrite.drops(part.index)
        )

    def insert_texts(self, patch: Patch, rewrite: Rewrite, ids: Iterator[str]) -> None:
        """Adds the note and the trail's lines.

        A reply is divided into several messages where texts go between its steps.
        """
        between: dict[int, dict[int, list[str]]] = {}
        for index, texts in texts_by_place(rewrite.insertions, int).items():
            position = max(0, self.position_of(index))
            holders = self.builder.slots[index].holders if index < len(self.builder.parts) else ()
            is_steering = len(holders) > 2 and self.builder.parts[index].role == "user"
            place = place_within(self.builder, rewrite, index) if is_steering else None
            if place and place != holders[1]:
                self.insert_within(patch, place, texts)
            else:
                cut = self._cut_ahead_of(index)
                between.setdefault(position, {}).setdefault(cut, []).extend(texts)
        for position, cuts in between.items():
            path = self.path_of(position)
            for text in cuts.pop(0, ()):
                patch.insert_before(path, self.user_message(text, next(ids)))
            if cuts:
                for message in self._divided(patch, position, cuts, ids):
                    patch.insert_before(path, message)
                patch.delete(path)

    def _cut_ahead_of(self, index: int) -> int:
        """Where a message divides, among its own parts. 0 is ahead of the whole message."""
        position = self.position_of(index)
        if position < 0 or position != self.position_of(index - 1):
            return 0
        number = int(self.builder.slots[index].holders[1][-1])
        parts = self.found.messages[position]["parts"]
        # The divider, and what is only shown, go with the step that they open.
        while number and as_text(parts[number].get("type")) not in _DIVIDERS:
            if not as_text(parts[number - 1].get("type")).startswith(_SHOWN_ONLY):
                break
            number -= 1
        return number

    def _divided(
        self, patch: Patch, position: int, cuts: dict[int, list[str]], ids: Iterator[str]
    ) -> Iterator[JsonObject]:
        """The edited message in pieces, with the texts between. Its last reply keeps its id."""
        path = self.path_of(position)
        edits, stored = patch.at(path), self.stored_at(path)
        parts, of_parts = stored["parts"], edits.take("parts")
        envelope = parse(edits.apply(dumps(stored | {"parts": []})))
        pieces = {
            start: [
                parse(edit.apply(dumps(parts[number])))
                for number in range(start, end)
                if not edits.deleted and not (edit := of_parts.at((number,))).deleted
            ]
            for start, end in pairwise((0, *sorted(cuts), len(parts)))
        }
        replies = (start for start, piece in pieces.items() if any(map(_is_written, piece)))
        last = max(replies, default=0)
        for start, piece in pieces.items():
            for text in cuts.get(start, ()):
                yield self.user_message(text, next(ids))
            if any(part.get("type") != "step-start" for part in piece):
                yield _piece_of(envelope, piece, None if start == last else next(ids))


def _is_written(part: JsonObject) -> bool:
    return not as_text(part.get("type")).startswith((*_DIVIDERS, *_SHOWN_ONLY))


def _piece_of(message: JsonObject, parts: list[JsonObject], new_id: str | None) -> JsonObject:
    """A piece under a new id gives up the message's usage."""
    piece = {k: v for k, v in message.items() if k not in ("toolInvocations", "reasoning")}
    piece["parts"] = parts
    if isinstance(message.get("content"), str):
        piece["content"] = "".join(as_text(p.get("text")) for p in parts if p["type"] == "text")
    if new_id:
        piece["id"] = new_id
        if isinstance(metadata := message.get("metadata"), dict):
            piece["metadata"] = {k: v for k, v in metadata.items() if k not in _USAGE_KEYS}
    return piece


def _steps_of(message: JsonObject) -> list[range]:
    """The positions of the parts of each step, with the divider that opens it."""
    parts = blocks_of(message, "parts")
    starts = [n for n, part in enumerate(parts) if n == 0 or part.get("type") in _DIVIDERS]
    return [range(start, end) for start, end in pairwise((*starts, len(parts)))]


def _usage_of(figures: JsonObject, before: int, model: str | None) -> Usage | None:
    prompt, output, cached, written = (first_count(figures, names) for names in _FIGURES)
    # Version 5 passes on Anthropic's count, which leaves out the cache.
    if cached > prompt:
        prompt += cached
    scale = estimated_scale(figures)
    return Usage(before, prompt, output, scale, cached, written, model) if prompt else None

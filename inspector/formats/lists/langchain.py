"""LangChain messages as `messages_to_dict`, `dumpd` or `model_dump` write them, in a list, a
LangGraph state or a Langfuse trace.

Observed with langchain-core 1.9. https://docs.langchain.com/oss/python/langchain/messages

Traps: a call is stored in `tool_calls` and again in the provider's own spelling, and the library
revives it from whichever copy is left; `artifact` is never sent; usage is stored twice too.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from msgspec import Struct

from inspector.formats.kit.billing import first_count, with_billing
from inspector.formats.kit.builder import Origin, Slot
from inspector.formats.kit.content import ContentReader
from inspector.formats.kit.list_source import (
    Answers,
    ListSource,
    UsageEstimate,
    call_id_of,
    is_emptied,
    put,
    spelling_of,
    tool_name_of,
)
from inspector.formats.kit.message_list import blocks_of, find_lists, messages_in
from inspector.formats.kit.text_copies import removed, twinned
from inspector.formats.kit.usage import estimate_mark, estimated_scale, read_usage
from inspector.jsonfile.document import Document
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_list,
    as_object,
    as_text,
    dig,
)
from inspector.model.overlay import Rewrite
from inspector.model.part import Kind, Presence
from inspector.model.session import Compaction, Session, Usage

NAME = "langchain"
TITLE = "LangChain"
_ROLES = {
    "human": "user",
    "ai": "assistant",
    "system": "system",
    "tool": "tool",
    "function": "tool",
    "chat": "",
    "remove": "",
}
_CLASSES = {"human": "HumanMessage", "tool": "ToolMessage"}
_CALL_LISTS = ("tool_calls", "invalid_tool_calls", "tool_call_chunks")
# By the type of a content block that is a call, the key of its input.
_CALL_BLOCKS = {
    "tool_use": "input",
    "tool_call": "args",
    "invalid_tool_call": "args",
    "function_call": "arguments",
}
_PROVIDER_USAGE = ("usage", "token_usage", "tokenUsage")
_FIGURES: tuple[tuple[JsonPath, ...], ...] = (
    (("input_tokens",),),
    (("output_tokens",),),
    (("input_token_details", "cache_read"),),
    (
        ("input_token_details", "cache_creation"),
        ("input_token_details", "ephemeral_5m_input_tokens"),
        ("input_token_details", "ephemeral_1h_input_tokens"),
    ),
)


def score(document: Document) -> int:
    lists = find_lists(document, _LangChain.is_message, in_strings=True)
    # Other formats have records of the types "system" and "tool" too.
    types = map(_type_of, messages_in(lists))
    return 67 if any(kind in ("human", "ai") for kind in types) else 0


def read(document: Document) -> Session:
    return _LangChain.session_in(document)


def _wrapping(message: JsonObject) -> JsonPath:
    """Where a message keeps its fields."""
    if message.get("type") == "constructor":
        return ("kwargs",)
    return ("data",) if isinstance(message.get("data"), dict) else ()


def _type_of(message: JsonObject) -> str:
    kind = message.get("type")
    if kind == "constructor":
        kind = (as_list(message.get("id")) or [""])[-1]
    return as_text(kind).removesuffix("Chunk").removesuffix("Message").lower()


class _CallCopy(Struct, frozen=True):
    id: str
    name: Any
    stored: Any
    holder: JsonPath
    input_path: JsonPath


def _call_copies(fields: JsonObject, at: JsonPath) -> Iterator[_CallCopy]:
    """Every copy of every call of a message, the library's own first."""
    for key in _CALL_LISTS:
        for number, call in enumerate(blocks_of(fields, key)):
            path, call_id = (*at, key, number), as_text(call.get("id"))
            yield _CallCopy(call_id, call.get("name"), call.get("args"), path, (*path, "args"))
    for number, block in enumerate(blocks_of(fields)):
        if key := _CALL_BLOCKS.get(as_text(block.get("type")), ""):
            path, call_id = (*at, "content", number), as_text(block.get("call_id", block.get("id")))
            yield _CallCopy(call_id, block.get("name"), block.get(key), path, (*path, key))
    for number, call in enumerate(
        blocks_of(as_object(fields.get("additional_kwargs")), "tool_calls")
    ):
        path, function = (*at, "additional_kwargs", "tool_calls", number), call.get("function")
        name, stored = dig(function, ("name",)), dig(function, ("arguments",))
        yield _CallCopy(
            as_text(call.get("id")), name, stored, path, (*path, "function", "arguments")
        )


class _LangChain(ListSource):
    name, title = NAME, TITLE
    lies_in_strings = True

    @staticmethod
    def is_message(fields: JsonObject) -> bool:
        return _type_of(fields) in _ROLES and "content" in as_object(dig(fields, _wrapping(fields)))

    def _fields_at(self, position: int) -> tuple[JsonObject, JsonPath]:
        message = as_object(self.found.messages[position])
        wrapping = _wrapping(message)
        return as_object(dig(message, wrapping)), (*self.path_of(position), *wrapping)

    def read_message(self, position: int, message: JsonObject) -> None:
        (fields, at), kind = self._fields_at(position), _type_of(message)
        role, first = _ROLES[kind] or as_text(fields.get("role")), len(self.builder.parts)
        presence = Presence.NOT_SENT if kind == "remove" else Presence.LIVE
        origin = Origin(f"m{position}", role, presence, position if role == "assistant" else None)
        reader = self.reader(origin, self.path_of(position))
        if role == "assistant":
            self._read_reply(reader, fields, at)
            self._read_usage(position, fields, first)
            return
        if role == "tool":
            call_id = as_text(fields.get("tool_call_id")) or as_text(fields.get("name"))
            self.builder.begin_result(origin, call_id, may_repeat=True)
            reader = reader.answering(call_id, fields.get("status") == "error" or None)
        elif dig(fields, ("additional_kwargs", "lc_source")) == "summarization":
            reader = replace(reader, text_kind=Kind.SUMMARY)
            self.compactions.append(Compaction(first))
        reader.read(fields["content"], (*at, "content"))
        for index in range(first, len(self.builder.parts)):
            self.followers[index].append(removed((*at, "artifact")))

    def _read_reply(self, reader: ContentReader, fields: JsonObject, at: JsonPath) -> None:
        calls: dict[str | int, list[_CallCopy]] = {}
        for copy in _call_copies(fields, at):
            calls.setdefault(copy.id or copy.holder[-1], []).append(copy)
        call_at = {copy.holder: key for key, copies in calls.items() for copy in copies}
        extras, extras_at = as_object(fields.get("additional_kwargs")), (*at, "additional_kwargs")
        if reasoning := as_text(extras.get("reasoning_content")).strip():
            slot = Slot((*reader.holders, (*extras_at, "reasoning_content")))
            self.builder.add(reader.origin, Kind.REASONING, reasoning, slot)
        if not isinstance(fields["content"], list):
            reader.read(fields["content"], (*at, "content"))
        for number, block in enumerate(as_list(fields["content"])):
            path, first = (*at, "content", number), len(self.builder.parts)
            if path not in call_at:
                reader.read_block(block, path)
            elif call_at[path] in calls:
                self._read_call(reader, calls.pop(call_at[path]), extras_at)
            item_id = as_text(dig(block, ("id",)))
            if len(self.builder.parts) > first and item_id.startswith("rs_"):
                self.builder.revise(first, tied_to_next=True)
            elif len(self.builder.parts) > first and item_id.startswith(("fc_", "msg_")):
                self.item_ids[first] = (*path, "id")
        for copies in calls.values():
            self._read_call(reader, copies, extras_at)
        if not call_at and (legacy := as_object(extras.get("function_call"))):
            path, name = (*extras_at, "function_call"), legacy.get("name")
            slot = Slot((*reader.holders, path), (*path, "arguments"))
            self.add_call(reader.origin, name, name, legacy.get("arguments"), slot)

    def _read_call(self, reader: ContentReader, copies: list[_CallCopy], extras: JsonPath) -> None:
        own, *others = copies
        slot = Slot((*reader.holders, own.holder), own.input_path)
        call = self.add_call(reader.origin, own.name, own.id, own.stored, slot)
        for copy in others:
            self.followers[call.index] += [
                twinned(copy.holder, copy.input_path, spelling_of(copy.stored)),
                removed((*copy.holder, "partial_json")),
            ]
        # Gemini's integration repeats the last call here, without its id.
        self.followers[call.index].append(removed((*extras, "function_call")))

    def _read_usage(self, position: int, fields: JsonObject, first: int) -> None:
        metadata = as_object(fields.get("response_metadata"))
        model = as_text(metadata.get("model_name")) or as_text(metadata.get("model")) or None
        self.model = model or self.model
        figures = as_object(fields.get("usage_metadata"))
        prompt, output, cached, written = (first_count(figures, names) for names in _FIGURES)
        # The writes of each lifetime may be given in place of their sum.
        written = max(written, sum(first_count(figures, (path,)) for path in _FIGURES[-1][1:]))
        own = Usage(first, prompt, output, estimated_scale(metadata), cached, written, model)
        providers = (read_usage(metadata.get(key), first, model) for key in _PROVIDER_USAGE)
        if usage := own if prompt else next(filter(None, providers), None):
            raw = (as_object(metadata.get(key)) for key in _PROVIDER_USAGE)
            self.record_request(position, first, with_billing(usage, figures, *raw, metadata))

    def _message(self, kind: str, fields: JsonObject) -> JsonObject:
        """Builds a message in the spelling of the messages around it."""
        example = next(filter(self.is_message, self.found.objects))
        fields = {**fields, "additional_kwargs": {}, "response_metadata": {}}
        match _wrapping(example):
            case ("kwargs",):
                path = [*as_list(example.get("id"))[:-1], _CLASSES[kind]]
                return {"lc": 1, "type": "constructor", "id": path, "kwargs": fields}
            case ("data",):
                return {"type": kind, "data": {**fields, "type": kind}}
        return {**fields, "type": kind}

    def user_message(self, text: str, message_id: str) -> JsonObject:
        return self._message("human", {"content": text, "id": message_id})

    def message_ids(self) -> set[str]:
        # LangGraph merges messages by id.
        return {as_text(self._fields_at(n)[0].get("id")) for n in range(len(self.found.messages))}

    def add_answers(self, patch: Patch, position: int, answers: Answers) -> None:
        end = position + 1
        while _type_of(as_object(dig(self.found.messages, (end,)))) in ("tool", "function"):
            end += 1
        for call, text in answers:
            link = {"name": tool_name_of(call), "tool_call_id": call_id_of(call)}
            result = self._message("tool", {"content": text, **link, "status": "error"})
            patch.insert_before(self.path_of(end), result)

    def restate_usage(self, patch: Patch, position: int, estimate: UsageEstimate | None) -> None:
        fields, at = self._fields_at(position)
        patch.delete((*at, "usage_metadata"))
        for key in _PROVIDER_USAGE:
            patch.delete((*at, "response_metadata", key))
        if estimate:
            figures = {"input_tokens": estimate.prompt, "output_tokens": estimate.output}
            patch.set((*at, "usage_metadata"), figures | {"total_tokens": sum(figures.values())})
            [(key, mark)] = estimate_mark(estimate.scale).items()
            put(patch, fields, at, ("response_metadata", key), mark)

    def mend(self, patch: Patch, rewrite: Rewrite) -> None:
        for position, _ in self.touched(rewrite):
            fields, at = self._fields_at(position)
            if is_emptied(patch, (*at, "content"), fields.get("content")):
                patch.set((*at, "content"), "")
            raw_calls: JsonPath = ("additional_kwargs", "tool_calls")
            if is_emptied(patch, (*at, *raw_calls), dig(fields, raw_calls)):
                patch.delete((*at, *raw_calls))

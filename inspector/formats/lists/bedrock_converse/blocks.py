"""Reads Converse's content blocks, with those that Strands adds."""

import base64
from dataclasses import dataclass, field
from typing import Any

from inspector.formats.kit.builder import Slot, Spelling
from inspector.formats.kit.content import ContentReader
from inspector.formats.kit.media import inline_media
from inspector.jsonfile.values import JsonObject, JsonPath, as_list, as_object, as_text, dig, dumps
from inspector.model.part import Kind, Purpose

_MEDIA = ("image", "document", "video", "audio")
_KEYS = frozenset(
    {
        *_MEDIA,
        *("text", "toolUse", "toolResult", "reasoningContent", "citationsContent", "searchResult"),
        *("cachePoint", "guardContent", "toolAddition", "toolRemoval", "injected", "summary"),
    }
)
_TEXT_DOCUMENTS = ("txt", "md", "csv", "html")


def is_block(value: Any) -> bool:
    return isinstance(value, dict) and "type" not in value and not _KEYS.isdisjoint(value)


@dataclass(slots=True)
class Blocks:
    """Reads blocks, and remembers those that a copy must spell anew."""

    not_text: dict[int, JsonPath] = field(default_factory=dict)
    """By part, the block that becomes a text block when it is given a new text."""
    citing: dict[int, JsonPath] = field(default_factory=dict)
    citable: set[int] = field(default_factory=set)

    def read(self, reader: ContentReader, content: Any, path: JsonPath) -> None:
        if not isinstance(content, list):
            reader.read(content, path)
            return
        first = len(reader.builder.parts)
        for number, block in enumerate(content):
            if isinstance(block, dict) and "type" not in block:
                self._block(reader, block, (*path, number))
            else:
                reader.read_block(block, (*path, number))
        if len(reader.builder.parts) == first:
            # An empty result still answers its call.
            reader.read(None, path)

    def _block(self, reader: ContentReader, block: JsonObject, path: JsonPath) -> None:
        builder, origin, holders = reader.builder, reader.origin, (*reader.holders, path)
        index = len(builder.parts)
        if "document" in block or "searchResult" in block:
            self.citable.add(index)
        match block:
            case {"text": str(text)}:
                reader.read_text(text, Slot(holders, (*path, "text")))
            case {"toolUse": dict(use)}:
                _read_call(reader, use, path)
            case {"toolResult": dict(result)}:
                call_id, status = as_text(result.get("toolUseId")), result.get("status")
                builder.begin_result(origin, call_id)
                inner = reader.answering(call_id, status == "error" if status else None, holders)
                self.read(inner, result.get("content"), (*path, "toolResult", "content"))
            case {"json": value} | {"searchResult": value} if reader.answers is not None:
                self.not_text[index] = path
                reader.read_result(dumps(value), Slot(holders, path))
            case {"reasoningContent": dict(reasoning)}:
                thought = as_object(reasoning.get("reasoningText"))
                seal = as_text(thought.get("signature")) or _base64(
                    reasoning.get("redactedContent")
                )
                text = as_text(thought.get("text"))
                builder.add(origin, Kind.REASONING, text, Slot(holders), sealed_chars=len(seal))
            case {"citationsContent": dict(cited)}:
                text = _joined(cited.get("content"))
                if text.strip():
                    self.citing[index] = path
                reader.read_text(text, Slot(holders))
            case {"guardContent": {"text": {"text": str(text)}}}:
                reader.read_text(text, Slot(holders, (*path, "guardContent", "text", "text")))
            case {"injected": {"text": str(text)}}:
                reader.add(Kind.INJECTED, text, Slot(holders, (*path, "injected", "text")))
            case {"summary": dict(summary)}:
                text = as_text(summary.get("text"))
                builder.add(origin, Kind.SUMMARY, text, Slot(holders), fixed=True)
            case {"cachePoint": _}:
                pass
            case _ if key := next(filter(block.__contains__, _MEDIA), None):
                self.not_text[index] = path
                _read_media(reader, key, as_object(block[key]), Slot(holders, path))
            case _:
                reader.read_block(block, path)


def _read_call(reader: ContentReader, use: JsonObject, path: JsonPath) -> None:
    sealed = len(as_text(use.get("reasoningSignature")))
    is_editable = not sealed and use.get("type") != "server_tool_use"
    input_path = (*path, "toolUse", "input") if is_editable else None
    slot = Slot((*reader.holders, path), input_path, Spelling.JSON)
    name, call_id = as_text(use.get("name")), as_text(use.get("toolUseId"))
    reader.builder.add_json_call(reader.origin, name, call_id, use.get("input"), slot, sealed)


def _read_media(reader: ContentReader, key: str, media: JsonObject, slot: Slot) -> None:
    source, file_type = as_object(media.get("source")), as_text(media.get("format"))
    data = _base64(source.get("bytes"))
    text = as_text(source.get("text")) or _joined(source.get("content"))
    if key == "document" and file_type in _TEXT_DOCUMENTS:
        text = text or _decoded(data)
    if not text.strip():
        mime_type = f"{'application' if key == 'document' else key}/{file_type}"
        description, described = inline_media(mime_type, data or dumps(source))
        reader.add(Kind.MEDIA, description, slot, described)
    elif reader.answers is not None:
        reader.read_result(text, slot)
    else:
        part = reader.builder.add(reader.origin, Kind.INJECTED, text, Slot(slot.holders))
        reader.builder.revise(part.index, purpose=Purpose.ATTACHMENT)


def _joined(blocks: Any) -> str:
    return "".join(as_text(dig(block, ("text",))) for block in as_list(blocks))


def _base64(stored: Any) -> str:
    """Bytes as the API spells them in JSON, or as Strands does."""
    return as_text(stored) or as_text(dig(stored, ("data",)))


def _decoded(data: str) -> str:
    try:
        return base64.b64decode(data).decode(errors="replace")
    except ValueError:
        return ""

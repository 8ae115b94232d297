"""Reads a message's `content`: a string, or the typed blocks of Anthropic and OpenAI.

Traps: a signed thinking block may have no text and is still sent; any block with a
`tool_use_id` is a result, and a server tool's lies in the assistant's message, which may
be a later one than its call's; a call with a `caller` was made by a script.
"""

from dataclasses import dataclass, replace
from typing import Any

from msgspec import structs

from inspector.formats.kit.builder import MISSING_SCRIPT, Origin, PartBuilder, Slot, Spelling
from inspector.formats.kit.intent.authorship import kind_of_user_text
from inspector.formats.kit.intent.citations import CITABLE_BLOCKS
from inspector.formats.kit.media import inline_document, inline_image
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_list,
    as_object,
    as_text,
    dig,
    dumps,
)
from inspector.model.faults import Fault, FaultKind
from inspector.model.part import Kind, Media, Move, Part, Placement, Presence, Work, WorkStep

_SYSTEM_ROLES = ("system", "developer")
_CALL_ENDING = "tool_use"
_FAILED_BY_STATUS = {"running": False, "completed": False, "failed": True}
_TOOL_CHANGES = ("tool_addition", "tool_removal", "mcp_tool_listing")
_SEAL_KEYS = frozenset(
    {
        "signature",
        "thought_signature",
        "thoughtSignature",
        "encrypted_content",
        "encryptedContent",
        "reasoningEncryptedContent",
        "redactedData",
    }
)
# By the type of a block, the kind of media that it implies, if any.
_MEDIA_TYPES = {
    **dict.fromkeys(("image", "image_url", "image-data", "image-url"), "image"),
    **dict.fromkeys(("audio", "input_audio"), "audio"),
    **dict.fromkeys(("document", "file", "file-data", "file-url", "media", "video"), ""),
}
_MIME_KEYS = ("mediaType", "mimeType", "mime_type")
_PAYLOAD_PATHS: tuple[JsonPath, ...] = (
    *((holder, key) for holder in ("source", "data") for key in ("data", "url", "path")),
    ("file", "file_data"),
    *((key,) for key in ("base64", "data", "image", "url")),
)


# Not frozen, which would take five times as long to make, once for each message and result.
@dataclass(slots=True)
class ContentReader:
    builder: PartBuilder
    origin: Origin
    holders: tuple[JsonPath, ...]
    text_kind: Kind | None = None
    """Set when the file says what the text is."""
    answers: str | None = None
    """The id of the call, when this content is a tool's result."""
    failed: bool | None = None
    refuses_blanks: bool = True
    """False for a provider that takes blank text, which is then no fault."""

    def answering(
        self, call_id: str, failed: bool | None = None, holders: tuple[JsonPath, ...] = ()
    ) -> "ContentReader":
        """A reader for the result of a call."""
        holders, strict = holders or self.holders, self.refuses_blanks
        return ContentReader(
            self.builder, self.origin, holders, self.text_kind, call_id, failed, strict
        )

    def read(self, content: Any, path: JsonPath) -> None:
        first = len(self.builder.parts)
        if isinstance(content, list):
            for position, block in enumerate(content):
                self.read_block(block, (*path, position))
        elif isinstance(content, str):
            # An empty string is how a tool says nothing, and how a body says no system prompt.
            slot = Slot((*self.holders, path), path)
            if self.answers is not None and content:
                self.read_result(content, slot)
            elif content.strip() or (
                self.answers is None and self.origin.role not in _SYSTEM_ROLES
            ):
                self.read_text(content, slot)
        elif content is not None:
            self._opaque(content, path)
        if self.answers is not None and len(self.builder.parts) == first:
            # An empty result still answers its call.
            self.builder.add_output(self.origin, self.answers, "", Slot(self.holders), self.failed)

    def read_block(self, value: Any, path: JsonPath) -> None:
        block = as_object(value)
        block_type = as_text(block.get("type"))
        holders = (*self.holders, path)
        if isinstance(value, str):
            self.read_text(value, Slot(holders, path))
        elif block_type == "text":
            self._text_block(block, path)
        elif block_type in ("thinking", "redacted_thinking"):
            sealed = len(as_text(block.get("signature")) or as_text(block.get("data")))
            text = as_text(block.get("thinking"))
            self.builder.add(self.origin, Kind.REASONING, text, Slot(holders), sealed_chars=sealed)
        elif block_type == "reasoning":
            summary = "\n".join(as_text(dig(s, ("text",))) for s in as_list(block.get("summary")))
            text = as_text(block.get("text")) or as_text(block.get("reasoning")) or summary
            sealed = seal_length(block)
            self.builder.add(self.origin, Kind.REASONING, text, Slot(holders), sealed_chars=sealed)
        elif block_type.endswith(_CALL_ENDING):
            self._call(block, path)
        elif block_type in ("tool_result", "mcp_tool_result"):
            self._result(block, path)
        elif "tool_use_id" in block:
            server = self._answering_block(as_text(block["tool_use_id"]))
            server.read_sealed_result(block.get("content"), Slot(holders))
        elif described := described_media(block):
            self.add(
                Kind.MEDIA, described[0], Slot(holders, path, Spelling.TEXT_BLOCK), described[1]
            )
        elif block_type == "compaction" and as_text(block.get("content")):
            self._compaction(block, holders)
        elif block_type in _TOOL_CHANGES:
            # Later calls and changes refer to the tools that it defines.
            kind = Kind.SYSTEM if self.origin.role in _SYSTEM_ROLES else Kind.UNKNOWN
            self.builder.add(self.origin, kind, dumps(value), Slot(holders), fixed=True)
        elif block_type == "fallback":
            # No model sees this mark, and it must stay in place as long as its message does.
            self.builder.mark_fallback(self.origin)
        else:
            self._opaque(value, path)
        if block_type in CITABLE_BLOCKS:
            self.builder.citable.add(block, self.builder.parts[-1])

    def _compaction(self, block: JsonObject, holders: tuple[JsonPath, ...]) -> None:
        builder = self.builder
        part = builder.add(self.origin, Kind.SUMMARY, block["content"], Slot(holders), fixed=True)
        if part.live:
            builder.compaction = part.index
            if block.get("signature"):
                builder.revise(part.index, placement=Placement.FIRST)

    def read_text(self, text: str, slot: Slot) -> None:
        if not text.strip():
            self._report_blank(slot.holders[-1])
        elif self.answers is not None:
            self.builder.add_output(self.origin, self.answers, text, slot, self.failed)
        else:
            self.builder.add(self.origin, self._kind_of(text), text, slot)

    def _report_blank(self, path: JsonPath) -> None:
        if self.refuses_blanks and self.origin.presence is Presence.LIVE:
            count = len(self.builder.parts)
            place = f"after #{count}" if count else "at the start"
            description = f"A text block {place} is blank, which a provider may refuse"
            fault = Fault(FaultKind.EMPTY_BLOCK, description, near=max(count - 1, 0))
            self.builder.blank_blocks.append((fault, path))

    def _kind_of(self, text: str) -> Kind:
        if self.text_kind:
            return self.text_kind
        if self.origin.role == "user":
            return kind_of_user_text(text)
        if self.origin.role == "assistant":
            return Kind.ASSISTANT
        return Kind.SYSTEM if self.origin.role in _SYSTEM_ROLES else Kind.UNKNOWN

    def _text_block(self, block: JsonObject, path: JsonPath) -> None:
        text, holders = as_text(block.get("text")), (*self.holders, path)
        if not block.get("citations") or not text.strip():
            self.read_text(text, Slot(holders, (*path, "text")))
            return
        citations = self.builder.citable.citations_in(block, path)
        self.read_text(text, Slot(holders, (*path, "text"), citations=citations))
        part = self.builder.parts[-1]
        if part.live and (loose := [c.path for c in citations if c.sources is None]):
            description = f"#{part.number} cites a source that is not in the session"
            fault = Fault(FaultKind.DANGLING_CITATION, description, near=part.index)
            self.builder.blank_blocks.append((fault, loose[0]))

    def _call(self, block: JsonObject, path: JsonPath) -> None:
        arguments = block.get("input")
        holders = (*self.holders, path)
        own_tool = block["type"] == "tool_use"
        slot = Slot(holders, (*path, "input"), Spelling.JSON) if own_tool else Slot(holders)
        name, call_id = as_text(block.get("name")), as_text(block.get("id"))
        origin: Origin | None = self.origin
        if "caller" in block and (script_id := as_text(as_object(block["caller"]).get("tool_id"))):
            origin = self.builder.origin_in_script(self.origin, call_id, script_id)
        call = self.builder.add_json_call(origin or self.origin, name, call_id, arguments, slot)
        self.builder.name_server(call, as_text(block.get("server_name")))
        if origin is None:
            self.builder.revise(call.index, names_missing=MISSING_SCRIPT)

    def _result(self, block: JsonObject, path: JsonPath) -> None:
        builder, first = self.builder, len(self.builder.parts)
        call_id, flag = as_text(block.get("tool_use_id")), block.get("is_error")
        status, is_late = as_text(block.get("status")), call_id in builder.running
        failed = flag if isinstance(flag, bool) else _FAILED_BY_STATUS.get(status)
        reader = self._answering_block(call_id, failed, (*self.holders, path))
        builder.begin_result(reader.origin, call_id, may_repeat=is_late)
        reader.read(block.get("content"), (*path, "content"))
        if is_late:
            builder.running.remove(call_id)
            for index in range(first, len(builder.parts)):
                builder.revise(index, placement=Placement.LATE_RESULT)
        if status == "running":
            builder.running.add(call_id)
        if is_late != (status == "running"):
            step = WorkStep(Work.TASK, Move.CLOSES if is_late else Move.OPENS, call_id)
            builder.revise(first, steps=(step,))

    def _answering_block(
        self, call_id: str, failed: bool | None = None, holders: tuple[JsonPath, ...] = ()
    ) -> "ContentReader":
        """A reader for a result that is a block of this content."""
        if self.origin.response is not None:
            self._resume_response(call_id)
        reader = self.answering(call_id, failed, holders)
        reader.origin = self.builder.origin_of_result(self.origin, call_id)
        return reader

    def _resume_response(self, call_id: str) -> None:
        """Joins this message to the response that paused while the provider's own tool ran."""
        parts, call = self.builder.parts, self.builder.call_for(self.origin, call_id)[1]
        if call is None or (paused := parts[call].response) == self.origin.response:
            return
        since = (parts[index] for index in range(call, len(parts)) if parts[index].live)
        if all(p.response == paused or (p.response is None and p.tool) for p in since):
            self.origin = structs.replace(self.origin, response=paused)

    def read_result(self, value: Any, slot: Slot) -> Part:
        """Reads a result that may be any JSON value. A new text takes its place as a string."""
        text = value if isinstance(value, str) else "" if value is None else dumps(value)
        return self.builder.add_output(self.origin, self.answers or "", text, slot, self.failed)

    def read_sealed_result(self, value: Any, slot: Slot) -> Part:
        """Reads the result of a provider's own tool, whose entries may have encrypted bodies."""
        sealed = seal_length(value)
        if sealed and isinstance(value, list):
            entries = map(as_object, value)
            value = [{k: v for k, v in entry.items() if k not in _SEAL_KEYS} for entry in entries]
        return self.builder.revise(self.read_result(value, slot).index, sealed_chars=sealed)

    def _opaque(self, value: Any, path: JsonPath) -> None:
        self.add(Kind.UNKNOWN, dumps(value), Slot((*self.holders, path)))

    def add(self, kind: Kind, text: str, slot: Slot, media: Media | None = None) -> None:
        tool, call = None, None
        if self.answers is not None:
            tool, call = self.builder.call_for(self.origin, self.answers)
        if media and self.failed:
            media = replace(media, is_in_error=True)
        self.builder.add(self.origin, kind, text, slot, tool=tool, call=call, media=media)


def is_call(block: JsonObject) -> bool:
    return as_text(block.get("type")).endswith(_CALL_ENDING)


def seal_length(value: Any) -> int:
    """The length of the signatures and encrypted payloads anywhere in a value."""
    seals: set[str] = set()
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            seals.update(as_text(item[key]) for key in _SEAL_KEYS & item.keys())
            pending.extend(item.values())
        elif isinstance(item, list):
            pending.extend(item)
    return sum(map(len, seals))


def described_media(block: JsonObject) -> tuple[str, Media] | None:
    """Describes a block of media as a provider, LangChain or the Vercel AI SDK spells it."""
    block_type = as_text(block.get("type"))
    if block_type not in _MEDIA_TYPES or dig(block, ("source", "type")) in ("text", "content"):
        return None
    if block_type == "image_url":
        image = block.get("image_url")
        url = as_text(image) or as_text(as_object(image).get("url"))
        return inline_image(url, detail=as_text(as_object(image).get("detail")))
    payloads = (as_text(dig(block, path)) for path in _PAYLOAD_PATHS)
    stated = next(filter(None, (as_text(block.get(key)) for key in _MIME_KEYS)), "")
    payload = next(filter(None, payloads), "") or dumps(block)
    text, media = inline_media(_MEDIA_TYPES[block_type] or stated, payload)
    source = as_object(block.get("source"))
    if source.get("type") == "base64" and not as_text(source.get("data")):
        media = replace(media, data_chars=0)
    elif source.get("type") == "base64" and payload.startswith("data:"):
        # This field takes bare base64, so the provider cannot decode it.
        media = replace(media, is_raster=False)
    elif source.get("type") == "base64" and media.data_chars is None:
        media = replace(media, data_chars=len(payload))
    elif "" in (block.get("data"), block.get("base64")) and not media.content:
        media = replace(media, data_chars=0)
    stated = stated or as_text(source.get("media_type"))
    return text, replace(media, stated_type=stated) if stated else media


def inline_media(mime_type: str, data: str) -> tuple[str, Media]:
    if mime_type.startswith("image"):
        return inline_image(data, mime_type)
    if mime_type.startswith(("audio", "video")):
        return mime_type[:5].capitalize(), Media()
    return inline_document(data, mime_type)

"""Turns a pi log into parts, marking what the agent would send on resume.

Traps: an aborted or failed reply is never sent, though a result of its calls is; OpenAI's call
ids are two ids joined by `|`; thinking keeps its signature only for the model that wrote it.
"""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from msgspec import structs

from inspector.formats.agents.pi.tree import Tree, is_header, role_of
from inspector.formats.agents.pi.writer import PiSource, bare_call_id
from inspector.formats.kit.billing import epoch_seconds, is_earlier, with_billing
from inspector.formats.kit.builder import Origin, PartBuilder, Slot, Spelling
from inspector.formats.kit.intent.authorship import kind_of_user_text
from inspector.formats.kit.media import inline_image
from inspector.formats.kit.provider_errors import closing_error
from inspector.formats.kit.usage import Requests, estimated_scale, unsent
from inspector.jsonfile.document import Document
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_count,
    as_object,
    as_text,
    dig,
    dumps,
    parse,
)
from inspector.model.part import Kind, Placement, Preamble, Presence, Purpose
from inspector.model.session import Compaction, Session, Usage

NAME = "pi"
TITLE = "pi"
_ROLES = ("user", "assistant", "toolResult", "custom", "hookMessage", "system", "bashExecution")
# The sentence and the tags that the agent puts around a summary.
_SUMMARY_FRAME_TOKENS = 20


def score(document: Document) -> int:
    entries = [as_object(value) for value in document.values]
    if any(map(is_header, entries[:2])) and any(map(role_of, entries)):
        return 90
    return 80 if any(role_of(e) and "stopReason" in e["message"] for e in entries) else 0


def is_passed_over(record: JsonObject) -> bool:
    return isinstance(record.get("message"), dict) and role_of(record) not in _ROLES


def read(document: Document) -> Session:
    return session_in(Tree(document))


def session_in(tree: Tree) -> Session:
    reader = _Reader(tree)
    for position in tree.in_order():
        reader.read_entry(position)
        tree.shed(position)
    reader.builder.finish()
    source = PiSource(tree, reader.builder)
    names = (e.get("name") for e in reversed(tree.entries) if e.get("type") == "session_info")
    return Session(
        format=NAME,
        format_title=TITLE,
        parts=tuple(reader.builder.parts),
        source=source,
        id=as_text(source.header.get("id")) or None,
        model=reader.model or None,
        provider=reader.provider,
        title=as_text(next(names, None)) or None,
        working_folder=as_text(source.header.get("cwd")) or None,
        usage=tuple(reader.requests.live),
        history_usage=tuple(reader.requests.history),
        compactions=tuple(reader.compactions),
        file_faults=tuple(tree.file_faults),
        runs_bash_on_windows=True,
        usual_preamble_tokens=3_000,
        is_cut_off=tree.is_cut_off,
        adapts_call_ids=True,
        closing_error=closing_error(reader.error, reader.builder.parts),
    )


class _Reader:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.builder, self.requests = tree, PartBuilder(), Requests()
        self.compactions: list[Compaction] = []
        self.recent = set(tree.recent)
        models = (
            as_text(dig(tree.entries[at], ("message", "model")) or tree.entries[at].get("modelId"))
            for at in reversed(tree.path)
            if not role_of(tree.entries[at]) or tree.presence_of(at) is Presence.LIVE
        )
        self.model = next(filter(None, models), "")
        on_path = (tree.entries[at] for at in reversed(tree.path))
        providers = (dig(e, ("message", "provider")) or e.get("provider") for e in on_path)
        self.provider = next(filter(None, map(as_text, providers)), None)
        self.has_compacted_parts = False
        self.reasoned: set[int | None] = set()
        """The responses that hold one of OpenAI's reasoning items."""
        header = {} if tree.header is None else tree.entries[tree.header]
        is_fork = header.get("parentSession") or header.get("branchedFrom")
        self.forked_at = epoch_seconds(header.get("timestamp")) if is_fork else None
        self.error = ""
        """With which the last request failed."""

    def read_entry(self, position: int) -> None:
        entry, presence = self.tree.entries[position], self.tree.presence_of(position)
        origin = Origin(as_text(entry.get("id")) or f"e{position}", "user", presence)
        first = len(self.builder.parts)
        self._note_usage(position, as_object(entry.get("message")) or entry)
        match entry.get("type"):
            case "message":
                self._message(origin, as_object(entry.get("message")), (position, "message"))
            case "custom_message":
                self._content(origin, entry, (position,), Kind.INJECTED)
            case "compaction" | "reset":
                self.compactions.append(
                    Compaction(first, as_count(entry.get("tokensBefore")) or None)
                )
                self._system(origin, entry.get("systemMessage"), (position, "systemMessage"))
                self._summary(origin, entry, position)
            case "branch_summary":
                self._summary(origin, entry, position)
        if presence is Presence.COMPACTED and len(self.builder.parts) > first:
            self.has_compacted_parts = True

    def _message(self, origin: Origin, message: JsonObject, path: JsonPath) -> None:
        match message.get("role"):
            case "user":
                self._content(origin, message, path)
            case "assistant":
                if self.tree.is_on_path(int(path[0])):
                    has_failed = message.get("stopReason") == "error"
                    self.error = as_text(message.get("errorMessage")) if has_failed else ""
                origin = Origin(origin.message_id, "assistant", origin.presence, int(path[0]))
                self._content(origin, message, path, Kind.ASSISTANT)
            case "toolResult":
                origin, first = origin.of_result(), len(self.builder.parts)
                call_id = bare_call_id(message, "toolCallId")
                self.builder.begin_result(origin, call_id, may_repeat=True)
                self._content(origin, message, path, Kind.TOOL_RESULT)
                if len(self.builder.parts) == first:
                    # An empty result still answers its call.
                    self._output(origin, message, "", Slot((path[:1],)))
            case "custom" | "hookMessage":
                self._content(origin, message, path, Kind.INJECTED)
            case "system":
                self._system(origin, message, path)
            case "bashExecution":
                origin = unsent(origin) if message.get("excludeFromContext") else origin
                for key in ("command", "output"):
                    if text := as_text(message.get(key)):
                        slot = Slot((path[:1], (*path, key)), (*path, key))
                        part = self.builder.add(origin, Kind.INJECTED, text, slot)
                        self.builder.revise(part.index, purpose=Purpose.REPORT)
            case _:
                self.builder.add(unsent(origin), Kind.UNKNOWN, dumps(message), Slot((path[:1],)))

    def _summary(self, origin: Origin, entry: JsonObject, position: int) -> None:
        if text := as_text(entry.get("summary")):
            slot = Slot(((position,), (position, "summary")), (position, "summary"))
            self.builder.add(origin, Kind.SUMMARY, text, slot, implied_tokens=_SUMMARY_FRAME_TOKENS)

    def _system(self, origin: Origin, value: Any, path: JsonPath) -> None:
        message, origin = as_object(value), structs.replace(origin, role="system")
        content = message.get("content")
        blocks = content if isinstance(content, list) else [{"text": content}]
        texts = [*(dig(b, ("text",)) for b in blocks), *as_object(message.get("sections")).values()]
        slot = Slot((path[:1], path))
        if text := "\n\n".join(filter(None, map(as_text, texts))):
            self.builder.add(origin, Kind.SYSTEM, text, slot, fixed=True)
        if message.get("toolsAdded"):
            tools = dumps(message["toolsAdded"])
            part = self.builder.add(origin, Kind.SYSTEM, tools, slot, fixed=True)
            self.builder.revise(part.index, preamble=Preamble.TOOLS)

    def _content(
        self, origin: Origin, message: JsonObject, path: JsonPath, kind: Kind | None = None
    ) -> None:
        content, place = message.get("content"), (*path, "content")
        if isinstance(content, str):
            self._text(origin, message, content, Slot((path[:1],), place), kind)
        for number, value in enumerate(content if isinstance(content, list) else ()):
            block, holders = as_object(value), (path[:1], (*place, number))
            if block.get("type") == "text":
                slot = Slot(holders, (*holders[-1], "text"))
                self._text(origin, message, as_text(block.get("text")), slot, kind)
            elif block.get("type") == "thinking":
                self._thinking(origin, message, block, Slot(holders))
            elif block.get("type") == "toolCall":
                self._call(origin, block, holders)
            else:
                tool, call = None, None
                if kind is Kind.TOOL_RESULT:
                    tool, call = self.builder.call_for(origin, bare_call_id(message, "toolCallId"))
                other, text, media, slot = Kind.UNKNOWN, dumps(value), None, Slot(holders)
                if block.get("type") == "image":
                    text, media = inline_image(
                        as_text(block.get("data")), as_text(block.get("mimeType"))
                    )
                    media = replace(media, is_in_error=message.get("isError") is True)
                    other, slot = Kind.MEDIA, Slot(holders, holders[-1], Spelling.TEXT_BLOCK)
                self.builder.add(origin, other, text, slot, tool=tool, call=call, media=media)

    def _text(
        self, origin: Origin, message: JsonObject, text: str, slot: Slot, kind: Kind | None
    ) -> None:
        # The agent leaves out a blank text itself, so it is no fault.
        if text.strip() and kind is Kind.TOOL_RESULT:
            self._output(origin, message, text, slot)
        elif text.strip():
            self.builder.add(origin, kind or kind_of_user_text(text), text, slot)

    def _output(self, origin: Origin, message: JsonObject, text: str, slot: Slot) -> None:
        call_id, failed = bare_call_id(message, "toolCallId"), bool(message.get("isError"))
        self.builder.add_output(origin, call_id, text, slot, failed)

    def _thinking(self, origin: Origin, message: JsonObject, block: JsonObject, slot: Slot) -> None:
        text, signature = as_text(block.get("thinking")), as_text(block.get("thinkingSignature"))
        if origin.presence is Presence.LIVE and message.get("model", self.model) != self.model:
            text, signature = "" if block.get("redacted") else text, ""
        # For OpenAI the signature is the whole reasoning item; for Chat APIs, a field's name.
        sealed = 0 if signature.startswith("reasoning") else len(signature)
        is_item = signature.startswith("{")
        if is_item:
            with suppress(ValueError):
                sealed = len(as_text(dig(parse(signature), ("encrypted_content",)))) or 1
        if text.strip() or sealed:
            part = self.builder.add(origin, Kind.REASONING, text, slot, sealed_chars=sealed)
            self.builder.revise(part.index, tied_to_next=is_item)
            self.reasoned.update([origin.response] * is_item)

    def _call(self, origin: Origin, block: JsonObject, holders: tuple[JsonPath, ...]) -> None:
        arguments, sealed = (
            block.get("arguments") or {},
            len(as_text(block.get("thoughtSignature"))),
        )
        slot = Slot(holders, None if sealed else (*holders[-1], "arguments"), Spelling.JSON)
        name, call_id = as_text(block.get("name")), bare_call_id(block, "id")
        part = self.builder.add_json_call(origin, name, call_id, arguments, slot, sealed)
        # OpenAI refuses an item's id without its reasoning, and only a copy can drop that id.
        if self.tree.is_running and call_id != block.get("id") and origin.response in self.reasoned:
            self.builder.revise(part.index, placement=Placement.AFTER_REASONING)

    def _note_usage(self, position: int, holder: JsonObject) -> None:
        if not (figures := as_object(holder.get("usage"))):
            return
        fresh, output, read, written = (
            as_count(figures.get(key)) for key in ("input", "output", "cacheRead", "cacheWrite")
        )
        scale, model = estimated_scale(figures), as_text(holder.get("model")) or None
        usage = Usage(
            len(self.builder.parts), fresh + read + written, output, scale, read, written, model
        )
        usage = with_billing(usage, figures, self.tree.entries[position], holder)
        if is_earlier(usage.sent_at, self.forked_at):
            usage = structs.replace(usage, inherited=True)
        is_sent = self.tree.presence_of(position) is Presence.LIVE
        # Our estimate may lie among the kept entries, and holds until the agent compacts again.
        is_current = position in self.recent or bool(scale and not self.has_compacted_parts)
        is_current = is_current and position > self.tree.last_edit
        is_reply = holder.get("role") == "assistant"
        self.requests.add(usage, describes_context=is_reply and is_sent and is_current)

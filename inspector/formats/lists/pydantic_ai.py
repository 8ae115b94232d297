"""pydantic-ai's message list, bare or inside Rovo Dev's `session_context.json`.

Observed with pydantic-ai-slim 2.82. https://ai.pydantic.dev/message-history/

Traps: the system prompt is a part of the first request, beside the first prompt; a `retry-prompt`
that names a tool is that tool's result; `args` is an object or a string; `input_tokens` already
holds the cache; bytes are in URL-safe base64; an unknown `part_kind` is rejected.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import structs

from inspector.formats.kit.agent_folders import (
    Environment,
    LastRequest,
    StoredSession,
    described,
    home_of,
    newest_first,
)
from inspector.formats.kit.billing import first_count, with_billing
from inspector.formats.kit.builder import Origin, Slot
from inspector.formats.kit.content import ContentReader, inline_media, seal_length
from inspector.formats.kit.intent.authorship import kind_of_user_text
from inspector.formats.kit.list_source import (
    Answers,
    ListSource,
    UsageEstimate,
    call_id_of,
    is_emptied,
    put,
    tool_name_of,
)
from inspector.formats.kit.message_list import blocks_of, find_lists
from inspector.formats.kit.text_copies import scrubbed
from inspector.formats.kit.usage import estimate_mark, estimated_scale
from inspector.jsonfile.document import Document
from inspector.jsonfile.patcher import Patch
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
from inspector.model.labels import one_line
from inspector.model.overlay import Rewrite
from inspector.model.part import Kind, Media, Presence
from inspector.model.session import Compaction, Installation, Session, Usage

NAME = "pydantic-ai"
TITLE = "pydantic-ai"
AGENT_TITLE = "Rovo Dev"
_CONTEXT_FILE, _METADATA_FILE = "session_context.json", "metadata.json"
_RESUME = ("acli", "rovodev", "run", "--restore")
_ROLES = {"system-prompt": "system", "tool-return": "tool"}
_URL_TYPES = {
    "image-url": "image/",
    "audio-url": "audio/",
    "video-url": "video/",
    "document-url": "",
}
_FROM_URL_SAFE = str.maketrans("-_", "+/")
# The present name of each figure, then its older ones.
_FIGURES: tuple[tuple[JsonPath, ...], ...] = (
    (("input_tokens",), ("request_tokens",)),
    (("output_tokens",), ("response_tokens",)),
    (("cache_read_tokens",), ("details", "cache_read_input_tokens"), ("details", "cached_tokens")),
    (("cache_write_tokens",), ("details", "cache_creation_input_tokens")),
)


def score(document: Document) -> int:
    return 68 if find_lists(document, _PydanticAi.is_message) else 0


def read(document: Document) -> Session:
    return _PydanticAi.session_in(document)


def stored_sessions(environment: Environment) -> Iterator[StoredSession]:
    paths = _sessions_folder(environment).glob(f"*/{_CONTEXT_FILE}")
    for stored in described(newest_first(paths), _stored):
        # A session is renamed in this file alone, and many have none.
        metadata = _object_in(_sessions_folder(environment) / stored.id / _METADATA_FILE)
        title, project = (as_text(metadata.get(key)) for key in ("title", "workspace_path"))
        yield replace(stored, title=title or stored.title, project=project or stored.project)


def _stored(path: Path) -> StoredSession:
    body, status = _object_in(path), path.stat()
    messages = list(map(as_object, as_list(body.get("message_history"))))
    parts = (part for message in messages for part in blocks_of(message, "parts"))
    texts = (as_text(p.get("content")) for p in parts if p.get("part_kind") == "user-prompt")
    typed = (text for text in texts if text.strip() and kind_of_user_text(text) is Kind.USER)
    usage = next(filter(None, (_usage_of(message, 0) for message in reversed(messages))), None)
    last = LastRequest(usage.prompt_tokens + usage.output_tokens, usage.model) if usage else None
    return StoredSession(
        path.parent.name,
        path,
        status.st_mtime,
        status.st_size,
        one_line(as_text(body.get("initial_prompt")) or next(typed, ""), 100) or None,
        as_text(body.get("workspace_path")) or None,
        last_request=last,
        resume_arguments=(*_RESUME, path.parent.name),
    )


def _object_in(path: Path) -> JsonObject:
    with suppress(OSError, ValueError):
        return as_object(parse(path.read_bytes()))
    return {}


def _sessions_folder(environment: Environment) -> Path:
    return home_of(environment) / ".rovodev" / "sessions"


class _PydanticAi(ListSource):
    name, title = NAME, TITLE
    _live_from = (0, 0)
    _instructed = -1

    @staticmethod
    def is_message(fields: JsonObject) -> bool:
        return fields.get("kind") in ("request", "response") and isinstance(
            fields.get("parts"), list
        )

    @property
    def _is_rovo(self) -> bool:
        return {"id", "message_history", "workspace_path"} <= self.found.body.keys()

    def read_preamble(self) -> None:
        messages = [as_object(message) for message in self.found.messages]
        for position, message in enumerate(messages):
            if as_text(message.get("instructions")).strip():
                self._instructed = position
            for number, part in enumerate(blocks_of(message, "parts")):
                if part.get("part_kind") == "compaction":
                    self._live_from = (position, number if message.get("kind") == "response" else 0)
        # Every request records the instructions, and only the latest are sent.
        if self._instructed >= 0:
            slot = Slot(((*self.path_of(self._instructed), "instructions"),))
            text = messages[self._instructed]["instructions"]
            self.builder.add(Origin("instructions", "system"), Kind.SYSTEM, text, slot, fixed=True)

    def read_message(self, position: int, message: JsonObject) -> None:
        path, first = self.path_of(position), len(self.builder.parts)
        is_response = message["kind"] == "response"
        for number, part in enumerate(blocks_of(message, "parts")):
            role = "assistant" if is_response else _role_of(part)
            is_live = (position, number) >= self._live_from or role == "system"
            presence = Presence.LIVE if is_live else Presence.COMPACTED
            origin = Origin(f"m{position}", role, presence, position if is_response else None)
            at, start = (*path, "parts", number), len(self.builder.parts)
            self._read_part(self.reader(origin, path, at), part, at)
            for added in self.builder.parts[start:]:
                self._note_bookkeeping(added.index, part, at)
        if is_response:
            self.model = as_text(message.get("model_name")) or self.model
            usage = _usage_of(message, first)
            if usage and not usage.estimated_at_scale and self._holds_compaction(message):
                self.record_history(usage)
            elif usage:
                self.record_request(position, first, usage)

    @staticmethod
    def _holds_compaction(message: JsonObject) -> bool:
        return any(part.get("part_kind") == "compaction" for part in blocks_of(message, "parts"))

    def _read_part(self, reader: ContentReader, part: JsonObject, at: JsonPath) -> None:
        origin, content, whole = reader.origin, part.get("content"), Slot(reader.holders)
        sealed = seal_length([part.get("provider_details"), {"signature": part.get("signature")}])
        # A typed tool's input and output must keep the shape that the library expects.
        is_typed = bool(part.get("tool_kind"))
        match kind := as_text(part.get("part_kind")):
            case "system-prompt" | "user-prompt" | "text":
                self._read_items(reader, content, (*at, "content"))
            case "thinking":
                text = as_text(content)
                self.builder.add(origin, Kind.REASONING, text, whole, sealed_chars=sealed)
            case "tool-call" | "builtin-tool-call":
                is_free = kind == "tool-call" and not is_typed
                slot = Slot(reader.holders, (*at, "args")) if is_free else whole
                name, stored = part.get("tool_name"), part.get("args")
                self.add_call(origin, name, _call_id(part), stored, slot, sealed)
            case "tool-return" | "retry-prompt" | "builtin-tool-return" if part.get("tool_name"):
                failed = kind == "retry-prompt" or part.get("outcome") not in (None, "success")
                self.builder.begin_result(origin, _call_id(part), may_repeat=True)
                reader = reader.answering(_call_id(part), failed or None)
                if is_typed or kind == "builtin-tool-return":
                    reader.read_sealed_result(content, whole)
                elif _holds_media(content):
                    self._read_items(reader, content, (*at, "content"))
                else:
                    reader.read_result(content, Slot(reader.holders, (*at, "content")))
                if part.get("outcome") == "denied":
                    self.builder.revise(len(self.builder.parts) - 1, refused=True)
            case "retry-prompt" | "retry-feedback":
                self.builder.add(origin, Kind.INJECTED, as_text(content) or dumps(content), whole)
            case "compaction":
                self.compactions.append(Compaction(len(self.builder.parts)))
                sealed = len(as_text(part.get("encrypted_content"))) or sealed
                origin, text = structs.replace(origin, response=None), as_text(content)
                self.builder.add(origin, Kind.SUMMARY, text, whole, sealed_chars=sealed, fixed=True)
            case "file" if described := _media(content):
                reader.add(Kind.MEDIA, described[0], whole, described[1])
            case _:
                self.builder.add(origin, Kind.UNKNOWN, dumps(part), whole, fixed=True)

    def _read_items(self, reader: ContentReader, content: Any, path: JsonPath) -> None:
        items = [(content, path)]
        if isinstance(content, list):
            items = [(item, (*path, number)) for number, item in enumerate(content)]
        for item, at in items:
            holders, fields = (*reader.holders, at), as_object(item)
            if isinstance(item, str):
                reader.read_text(item, Slot(holders, at))
            elif fields.get("kind") == "text-content":
                reader.read_text(as_text(fields.get("content")), Slot(holders, (*at, "content")))
            elif described := _media(item):
                reader.add(Kind.MEDIA, described[0], Slot(holders, at), described[1])
            elif reader.answers is not None:
                reader.read_result(item, Slot(holders, at))
            elif item is not None and fields.get("kind") != "cache-point":
                reader.add(Kind.UNKNOWN, dumps(item), Slot(holders))

    def _note_bookkeeping(self, index: int, part: JsonObject, at: JsonPath) -> None:
        added, item_id = self.builder.parts[index], as_text(part.get("id"))
        if added.kind is Kind.REASONING and item_id.startswith("rs_"):
            self.builder.revise(index, tied_to_next=True)
        elif item_id.startswith(("fc_", "msg_")):
            self.item_ids[index] = (*at, "id")
        if metadata := part.get("metadata"):
            self.followers[index].append(scrubbed(metadata, (*at, "metadata"), added.text))

    def described(self, session: Session) -> Session:
        folder = as_text(self.found.body.get("workspace_path")) or None
        title = AGENT_TITLE if self._is_rovo else TITLE
        return replace(session, working_folder=folder, format_title=title)

    def user_message(self, text: str, message_id: str) -> JsonObject:
        return {"parts": [_prompt(text)], "kind": "request"}

    def user_block(self, text: str, place: JsonPath) -> Any:
        return _prompt(text) if place[-2] == "parts" else text

    def insert_within(self, patch: Patch, place: JsonPath, texts: list[str]) -> None:
        position = int(place[len(self.found.path)])
        if self.found.messages[position]["kind"] == "request":
            super().insert_within(patch, place, texts)
            return
        # A response may open with a compaction, which hides whatever is put ahead of it.
        path, cut = self.path_of(position), int(place[-1])
        stored, response = self.stored_at(path), patch.at(path)
        kept = [n for n in range(cut) if not response.at(("parts", n)).deleted]
        opening = {key: value for key, value in stored.items() if key != "usage"}
        patch.insert_before(path, opening | {"parts": [stored["parts"][n] for n in kept]})
        patch.insert_before(path, {"parts": list(map(_prompt, texts)), "kind": "request"})
        for number in kept:
            response.delete(("parts", number))
        response.deleted = is_emptied(response, ("parts",), stored["parts"])

    def add_answers(self, patch: Patch, position: int, answers: Answers) -> None:
        returns = [
            {
                "tool_name": tool_name_of(call),
                "content": text,
                "tool_call_id": call_id_of(call),
                # Versions that do not know the outcome "interrupted" would reject the file.
                "outcome": "failed",
                "part_kind": "tool-return",
            }
            for call, text in answers
        ]
        following, path = dig(self.found.messages, (position + 1,)), self.path_of(position + 1)
        parts = blocks_of(as_object(following), "parts")
        answered = [number for number, part in enumerate(parts) if _role_of(part) == "tool"]
        if answered and following.get("kind") == "request" and not patch.at(path).deleted:
            for part in returns:
                patch.insert_before((*path, "parts", answered[-1] + 1), part)
        else:
            patch.insert_before(path, {"parts": returns, "kind": "request"})

    def restate_usage(self, patch: Patch, position: int, estimate: UsageEstimate | None) -> None:
        message, path = self.found.messages[position], self.path_of(position)
        is_old = "request_tokens" in as_object(message.get("usage"))
        keys = (
            ("request_tokens", "response_tokens") if is_old else ("input_tokens", "output_tokens")
        )
        figures = (estimate.prompt, estimate.output) if estimate else (0, 0)
        patch.set((*path, "usage"), dict(zip(keys, figures, strict=True)))
        if estimate:
            [(key, mark)] = estimate_mark(estimate.scale).items()
            put(patch, message, path, ("metadata", key), mark)

    def mend(self, patch: Patch, rewrite: Rewrite) -> None:
        if self._is_rovo:
            patch.set((*self.found.body_path, "id"), rewrite.new_id)
        if self._instructed >= 0 and patch.at(self.path_of(self._instructed)).deleted:
            for position in reversed(range(self._instructed)):
                request = patch.at(self.path_of(position))
                if (
                    dig(self.found.messages, (position, "kind")) == "request"
                    and not request.deleted
                ):
                    request.set(("instructions",), self.builder.parts[0].text)
                    break

    def installation(self, new_id: str, environment: Mapping[str, str]) -> Installation | None:
        if not self._is_rovo:
            return None
        path = _sessions_folder(environment) / new_id / _CONTEXT_FILE
        return Installation(path, (*_RESUME, new_id))

    def listing_files(self, new_id: str, title: str) -> Mapping[str, bytes]:
        fields = {"title": title, "workspace_path": self.found.body.get("workspace_path")}
        return {_METADATA_FILE: dumps(fields).encode(errors="replace")}


def _prompt(text: str) -> JsonObject:
    return {"content": text, "part_kind": "user-prompt"}


def _role_of(part: JsonObject) -> str:
    kind = as_text(part.get("part_kind"))
    return "tool" if kind == "retry-prompt" and part.get("tool_name") else _ROLES.get(kind, "user")


def _call_id(part: JsonObject) -> str:
    """The id that pairs a call with its result. Old versions gave Gemini's calls no id."""
    return as_text(part.get("tool_call_id")) or as_text(part.get("tool_name"))


def _media(item: Any) -> tuple[str, Media] | None:
    fields = as_object(item)
    kind = as_text(fields.get("kind"))
    if kind == "binary" and "media_type" in fields:
        data = as_text(fields.get("data")).translate(_FROM_URL_SAFE)
        return inline_media(as_text(fields["media_type"]), data)
    if kind in _URL_TYPES and "url" in fields:
        return inline_media(_URL_TYPES[kind], as_text(fields["url"]))
    return None


def _holds_media(content: Any) -> bool:
    """Whether a list holds media, or did until an export left a placeholder.

    Such a list is sent item by item.
    """
    if not isinstance(content, list):
        return _media(content) is not None
    return any(_media(item) or as_text(item).startswith("[pruned") for item in content)


def _usage_of(message: JsonObject, before: int) -> Usage | None:
    usage = as_object(message.get("usage"))
    prompt, output, cached, written = (first_count(usage, names) for names in _FIGURES)
    scale = estimated_scale(as_object(message.get("metadata")))
    model = as_text(message.get("model_name")) or None
    own = Usage(before, prompt, output, scale, cached, written, model)
    details = as_object(message.get("provider_details"))
    return with_billing(own, usage, message, details) if prompt else None

"""What Anthropic Messages and OpenAI Chat Completions share: messages with a role and content.

Agents hand these straight to the provider, so they get no key of ours, except inside usage.
"""

from abc import abstractmethod
from dataclasses import replace
from functools import partial
from typing import Any

from msgspec import structs

from inspector.formats.dialects import harness_logs
from inspector.formats.dialects.roo_history import RooHistory
from inspector.formats.kit.billing import with_billing
from inspector.formats.kit.builder import Origin, Slot
from inspector.formats.kit.content import ContentReader
from inspector.formats.kit.list_source import ListSource, UsageEstimate, is_emptied, put
from inspector.formats.kit.message_list import MessageList, blocks_of, keys_in
from inspector.formats.kit.text_tools import (
    link_text_results,
    mark_stray_results,
    mark_waiting_call,
)
from inspector.formats.kit.usage import estimate_mark, estimated_scale, read_usage, usage_like
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.records import Records
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_count,
    as_object,
    as_text,
    dig,
)
from inspector.model.overlay import Rewrite
from inspector.model.part import Kind, Presence
from inspector.model.session import Compaction, Session, Usage

_CLINE_USAGE: JsonPath = ("metrics", "tokens")
_USAGE_PATHS: tuple[JsonPath, ...] = (
    ("usage",),
    ("response", "usage"),
    ("extra", "response", "usage"),
    _CLINE_USAGE,
)
_MODEL_PATHS: tuple[JsonPath, ...] = (
    ("model",),
    ("response", "model"),
    ("extra", "response", "model"),
    ("modelInfo", "modelId"),
    *((*path, "model") for path in _USAGE_PATHS),
)
_RECORDING_KEYS = frozenset(path[0] for path in _MODEL_PATHS)


def has_role_and_content(fields: JsonObject) -> bool:
    return isinstance(fields.get("role"), str) and (
        "content" in fields or "tool_calls" in fields or "output_config" in fields
    )


def model_of(found: MessageList) -> str | None:
    return next(filter(None, map(_model_in, (*reversed(found.objects), found.body))), None)


def _model_in(holder: JsonObject) -> str | None:
    if _RECORDING_KEYS.isdisjoint(holder):
        return None
    return next(filter(None, (as_text(dig(holder, path)) for path in _MODEL_PATHS)), None)


class RoleMessages(ListSource):
    is_message = staticmethod(has_role_and_content)

    def __init__(self, records: Records, found: MessageList) -> None:
        super().__init__(records, found)
        self._roo = RooHistory.of(found.messages)
        self._usage_paths: dict[int, JsonPath] = {}
        self._reply: tuple[JsonObject, range] = ({}, range(0))

    @abstractmethod
    def read_content(self, reader: ContentReader, message: JsonObject, path: JsonPath) -> None: ...

    def read_preamble(self) -> None:
        body, at = self.found.body, self.found.body_path
        self.model = model_of(self.found)
        path = (*at, "system")
        self.reader(Origin("system", "system"), path).read(body.get("system"), path)
        if not harness_logs.describes_tools_in_text(self.found):
            for key in ("tools", "functions"):
                self.builder.add_tool_definitions(key, body.get(key), (*at, key))

    def read_message(self, position: int, message: JsonObject) -> None:
        path, first = self.path_of(position), len(self.builder.parts)
        origin, kind = self._roo.origin(position, message["role"]), self._roo.markers.get(position)
        if kind:
            self.compactions.append(Compaction(first))
        if origin.role == "exit":
            # mini-swe-agent's record of how the run ended.
            origin, kind = structs.replace(origin, presence=Presence.NOT_SENT), Kind.INJECTED
        elif message.get("is_demo") and origin.role == "user":
            kind = Kind.INJECTED
        reader = self.reader(origin, path)
        reader.text_kind = kind
        self.read_content(reader, message, path)
        self._roo.hold_marker(self.builder, position, first)
        if origin.role == "user":
            self._link_to_reply(origin, first)
            # Roo reports a finished subtask in a second user message.
            self._reply = ({}, self._reply[1])
        else:
            is_reply = origin.response is not None
            self._reply = (message, range(first, len(self.builder.parts) if is_reply else first))
        if origin.response is not None:
            self._read_usage(position, message, first)

    def read_stranger(self, position: int, value: Any) -> None:
        fields = as_object(value)
        if fields.get("type") != "reasoning":
            super().read_stranger(position, value)
            return
        # Roo stores OpenAI's reasoning items between its messages.
        sealed, slot = (
            len(as_text(fields.get("encrypted_content"))),
            Slot((self.path_of(position),)),
        )
        origin = structs.replace(self._roo.origin(position, "assistant"), response=position + 1)
        self.builder.add(origin, Kind.REASONING, "", slot, sealed_chars=sealed)

    def read_closing(self) -> None:
        mark_waiting_call(self.builder)
        harness_logs.omit_old_output(self)
        self._read_usage(len(self.found.messages), self.found.body, len(self.builder.parts))
        if harness_logs.COPY_KEYS.isdisjoint(keys_in(self.found.messages)):
            return
        for part in self.builder.parts:
            if (position := self.position_of(part.index)) >= 0:
                message, path = as_object(self.found.messages[position]), self.path_of(position)
                for follower in harness_logs.copies_in_message(message, path, part):
                    self.followers[part.index].append(follower)

    def described(self, session: Session) -> Session:
        body = self.found.body
        configured = as_text(dig(harness_logs.agent_settings(body), ("model", "name")))
        return replace(
            session,
            model=session.model or configured or None,
            window=as_count(body.get("context_window")) or None,
            is_sent_as_it_is=True,
        )

    def _link_to_reply(self, origin: Origin, first: int) -> None:
        if all(part.call is not None for part in self.builder.parts[first:]):
            return
        message, indexes = self._reply
        reply = [self.builder.parts[index] for index in indexes]
        if reply and reply[0].presence is origin.presence:
            has_calls = any(part.kind is Kind.TOOL_CALL for part in reply)
            # Cline may answer even a real call in plain text.
            always = (
                "modelInfo" in message
                if has_calls
                else bool(message) and harness_logs.answers_are_output(self.found.body, message)
            )
            link_text_results(self.builder, reply, self.builder.parts[first:], always_output=always)
        elif self._roo.markers:
            mark_stray_results(self.builder, self.builder.parts[first:])

    def _read_usage(self, position: int, holder: JsonObject, first: int) -> None:
        if _RECORDING_KEYS.isdisjoint(holder):
            return
        for path in _USAGE_PATHS:
            figures = as_object(dig(holder, path))
            if figures.keys() & {"prompt_tokens", "input_tokens", "prompt"}:
                read_own = partial(read_usage, blocks=blocks_of(holder))
                read = _cline_usage if path == _CLINE_USAGE else read_own
                self._usage_paths[position] = path
                if usage := read(figures, first, _model_in(holder)):
                    usage = with_billing(usage, as_object(dig(holder, path[:-1])), holder)
                self.record_request(position, first, usage)
                return

    def restate_usage(self, patch: Patch, position: int, estimate: UsageEstimate | None) -> None:
        holder, at = self.found.body, self.found.body_path
        if position < len(self.found.messages):
            holder, at = self.found.messages[position], self.path_of(position)
        path = self._usage_paths.get(position) or next(iter(self._usage_paths.values()))
        new = estimate or UsageEstimate(0, 0, 1.0)
        figures = usage_like(dig(holder, path), new.prompt, new.output, new.scale)
        if path == _CLINE_USAGE:
            figures = {"prompt": new.prompt, "completion": new.output, "cached": 0}
            figures |= estimate_mark(new.scale) if estimate else {}
        if estimate and not _model_in(holder) and self.model:
            # The messages that named the model may all be gone.
            figures["model"] = self.model
        put(patch, holder, at, path, figures)

    def mend(self, patch: Patch, rewrite: Rewrite) -> None:
        for position, message in self.touched(rewrite):
            content = (*self.path_of(position), "content")
            if is_emptied(patch, content, message.get("content")):
                patch.set(content, None)
        harness_logs.cut_copies_in_body(self, patch, rewrite)


def _cline_usage(figures: JsonObject, before: int, model: str | None) -> Usage | None:
    """Reads the usage as Cline records it.

    Its `prompt` leaves out `cached`, which lumps reads and writes together.
    """
    cached, output = as_count(figures.get("cached")), as_count(figures.get("completion"))
    prompt = as_count(figures.get("prompt")) + cached
    scale = estimated_scale(figures)
    return Usage(before, prompt, output, scale, cached, model=model) if prompt else None

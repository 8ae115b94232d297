"""Turns a Gemini CLI chat into parts, marking what the agent would send on resume.

Traps: calls lie in `toolCalls`, and once a session has been resumed in `content` too, which then
wins; a result lies in the next user message and in `toolCalls`, which is only the fallback;
thoughts are not sent; a prompt that starts with `/` or `?` is silently left out.
"""

from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

from msgspec import structs

from inspector.formats.agents.gemini_cli.folders import project_named_in
from inspector.formats.agents.gemini_cli.log import (
    Chat,
    ChatMessage,
    is_header,
    is_summary,
    replay,
    result_id,
)
from inspector.formats.agents.gemini_cli.masking import shorten_old_output
from inspector.formats.agents.gemini_cli.writer import ChatSource
from inspector.formats.dialects.gemini_parts import GeminiParts, located, text_of
from inspector.formats.kit.agent_folders import is_plain_id
from inspector.formats.kit.billing import epoch_seconds
from inspector.formats.kit.builder import Origin, Slot
from inspector.formats.kit.provider_errors import closing_error
from inspector.formats.kit.usage import Requests, estimated_scale, unsent
from inspector.jsonfile.document import Document
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_count,
    as_list,
    as_object,
    as_text,
    dig,
)
from inspector.model.faults import Fault, FaultKind
from inspector.model.part import Kind, Part, Presence
from inspector.model.session import Compaction, Session, SubagentRun, Usage

NAME = "gemini-cli"
TITLE = "Gemini CLI"
_NOTICES = ("info", "error", "warning")
# The agent writes the last two afresh for each run.
_UNSENT_OPENINGS = ("/", "?", "<session_context>", "<hook_context>")


def score(document: Document) -> int:
    first = as_object(document.values[0]) if document.values else {}
    messages = map(as_object, as_list(first.get("messages")) or document.values)
    has_envelope = is_header(first) and "projectHash" in first
    return 90 if has_envelope or any(m.get("type") == "gemini" for m in messages) else 0


def is_passed_over(record: JsonObject) -> bool:
    is_known = record.get("type") in ("user", "gemini", *_NOTICES)
    return "content" in record and not (is_known and isinstance(record.get("id"), str))


def read(document: Document) -> Session:
    chat = replay(document)
    source = ChatSource(chat, GeminiParts(sends_thoughts=False), document.options.path)
    reader = _Reader(source)
    for position in range(len(chat.messages)):
        reader.read_message(position)
    live = [message.value for message in chat.messages if message.presence is Presence.LIVE]
    models = (as_text(message.get("model")) for message in reversed(live))
    is_subagent = chat.header.get("kind") == "subagent"
    message_ids = (message.value.get("id") for message in chat.messages)
    source.gemini.builder.finish()
    shorten_old_output(source.gemini)
    return Session(
        format=NAME,
        format_title=TITLE,
        parts=tuple(source.gemini.builder.parts),
        source=source,
        id=as_text(chat.header.get("sessionId")) or None,
        run_id=as_text(next(message_ids, None)) if is_subagent else None,
        model=next(filter(None, models), None),
        title=as_text(chat.header.get("summary")) or None,
        working_folder=project_named_in(chat),
        usage=tuple(reader.requests.live),
        history_usage=tuple(reader.requests.history),
        compactions=tuple(reader.compactions),
        warnings=("This is a subagent's chat; a copy of it is a session of its own.",)
        * is_subagent,
        file_faults=_header_faults(chat),
        usual_preamble_tokens=12_000,
        subagent_runs=tuple(_subagent_runs(reader.agents, document.options.path)),
        closing_error=closing_error(_last_error(chat), source.gemini.builder.parts),
    )


def _last_error(chat: Chat) -> str:
    for message in reversed(chat.messages):
        if message.value.get("type") == "gemini":
            break
        if message.value.get("type") == "error" and message.presence is not Presence.ABANDONED:
            text = "".join(text_of(part) for part, _ in located(message.value.get("content"), ()))
            # The agent reports its own troubles, such as a bad command, under the same type.
            if "API Error" in text:
                return text
    return ""


def _subagent_runs(agents: dict[int, str], path: Path | None) -> Iterator[SubagentRun]:
    """The runs of the subagents that a chat started.

    Each has a chat of its own, in a folder that is named for the parent's id.
    """
    for call, agent in agents.items():
        if path and is_plain_id(agent):
            yield SubagentRun(call, path.parent, (f"*/{agent}.jsonl",))


def _header_faults(chat: Chat) -> tuple[Fault, ...]:
    needed = ("sessionId", "projectHash") if chat.is_log else ("sessionId",)
    if all(as_text(chat.header.get(key)) for key in needed):
        return ()
    what = "The header is missing or incomplete, so Gemini CLI cannot load the file"
    return (Fault(FaultKind.BAD_RECORD, what, line=1),)


class _Reader:
    def __init__(self, source: ChatSource) -> None:
        self.source, self.gemini = source, source.gemini
        self.builder, self.messages = source.gemini.builder, source.chat.messages
        self.requests = Requests()
        self.compactions: list[Compaction] = []
        self.agents: dict[int, str] = {}
        """By call, the id of the subagent that it started, if any."""
        self.seen_results: set[str] = set()
        self.calls: dict[str, Part] = {}

    def read_message(self, position: int) -> None:
        message = self.messages[position]
        name = as_text(message.value.get("id")) or f"m{position}"
        origin = Origin(name, "user", message.presence)
        parts = located(message.value.get("content"), (*message.path, "content"))
        if message.overwritten:
            self._overwritten(
                message, structs.replace(origin, message_id=f"{name}~{position}"), parts
            )
        elif message.value.get("type") == "gemini":
            self._reply(
                position, structs.replace(origin, role="assistant", response=position), parts
            )
        elif message.value.get("type") == "user":
            self._prompt(message, origin, parts)
        elif parts:
            kind = Kind.INJECTED if message.value.get("type") in _NOTICES else Kind.UNKNOWN
            text = "".join(text_of(part) for part, _ in parts)
            self.builder.add(unsent(origin), kind, text, Slot((message.path,)))

    def _overwritten(
        self, message: ChatMessage, origin: Origin, parts: list[tuple[Any, JsonPath]]
    ) -> None:
        """Adds results as they were. They join no pair, since their calls have newer ones."""
        for part, path in parts:
            if (name := result_id(part) or "") in message.overwritten and name in self.calls:
                first = len(self.builder.parts)
                self.gemini.read(origin, (message.path,), [(part, path)], self.calls[name])
                for index in range(first, len(self.builder.parts)):
                    self.builder.revise(index, call=None)

    def _prompt(
        self, message: ChatMessage, origin: Origin, parts: list[tuple[Any, JsonPath]]
    ) -> None:
        if is_summary(message.value):
            self.compactions.append(Compaction(len(self.builder.parts)))
        # The agent spells out a part that is not text, so such a part hides what follows it.
        opening = "".join(text_of(p) if _is_plain_text(p) else "[" for p, _ in parts).lstrip()
        if opening.startswith(_UNSENT_OPENINGS):
            origin = unsent(origin)
        fresh = []
        for part, path in parts:
            answered = result_id(part)
            if answered in self.seen_results and origin.presence is Presence.LIVE:
                self.source.repeats.append(path)
            else:
                fresh.append((part, path))
            if answered and origin.presence is Presence.LIVE:
                self.seen_results.add(answered)
        self.gemini.read(origin, (message.path,), fresh)

    def _reply(self, position: int, origin: Origin, parts: list[tuple[Any, JsonPath]]) -> None:
        message, first = self.messages[position], len(self.builder.parts)
        if origin.presence is Presence.LIVE:
            self.seen_results.clear()
        self._note_usage(message)
        in_content = any(dig(p, ("functionCall",)) or dig(p, ("thought",)) for p, _ in parts)
        if not in_content:
            self._thoughts(message, origin)
        self.gemini.read(origin, (message.path,), parts)
        unclaimed = [part for part in self.builder.parts[first:] if part.kind is Kind.TOOL_CALL]
        records: list[tuple[JsonObject, JsonPath, Part | None]] = []
        for number, record in enumerate(map(as_object, as_list(message.value.get("toolCalls")))):
            path = (*message.path, "toolCalls", number)
            if in_content:
                call = _claim(unclaimed, record)
            else:
                call = self.gemini.add_call(origin, record, (message.path, path), path)
            records.append((record, path, call))
        calls = (part for part in self.builder.parts[first:] if part.kind is Kind.TOOL_CALL)
        self.calls |= {call.tool.call_id: call for call in calls if call.tool}
        recorded = self._results_after(position) if records else set()
        for record, path, call in records:
            if call:
                self.source.call_records[call.index] = path
                self.agents[call.index] = as_text(record.get("agentId"))
            if as_text(record.get("id")) not in recorded:
                self._fallback_result(
                    structs.replace(origin, role="user", response=None), path, record, call
                )

    def _thoughts(self, message: ChatMessage, origin: Origin) -> None:
        for number, thought in enumerate(map(as_object, as_list(message.value.get("thoughts")))):
            subject, text = as_text(thought.get("subject")), as_text(thought.get("description"))
            slot = Slot((message.path, (*message.path, "thoughts", number)))
            text = f"**{subject}** {text}" if subject else text
            self.builder.add(unsent(origin), Kind.REASONING, text, slot)

    def _results_after(self, position: int) -> set[str | None]:
        """The ids of the results that user messages record; "" for one without an id."""
        presence = self.messages[position].presence
        later = (self.messages[at] for at in range(position + 1, len(self.messages)))
        alike = (
            message.value
            for message in later
            if message.presence is presence and not message.overwritten
        )
        return {
            result_id(part)
            for message in takewhile(lambda message: message.get("type") != "gemini", alike)
            if message.get("type") == "user"
            for part, _ in located(message.get("content"), ())
        }

    def _fallback_result(
        self, origin: Origin, path: JsonPath, record: JsonObject, call: Part | None
    ) -> None:
        if record.get("result"):
            place = (*path, "result")
            self.gemini.read(origin, (path[:-2], place), located(record["result"], place), call)

    def _note_usage(self, message: ChatMessage) -> None:
        tokens = as_object(message.value.get("tokens"))
        usage = Usage(
            before=len(self.builder.parts),
            prompt_tokens=as_count(tokens.get("input")),
            output_tokens=as_count(tokens.get("output")) + as_count(tokens.get("thoughts")),
            estimated_at_scale=estimated_scale(tokens),
            cached_tokens=as_count(tokens.get("cached")),
            model=as_text(message.value.get("model")) or None,
            sent_at=epoch_seconds(message.value.get("timestamp")),
        )
        is_current = message.presence is Presence.LIVE and not message.predates_compaction
        self.requests.add(usage, describes_context=is_current)


def _is_plain_text(part: Any) -> bool:
    return isinstance(part, str) or as_object(part).keys() == {"text"}


def _claim(calls: list[Part], record: JsonObject) -> Part | None:
    """Takes out the call in `content` that an entry of `toolCalls` repeats."""
    by_id = (part for part in calls if part.tool and part.tool.call_id == record.get("id"))
    by_name = (part for part in calls if part.tool and part.tool.name == record.get("name"))
    call = next(by_id, None) or next(by_name, None)
    if call:
        calls.remove(call)
    return call

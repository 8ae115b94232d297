"""Turns Copilot CLI's events into parts, marking what the agent would send on resume.

Traps: a prompt is sent as its `transformedContent`; a failed call is sent as its error's message;
the system prompt is written afresh and reasoning is left out; images lie in events of their own.
"""

from inspector.formats.agents.copilot_cli import events
from inspector.formats.agents.copilot_cli.events import data_of, type_of
from inspector.formats.agents.copilot_cli.replay import Replay, Step
from inspector.formats.agents.copilot_cli.writer import CopilotSource
from inspector.formats.kit.billing import with_billing
from inspector.formats.kit.builder import Origin, PartBuilder, Slot, Spelling
from inspector.formats.kit.intent.authorship import kind_of_user_text
from inspector.formats.kit.media import inline_media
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
from inspector.model.part import Kind, Part, Presence, Purpose
from inspector.model.session import Compaction, Session, Usage

NAME = "copilot-cli"
TITLE = "Copilot CLI"
_RECORDS_PROBED = 200
_FAILED_REQUESTS = ("query", "context_limit", "rate_limit", "quota")
# Up to this length, what the agent puts around a prompt is counted but not shown: mostly the time.
_LONGEST_WRAPPING = 400
_WRAPPING_CHARS_PER_TOKEN = 3


def score(document: Document) -> int:
    probed = map(as_object, document.values[:_RECORDS_PROBED])
    kinds = (events.START, events.PROMPT, events.REPLY)
    return 95 if any(type_of(event) in kinds and data_of(event) for event in probed) else 0


def is_passed_over(record: JsonObject) -> bool:
    is_known = type_of(record).startswith(("assistant.", "session.", "skill.", "system."))
    return "content" in data_of(record) and not is_known and type_of(record) != events.PROMPT


def read(document: Document) -> Session:
    replay = Replay(document)
    source = CopilotSource(replay, PartBuilder())
    reader = _Reader(source)
    for step in replay.steps:
        reader.read_step(step)
    reader.file_usage()
    source.builder.finish()
    what = "The first event is not the session's start, so Copilot CLI cannot load the file"
    return Session(
        format=NAME,
        format_title=TITLE,
        parts=tuple(source.builder.parts),
        source=source,
        id=as_text(source.start.get("sessionId")) or None,
        model=reader.model or None,
        working_folder=source.working_folder or None,
        window=reader.window or None,
        usage=tuple(reader.requests.live),
        history_usage=tuple(reader.requests.history),
        compactions=tuple(reader.compactions),
        file_faults=() if source.start else (Fault(FaultKind.BAD_RECORD, what, line=1),),
        usual_preamble_tokens=10_000,
        closing_error=closing_error(_last_error(replay), source.builder.parts),
    )


def _last_error(replay: Replay) -> str:
    for event in (each for each in reversed(replay.events) if not events.is_subagents(each)):
        if type_of(event) in (events.REPLY, events.COMPACTION, events.CLEARING):
            break
        # The agent reports its own troubles, such as a failed hook, under the same type.
        data = data_of(event)
        if type_of(event) == events.ERROR and (
            data.get("statusCode") or data.get("errorType") in _FAILED_REQUESTS
        ):
            return as_text(data.get("message"))
    return ""


class _Reader:
    def __init__(self, source: CopilotSource) -> None:
        self.source, self.replay, self.builder = source, source.replay, source.builder
        self.requests = Requests()
        self.compactions: list[Compaction] = []
        self.model, self.window = as_text(source.start.get("selectedModel")), 0
        self.waiting_usage: JsonObject = {}
        """Recorded ahead of the reply that it belongs to."""
        assets = (data_of(event) for event in self.replay.events if type_of(event) == events.ASSET)
        self.assets = {as_text(asset.get("assetId")): asset for asset in assets}

    def read_step(self, step: Step) -> None:
        for position in step.in_order():
            event = self.replay.events[position]
            kind, data = type_of(event), data_of(event)
            origin = Origin(as_text(event.get("id")) or f"e{position}", "user", step.presence)
            is_own = step.presence is not Presence.SUBAGENT
            if kind == events.REPLY:
                origin = Origin(origin.message_id, "assistant", step.presence, step.positions[0])
                if is_own:
                    is_live = step.presence is Presence.LIVE
                    self.file_usage(describes_context=is_live and position > self.replay.last_reset)
                    self.model = as_text(data.get("model")) or self.model
                self._reply(origin, position, data)
            elif kind == events.RESULT:
                self._result(origin.of_result(), position, data)
            elif kind == events.PROMPT or kind in events.NOTICES:
                self._prompt(origin, position, data)
            elif kind == "system.message" and (text := as_text(data.get("content"))):
                origin = unsent(Origin(origin.message_id, "system", step.presence))
                self.builder.add(origin, Kind.SYSTEM, text, Slot(((position,),)))
            elif kind == events.USAGE and is_own:
                self.file_usage()
                self.waiting_usage = event
            elif kind == events.USAGE:
                self.requests.add(self._usage(event), describes_context=False)
            elif kind == "session.model_change" and is_own:
                self.model = as_text(data.get("newModel")) or self.model

    def file_usage(self, *, describes_context: bool = False) -> None:
        event, self.waiting_usage = self.waiting_usage, {}
        self.requests.add(self._usage(event), describes_context=describes_context)
        self.window = as_count(dig(event, ("data", "usage", "maxPromptTokens"))) or self.window

    def _usage(self, event: JsonObject) -> Usage:
        figures = as_object(data_of(event).get("usage"))
        usage = Usage(
            before=len(self.builder.parts),
            prompt_tokens=as_count(figures.get("inputTokens")),
            output_tokens=as_count(figures.get("outputTokens")),
            estimated_at_scale=estimated_scale(figures),
            cached_tokens=as_count(figures.get("cacheReadTokens")),
            cache_write_tokens=as_count(figures.get("cacheWriteTokens")),
            model=as_text(figures.get("model")) or None,
        )
        return with_billing(usage, figures, event)

    def _prompt(self, origin: Origin, position: int, data: JsonObject) -> None:
        if compaction := self.replay.compactions.get(position):
            before = as_count(compaction.get("preCompactionTokens"))
            self.compactions.append(Compaction(len(self.builder.parts), before or None))
        typed = as_text(data.get("content"))
        sent = as_text(data.get("transformedContent", typed))
        is_summary, wrapping = sent.startswith(events.SUMMARY_OPENING), len(sent) - len(typed)
        is_wrapped = typed.strip() and typed in sent and wrapping <= _LONGEST_WRAPPING
        text = typed if is_wrapped and not is_summary else sent
        if text.strip():
            kind = Kind.SUMMARY if is_summary else kind_of_user_text(text)
            if kind is Kind.USER and not _is_users(self.replay.events[position]):
                kind = Kind.INJECTED
            path = (position, "data", "content")
            implied = (len(sent) - len(text)) // _WRAPPING_CHARS_PER_TOKEN
            slot = Slot(((position,), path), path)
            part = self.builder.add(origin, kind, text, slot, implied_tokens=implied)
            if kind is Kind.INJECTED and text.startswith(("<system_notification", "<user_shell")):
                self.builder.revise(part.index, purpose=Purpose.REPORT)
        self._media(origin, (position, "data", "attachments"))

    def _reply(self, origin: Origin, position: int, data: JsonObject) -> None:
        event, path = (position,), (position, "data", "content")
        if thought := as_text(data.get("reasoningText")):
            self.builder.add(unsent(origin), Kind.REASONING, thought, Slot((event,)))
        if (text := as_text(data.get("content"))).strip():
            self.builder.add(origin, Kind.ASSISTANT, text, Slot((event, path), path))
        for number, request in enumerate(map(as_object, as_list(data.get("toolRequests")))):
            holder = (position, "data", "toolRequests", number)
            name, call_id = as_text(request.get("name")), as_text(request.get("toolCallId"))
            arguments, place = request.get("arguments", {}), (*holder, "arguments")
            if isinstance(arguments, str):
                slot = Slot((event, holder), place)
                self.builder.add_call(origin, name, call_id, arguments, arguments, slot)
            else:
                slot = Slot((event, holder), place, Spelling.JSON)
                self.builder.add_json_call(origin, name, call_id, arguments, slot)

    def _result(self, origin: Origin, position: int, data: JsonObject) -> None:
        call_id, failed = as_text(data.get("toolCallId")), not data.get("success")
        within = ("error", "message") if failed else ("result", "content")
        text = dig(data, within)
        slot = Slot(((position,),), (position, "data", *within) if isinstance(text, str) else None)
        text = "Tool execution failed" if failed and text is None else as_text(text)
        self.builder.begin_result(origin, call_id)
        part = self.builder.add_output(origin, call_id, text, slot, failed)
        self._media(origin, (position, "data", "result", "binaryResultsForLlm"), part)

    def _media(self, origin: Origin, path: JsonPath, result: Part | None = None) -> None:
        tool, call = (result.tool, result.call) if result else (None, None)
        for number, item in enumerate(map(as_object, as_list(dig(self.replay.events, path)))):
            held = self.assets.get(as_text(item.get("assetId")), item)
            if encoded := as_text(held.get("data")):
                text, media = inline_media(as_text(held.get("mimeType")), encoded)
                slot = Slot((path[:1], (*path, number)))
                self.builder.add(origin, Kind.MEDIA, text, slot, tool=tool, call=call, media=media)


def _is_users(event: JsonObject) -> bool:
    """Whether a person wrote it. Another source, such as a command or a schedule, relays them."""
    data = data_of(event)
    is_agents = as_text(data.get("source")).startswith(("system", "skill-", "agent-", "autopilot"))
    return type_of(event) == events.PROMPT and not (
        is_agents or data.get("isAutopilotContinuation")
    )

"""Turns an opencode export into parts, marking what the agent would send on resume.

Traps: one `tool` part holds a call and its result; a cleared output stays in the file while the
model gets a stub; a text file's content is a `synthetic` text beside its `file` part.
"""

from functools import partial

from msgspec import structs

from inspector.errors import InspectorError
from inspector.formats.agents.opencode.database import export_arguments
from inspector.formats.agents.opencode.messages import StoredMessage, Transcript, with_one_step_each
from inspector.formats.agents.opencode.usage import model_of, stored_usage, usage_of
from inspector.formats.agents.opencode.writer import ESTIMATED_MESSAGE, ITEM_ID, ExportSource
from inspector.formats.kit.billing import epoch_seconds, is_earlier
from inspector.formats.kit.builder import Origin, Slot, Spelling
from inspector.formats.kit.intent.authorship import kind_of_user_text
from inspector.formats.kit.media import inline_media
from inspector.formats.kit.provider_errors import closing_error
from inspector.formats.kit.usage import Requests, estimate_mark, estimated_scale, unsent
from inspector.jsonfile.document import Document
from inspector.jsonfile.records import Records
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_count,
    as_list,
    as_object,
    as_text,
    dig,
    dumps,
)
from inspector.model.faults import Fault, FaultKind
from inspector.model.labels import counted
from inspector.model.part import Kind, Presence
from inspector.model.session import Compaction, Session, SubagentRun, Usage

NAME = "opencode"
TITLE = "opencode"
_CLEARED = "[Old tool result content cleared]"
_SENT_AS = {
    "compaction": "What did we do so far?",
    "subtask": "The following tool was executed by the user",
}
_INLINED_TYPES = ("text/plain", "application/x-directory")
_REASONING_SEALS = ("signature", "redactedData", "reasoningEncryptedContent", "reasoningOpaque")


def score(document: Document) -> int:
    messages = as_list(dig(document.values, (0, "messages")))
    found = any(dig(m, ("info", "role")) and "parts" in m for m in messages)
    return 90 if found and len(document.values) == 1 else 0


def read(document: Document) -> Session:
    if not score(document):
        raise InspectorError("it is not what `opencode export` writes")
    root, records = document.values[0], document.records
    if split := with_one_step_each(root):
        root, records = split, Records([dumps(split, indent=True).encode()])
    transcript = Transcript(root)
    source = ExportSource(records, transcript)
    reader = _Reader(source)
    for message in transcript.in_order():
        reader.read_message(message)
        if message.position + 1 == transcript.plan.get("end"):
            reader.note_plan()
    source.builder.finish()
    faults = _id_faults(transcript)
    for message in transcript.messages:
        message.shed()
    return Session(
        format=NAME,
        format_title=TITLE,
        parts=tuple(source.builder.parts),
        source=source,
        id=as_text(transcript.info.get("id")) or None,
        model=reader.model or None,
        provider=next(filter(None, map(_provider_of, reversed(transcript.messages))), None),
        title=as_text(transcript.info.get("title")) or None,
        working_folder=as_text(transcript.info.get("directory")) or None,
        usage=tuple(reader.requests.live),
        history_usage=tuple(reader.requests.history),
        compactions=tuple(reader.compactions),
        file_faults=faults,
        usual_preamble_tokens=12_000,
        subagent_runs=tuple(reader.subagent_runs),
        adapts_call_ids=True,
        closing_error=closing_error(_last_error(transcript), source.builder.parts),
    )


def _last_error(transcript: Transcript) -> str:
    replies = (message for message in reversed(transcript.messages) if message.is_reply)
    last = next((m for m in replies if m.position < transcript.end), None)
    error = as_object(last.info.get("error")) if last else {}
    is_stopped = error.get("name") == "MessageAbortedError"
    return "" if is_stopped else as_text(dig(error, ("data", "message")))


def _id_faults(transcript: Transcript) -> tuple[Fault, ...]:
    held = [m for m in transcript.messages if m.position not in transcript.replaced]
    messages = [message.id for message in held]
    parts = [as_text(part.get("id")) for message in held for part in message.parts]
    usable = {name for name in messages if name.startswith("msg")}
    usable |= {name for name in parts if name.startswith("prt")}
    bad = len(messages) + len(parts) - len(usable)
    what = f"The file has {counted(bad, 'malformed or repeated id')}, which opencode cannot import"
    return (Fault(FaultKind.BAD_RECORD, what),) if bad else ()


class _Reader:
    def __init__(self, source: ExportSource) -> None:
        self.source, self.transcript, self.builder = source, source.transcript, source.builder
        self.requests = Requests()
        self.compactions: list[Compaction] = []
        self.subagent_runs: list[SubagentRun] = []
        live = (m for m in reversed(self.transcript.messages) if self._is_live(m))
        self.model = next(filter(None, (model_of(m.info) for m in live if not m.is_summary)), "")

    def _is_live(self, message: StoredMessage) -> bool:
        return self.transcript.presence_of(message) is Presence.LIVE

    def read_message(self, message: StoredMessage) -> None:
        origin = Origin(
            message.id,
            "assistant" if message.is_reply else "user",
            self.transcript.presence_of(message),
            message.position if message.is_reply and not message.is_summary else None,
        )
        if message.is_reply:
            self._note_usage(message)
        tools: list[tuple[Origin, JsonObject, tuple[JsonPath, ...], int]] = []
        for position, part in enumerate(message.parts):
            if self.transcript.is_reverted(message, position):
                origin = structs.replace(origin, presence=Presence.ABANDONED)
            holders = (message.path, (*message.path, "parts", position))
            if part.get("type") == "tool" and message.is_reply:
                tools.append((origin, part, holders, self._call(origin, part, holders)))
            elif part.get("type") == "reasoning" and message.is_reply:
                self._reasoning(origin, message, position)
            elif part.get("type") == "text":
                self._text(origin, message, part, holders)
            elif not message.is_reply:
                self._attachment(origin, part, holders)
        for origin, part, place, call in tools:
            self._result(origin.of_result(), part, place, call)

    def _text(
        self,
        origin: Origin,
        message: StoredMessage,
        part: JsonObject,
        holders: tuple[JsonPath, ...],
    ) -> None:
        text = as_text(part.get("text"))
        if not text.strip():
            return
        if message.is_reply:
            kind = Kind.SUMMARY if message.is_summary else Kind.ASSISTANT
        else:
            kind = Kind.INJECTED if part.get("synthetic") else kind_of_user_text(text)
            origin = unsent(origin) if part.get("ignored") else origin
        sealed = _sealed_chars(part)
        slot = Slot(holders, None if sealed else (*holders[-1], "text"))
        self.builder.add(origin, kind, text, slot, sealed_chars=sealed, fixed=message.is_summary)

    def _attachment(self, origin: Origin, part: JsonObject, holders: tuple[JsonPath, ...]) -> None:
        part_type = as_text(part.get("type"))
        if part_type == "compaction":
            self.compactions.append(Compaction(len(self.builder.parts)))
        if part_type in _SENT_AS:
            self.builder.add(origin, Kind.INJECTED, _SENT_AS[part_type], Slot(holders), fixed=True)
        elif part_type == "file" and part.get("mime") not in _INLINED_TYPES:
            text, media = inline_media(as_text(part.get("mime")), as_text(part.get("url")))
            slot = Slot(holders, (*holders[-1], "text"))
            self.builder.add(origin, Kind.MEDIA, text, slot, media=media)

    def _reasoning(self, origin: Origin, message: StoredMessage, position: int) -> None:
        """Adds a part for a piece of reasoning.

        OpenAI's item is a part for each paragraph of its summary, each with its payload.
        """
        item = dig(message.parts[position], ITEM_ID)
        alike = (at for at, p in enumerate(message.parts) if dig(p, ITEM_ID) == item)
        first, *rest = alike if item else (position,)
        if first != position:
            return
        pieces = [message.parts[at] for at in (first, *rest)]
        text = "\n\n".join(as_text(piece.get("text")) for piece in pieces)
        sealed = max(_sealed_chars(piece, *_REASONING_SEALS) for piece in pieces)
        # Another model is sent the text alone.
        if origin.presence is Presence.LIVE and model_of(message.info) != self.model:
            sealed = 0
        if text.strip() or sealed:
            slot = Slot((message.path, (*message.path, "parts", position)))
            part = self.builder.add(origin, Kind.REASONING, text, slot, sealed_chars=sealed)
            self.builder.revise(part.index, tied_to_next=bool(item))
            self.source.continuations[part.index] = rest

    def _call(self, origin: Origin, part: JsonObject, holders: tuple[JsonPath, ...]) -> int:
        arguments, sealed = as_object(dig(part, ("state", "input"))), _sealed_chars(part)
        path = None if sealed or "state" not in part else (*holders[-1], "state", "input")
        name, call_id = as_text(part.get("tool")), as_text(part.get("callID"))
        slot = Slot(holders, path, Spelling.JSON)
        call = self.builder.add_json_call(origin, name, call_id, arguments, slot, sealed)
        started = dig(part, ("state", "metadata", "sessionId")) if name == "task" else None
        if started and (child := export_arguments(as_text(started))):
            run = SubagentRun(
                call.index, export_arguments=child, stored_usage=partial(stored_usage, started)
            )
            self.subagent_runs.append(run)
        return call.index

    def _result(
        self, origin: Origin, part: JsonObject, holders: tuple[JsonPath, ...], call: int
    ) -> None:
        state, path = as_object(part.get("state")), (*holders[-1], "state")
        if state.get("status") not in ("completed", "error"):
            return
        failed = state["status"] == "error"
        place: JsonPath = ("error",) if failed else ("output",)
        was_stopped = failed and dig(state, ("metadata", "interrupted"))
        if was_stopped and isinstance(dig(state, ("metadata", "output")), str):
            place = ("metadata", "output")
        cleared = not failed and dig(state, ("time", "compacted"))
        text = _CLEARED if cleared else as_text(dig(state, place))
        slot = Slot((*holders, (*path, *place)), None if cleared else (*path, *place))
        tool, kind = self.builder.parts[call].tool, Kind.ERROR if failed else Kind.TOOL_RESULT
        self.builder.add(origin, kind, text, slot, tool=tool, call=call)
        files = [] if failed or cleared else as_list(state.get("attachments"))
        for position, file in enumerate(map(as_object, files)):
            text, media = inline_media(as_text(file.get("mime")), as_text(file.get("url")))
            # Only files may stand in this list, so there is no place for a placeholder.
            slot = Slot((*holders, (*path, "attachments", position)))
            self.builder.add(origin, Kind.MEDIA, text, slot, tool=tool, call=call, media=media)

    def _note_usage(self, message: StoredMessage) -> None:
        transcript = self.transcript
        marks = as_object(transcript.info.get("metadata"))
        scale = estimated_scale(marks) if marks.get(ESTIMATED_MESSAGE) == message.id else None
        usage = usage_of(message.info, len(self.builder.parts), scale)
        # A fork has no mark, but its parent's messages keep their times.
        if is_earlier(usage.sent_at, epoch_seconds(dig(transcript.info, ("time", "created")))):
            usage = structs.replace(usage, inherited=True)
        is_recent = transcript.summary is None or message.position > transcript.summary.position
        # Our estimate may lie in the kept tail, and holds until the agent compacts again.
        is_current = is_recent or bool(scale and not transcript.start)
        is_current &= message.position >= as_count(transcript.plan.get("end"))
        self.requests.add(usage, describes_context=self._is_live(message) and is_current)

    def note_plan(self) -> None:
        """Marks where a connected session's plan was made, and the size that it left."""
        plan, before = self.transcript.plan, len(self.builder.parts)
        if pruned_from := as_count(plan.get("pruned_from")):
            self.compactions.append(Compaction(before, pruned_from, is_batch=True))
        scale = estimated_scale(estimate_mark(plan.get("scale", 1.0))) or 1.0
        usage = Usage(before, as_count(plan.get("tokens")), 0, scale)
        self.requests.add(usage, describes_context=True)


def _provider_of(message: StoredMessage) -> str:
    stated = message.info.get("providerID") or dig(message.info, ("model", "providerID"))
    return "" if message.is_summary else as_text(stated)


def _sealed_chars(part: JsonObject, *more_keys: str) -> int:
    if "metadata" not in part:
        return 0
    providers = map(as_object, as_object(part["metadata"]).values())
    keys = ("thoughtSignature", *more_keys)
    return max((len(as_text(fields.get(key))) for fields in providers for key in keys), default=0)

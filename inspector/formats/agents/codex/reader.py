"""Turns a Codex rollout into parts, marking what the agent would send on resume."""

import re
from collections import defaultdict

from inspector.errors import InspectorError
from inspector.formats.agents.codex.context_texts import is_standing_context, kind_of_text, texts_of
from inspector.formats.agents.codex.records import TITLE_KEY, payload_of, prompt_shown_by, type_of
from inspector.formats.agents.codex.replay import Replay, ReplayedItem
from inspector.formats.agents.codex.rollout import is_bare_layout, load_rollout
from inspector.formats.agents.codex.storage import given_name, start_time, subagent_runs
from inspector.formats.agents.codex.token_counts import UsageLog, first_own_position
from inspector.formats.agents.codex.writer import CodexSource
from inspector.formats.dialects.responses_items import ItemReader, response_numbers
from inspector.formats.kit.billing import web_searches_in
from inspector.formats.kit.builder import Origin, PartBuilder, Slot
from inspector.formats.kit.provider_errors import closing_error
from inspector.formats.kit.usage import estimated_scale
from inspector.jsonfile.document import Document
from inspector.jsonfile.values import (
    JsonPath,
    as_count,
    as_list,
    as_object,
    as_text,
    dig,
)
from inspector.model.faults import Provider
from inspector.model.overlay import is_note
from inspector.model.part import Kind, Part, Presence
from inspector.model.session import Compaction, Session

NAME = "codex"
TITLE = "Codex"
_RECORD_TYPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_STATED_KINDS = ("internal_chat_message_metadata_passthrough", "content_item_kinds")
_OLD_FOLDER = re.compile(r"<cwd>([^<\n]+)</cwd>|Current working directory: (.+)")


def score(document: Document) -> int:
    records = map(as_object, document.values)
    enveloped = any(r.get("type") in _RECORD_TYPES and payload_of(r) for r in records)
    return 96 if enveloped or is_bare_layout(document) else 0


def read(document: Document) -> Session:
    if not score(document):
        raise InspectorError(f"it holds no records of a rollout, so it is not {TITLE}")
    return _Reader(document).session()


class _Reader:
    def __init__(self, document: Document) -> None:
        self.path = document.options.path
        self.rollout = load_rollout(document)
        self.replay = Replay(self.rollout)
        self.builder = PartBuilder()
        self.items = ItemReader(self.builder, kind_of_text)
        self.usage = UsageLog()
        self.first_own = first_own_position(self.rollout, self.path)
        self.compactions: list[Compaction] = []
        self.model: str | None = None
        self.window: int | None = None
        self.title: str | None = None
        self.error = ""
        """With which the last turn failed."""
        self.folder = as_text(self.rollout.header.get("cwd"))

    def session(self) -> Session:
        rollout, replay = self.rollout, self.replay
        self._read_instructions()
        responses = self._responses()
        entries = defaultdict(list)
        for entry in replay.entries:
            entries[entry.position].append(entry)
        for position in range(len(rollout.records)):
            self._read_state(position)
            for entry in entries.get(position, ()):
                self._read_entry(entry, responses.get(entry.path))
            if position in entries and entries[position][0].is_carried_over:
                self.usage.settle()
        self.usage.settle()
        self.builder.finish()
        source = CodexSource(
            records=rollout.raw,
            builder=self.builder,
            started=start_time(rollout.header),
            live_from=replay.live_from,
            discarded=replay.discarded,
            restated=replay.restated,
            output_limits=replay.output_limits,
            was_bare=rollout.was_bare,
            window=self.window,
            folder=self.folder,
        )
        thread_id = as_text(rollout.header.get("id"))
        return Session(
            format=NAME,
            format_title=TITLE,
            parts=tuple(self.builder.parts),
            source=source,
            id=thread_id or None,
            model=self.model,
            title=given_name(thread_id, self.path) or self.title,
            working_folder=self.folder or None,
            window=self.window,
            usage=tuple(self.usage.live),
            history_usage=tuple(self.usage.history),
            compactions=tuple(self.compactions),
            warnings=tuple(rollout.warnings),
            file_faults=tuple(rollout.file_faults),
            usual_preamble_tokens=12_000,
            usual_provider=Provider.OPENAI,
            closing_error=closing_error(self.error, self.builder.parts, is_item_list=True),
            subagent_runs=tuple(subagent_runs(self.builder.parts, self.path)),
        )

    def _read_instructions(self) -> None:
        """Adds a part for the base instructions.

        Newer models have them as an opening item too, and are then sent only that.
        """
        stored = self.rollout.header.get("base_instructions")
        text = as_text(stored) or as_text(dig(stored, ("text",)))
        live = (entry.item for entry in self.replay.entries if entry.presence is Presence.LIVE)
        if text.strip() and not any(text in texts_of(item) for item in live):
            slot = Slot(((0, "payload", "base_instructions"),))
            self.builder.add(Origin("instructions", "system"), Kind.SYSTEM, text, slot, fixed=True)

    def _responses(self) -> dict[JsonPath, int | None]:
        numbers: dict[JsonPath, int | None] = {}
        for presence in Presence:
            entries = [entry for entry in self.replay.entries if entry.presence is presence]
            found = response_numbers([entry.item for entry in entries], first=len(numbers))
            numbers.update(zip((entry.path for entry in entries), found, strict=True))
        return numbers

    def _read_state(self, position: int) -> None:
        record = self.rollout.records[position]
        payload, is_kept = payload_of(record), position not in self.replay.discarded
        if not isinstance(record.get("timestamp"), str) and record and not self.rollout.was_bare:
            self.rollout.report(position, "has no timestamp, so Codex skips it")
        match type_of(record):
            case "token_count":
                info = as_object(payload.get("info"))
                is_live = is_kept and position > self.replay.live_from
                self.usage.count(
                    record,
                    self.builder.parts,
                    self.model,
                    is_live=is_live,
                    inherited=position < self.first_own,
                )
                self.window = as_count(info.get("model_context_window")) or self.window
                # A copy keeps the events of its source, and ends in our estimate.
                self.error = "" if estimated_scale(info) else self.error
            case "error" if is_kept:
                self.error = as_text(payload.get("message"))
            case "task_complete" if is_kept and payload.get("error"):
                self.error = as_text(dig(payload, ("error", "message")))
            case "response_item" if payload.get("type") == "web_search_call":
                self.usage.web_searches += web_searches_in([payload])
            case "thread_settings_applied":
                self.usage.service_tier = as_text(dig(payload, ("thread_settings", "service_tier")))
            case "task_started":
                self.window = as_count(payload.get("model_context_window")) or self.window
            case "turn_context" if is_kept:
                self.model = as_text(payload.get("model")) or self.model
                self.folder = as_text(payload.get("cwd")) or self.folder
                if "service_tier" in payload:
                    self.usage.service_tier = as_text(payload["service_tier"])
            case "thread_name_updated":
                self.title = as_text(payload.get("thread_name")) or self.title
            case "compacted" if position in self.replay.compactions:
                self.usage.settle()
                size = self.usage.last_prompt_tokens
                self.compactions.append(Compaction(len(self.builder.parts), size))
            case _ if record.get(TITLE_KEY):
                self.title = prompt_shown_by(record)

    def _read_entry(self, entry: ReplayedItem, response: int | None) -> None:
        item_id = "r" + "h".join(str(step) for step in entry.path if isinstance(step, int))
        # A skipped item must not seem to part a call from its result.
        response = None if entry.presence is Presence.NOT_SENT else response
        for part in self.items.read(entry.item, entry.path, item_id, entry.presence, response):
            if part.presence is Presence.NOT_SENT and part.call not in (None, part.index):
                part = self.builder.revise(part.index, call=None)
            elif part.role == "user" and part.editable and not part.media:
                part = self._refine(part, entry)
            elif part.kind is Kind.SYSTEM and is_note(part.text):
                # What our hook returns after a compaction arrives as a developer's message.
                part = self.builder.revise(part.index, kind=Kind.SUMMARY)
            if part.response is not None:
                self.error = ""
            if not entry.is_carried_over:
                self.usage.see(part)

    def _refine(self, part: Part, entry: ReplayedItem) -> Part:
        if part.kind is Kind.INJECTED and is_standing_context(part.text):
            if not self.folder and (found := _OLD_FOLDER.search(part.text)):
                self.folder = found[1] or found[2]
            return self.builder.revise(part.index, fixed=True)
        # Newer versions say where each text came from.
        block = self.builder.slots[part.index].holders[-1][-1]
        stated = as_text(dig(as_list(dig(entry.item, _STATED_KINDS)), (block,)))
        if part.kind is Kind.USER and "." in stated and not stated.startswith("user."):
            kind = Kind.SUMMARY if stated == "compaction.summary" else Kind.INJECTED
            return self.builder.revise(part.index, kind=kind)
        return part

"""Writes a copy that Codex resumes: one file under a new id, from the last compaction on."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import IO, Any

from inspector.formats.agents.codex.events import EventEditor, speech_event
from inspector.formats.agents.codex.header import renew_header, with_thread_id
from inspector.formats.agents.codex.output_limits import (
    LIMIT_PATH,
    depends_on_model,
    output_as_sent,
)
from inspector.formats.agents.codex.records import (
    TITLE_KEY,
    TURN_ENDS,
    is_prompt_event,
    past_the_end,
    payload_of,
    type_of,
)
from inspector.formats.agents.codex.repeats import Repeats, repeats_in
from inspector.formats.agents.codex.replay import HISTORY
from inspector.formats.agents.codex.storage import belongings_of, file_name, installed_path
from inspector.formats.agents.codex.token_counts import estimate_event
from inspector.formats.dialects.responses_edits import (
    compaction_remarks,
    failed_outputs,
    item_path,
    items_patch,
    text_block,
    text_message,
)
from inspector.formats.kit.builder import PartBuilder
from inspector.formats.kit.copy_edits import place_within
from inspector.formats.kit.corrections import correct
from inspector.jsonfile.patcher import Patch, patched_record
from inspector.jsonfile.records import Records
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_object,
    as_text,
    dig,
    dumps,
    parse,
)
from inspector.model.belongings import Belonging, Destination
from inspector.model.labels import counted
from inspector.model.overlay import DROP, Insertion, Replace, Rewrite
from inspector.model.part import Kind, Part, Presence
from inspector.model.session import Installation, Source

_METADATA = ("payload", "replacement_history_metadata")
_PASSTHROUGH = "internal_chat_message_metadata_passthrough"
_STALE = ("token_count", "token_usage_record")
# Of what lies behind a compaction, the last of each of these still sets the agent's state.
_STATE = ("task_started", "turn_context", "thread_settings_applied", "thread_name_updated")
_SUPERSEDED = ("response_item", "compacted", "event_msg", "turn_context", "world_state")
_AMPLE_TOKENS = 1_000_000


@dataclass(frozen=True, slots=True)
class CodexSource(Source):
    records: Records
    builder: PartBuilder
    started: str
    live_from: int
    discarded: set[int]
    restated: dict[int, JsonObject]
    output_limits: dict[int, int]
    was_bare: bool
    window: int | None
    folder: str

    def raw(self, index: int) -> str:
        path = item_path(self.builder, index)
        shown = self.records.value_at(path if len(path) > 2 else path[:1])
        return dumps(shown or self.records.value_at(path[:1]), indent=True)

    def required_name(self, new_id: str) -> str:
        return file_name(self.started, new_id)

    def installation(self, new_id: str, environment: Mapping[str, str]) -> Installation:
        path = installed_path(self.started, new_id, environment)
        return Installation(path, ("codex", "resume", new_id))

    def belongings(self, destination: Destination) -> Iterable[Belonging]:
        return belongings_of(destination)

    def write_to(self, file: IO[bytes], rewrite: Rewrite) -> tuple[str, ...]:
        for line in _Copy(self, rewrite).lines():
            file.write(line + b"\n")
        return tuple(self._remarks(rewrite))

    def _remarks(self, rewrite: Rewrite) -> Iterator[str]:
        if history := sum(not part.live for part in self.builder.parts):
            yield f"The copy leaves out {counted(history, 'message')} that the model is not sent."
        if self.was_bare:
            yield "The copy is in Codex's present layout, since it no longer resumes the oldest."
        yield from compaction_remarks(self.builder.parts, rewrite)


class _Copy:
    def __init__(self, source: CodexSource, rewrite: Rewrite) -> None:
        self.source, self.rewrite, self.builder = source, rewrite, source.builder
        self.parts_at: dict[int, list[Part]] = defaultdict(list)
        for part in self.builder.parts:
            self.parts_at[int(item_path(self.builder, part.index)[0])].append(part)
        self.raw = source.records.copy()
        self._outlined: set[int] = set()
        self._lookup = source.records.lookup()
        repeats = Repeats()
        self.values = [self._load(position, repeats) for position in range(len(self.raw))]
        """Of most records only the types. `_value_at` gives the rest."""
        lookup = self._value_at
        self.header = payload_of(self.values[0])
        self.is_paginated = self.header.get("history_mode") == "paginated"
        self.first_turn_id: str | None = None
        self.timestamp = f"{source.started}.000Z"
        # An item that we do not know is not sent either, but it passes through.
        unsent = {
            part.index: DROP
            for part in self.builder.parts
            if part.presence is Presence.ABANDONED
            or (part.presence is Presence.NOT_SENT and part.tool)
        }
        self.patch = items_patch(self.builder, {**unsent, **rewrite.overlay}, lookup)
        correct(self.patch, self.builder.slots, rewrite, lookup)
        self.events = EventEditor(self.builder, rewrite.overlay, lookup, repeats)
        self.added: dict[int, list[bytes]] = defaultdict(list)
        """New records, by the position that they precede."""
        for path, output in failed_outputs(self.builder, rewrite, lookup):
            self._insert(path, output, after=True)
        for insertion in rewrite.insertions:
            self._add_text(insertion)
        for index in (*unsent, *rewrite.overlay):
            self._follow_change(index)

    def _load(self, position: int, repeats: Repeats) -> JsonObject:
        source = self.source
        if position in source.restated and position >= source.live_from:
            record = source.restated[position]
            # An output that the agent clips as it loads keeps its bytes unless it is cut.
            if self._is_cut(position) or position not in source.output_limits:
                self.raw[position] = dumps(record).encode()
            repeats.add(repeats_in(record))
            return record
        record = as_object(parse(self.raw[position]))
        if position >= source.live_from or type_of(record) in _STATE:
            repeats.add(repeats_in(record))
        if not position or record.get("type") not in _SUPERSEDED:
            return record
        self._outlined.add(position)
        outline = {key: record.get(key) for key in ("type", "timestamp")}
        return outline | {"payload": {"type": payload_of(record).get("type")}}

    def _value_at(self, path: JsonPath) -> Any:
        if path[0] in self._outlined:
            return self._lookup(path)
        return dig(self.values, path)

    def _add_text(self, insertion: Insertion) -> None:
        """Adds a text as an item without an event, which the agent sends and does not show."""
        parts, index = self.builder.parts, insertion.before
        if place := place_within(self.builder, self.rewrite, index):
            self.patch.insert_before(place, text_block(insertion.text))
            # These lists run parallel to the content, and are optional.
            self.patch.delete((*item_path(self.builder, index), _PASSTHROUGH))
            return
        later = (item_path(self.builder, n) for n in range(index, len(parts)) if parts[n].live)
        path = next((path for path in later if path[0]), (len(self.values),))
        if path[1:3] != HISTORY:
            path = (self._end_of_turn_before(int(path[0])),)
        self._insert(path, text_message(insertion.text), after=False)

    def _end_of_turn_before(self, position: int) -> int:
        """The position at which a text goes that is to precede this record.

        Ahead of a prompt, a text belongs to the earlier turn, and outlasts a rewind to it.
        """
        for earlier in range(position - 1, self.source.live_from, -1):
            if self.parts_at.get(earlier):
                break
            if type_of(self.values[earlier]) in TURN_ENDS:
                return earlier
        return position

    def _insert(self, path: JsonPath, item: JsonObject, *, after: bool) -> None:
        position = int(path[0])
        if path[1:3] != HISTORY:
            self.added[position + after].append(self._new_record("response_item", item))
            return
        number = int(path[-1]) + after
        self.patch.insert_before((position, *HISTORY, number), item)
        if self._value_at((position, *_METADATA)):
            self.patch.insert_before((position, *_METADATA, number), {})

    def _follow_change(self, index: int) -> None:
        """Keeps in step the lists that run parallel to the items and to their content."""
        path, *inner = self.builder.slots[index].holders
        position = int(path[0])
        if self.patch.at(path).deleted:
            is_carried_over = path[1:3] == HISTORY
            self.patch.delete((position, *_METADATA, path[-1]) if is_carried_over else (position,))
        elif inner and self.patch.at(inner[0]).deleted:
            for key in ("content_item_kinds", "content_item_metadata"):
                self.patch.delete((*path, _PASSTHROUGH, key, inner[0][-1]))

    def lines(self) -> Iterator[bytes]:
        estimate = estimate_event(self.builder.parts, self.rewrite, self.source.window)
        ending = self._new_record("event_msg", estimate)
        records = chain([self._header()], self._listed(self._body()), [ending])
        for ordinal, record in enumerate(records):
            patch = Patch()
            patch.set(("ordinal",), ordinal)
            yield patched_record(record, patch) if self.is_paginated else record

    def _header(self) -> bytes:
        if not self.header:
            self.raw[0] = self._new_record("session_meta", {})
        return self._patched(0, self.header)

    def _patched(self, position: int, header: JsonObject | None = None) -> bytes:
        patch, source, new_id = self.patch.at((position,)), self.source, self.rewrite.new_id
        if header is not None:
            renew_header(header, patch.at(("payload",)), new_id, source.started, source.folder)
        if not isinstance(self.values[position].get("timestamp"), str):
            patch.set(("timestamp",), self.timestamp)
        raw = patched_record(self.raw[position], patch) if patch.children else self.raw[position]
        if position in source.output_limits:
            return self._with_limit(position, raw)
        is_item = type_of(self.values[position]) == "response_item"
        return raw if is_item else with_thread_id(raw, new_id)

    def _with_limit(self, position: int, raw: bytes) -> bytes:
        """States the limit on a long output, so that any model is sent what the preview shows."""
        record, limit = parse(raw), self.source.output_limits[position]
        if self._is_cut(position) and output_as_sent(record, limit) is not None:
            limit = _AMPLE_TOKENS
        elif not depends_on_model(record):
            return raw
        patch = Patch()
        patch.set(LIMIT_PATH[:1], as_object(record.get(LIMIT_PATH[0])) | {LIMIT_PATH[1]: limit})
        return patched_record(raw, patch)

    def _is_cut(self, position: int) -> bool:
        return any(part.index in self.rewrite.overlay for part in self.parts_at[position])

    def _body(self) -> Iterator[bytes]:
        source = self.source
        behind = (at for at in range(1, source.live_from) if at not in source.discarded)
        state = {type_of(self.values[at]): at for at in behind}
        still_set = {state.get(kind) for kind in _STATE}
        left_out = source.discarded | past_the_end(self.builder, self.rewrite.overlay, self.values)
        for position, record in enumerate(self.values[1:], 1):
            yield from self.added[position]
            kind = type_of(record)
            is_behind = position < source.live_from and position not in still_set
            if is_behind and (record.get("type") in _SUPERSEDED or position in source.restated):
                continue
            if not record or position in left_out or kind in _STALE:
                continue
            whole, patch = self._value_at((position,)), self.patch.at((position,))
            if kind == "session_meta":
                # A fork in the legacy mode opens with a copy of its parent's header.
                if payload_of(whole).get("id") == self.header.get("id"):
                    yield self._patched(position, payload_of(whole))
                continue
            self._edit(whole, patch)
            if not patch.deleted:
                yield self._patched(position)
            self.patch.take(position)
            if kind == "compacted" or source.was_bare:
                yield from self._transcript_of(position)
        yield from self.added[len(self.values)]

    def _edit(self, record: JsonObject, patch: Patch) -> None:
        kind, payload, title = type_of(record), payload_of(record), self.rewrite.title
        if kind == "response_item":
            self.events.see_item(payload)
        elif kind == "task_started":
            self.first_turn_id = self.first_turn_id or as_text(payload.get("turn_id"))
        elif kind == "compacted":
            self.events.scrub(repeats_in(record), ("payload",), patch)
            patch.delete(("payload", "latest_token_usage_record"))
        elif record.get(TITLE_KEY):
            patch.deleted = bool(title)
        elif kind == "thread_name_updated" and title:
            patch.set(("payload", "thread_name"), title)
        elif record.get("type") == "event_msg":
            self.events.edit(record, patch)

    def _transcript_of(self, position: int) -> Iterator[bytes]:
        """Events for the messages of a record that has none, or whose own are left behind."""
        for part in self.parts_at.get(position, ()):
            change = self.rewrite.overlay.get(part.index)
            if part.live and part.kind in (Kind.USER, Kind.ASSISTANT) and change != DROP:
                text = change.text if isinstance(change, Replace) else part.text
                yield self._speech(part.role, text, part.id)

    def _listed(self, body: Iterator[bytes]) -> Iterator[bytes]:
        """Passes the records on, with what the agent needs to list the copy.

        The agent lists a thread by its first prompt event, and has no title in the file.
        """
        if title := self.rewrite.title:
            opening, place = [], 0
            for raw in body:
                opening.append(raw)
                if is_prompt_event(as_object(parse(raw))):
                    place = len(opening) - 1
                    break
            opening.insert(place, self._speech("user", title, "title", {TITLE_KEY: True}))
            yield from opening
        yield from body

    def _speech(self, role: str, text: str, name: str, mark: JsonObject | None = None) -> bytes:
        new_id, turn = self.rewrite.new_id, None
        if self.is_paginated:
            turn = {"thread_id": new_id, "turn_id": self.first_turn_id or new_id}
        event = speech_event(role, text, turn, str(uuid.uuid5(uuid.NAMESPACE_OID, new_id + name)))
        return self._new_record("event_msg", event, mark)

    def _new_record(self, kind: str, payload: JsonObject, mark: JsonObject | None = None) -> bytes:
        record = {"timestamp": self.timestamp, "type": kind, "payload": payload}
        return dumps(record | (mark or {})).encode()

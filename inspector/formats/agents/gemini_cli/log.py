"""Replays a chat file into its messages, as Gemini CLI does.

In a log, a repeated id replaces the earlier message where it stood, `$set` changes the header or
all the messages, `$patch` edits, removes and reorders, and `$rewindTo` cuts off the end.
The agent shortens old tool output by such edits, so what they overwrite is kept as history.
"""

from dataclasses import dataclass, field
from itertools import dropwhile
from typing import Any

from inspector.formats.dialects.gemini_parts import SUMMARY_TAG, located, text_of
from inspector.jsonfile.document import Document
from inspector.jsonfile.patcher import Patch, patched_record
from inspector.jsonfile.records import Records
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
from inspector.model.part import Presence


@dataclass(frozen=True, slots=True)
class ChatMessage:
    value: JsonObject
    path: JsonPath
    presence: Presence = Presence.LIVE
    predates_compaction: bool = False
    overwritten: frozenset[str] = frozenset()
    """In an earlier version of a message, the ids of the results that the next one shortened."""


@dataclass(frozen=True, slots=True)
class Chat:
    records: Records
    """For a log: the header with every `$set` applied, then one record for each message."""
    header: JsonObject
    messages: list[ChatMessage]
    end: JsonPath
    """The position just past the last message."""

    @property
    def is_log(self) -> bool:
        return len(self.end) == 1


def is_header(record: JsonObject) -> bool:
    return "sessionId" in record and "id" not in record and "type" not in record


def is_summary(message: JsonObject) -> bool:
    texts = (text_of(part) for part, _ in located(message.get("content"), ()))
    return message.get("type") == "user" and any(SUMMARY_TAG in text for text in texts)


def replay(document: Document) -> Chat:
    root = as_object(document.values[0]) if len(document.values) == 1 else {}
    if isinstance(listed := root.get("messages"), list):
        messages = [ChatMessage(as_object(m), (0, "messages", at)) for at, m in enumerate(listed)]
        return Chat(document.records, root, messages, (0, "messages", len(listed)))
    log = _Log(document.records.copy())
    for position, value in enumerate(document.values):
        log.apply(position, as_object(value))
    return log.chat()


@dataclass(slots=True)
class _Entry:
    position: int
    value: JsonObject
    arrival: int
    presence: Presence = Presence.LIVE
    overwritten: frozenset[str] = frozenset()


@dataclass(slots=True)
class _Log:
    records: Records
    """The file's own, then the messages that lay within others."""
    header_raw: bytes = b"{}"
    header_edits: Patch = field(default_factory=Patch)
    live: dict[str, _Entry] = field(default_factory=dict)
    gone: dict[str, _Entry] = field(default_factory=dict)
    unknown: list[_Entry] = field(default_factory=list)
    versions: list[_Entry] = field(default_factory=list)
    shortened: set[str] = field(default_factory=set)
    arrivals: int = 0
    summary_arrival: int = 0
    compacted_at: int = 0
    """The arrival of the summary of the latest compression."""

    def apply(self, position: int, record: JsonObject) -> None:
        if isinstance(record.get("$rewindTo"), str):
            # An id that is not there rewinds everything.
            tail = list(dropwhile(lambda name: name != record["$rewindTo"], self.live))
            self._remove(tail or list(self.live), Presence.ABANDONED)
        elif isinstance(record.get("$patch"), dict):
            self._patch(record["$patch"])
        elif isinstance(record.get("id"), str):
            self._put(position, record)
        elif isinstance(record.get("$set"), dict):
            self._set(record["$set"], replaces_messages=True)
        elif is_header(record) and self.header_raw == b"{}":
            self.header_raw = self.records[position]
            self.header_edits.delete(("messages",))
            self._put_all(record.get("messages"))
        elif is_header(record):
            self._set(record, replaces_messages=False)
        else:
            self.unknown.append(_Entry(position, {}, self.arrivals))

    def chat(self) -> Chat:
        records = self.records.copy(empty=True)
        records.append(patched_record(self.header_raw, self.header_edits))
        aside = [*self.unknown, *self.gone.values(), *self.versions]
        aside = sorted(aside, key=lambda entry: entry.arrival)[::-1]
        entries: list[_Entry] = []
        for entry in self.live.values():
            while aside and aside[-1].arrival < entry.arrival:
                entries.append(aside.pop())
            entries.append(entry)
        entries += reversed(aside)
        for entry in entries:
            records.take(self.records, entry.position)
        messages = [
            ChatMessage(e.value, (at,), e.presence, e.arrival < self.compacted_at, e.overwritten)
            for at, e in enumerate(entries, 1)
        ]
        return Chat(records, as_object(parse(records[0])), messages, (len(records),))

    def _put(self, position: int, message: JsonObject) -> None:
        self.arrivals += 1
        earlier = self.live.get(message["id"]) or self.gone.pop(message["id"], None)
        if earlier is None and is_summary(message):
            self.summary_arrival = self.arrivals
        if earlier:
            self._keep_version(earlier, message)
        arrival = earlier.arrival if earlier else self.arrivals
        self.live[message["id"]] = _Entry(position, message, arrival)

    def _keep_version(self, entry: _Entry, successor: JsonObject) -> None:
        """Keeps a message whose results are about to be shortened.

        Only a result's first version counts as compacted. The others are mere steps.
        """
        old, new = _responses(entry.value), _responses(successor)
        changed = (name for name in old.keys() & new.keys() if old[name] != new[name])
        names = frozenset(n for n in changed if len(dumps(new[n])) < len(dumps(old[n])))
        first = names - self.shortened
        for presence, ids in ((Presence.COMPACTED, first), (Presence.ABANDONED, names - first)):
            if ids:
                self.records.append(self.records[entry.position])
                at = len(self.records) - 1
                self.versions.append(_Entry(at, entry.value, entry.arrival, presence, ids))
        self.shortened |= names

    def _put_all(self, messages: Any) -> None:
        for message in _with_ids(messages):
            self.records.append(dumps(message).encode())
            self._put(len(self.records) - 1, message)

    def _set(self, fields: JsonObject, *, replaces_messages: bool) -> None:
        for key, value in fields.items():
            if key != "messages":
                self.header_edits.set((key,), value)
        self._put_all(fields.get("messages"))
        if replaces_messages and isinstance(fields.get("messages"), list):
            kept = dict.fromkeys(message["id"] for message in _with_ids(fields["messages"]))
            self._remove([name for name in self.live if name not in kept])
            self._move_to_end(list(kept))

    def _patch(self, patch: JsonObject) -> None:
        for update in _with_ids([patch, *as_list(patch.get("updates"))]):
            if entry := self.live.get(update["id"]):
                self._keep_version(entry, update)
                raw = patched_record(self.records[entry.position], _edits(entry.value, update))
                self.records[entry.position], entry.value = raw, parse(raw)
                if is_summary(update | {"type": entry.value.get("type")}):
                    self.summary_arrival = max(self.summary_arrival, entry.arrival)
        self._remove(as_list(patch.get("removeIds")))
        self._move_to_end(as_list(patch.get("orderIds")))

    def _remove(self, ids: list[Any], presence: Presence | None = None) -> None:
        """Takes messages out of the live conversation.

        Messages also go when the agent tidies its log, which only a new summary tells apart.
        """
        removed = self._take(ids)
        if removed and presence is None and self.summary_arrival > self.compacted_at:
            self.compacted_at, presence = self.summary_arrival, Presence.COMPACTED
        for entry in removed.values():
            entry.presence = presence or Presence.ABANDONED
        self.gone |= removed

    def _move_to_end(self, ids: list[Any]) -> None:
        self.live |= self._take(ids)

    def _take(self, ids: list[Any]) -> dict[str, _Entry]:
        return {n: self.live.pop(n) for n in ids if isinstance(n, str) and n in self.live}


def result_id(part: Any) -> str | None:
    """The id of the call that a part answers: "" if it states none, None if it is no result."""
    result = dig(part, ("functionResponse",))
    return as_text(result.get("id")) if isinstance(result, dict) else None


def _responses(message: JsonObject) -> dict[str, Any]:
    parts = as_list(message.get("content"))
    return {name: part["functionResponse"] for part in parts if (name := result_id(part))}


def _with_ids(values: Any) -> list[JsonObject]:
    return [value for value in as_list(values) if isinstance(as_object(value).get("id"), str)]


def _edits(message: JsonObject, update: JsonObject) -> Patch:
    patch = Patch()
    if "content" in update:
        patch.set(("content",), update["content"])
    ids = [as_object(call).get("id") for call in as_list(message.get("toolCalls"))]
    for call in _with_ids(update.get("toolCalls")):
        if "result" in call and call["id"] in ids:
            patch.set(("toolCalls", ids.index(call["id"]), "result"), call["result"])
    return patch

"""Reads and writes back any format that is a list of messages, patched where it lies.

A format subclasses `ListSource` to say how its messages, results and usage are spelt.
"""

from abc import abstractmethod
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import IO, Any, ClassVar

from msgspec import Struct

from inspector.errors import InspectorError
from inspector.formats.kit.builder import Origin, PartBuilder, Slot, Spelling
from inspector.formats.kit.content import ContentReader
from inspector.formats.kit.copy_edits import fresh_ids, overlay_patch, place_within, texts_by_place
from inspector.formats.kit.corrections import correct
from inspector.formats.kit.message_list import MessageList, find_lists
from inspector.formats.kit.text_copies import Follower
from inspector.jsonfile.document import Document
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.records import Records
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_object,
    as_text,
    dumps,
    parse,
)
from inspector.model.labels import counted, one_line
from inspector.model.overlay import Replace, Rewrite
from inspector.model.part import Kind, Part, Presence
from inspector.model.session import Compaction, Session, Source, Usage

Answers = list[tuple[Part, str]]
"""Calls of one message, each with the text of the failed result to add for it."""

_LABEL_KEYS = ("task_id", "instance_id", "trial", "title", "name", "id")
_MESSAGES_AHEAD_OF_TASK = 4


@dataclass(frozen=True, slots=True)
class UsageEstimate:
    prompt: int
    output: int
    scale: float


class _Request(Struct, frozen=True):
    position: int
    """Of the message that records it; the length of the list when the body does."""
    reply: range
    """The parts of the response; empty when that is stored apart."""
    usage: Usage | None


class ListSource(Source):
    name: ClassVar[str]
    title: ClassVar[str]
    lies_in_strings: ClassVar[bool] = False
    """Whether to look for the list inside JSON strings too."""

    def __init__(self, records: Records, found: MessageList) -> None:
        self.records, self.found = records, found
        self.builder = PartBuilder()
        self.model: str | None = None
        self.compactions: list[Compaction] = []
        self.followers: defaultdict[int, list[Follower]] = defaultdict(list)
        self.item_ids: dict[int, JsonPath] = {}
        """By part, the id under which OpenAI holds its own copy of it."""
        self._first_parts: list[int] = []
        self._requests: list[_Request] = []
        self._history_usage: list[Usage] = []

    @staticmethod
    @abstractmethod
    def is_message(fields: JsonObject) -> bool: ...

    def read_preamble(self) -> None:
        """Reads what is sent ahead of the list, and works out what the messages depend on."""

    @abstractmethod
    def read_message(self, position: int, message: JsonObject) -> None: ...

    @abstractmethod
    def user_message(self, text: str, message_id: str) -> JsonObject: ...

    def user_block(self, text: str, place: JsonPath) -> Any:
        """A text for a place among the content of a user's message."""
        return {"type": "text", "text": text}

    def message_ids(self) -> set[str]:
        """The ids of the list's messages, where the format gives them any."""
        return set()

    @abstractmethod
    def add_answers(self, patch: Patch, position: int, answers: Answers) -> None: ...

    def restate_usage(self, patch: Patch, position: int, estimate: UsageEstimate | None) -> None:
        """Clears a message's usage, and puts any estimate in its place."""

    def mend(self, patch: Patch, rewrite: Rewrite) -> None:
        """Changes whatever else must change for the copy to be valid, once its parts have."""

    def described(self, session: Session) -> Session:
        """Adds what the envelope says about the session."""
        return session

    @classmethod
    def session_in(cls, document: Document) -> Session:
        lists = find_lists(document, cls.is_message, in_strings=cls.lies_in_strings)
        if not lists:
            raise InspectorError(f"it holds no list of messages in the {cls.title} format")
        chosen = document.options.conversation
        if not 0 <= chosen < len(lists):
            raise InspectorError(f"it has no conversation {chosen + 1}")
        source = cls(document.records, lists[chosen])
        source._read()
        session = Session(
            format=cls.name,
            format_title=cls.title,
            parts=tuple(source.builder.parts),
            source=source,
            model=source.model,
            usage=tuple(request.usage for request in source._requests if request.usage),
            history_usage=tuple(source._history_usage),
            compactions=tuple(source.compactions),
            file_faults=tuple(fault for fault, _ in source.builder.blank_blocks),
            conversations=tuple(map(cls._label, lists)) if len(lists) > 1 else (),
            conversation=chosen,
        )
        session = source.described(session)
        strangers = source.builder.stranger_warnings(cls.title)
        return replace(session, warnings=(*session.warnings, *strangers))

    @classmethod
    def _label(cls, found: MessageList) -> str:
        opening = cls(Records(), replace(found, messages=found.messages[:_MESSAGES_AHEAD_OF_TASK]))
        opening._read()
        task = next((p.text for p in opening.builder.parts if p.kind is Kind.USER), "no prompt")
        keys = [key for key in _LABEL_KEYS if isinstance(found.body.get(key), str | int)]
        names = [one_line(f"{key} {found.body[key]}", 50) for key in keys[:2]]
        size = counted(len(found.messages), "message")
        return f"{', '.join((*names, size))}: {one_line(task, 80)}"

    def _read(self) -> None:
        self.read_preamble()
        for position, value in enumerate(self.found.messages):
            self._first_parts.append(len(self.builder.parts))
            if isinstance(value, dict) and self.is_message(value):
                self.read_message(position, value)
            else:
                self.read_stranger(position, value)
        if self.builder.compaction is not None:
            self._compact_up_to(self.builder.compaction)
        self.read_closing()
        self.builder.finish()

    def _compact_up_to(self, summary: int) -> None:
        """Makes history of what the provider ignores: all but the system prompt."""
        for part in self.builder.parts[:summary]:
            is_prompt = part.kind is Kind.SYSTEM and not part.placement
            if part.presence in (Presence.LIVE, Presence.IN_SCRIPT) and not is_prompt:
                self.builder.revise(part.index, presence=Presence.COMPACTED)
        self.compactions.append(Compaction(summary))
        for request in self._requests:
            if request.reply.stop <= summary:
                self.record_history(request.usage)
        self._requests = [request for request in self._requests if request.reply.stop > summary]

    def read_closing(self) -> None:
        """Reads what the body records after the list."""

    def read_stranger(self, position: int, value: Any) -> None:
        origin = Origin(f"m{position}", as_text(as_object(value).get("role")))
        self.builder.add_stranger(origin, value, self.path_of(position))

    def reader(self, origin: Origin, *holders: JsonPath) -> ContentReader:
        """A reader of content. It allows blank text, which libraries strip where they must."""
        return ContentReader(self.builder, origin, holders, refuses_blanks=False)

    def add_call(
        self, origin: Origin, name: Any, call_id: Any, stored: Any, slot: Slot, sealed: int = 0
    ) -> Part:
        """Adds a call whose input is JSON, or JSON inside a string, where it need not be valid."""
        name, call_id = as_text(name), as_text(call_id)
        slot = Slot(slot.holders, None if sealed else slot.text_path, spelling_of(stored))
        if not isinstance(stored, str):
            arguments = {} if stored is None else stored
            return self.builder.add_json_call(origin, name, call_id, arguments, slot, sealed)
        try:
            arguments = parse(stored)
        except ValueError:
            arguments = stored
        return self.builder.add_call(origin, name, call_id, arguments, stored, slot, sealed)

    def record_request(self, position: int, first: int, usage: Usage | None) -> None:
        """Records the usage of a response whose parts run from `first` to the last one read."""
        reply = range(first, len(self.builder.parts))
        if position == len(self.found.messages) or (reply and self.builder.parts[first].live):
            self._requests.append(_Request(position, reply, usage))
        else:
            self.record_history(usage)

    def record_history(self, usage: Usage | None) -> None:
        if usage:
            self._history_usage.append(usage)

    def path_of(self, position: int) -> JsonPath:
        return (*self.found.path, position)

    def position_of(self, index: int) -> int:
        """The position of the message that holds a part; -1 for the preamble."""
        if index >= len(self.builder.parts):
            return len(self.found.messages)
        return bisect_right(self._first_parts, index) - 1

    def raw(self, index: int) -> str:
        return dumps(self.stored_at(self.builder.slots[index].holders[0]), indent=True)

    def stored_at(self, path: JsonPath) -> Any:
        """The value at a path, parsed again from the file or from the string that holds it."""
        casing = self.found.casing
        records = Records([casing.text.encode(errors="replace")]) if casing else self.records
        return records.value_at(path)

    def write_to(self, file: IO[bytes], rewrite: Rewrite) -> tuple[str, ...]:
        patch = overlay_patch(self.builder.slots, rewrite.overlay, self.builder.blank_blocks)
        correct(patch, self.builder.slots, rewrite, self.stored_at)
        for index, change in rewrite.overlay.items():
            for follow in self.followers.get(index, ()):
                follow(patch, change.text if isinstance(change, Replace) else None)
        self._forget_item_ids(patch, rewrite)
        remarks = self._answer(patch, rewrite)
        self._replace_usage(patch, rewrite)
        self.mend(patch, rewrite)
        self.insert_texts(patch, rewrite, fresh_ids(rewrite.new_id, self.message_ids()))
        self.records.write(file, self.found.casing.refilling(patch) if self.found.casing else patch)
        return remarks

    def insert_texts(self, patch: Patch, rewrite: Rewrite, ids: Iterator[str]) -> None:
        """Adds each insertion as a message, or as a block where its place is within one."""

        def place_of(index: int) -> JsonPath | int:
            return place_within(self.builder, rewrite, index) or max(0, self.position_of(index))

        for place, texts in texts_by_place(rewrite.insertions, place_of).items():
            if isinstance(place, int):
                for text in texts:
                    patch.insert_before(self.path_of(place), self.user_message(text, next(ids)))
            else:
                self.insert_within(patch, place, texts)

    def insert_within(self, patch: Patch, place: JsonPath, texts: list[str]) -> None:
        for text in texts:
            patch.insert_before(place, self.user_block(text, place))

    def touched(self, rewrite: Rewrite) -> list[tuple[int, JsonObject]]:
        """The messages that hold a changed part, by position."""
        positions = sorted(set(map(self.position_of, rewrite.overlay)) - {-1})
        return [(position, as_object(self.found.messages[position])) for position in positions]

    def _forget_item_ids(self, patch: Patch, rewrite: Rewrite) -> None:
        """Deletes changed items' ids, for which OpenAI would use its own copy and reasoning."""
        parts = self.builder.parts
        unreasoned = {parts[i].response for i in rewrite.overlay if parts[i].tied_to_next}
        for index, path in self.item_ids.items():
            if index in rewrite.overlay or parts[index].response in unreasoned:
                patch.delete(path)

    def _answer(self, patch: Patch, rewrite: Rewrite) -> tuple[str, ...]:
        by_message: defaultdict[int, Answers] = defaultdict(list)
        remarks = []
        for index, text in sorted(rewrite.answers.items()):
            call = self.builder.parts[index]
            if self.is_provider_call(call):
                remarks.append(f"#{call.number} stays unanswered: only its provider can answer it.")
            elif not rewrite.drops(index):
                by_message[self.position_of(index)].append((call, text))
        for position, answers in by_message.items():
            self.add_answers(patch, position, answers)
        return tuple(remarks)

    @staticmethod
    def is_provider_call(call: Part) -> bool:
        """Whether the provider ran the call itself, which readers mark by making it uneditable."""
        return not call.editable and not call.sealed_chars

    def _replace_usage(self, patch: Patch, rewrite: Rewrite) -> None:
        if not self._requests:
            return
        before, last = rewrite.context_before, self._requests[-1]
        overstated = last.usage and last.usage.prompt_tokens > before[last.reply.start]
        if not (rewrite.overlay or rewrite.insertions or overstated):
            return
        kept = (r for r in reversed(self._requests) if not r.reply or _survives(r.reply, rewrite))
        carrier = next(kept, None) or self._last_response(rewrite)
        for request in self._requests:
            if request is not carrier:
                self.restate_usage(patch, request.position, None)
        if carrier:
            prompt = before[carrier.reply.start]
            estimate = UsageEstimate(prompt, before[carrier.reply.stop] - prompt, rewrite.scale)
            self.restate_usage(patch, carrier.position, estimate)

    def _last_response(self, rewrite: Rewrite) -> _Request | None:
        written = [p for p in self.builder.parts if p.live and p.response is not None]
        last = next((p for p in reversed(written) if not rewrite.drops(p.index)), None)
        if last is None:
            return None
        reply = [part.index for part in written if part.response == last.response]
        return _Request(self.position_of(last.index), range(reply[0], reply[-1] + 1), None)


def _survives(reply: range, rewrite: Rewrite) -> bool:
    return not all(map(rewrite.drops, reply))


def spelling_of(stored: Any) -> Spelling:
    return Spelling.STRING if isinstance(stored, str) else Spelling.JSON


def call_id_of(call: Part) -> str:
    return call.tool.call_id if call.tool else ""


def tool_name_of(call: Part) -> str:
    return call.tool.name if call.tool else ""


def is_emptied(patch: Patch, path: JsonPath, value: Any) -> bool:
    """Whether the patch deletes a value, or every member of it."""
    node = patch.at(path)
    members = range(len(value)) if isinstance(value, list) else ()
    return node.deleted or (bool(members) and all(node.at((n,)).deleted for n in members))


def put(patch: Patch, holder: Any, holder_path: JsonPath, keys: JsonPath, value: Any) -> None:
    """Sets a value under a run of keys, making the objects on the way that the holder lacks."""
    depth = 0
    while depth < len(keys) - 1 and isinstance(as_object(holder).get(str(keys[depth])), dict):
        holder, depth = holder[keys[depth]], depth + 1
    for key in reversed(keys[depth + 1 :]):
        value = {key: value}
    patch.set((*holder_path, *keys[: depth + 1]), value)

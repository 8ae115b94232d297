"""Writes a copy that opencode imports: the live messages alone, with every id new.

A copy under the session's own id is for a batch in the running agent, and keeps every id.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import IO, Any

from inspector.formats.agents.opencode.belongings import belongings_of
from inspector.formats.agents.opencode.ids import AscendingIds, session_id
from inspector.formats.agents.opencode.messages import PLAN_MARK, StoredMessage, Transcript
from inspector.formats.kit.builder import PartBuilder
from inspector.formats.kit.copy_edits import overlay_patch, texts_by_place
from inspector.formats.kit.corrections import correct
from inspector.formats.kit.usage import closing_estimate, estimate_mark, history_remarks
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.records import Records
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_list,
    as_object,
    as_text,
    dig,
    dumps,
)
from inspector.model.belongings import Belonging, Destination
from inspector.model.overlay import Replace, Rewrite
from inspector.model.part import OUTPUT_KINDS, Kind, Part, Presence
from inspector.model.session import Installation, Source

ITEM_ID: JsonPath = ("metadata", "openai", "itemId")
_SUBAGENT: JsonPath = ("state", "metadata", "sessionId")
ESTIMATED_MESSAGE = "session_inspector_estimated_message"
# These tie a session to the original's parent, link or undo, or would hide it from the list.
_LEFT_BEHIND: tuple[JsonPath, ...] = (
    ("parentID",),
    ("share",),
    ("revert",),
    ("time", "archived"),
    ("time", "compacting"),
)


@dataclass(slots=True)
class ExportSource(Source):
    records: Records
    transcript: Transcript
    builder: PartBuilder = field(default_factory=PartBuilder)
    continuations: dict[int, list[int]] = field(default_factory=dict)
    """By index of a reasoning part, where the rest of it lies among its message's parts."""

    def raw(self, index: int) -> str:
        return dumps(self.records.value_at(self.builder.slots[index].holders[1]), indent=True)

    def message_of(self, index: int) -> StoredMessage:
        return self.transcript.messages[int(self.builder.slots[index].holders[0][-1])]

    def holder_of(self, index: int) -> JsonObject:
        return self.message_of(index).parts[int(self.builder.slots[index].holders[1][-1])]

    def resume_arguments(self, path: str) -> tuple[str, ...]:
        return ("opencode", "import", path)

    def installation(self, new_id: str, environment: Mapping[str, str]) -> Installation:
        resume = ("opencode", "--session", session_id(new_id))
        return Installation(None, resume, ("opencode", "import"))

    def belongings(self, destination: Destination) -> Iterable[Belonging]:
        return belongings_of(destination)

    def write_to(self, file: IO[bytes], rewrite: Rewrite) -> tuple[str, ...]:
        resume = (
            f"Once it is imported, resume with: opencode --session {session_id(rewrite.new_id)}"
        )
        self.records.write(file, _Copy(self, rewrite).edits())
        return (*history_remarks(self.builder.parts), resume)


class _Copy:
    def __init__(self, source: ExportSource, rewrite: Rewrite) -> None:
        self.source, self.rewrite, self.transcript = source, rewrite, source.transcript
        self.patch = overlay_patch(source.builder.slots, rewrite.overlay)
        correct(self.patch, source.builder.slots, rewrite, source.records.lookup())
        self.session_id, self.ids = session_id(rewrite.new_id), AscendingIds(rewrite.new_id)
        self.keeps_ids = rewrite.new_id == self.transcript.info.get("id")
        if self.keeps_ids:
            # What an earlier batch has added is among the messages, under ids made in this way.
            seed = f"{rewrite.new_id} {[message.id for message in self.transcript.messages]}"
            self.session_id, self.ids = rewrite.new_id, AscendingIds(session_id(seed))
        self.new_ids: dict[int, str] = {}
        """By position of each message that survives."""
        self.prompts: dict[str, str] = {}
        """The new id of each prompt so far, by its old one, with the latest last."""
        self.created_ms = 0
        self.first_id = ""

    def edits(self) -> Patch:
        for index in self.rewrite.overlay:
            self._follow_cut(self.source.builder.parts[index])
        for index, text in self.rewrite.answers.items():
            self._answer(index, text)
        self._forget_diffs()
        messages, texts = (
            self.transcript.messages,
            texts_by_place(self.rewrite.insertions, self._position_of),
        )
        for message in messages:
            for text in texts.get(message.position, ()):
                self._insert(text, message.position, message)
            if self.transcript.presence_of(message) is not Presence.LIVE:
                self.patch.delete(message.path)
            elif not self.patch.at(message.path).deleted:
                (self._keep if self.keeps_ids else self._rename)(message)
        for text in texts.get(len(messages), ()):
            self._insert(text, len(messages), messages[-1])
        self.patch.delete((0, PLAN_MARK))
        if not self.keeps_ids:
            self._rename_session()
            self._estimate_usage()
        return self.patch

    def _follow_cut(self, part: Part) -> None:
        change, patch = self.rewrite.overlay[part.index], self.patch
        path = self.source.builder.slots[part.index].holders[1]
        if part.call is not None:
            self._follow_tool_cut(part, (*path, "state"))
        elif part.kind is Kind.MEDIA and isinstance(change, Replace):
            patch.set((*path, "type"), "text")
            patch.set((*path, "synthetic"), True)
            for key in ("mime", "filename", "url", "source"):
                patch.delete((*path, key))
        elif part.kind is Kind.REASONING:
            for position in self.source.continuations[part.index]:
                patch.delete((*path[:-1], position))
            # OpenAI refuses an item by its id without the reasoning that led to it.
            for position, other in enumerate(self.source.message_of(part.index).parts):
                if other.get("type") != "reasoning":
                    patch.delete((*path[:-1], position, *ITEM_ID))

    def _follow_tool_cut(self, part: Part, path: JsonPath) -> None:
        state = as_object(self.source.holder_of(part.index).get("state"))
        change, metadata = self.rewrite.overlay[part.index], as_object(state.get("metadata"))
        is_result = part.kind in OUTPUT_KINDS
        for key, value in metadata.items():
            if key == "output" and is_result and isinstance(change, Replace):
                self.patch.set((*path, "metadata", key), change.text)
            elif key != "output" and _may_repeat_text(key, value):
                self.patch.delete((*path, "metadata", key))
        if part.kind is Kind.TOOL_CALL:
            for key in state.keys() & {"title", "raw"}:
                self.patch.set((*path, key), "")
        elif is_result and not isinstance(change, Replace):
            # The call alone is one that never finished.
            self.patch.set((*path, "status"), "running")
            for key in ("output", "error", "metadata", "attachments"):
                self.patch.delete((*path, key))

    def _answer(self, index: int, text: str) -> None:
        path = (*self.source.builder.slots[index].holders[1], "state")
        started = _milliseconds(self.source.message_of(index))
        failure = {"status": "error", "error": text, "time": {"start": started, "end": started}}
        for key, value in failure.items():
            self.patch.set((*path, key), value)
        for key in ("raw", "title", "metadata"):
            self.patch.delete((*path, key))

    def _forget_diffs(self) -> None:
        """Takes the stored diffs out of the prompts whose turns are cut.

        A prompt holds the diffs of its turn, which repeat the text of the edits and reads.
        """
        cut = [self.source.message_of(index) for index in self.rewrite.overlay]
        turns = {as_text(message.info.get("parentID")) for message in cut if message.is_reply}
        for message in self.transcript.messages:
            if dig(message.info, ("summary", "diffs")) and message.id in turns:
                self.patch.set((*message.path, "info", "summary", "diffs"), [])

    def _position_of(self, index: int) -> int:
        if index < len(self.source.builder.parts):
            return self.source.message_of(index).position
        return len(self.transcript.messages)

    def _next_message_id(self, neighbour: StoredMessage) -> str:
        self.created_ms = max(self.created_ms, _milliseconds(neighbour))
        message_id = self.ids.next("msg", self.created_ms)
        self.first_id = self.first_id or message_id
        return message_id

    def _part_ids(self, message_id: str) -> JsonObject:
        part_id = self.ids.next("prt", self.created_ms)
        return {"id": part_id, "sessionID": self.session_id, "messageID": message_id}

    def _insert(self, text: str, position: int, neighbour: StoredMessage) -> None:
        message_id = self._next_message_id(neighbour)
        # The agent sends a synthetic text, but neither shows it nor takes a title from it.
        part = {"type": "text", "text": text, "synthetic": True}
        info = {"role": "user", "time": {"created": self.created_ms}, **_settings(neighbour)}
        message = {
            "info": info | {"id": message_id, "sessionID": self.session_id},
            "parts": [part | self._part_ids(message_id)],
        }
        self.patch.insert_before((0, "messages", position), message)

    def _keep(self, message: StoredMessage) -> None:
        self.first_id = self.first_id or message.id
        for position, part in enumerate(message.parts):
            if "tail_start_id" in part:
                self.patch.set((*message.path, "parts", position, "tail_start_id"), self.first_id)

    def _rename(self, message: StoredMessage) -> None:
        message_id = self.new_ids[message.position] = self._next_message_id(message)
        fields: JsonObject = {"id": message_id, "sessionID": self.session_id}
        if message.is_reply:
            parent = self.prompts.get(str(message.info.get("parentID")))
            fields["parentID"] = parent or next(reversed(self.prompts.values()), message_id)
            # The agent compacts at once if the last usage is high.
            fields |= {"tokens": _tokens(), "cost": 0}
        else:
            self.prompts[message.id] = message_id
        # The import demands these, and early versions did not write them.
        needed = ("agent",) if message.is_reply else ("agent", "model")
        for key in (key for key in needed if key not in message.info):
            later = (m for m in self.transcript.messages[message.position :] if m.is_reply)
            fields[key] = _settings(next(later, message))[key]
        self._set((*message.path, "info"), fields)
        if _milliseconds(message) < self.created_ms:
            self.patch.set((*message.path, "info", "time", "created"), self.created_ms)
        for position, part in enumerate(message.parts):
            self._rename_part(message, position, part)

    def _rename_part(self, message: StoredMessage, position: int, part: JsonObject) -> None:
        path, message_id = (*message.path, "parts", position), self.new_ids[message.position]
        self._set(path, self._part_ids(message_id))
        for number in range(len(as_list(dig(part, ("state", "attachments"))))):
            self._set((*path, "state", "attachments", number), self._part_ids(message_id))
        if child := self.rewrite.renamed.get(as_text(dig(part, _SUBAGENT))):
            self.patch.set((*path, *_SUBAGENT), child)
        if self.transcript.is_reverted(message, position):
            self.patch.delete(path)
        elif part.get("type") == "step-finish":
            self._set(path, {"tokens": _tokens(), "cost": 0})
        elif "tail_start_id" in part:
            # All that the copy holds ahead of a compaction is its tail.
            self.patch.set((*path, "tail_start_id"), self.first_id)

    def _rename_session(self) -> None:
        info = self.transcript.info
        fields = {"id": self.session_id} | ({} if "slug" in info else {"slug": "pruned"})
        self._set((0, "info"), fields | ({"title": t} if (t := self.rewrite.title) else {}))
        for path in _LEFT_BEHIND:
            self.patch.delete((0, "info", *path))
        spent = {"tokens": _tokens(), "cost": 0}
        self._set((0, "info"), {key: value for key, value in spent.items() if key in info})

    def _estimate_usage(self) -> None:
        last = closing_estimate(self.source.builder.parts, self.rewrite)
        if last is None:
            return
        message = self.source.message_of(last.part)
        tokens = _tokens(last.prompt_tokens, last.output_tokens)
        self.patch.set((*message.path, "info", "tokens"), tokens)
        # The import drops unknown keys from a message, but keeps the session's metadata.
        mark = estimate_mark(self.rewrite.scale) | {
            ESTIMATED_MESSAGE: self.new_ids[message.position]
        }
        self.patch.set(
            (0, "info", "metadata"), as_object(self.transcript.info.get("metadata")) | mark
        )

    def _set(self, path: JsonPath, fields: JsonObject) -> None:
        for key, value in fields.items():
            self.patch.set((*path, key), value)


def _may_repeat_text(key: str, value: Any) -> bool:
    return isinstance(value, str | list | dict) and not key.endswith(("Id", "ID", "Path"))


def _milliseconds(message: StoredMessage) -> int:
    created = dig(message.info, ("time", "created"))
    return int(created) if isinstance(created, int | float) and 0 < created < 1e15 else 0


def _settings(message: StoredMessage) -> JsonObject:
    """The agent and the model, as a user message states them."""
    info = message.info
    model = info.get("model") or {key: info.get(key, "") for key in ("providerID", "modelID")}
    return {"agent": info.get("agent") or info.get("mode") or "build", "model": model}


def _tokens(prompt: int = 0, output: int = 0) -> JsonObject:
    figures = {"total": prompt + output, "input": prompt, "output": output, "reasoning": 0}
    return {**figures, "cache": {"read": 0, "write": 0}}

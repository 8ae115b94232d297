"""Writes a copy that pi resumes: the live branch alone, relinked, in the layout of its source."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import IO

from inspector.formats.agents.pi.folders import installation_of
from inspector.formats.agents.pi.tree import CONTEXT_TYPES, OURS, Tree, role_of
from inspector.formats.kit.builder import PartBuilder
from inspector.formats.kit.copy_edits import fresh_ids, overlay_patch, texts_by_place
from inspector.formats.kit.corrections import correct
from inspector.formats.kit.usage import closing_estimate, estimate_mark, history_remarks
from inspector.jsonfile.patcher import Patch, patched_record
from inspector.jsonfile.values import (
    JsonObject,
    as_list,
    as_object,
    as_text,
    dig,
    dumps,
)
from inspector.model.overlay import Rewrite
from inspector.model.part import Kind, Part, Presence
from inspector.model.session import Installation, Source

_ID_DIGITS = 8
_FIGURES = ("input", "output", "cacheRead", "cacheWrite")
# Edits and OpenClaw's resets are already applied, and spending belongs to the original.
_LEFT_BEHIND = ("context_edit", "reset", "usage")


def bare_call_id(holder: JsonObject, key: str) -> str:
    """A call's id without that of OpenAI's item, which a copy may have to drop."""
    return as_text(holder.get(key)).partition("|")[0]


@dataclass(frozen=True, slots=True)
class PiSource(Source):
    tree: Tree
    builder: PartBuilder

    @property
    def header(self) -> JsonObject:
        return {} if self.tree.header is None else self.tree.entries[self.tree.header]

    def raw(self, index: int) -> str:
        return dumps(self.tree.records.value_at((self.position_of(index),)), indent=True)

    def position_of(self, index: int) -> int:
        return int(self.builder.slots[index].holders[0][0])

    def resume_arguments(self, path: str) -> tuple[str, ...] | None:
        return ("pi", "--session", path)

    def installation(self, new_id: str, environment: Mapping[str, str]) -> Installation | None:
        return installation_of(as_text(self.header.get("cwd")), new_id, environment)

    def write_to(self, file: IO[bytes], rewrite: Rewrite) -> tuple[str, ...]:
        _Copy(self, rewrite, file).write()
        return history_remarks(self.builder.parts)


class _Copy:
    def __init__(self, source: PiSource, rewrite: Rewrite, file: IO[bytes]) -> None:
        self.source, self.rewrite, self.tree = source, rewrite, source.tree
        self.parts = source.builder.parts
        self.patch = overlay_patch(source.builder.slots, rewrite.overlay)
        correct(self.patch, source.builder.slots, rewrite, self.tree.records.lookup())
        self.file = file
        self.ids: list[str] = []
        """Of each line after the header."""
        taken = {as_text(entry.get("id")) for entry in self.tree.entries}
        self.fresh_ids = fresh_ids(rewrite.new_id, taken, _ID_DIGITS)
        self.timestamp = source.header.get("timestamp")
        self.results: dict[int, list[Part]] = {}
        self.calls: dict[int | None, list[Part]] = {}
        """By the position of their reply."""
        for part in self.parts:
            if part.call is not None and part.response is None:
                self.results.setdefault(part.call, []).append(part)
            elif part.call == part.index:
                self.calls.setdefault(part.response, []).append(part)
        cut = (self.parts[index] for index in rewrite.overlay)
        self.unreasoned = {part.response for part in cut if part.tied_to_next}

    def write(self) -> None:
        for index in self.rewrite.overlay:
            self._follow_cut(self.parts[index])
        self._replace_usage()
        self._put(self._header())
        answers, texts = self._answers(), texts_by_place(self.rewrite.insertions, self._position_of)
        for position in self._positions():
            self.timestamp = self.tree.entries[position].get("timestamp", self.timestamp)
            for text in texts.get(position, ()):
                self._add_text(text)
            if self._survives(position):
                self._add_entry(position)
                for answer in answers.get(position, ()):
                    self._add_message(answer, position)
        for text in texts.get(None, ()):
            self._add_text(text)
        if self.rewrite.title:
            self._add({"type": "session_info", "name": self.rewrite.title})

    def _position_of(self, index: int) -> int | None:
        return self.source.position_of(index) if index < len(self.parts) else None

    def _put(self, line: bytes) -> None:
        self.file.write(line + b"\n")

    def _positions(self) -> list[int]:
        """The path, then what the agent takes from anywhere in the file or does not know."""
        tree = self.tree
        aside = ((at, tree.entries[at]) for at in tree.body if not tree.is_on_path(at))
        loose = [
            at for at, entry in aside if entry.get("type") == "session_info" or "id" not in entry
        ]
        return [*tree.path, *loose]

    def _survives(self, position: int) -> bool:
        entry_type = self.tree.entries[position].get("type")
        if entry_type not in CONTEXT_TYPES:
            return entry_type not in _LEFT_BEHIND
        is_live = self.tree.presence_of(position) is Presence.LIVE
        return is_live and not self.patch.at((position,)).deleted

    def _header(self) -> bytes:
        patch = Patch()
        patch.set(("id",), self.rewrite.new_id)
        if self.tree.header is not None:
            return patched_record(self.tree.records[self.tree.header], patch)
        started = self.tree.entries[self.tree.path[0]].get("timestamp")
        header = {"type": "session", "id": self.rewrite.new_id, "timestamp": started}
        return dumps(header | ({"version": 3} if self.tree.is_linked else {})).encode()

    def _links(self, entry: JsonObject) -> JsonObject:
        """The id and the parent of the next line."""
        parent = self.ids[-1] if self.ids else None
        self.ids.append(as_text(entry.get("id")) or next(self.fresh_ids))
        return {"id": self.ids[-1], "parentId": parent} if self.tree.is_linked else {}

    def _add_entry(self, position: int) -> None:
        entry, patch = self.tree.entries[position], self.patch.take(position)
        fields = self._links(entry)
        if position == self.tree.compaction:
            # Every message that the copy holds ahead of the compaction is one that it keeps.
            linked = self.tree.is_linked
            fields |= {"firstKeptEntryId": self.ids[0]} if linked else {"firstKeptEntryIndex": 1}
        for key, value in fields.items():
            if entry.get(key, "") != value:
                patch.set((key,), value)
        self._put(patched_record(self.tree.records[position], patch))

    def _add(self, fields: JsonObject) -> None:
        envelope = {"type": fields["type"], **self._links({}), "timestamp": self.timestamp}
        self._put(dumps(envelope | fields).encode())

    def _add_message(self, message: JsonObject, neighbour: int) -> None:
        time_ms = dig(self.tree.entries[neighbour], ("message", "timestamp")) or 0
        self._add({"type": "message", "message": message | {"timestamp": time_ms}})

    def _add_text(self, text: str) -> None:
        """Adds a text as a custom message.

        The agent sends a custom message as the user's, but does not list it as a prompt.
        """
        entry = {"type": "custom_message", "customType": OURS, "content": text}
        self._add(entry | {"display": False})

    def _answers(self) -> dict[int, list[JsonObject]]:
        """The results to add, by the position of the reply that made the calls."""
        answers: dict[int, list[JsonObject]] = {}
        for index, text in self.rewrite.answers.items():
            call = as_object(dig(self.tree.entries, self.source.builder.slots[index].holders[-1]))
            position = self.source.position_of(index)
            call_id = bare_call_id(call, "id") if position in self.unreasoned else call.get("id")
            names = {"role": "toolResult", "toolCallId": call_id, "toolName": call.get("name")}
            failure = {"content": [{"type": "text", "text": text}], "isError": True}
            answers.setdefault(position, []).append(names | failure)
        return answers

    def _follow_cut(self, part: Part) -> None:
        position, slot = self.source.position_of(part.index), self.source.builder.slots[part.index]
        if slot.text_path == slot.holders[-1] and isinstance(slot.text_path[-1], str):
            # A summary, or a shell command or its output: the agent expects the key.
            if self.rewrite.drops(part.index):
                self.patch.set(slot.text_path, "")
        elif part.tied_to_next:
            self._drop_item_ids(position)
        # `details` is what the agent shows in place of the text, such as the diff of an edit.
        results = self.results.get(part.index, ()) if part.kind is Kind.TOOL_CALL else (part,)
        for result in results:
            self.patch.delete((self.source.position_of(result.index), "message", "details"))
        if self.tree.entries[position].get("type") == "custom_message":
            self.patch.delete((position, "details"))

    def _drop_item_ids(self, position: int) -> None:
        """Takes OpenAI's item ids out of a reply whose reasoning goes.

        OpenAI refuses an item by its id without the reasoning that led to it.
        """
        content = (position, "message", "content")
        for number, block in enumerate(map(as_object, as_list(dig(self.tree.entries, content)))):
            self.patch.delete((*content, number, "textSignature"))
            if block.get("type") == "toolCall":
                self.patch.set((*content, number, "id"), bare_call_id(block, "id"))
        for call in self.calls.get(position, ()):
            if tool := call.tool:
                for result in self.results.get(call.index, ()):
                    place = (self.source.position_of(result.index), "message", "toolCallId")
                    self.patch.set(place, tool.call_id)

    def _replace_usage(self) -> None:
        """Restates the usage for the copy.

        The agent trusts the last usage, and compacts at once if it is high.
        """
        for position in self.tree.path:
            self.patch.delete((position, "usage"))
            if role_of(self.tree.entries[position]) == "assistant":
                self.patch.set((position, "message", "usage"), _usage())
        if last := closing_estimate(self.parts, self.rewrite):
            usage = _usage(last.prompt_tokens, last.output_tokens) | estimate_mark(
                self.rewrite.scale
            )
            self.patch.set((self.source.position_of(last.part), "message", "usage"), usage)


def _usage(prompt: int = 0, output: int = 0) -> JsonObject:
    figures = dict.fromkeys(_FIGURES, 0) | {"input": prompt, "output": output}
    cost = dict.fromkeys((*_FIGURES, "total"), 0)
    return {**figures, "totalTokens": prompt + output, "cost": cost}

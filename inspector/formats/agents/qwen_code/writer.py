"""Writes a copy that Qwen Code resumes: the live branch alone, relinked under a new id."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import IO

from inspector.formats.agents.qwen_code.chain import Chain, title_in
from inspector.formats.agents.qwen_code.folders import belongings_of, installation_of
from inspector.formats.dialects.gemini_parts import GeminiParts, failed_response, member
from inspector.formats.kit.copy_edits import fresh_ids, place_within
from inspector.formats.kit.corrections import correct
from inspector.formats.kit.usage import closing_estimate, estimate_mark, history_remarks
from inspector.jsonfile.patcher import patched_record
from inspector.jsonfile.values import JsonObject, JsonPath, as_list, as_object, as_text, dig, dumps
from inspector.model.belongings import Belonging, Destination
from inspector.model.overlay import Rewrite
from inspector.model.part import Kind, Presence
from inspector.model.session import Installation, Source

# These repeat calls and replies, or point at records that only the original has.
_LEFT_BEHIND = ("ui_telemetry", "turn_result", "branch_checkpoint")
_SNAPSHOTS = ("systemPayload", "snapshots")
_ENVELOPE = ("timestamp", "cwd", "version", "gitBranch")


@dataclass(frozen=True, slots=True)
class QwenSource(Source):
    chain: Chain
    gemini: GeminiParts
    working_folder: str
    id: str

    def raw(self, index: int) -> str:
        return dumps(self.chain.records.value_at(self.message_of(index)), indent=True)

    def message_of(self, index: int) -> JsonPath:
        """The path of a part's record, or of its content within a compression."""
        return self.gemini.builder.slots[index].holders[0]

    def required_name(self, new_id: str) -> str:
        return f"{new_id}.jsonl"

    def installation(self, new_id: str, environment: Mapping[str, str]) -> Installation:
        return installation_of(self.working_folder, new_id, environment)

    def belongings(self, destination: Destination) -> Iterable[Belonging]:
        return belongings_of(destination, self.id)

    def write_to(self, file: IO[bytes], rewrite: Rewrite) -> tuple[str, ...]:
        copy = _Copy(self, rewrite, file)
        copy.write()
        return (*history_remarks(self.gemini.builder.parts), *copy.remarks())


class _Copy:
    def __init__(self, source: QwenSource, rewrite: Rewrite, file: IO[bytes]) -> None:
        self.source, self.rewrite, self.file, self.chain = source, rewrite, file, source.chain
        self.builder, self.patch = source.gemini.builder, source.gemini.patch_for(rewrite)
        self.ids = fresh_ids(rewrite.new_id, self.chain.pieces)
        self.leaf: str | None = None
        self.parent: str | None = None
        self.ahead: dict[int | None, list[JsonObject]] = {}
        """New records, by the position that they precede; None for the end."""
        self.after: dict[int, list[JsonObject]] = {}
        # The agent pairs checkpoints with prompts by counting, and would restore the wrong files.
        prompts = (part for part in self.builder.parts if part.kind is Kind.USER and part.live)
        self.keeps_checkpoints = not any(rewrite.drops(part.index) for part in prompts)

    def remarks(self) -> Iterator[str]:
        records = (self.chain.values[position] for position in self.chain.path)
        if not self.keeps_checkpoints and any(dig(record, _SNAPSHOTS) for record in records):
            yield "Since prompts are dropped, a rewind in the copy cannot restore earlier files."

    def write(self) -> None:
        correct(self.patch, self.builder.slots, self.rewrite, self.chain.records.lookup())
        self._remove_displays()
        self._answer()
        self._insert_texts()
        self._replace_usage()
        for position in self.chain.path:
            self._add(self.ahead.get(position, []), position)
            if self._survives(position):
                self._copy(position)
            self._add(self.after.get(position, []), position)
        self._add(self.ahead.get(None, []), self.chain.path[-1])
        if self.rewrite.title:
            payload = {"customTitle": self.rewrite.title, "titleSource": "manual"}
            title = {"type": "system", "subtype": "custom_title", "systemPayload": payload}
            self._add([title], self.chain.path[-1])

    def _survives(self, position: int) -> bool:
        record = self.chain.values[position]
        is_live = self.chain.presence_of(position) is Presence.LIVE
        if record["type"] != "system" or record.get("subtype") == "chat_compression":
            return is_live and not self.patch.at((position,)).deleted
        if not self.keeps_checkpoints and dig(record, _SNAPSHOTS):
            return False
        is_renamed = self.rewrite.title and title_in(record)
        return record.get("subtype") not in _LEFT_BEHIND and not is_renamed

    def _links(self, name: str) -> JsonObject:
        # The pieces of one message share their parent.
        if name != self.leaf:
            self.parent, self.leaf = self.leaf, name
        return {"uuid": name, "parentUuid": self.parent, "sessionId": self.rewrite.new_id}

    def _copy(self, position: int) -> None:
        record, patch = self.chain.values[position], self.patch.take(position)
        for key, value in self._links(record["uuid"]).items():
            if record.get(key, "") != value:
                patch.set((key,), value)
        # The agent passes over a checkpoint whose prompt belongs to another session.
        for number, snapshot in enumerate(as_list(dig(record, _SNAPSHOTS))):
            _, mark, turn = as_text(dig(snapshot, ("promptId",))).partition("#")
            if mark:
                patch.set((*_SNAPSHOTS, number, "promptId"), self.rewrite.new_id + mark + turn)
        self.file.write(patched_record(self.chain.records[position], patch) + b"\n")

    def _add(self, records: list[JsonObject], neighbour: int) -> None:
        for record in records:
            # The parsed records of a large log have lost these fields.
            beside = self.chain.records.value_at((neighbour,))
            envelope = {key: beside[key] for key in _ENVELOPE if key in beside}
            self.file.write(dumps(self._links(next(self.ids)) | envelope | record).encode() + b"\n")

    def _remove_displays(self) -> None:
        """Removes what the agent shows in place of a text that is cut, such as an edit's diff."""
        overlay = self.rewrite.overlay
        for part in self.builder.parts:
            message = self.source.message_of(part.index)
            if len(message) == 1 and (part.index in overlay or part.call in overlay):
                self.patch.delete((*message, "systemPayload"))
                self.patch.delete((*message, "toolCallResult", "resultDisplay"))
                self.patch.delete((*message, "toolCallResult", "responseParts"))

    def _answer(self) -> None:
        for index, text in self.rewrite.answers.items():
            message, *_, block = self.builder.slots[index].holders
            call = as_object(member(dig(self.chain.values, block), "functionCall"))
            content = {"role": "user", "parts": [{"functionResponse": failed_response(call, text)}]}
            if len(message) > 1:
                self.patch.insert_before((*message[:-1], int(message[-1]) + 1), content)
                continue
            outcome = {"callId": call.get("id"), "status": "error"}
            result = {"type": "tool_result", "message": content, "toolCallResult": outcome}
            last_piece = self.chain.pieces[self.chain.values[int(message[0])]["uuid"]][-1]
            self.after.setdefault(last_piece, []).append(result)

    def _insert_texts(self) -> None:
        """Adds the note and the trail's lines as notifications, which are sent but no prompts."""
        parts = self.builder.parts
        for insertion in self.rewrite.insertions:
            index, part = insertion.before, {"text": insertion.text}
            while index < len(parts) and not parts[index].live:
                index += 1
            content = {"role": "user", "parts": [part]}
            message = self.source.message_of(index) if index < len(parts) else ()
            if place := place_within(self.builder, self.rewrite, index):
                self.patch.insert_before(place, part)
            elif len(message) > 1:
                self.patch.insert_before(message, content)
            else:
                record = {"type": "user", "subtype": "notification", "provenance": "system"}
                position = int(message[0]) if message else None
                self.ahead.setdefault(position, []).append(record | {"message": content})

    def _replace_usage(self) -> None:
        """Restates the usage, since the agent compresses at once if the last one is high."""
        for position in self.chain.path:
            self.patch.delete((position, "usageMetadata"))
        if (compression := self.chain.compression) is not None:
            parts = self.builder.parts
            held = [p.index for p in parts if self.source.message_of(p.index)[0] == compression]
            size = self.rewrite.context_before[held[-1] + 1] if held else 0
            self.patch.set((compression, "systemPayload", "info", "newTokenCount"), size)
        last = closing_estimate(self.builder.parts, self.rewrite)
        if last and len(message := self.source.message_of(last.part)) == 1:
            usage = {
                "promptTokenCount": last.prompt_tokens,
                "candidatesTokenCount": last.output_tokens,
                "totalTokenCount": last.prompt_tokens + last.output_tokens,
            }
            self.patch.set((*message, "usageMetadata"), usage | estimate_mark(self.rewrite.scale))

"""Writes a copy that Gemini CLI resumes: a header and the messages as they now stand.

No edit of the log is carried over, because an old `$patch` would silently undo a cut.
"""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from inspector.formats.agents.gemini_cli.folders import belongings_of, installation_of, project_hash
from inspector.formats.agents.gemini_cli.log import Chat
from inspector.formats.dialects.gemini_parts import GeminiParts, failed_response
from inspector.formats.kit.copy_edits import fresh_ids
from inspector.formats.kit.usage import closing_estimate, estimate_mark, history_remarks
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_object,
    as_text,
    dig,
    dumps,
)
from inspector.model.belongings import Belonging, Destination
from inspector.model.overlay import Replace, Rewrite, is_note
from inspector.model.part import Kind, Part, Presence, Purpose
from inspector.model.session import Installation, Source

# The agent shows the content in place of an empty text, and nothing for a blank one.
_NOTHING_SHOWN: list[JsonObject] = [{"text": " "}]
_NO_TOKENS = dict.fromkeys(("input", "output", "cached", "thoughts", "tool", "total"), 0)


@dataclass(slots=True)
class ChatSource(Source):
    chat: Chat
    gemini: GeminiParts
    path: Path | None
    call_records: dict[int, JsonPath] = field(default_factory=dict)
    """By index of a call, its entry in `toolCalls`."""
    repeats: list[JsonPath] = field(default_factory=list)
    """Second copies of results, which the agent would send once the first was gone."""

    def raw(self, index: int) -> str:
        return dumps(self.chat.records.value_at(self.message_of(index)), indent=True)

    def message_of(self, index: int) -> JsonPath:
        return self.gemini.builder.slots[index].holders[0]

    def value_at(self, path: JsonPath) -> JsonObject:
        """The object at a path in a message."""
        depth = len(self.chat.end)
        message = self.chat.messages[int(path[depth - 1]) - self.chat.is_log]
        return as_object(dig(message.value, path[depth:]))

    def resume_arguments(self, path: str) -> tuple[str, ...]:
        return ("gemini", "--session-file", path)

    def installation(self, new_id: str, environment: Mapping[str, str]) -> Installation:
        return installation_of(self.chat, self.path, new_id, environment)

    def belongings(self, destination: Destination) -> Iterable[Belonging]:
        return belongings_of(destination)

    def write_to(self, file: IO[bytes], rewrite: Rewrite) -> tuple[str, ...]:
        self.chat.records.write(file, _Copy(self, rewrite).edits())
        return history_remarks(self.gemini.builder.parts)


class _Copy:
    def __init__(self, source: ChatSource, rewrite: Rewrite) -> None:
        self.source, self.chat, self.parts = source, source.chat, source.gemini.builder.parts
        self.patch, self.rewrite = source.gemini.patch_for(rewrite), rewrite
        self.ids = fresh_ids(
            rewrite.new_id, {as_text(m.value.get("id")) for m in self.chat.messages}
        )

    def edits(self) -> Patch:
        self._rename()
        for index in self.rewrite.overlay:
            self._follow_cut(index)
        self._leave_out()
        self._answer()
        self._insert_texts()
        self._replace_usage()
        return self.patch

    def _rename(self) -> None:
        header, patch = self.chat.header, self.patch.at((0,))
        patch.set(("sessionId",), self.rewrite.new_id)
        if not as_text(header.get("projectHash")):
            patch.set(("projectHash",), project_hash(self.chat))
        if header.get("kind") == "subagent":
            patch.set(("kind",), "main")
        if self.rewrite.title:
            patch.set(("summary",), self.rewrite.title)
            # A titled copy is bound for the agent's list, whose clean-up deletes old entries.
            now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
            patch.set(("lastUpdated",), now)

    def _follow_cut(self, index: int) -> None:
        """Changes the other places that hold a part's text."""
        part, change = self.parts[index], self.rewrite.overlay[index]
        message, patch = self.source.message_of(index), self.patch
        patch.delete((*message, "displayContent"))
        if patch.at((*message, "content")).deleted:
            # The agent's import skips a message that has no `content`.
            patch.set((*message, "content"), "")
        record = self.source.call_records.get(part.call) if part.call is not None else None
        if record is None:
            return
        patch.delete((*record, "resultDisplay"))
        if part.kind is not Kind.TOOL_CALL:
            if message != record[:-2]:
                patch.delete((*record, "result"))
        elif isinstance(change, Replace):
            patch.set_json((*record, "args"), change.text)
            patch.set((*record, "description"), "")
        else:
            patch.delete(record)

    def _leave_out(self) -> None:
        for path in self.source.repeats:
            self.patch.delete(path)
        for message in self.chat.messages:
            if message.presence is not Presence.LIVE:
                self.patch.delete(message.path)
        # Left with only its thoughts, a reply would be sent as an interrupted one.
        kept = (p for p in self.parts if p.live and not self.rewrite.drops(p.index))
        occupied = {self.source.message_of(part.index) for part in kept}
        for path in set(map(self.source.message_of, self.rewrite.overlay)) - occupied:
            self.patch.delete(path)

    def _answer(self) -> None:
        unlisted: dict[JsonPath, list[JsonObject]] = {}
        for index, text in self.rewrite.answers.items():
            if record := self.source.call_records.get(index):
                result = {"functionResponse": failed_response(self.source.value_at(record), text)}
                self.patch.set((*record, "result"), [result])
                self.patch.set((*record, "status"), "error")
            else:
                part = self.source.value_at(self.source.gemini.builder.slots[index].holders[-1])
                result = {"functionResponse": failed_response(part.get("functionCall", {}), text)}
                unlisted.setdefault(self.source.message_of(index), []).append(result)
        for (*holder, position), results in unlisted.items():
            self._insert_prompt((*holder, int(position) + 1), results)

    def _insert_texts(self) -> None:
        """Adds the note and the trail's lines.

        A text joins a user's message beside it, since the agent offers to rewind to each.
        """
        kept = [p for p in self.parts if p.live and not self.rewrite.drops(p.index)]
        joined = {self.source.message_of(index) for index in self.rewrite.overlay}
        joined &= {self.source.message_of(part.index) for part in kept if _is_ours(part)}
        for insertion in self.rewrite.insertions:
            index, part = insertion.before, {"text": insertion.text}
            following = bisect_left(kept, index, key=lambda kept_part: kept_part.index)
            beside = (
                self._place_beside(p, index) for p in kept[max(following - 1, 0) : following + 1]
            )
            if place := next(filter(None, beside), None):
                self.patch.insert_before(place, part)
                joined.add(place[:-2])
            else:
                place = self.source.message_of(index) if index < len(self.parts) else self.chat.end
                self._insert_prompt(place, [part], _NOTHING_SHOWN)
        self._show_only_prompts(joined, kept)

    def _place_beside(self, part: Part, index: int) -> JsonPath | None:
        """The place next to a part on the side of that index, if it lies in the list of a user's
        message.
        """
        message, block, *_ = (*self.source.gemini.builder.slots[part.index].holders, ())
        is_users = self.source.value_at(message).get("type") == "user"
        if is_users and block[-2:-1] == ("content",):
            return (*block[:-1], int(block[-1]) + (part.index < index))
        return None

    def _show_only_prompts(self, messages: set[JsonPath], kept: list[Part]) -> None:
        typed: dict[JsonPath, list[JsonObject]] = {message: [] for message in messages}
        for part in (part for part in kept if part.kind is Kind.USER):
            text = getattr(self.rewrite.overlay.get(part.index), "text", part.text)
            typed.get(self.source.message_of(part.index), []).append({"text": text})
        for message, texts in typed.items():
            shown = (*message, "displayContent")
            if self.patch.at(shown).deleted or not self.source.value_at(message).get(
                "displayContent"
            ):
                self.patch.set(shown, texts or _NOTHING_SHOWN)

    def _insert_prompt(
        self, place: JsonPath, content: list[JsonObject], shown: list[JsonObject] | None = None
    ) -> None:
        neighbour = self.chat.messages[-1].path if place == self.chat.end else place
        message = {
            "id": next(self.ids),
            "timestamp": self.source.value_at(neighbour).get("timestamp"),
            "type": "user",
            "content": content,
        }
        self.patch.insert_before(place, message | ({"displayContent": shown} if shown else {}))

    def _replace_usage(self) -> None:
        for message in self.chat.messages:
            if message.value.get("tokens"):
                self.patch.set((*message.path, "tokens"), _NO_TOKENS)
        if last := closing_estimate(self.parts, self.rewrite):
            prompt, output = last.prompt_tokens, last.output_tokens
            tokens = _NO_TOKENS | {"input": prompt, "output": output, "total": prompt + output}
            place = (*self.source.message_of(last.part), "tokens")
            self.patch.set(place, tokens | estimate_mark(self.rewrite.scale))


def _is_ours(part: Part) -> bool:
    return part.purpose is Purpose.TRAIL or is_note(part.text)

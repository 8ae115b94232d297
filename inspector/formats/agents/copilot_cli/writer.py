"""Writes a copy that Copilot CLI resumes: the live events in the order sent, under a new id."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO

from inspector.formats.agents.copilot_cli import events, folders
from inspector.formats.agents.copilot_cli.events import data_of, type_of
from inspector.formats.agents.copilot_cli.replay import Replay, Step
from inspector.formats.kit.builder import PartBuilder, Slot
from inspector.formats.kit.copy_edits import fresh_ids, overlay_patch, texts_by_place
from inspector.formats.kit.corrections import correct
from inspector.formats.kit.text_copies import twinned
from inspector.formats.kit.usage import closing_estimate, estimate_mark, history_remarks
from inspector.jsonfile.patcher import patched_record
from inspector.jsonfile.values import JsonObject, as_text, dig, dumps
from inspector.model.belongings import Belonging, Destination
from inspector.model.overlay import Replace, Rewrite
from inspector.model.part import Kind, Part, Presence
from inspector.model.session import Installation, Source

_MESSAGES = (events.PROMPT, events.REPLY, events.RESULT, "system.message", *events.NOTICES)
_OF_A_TURN = ("assistant.", "tool.", "abort", "session.task_complete")
# These repeat calls and results, or account for the original's requests.
_LEFT_BEHIND = (
    *("permission.", "hook.", "external_tool.", "assistant.reasoning", "subagent.started"),
    *("subagent.completed", "subagent.failed", "session.usage_", "session.compaction_"),
    *("session.truncation", "session.shutdown", "session.resume", events.ERROR, events.START),
)
_SHOWN_OF_A_RESULT = (
    *(("result", key) for key in ("detailedContent", "contents", "structuredContent")),
    *(("result", key) for key in ("uiResource", "citableSources")),
    *((key,) for key in ("toolTelemetry", "shellExecution", "fileEdits")),
)


@dataclass(frozen=True, slots=True)
class CopilotSource(Source):
    replay: Replay
    builder: PartBuilder

    @property
    def start(self) -> JsonObject:
        """The data of the event that opens the log, if it is there."""
        first = self.replay.events[0]
        return data_of(first) if type_of(first) == events.START else {}

    @property
    def working_folder(self) -> str:
        return as_text(dig(self.start, ("context", "cwd")))

    def raw(self, index: int) -> str:
        return dumps(self.replay.records.value_at((self.position_of(index),)), indent=True)

    def position_of(self, index: int) -> int:
        return int(self.builder.slots[index].holders[0][0])

    def installation(self, new_id: str, environment: Mapping[str, str]) -> Installation:
        return folders.installation_of(new_id, environment)

    def belongings(self, destination: Destination) -> Iterable[Belonging]:
        return folders.belongings_of(destination)

    def listing_files(self, new_id: str, title: str) -> Mapping[str, bytes]:
        return {folders.WORKSPACE_FILE: folders.workspace_of(new_id, self.working_folder, title)}

    def write_to(self, file: IO[bytes], rewrite: Rewrite) -> tuple[str, ...]:
        _Copy(self, rewrite, file).write()
        return history_remarks(self.builder.parts)


class _Copy:
    def __init__(self, source: CopilotSource, rewrite: Rewrite, file: IO[bytes]) -> None:
        self.source, self.rewrite, self.file = source, rewrite, file
        self.events, self.parts = source.replay.events, source.builder.parts
        self.patch = overlay_patch(source.builder.slots, rewrite.overlay)
        self.ids = fresh_ids(rewrite.new_id, {as_text(event.get("id")) for event in self.events})
        self.parent: str | None = None
        now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}.000Z"
        self.timestamp = self.events[0].get("timestamp", now)
        kept = [part for part in self.parts if part.live and not rewrite.drops(part.index)]
        self.occupied = {source.position_of(part.index) for part in kept}
        media = (source.builder.slots[p.index].holders[-1] for p in kept if p.kind is Kind.MEDIA)
        self.assets = {as_text(dig(self.events, (*path, "assetId"))) for path in media}
        self.tool_events = {
            (step.positions[0], call_id): positions
            for step in source.replay.steps
            for call_id, positions in step.tool_events.items()
        }

    def write(self) -> None:
        for index in self.rewrite.overlay:
            self._follow_cut(self.parts[index])
        self._correct()
        self._open()
        ahead, after = self._added_ahead(), self._answers()
        for step in self.source.replay.steps:
            for position in step.in_order():
                self.timestamp = self.events[position].get("timestamp", self.timestamp)
                self._add(*ahead.get(position, ()))
                if self._survives(step, position):
                    self._copy(position)
            self._add(*after.get(step.positions[0], ()))
        self._add(*ahead.get(None, ()))

    def _correct(self) -> None:
        """Corrects ids, names and types, also in a call's start and in an image's own event."""
        slots = list(self.source.builder.slots)
        lookup = self.source.replay.records.lookup()
        correct(self.patch, slots, self.rewrite, lookup)
        for index, _ in self.rewrite.corrections:
            if (twin := self._twin_of(self.parts[index])) is not None:
                slots[index] = Slot(((twin,),))
        correct(self.patch, slots, self.rewrite, lookup)

    def _twin_of(self, part: Part) -> int | None:
        if part.kind is Kind.TOOL_CALL:
            return next(iter(self.tool_events.get((part.response or 0, _call_id(part)), ())), None)
        asset = dig(self.events, (*self.source.builder.slots[part.index].holders[-1], "assetId"))
        holders = (
            at for at, each in enumerate(self.events) if data_of(each).get("assetId") == asset
        )
        return next(holders, None) if asset else None

    def _open(self) -> None:
        if self.source.start:
            self.patch.set((0, "data", "sessionId"), self.rewrite.new_id)
            self._copy(0)
        else:
            data = {"sessionId": self.rewrite.new_id, "version": 1, "producer": "copilot-agent"}
            data |= {"copilotVersion": "1.0.0", "startTime": self.timestamp}
            self._add({"type": events.START, "data": data})

    def _survives(self, step: Step, position: int) -> bool:
        event = self.events[position]
        kind = type_of(event)
        if kind == events.REPLY:
            # The pieces of a reply are numbered, so an emptied one stays with the others.
            return not self.occupied.isdisjoint(step.positions)
        if kind in _MESSAGES:
            return position in self.occupied
        if kind == events.ASSET:
            return as_text(data_of(event).get("assetId")) in self.assets
        if kind.startswith(_OF_A_TURN) and step.presence is not Presence.LIVE:
            return False
        is_left = kind.startswith(_LEFT_BEHIND) or step.presence is Presence.SUBAGENT
        return not is_left and not self.patch.at((position,)).deleted

    def _copy(self, position: int) -> None:
        event, patch = self.events[position], self.patch.take(position)
        if patch.deleted:
            patch.set(("data", "content"), "")
            patch.set(("data", "toolRequests"), [])
        for key, value in self._links(as_text(event.get("id"))).items():
            if event.get(key, "") != value:
                patch.set((key,), value)
        self.file.write(patched_record(self.source.replay.records[position], patch) + b"\n")

    def _add(self, *added: JsonObject) -> None:
        for event in added:
            line = dumps(event | self._links("") | {"timestamp": self.timestamp})
            self.file.write(line.encode() + b"\n")

    def _links(self, name: str) -> JsonObject:
        parent, self.parent = self.parent, name or next(self.ids)
        return {"id": self.parent, "parentId": parent}

    def _follow_cut(self, part: Part) -> None:
        """Changes the other places that hold a part's text."""
        change, position = self.rewrite.overlay[part.index], self.source.position_of(part.index)
        slot, event = self.source.builder.slots[part.index], self.events[position]
        if part.kind is Kind.TOOL_CALL:
            self.patch.delete((*slot.holders[-1], "intentionSummary"))
            for at in self.tool_events.get((part.response or 0, _call_id(part)), ()):
                if type_of(self.events[at]) == events.RESULT:
                    self._remove_display(at)
                else:
                    follow = twinned((at,), (at, "data", "arguments"), slot.spelling)
                    follow(self.patch, change.text if isinstance(change, Replace) else None)
        elif type_of(event) == events.RESULT:
            self._remove_display(position)
        elif slot.text_path:
            text = change.text if isinstance(change, Replace) else ""
            self.patch.set(slot.text_path, text)
            if sent := as_text(data_of(event).get("transformedContent")):
                # A short prompt may also occur within the time that precedes it.
                start = sent.find(f"\n{part.text}") + 1 if sent != part.text else 0
                wrapped = text and sent[:start] + sent[start:].replace(part.text, text, 1)
                self.patch.set((position, "data", "transformedContent"), wrapped)

    def _remove_display(self, position: int) -> None:
        for path in _SHOWN_OF_A_RESULT:
            self.patch.delete((position, "data", *path))
        if not data_of(self.events[position]).get("success"):
            self.patch.delete((position, "data", "result"))

    def _added_ahead(self) -> dict[int | None, list[JsonObject]]:
        """The note, the trail's lines and the copy's size, by the position that they precede."""
        texts = texts_by_place(self.rewrite.insertions, self._place_of)
        added = {
            # With a source, a message is not among the prompts that a summary repeats.
            place: [
                {"type": events.PROMPT, "data": {"content": t, "source": "system"}} for t in each
            ]
            for place, each in texts.items()
        }
        if last := closing_estimate(self.parts, self.rewrite):
            usage: JsonObject = {
                "inputTokens": last.prompt_tokens,
                "outputTokens": last.output_tokens,
            }
            place = self._place_of(last.part)
            usage["model"] = as_text(dig(self.events, (place or 0, "data", "model")))
            if window := self._window():
                usage["maxPromptTokens"] = window
            data = {"usage": usage | estimate_mark(self.rewrite.scale)}
            added.setdefault(place, []).append({"type": events.USAGE, "data": data})
        return added

    def _window(self) -> object:
        own = (event for event in reversed(self.events) if not events.is_subagents(event))
        return next(filter(None, (dig(e, ("data", "usage", "maxPromptTokens")) for e in own)), None)

    def _place_of(self, index: int) -> int | None:
        if index >= len(self.parts):
            return None
        response = self.parts[index].response
        return self.source.position_of(index) if response is None else response

    def _answers(self) -> dict[int | None, list[JsonObject]]:
        """The results to add, by the position of the reply that made the calls."""
        answers: dict[int | None, list[JsonObject]] = {}
        for index, text in self.rewrite.answers.items():
            call = self.parts[index]
            data = {"toolCallId": _call_id(call), "success": False, "error": {"message": text}}
            answers.setdefault(call.response, []).append({"type": events.RESULT, "data": data})
        return answers


def _call_id(call: Part) -> str:
    return call.tool.call_id if call.tool else ""

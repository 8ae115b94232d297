"""Puts Copilot CLI's events in the order that it sends them, and finds which it still sends.

The agent goes by the file's order and ignores the parent links. It sends results straight after
their reply. Where it builds a message from several events, such as a compaction's summary, one
plain event takes their place here, so that a copy can hold the message without its history.
"""

import hashlib
from dataclasses import dataclass, field

from inspector.formats.agents.copilot_cli import events
from inspector.formats.agents.copilot_cli.events import data_of, type_of
from inspector.jsonfile.document import Document
from inspector.jsonfile.values import JsonObject, as_list, as_object, as_text, dig, dumps
from inspector.model.part import Presence


@dataclass(slots=True)
class Step:
    """An event, or the pieces of one reply. Events are named by their position in the document."""

    positions: list[int]
    presence: Presence = Presence.LIVE
    tool_events: dict[str, list[int]] = field(default_factory=dict)
    """By the id of each of a reply's calls, its start and its result."""

    def in_order(self) -> list[int]:
        return [*self.positions, *(at for each in self.tool_events.values() for at in each)]


class Replay:
    def __init__(self, document: Document) -> None:
        self.records = document.records.copy()
        self.events = [as_object(value) for value in document.values]
        self.steps: list[Step] = []
        self.compactions: dict[int, JsonObject] = {}
        """By the position of each summary, the data of its compaction."""
        self.last_reset = -1
        """The position at which the context last shrank."""
        self._live_from = 0
        self._compacting_from: int | None = None
        self._last_reply: Step | None = None
        self._replies: dict[str, Step] = {}
        self._opening: int | None = None
        self._prompts: list[str] = []
        self._skill: JsonObject = {}
        self._skill_texts: dict[str, str] = {}
        self._commands: dict[str, JsonObject] = {}
        for position, event in enumerate(self.events):
            if events.is_subagents(event):
                self.steps.append(Step([position], Presence.SUBAGENT))
            elif type_of(event):
                self._play(position, type_of(event), data_of(event))
        self._send_opening()

    def _play(self, position: int, kind: str, data: JsonObject) -> None:
        if kind == events.PROMPT:
            self._send_opening(unless=as_text(data.get("content")))
        if kind == events.REPLY:
            self._reply(position, data)
        elif kind in (events.CALL_START, events.RESULT, "tool.user_requested"):
            self._tool_event(position, kind, data)
        elif kind == events.COMPACTION:
            self._compact(position, data)
        elif kind == events.CLEARING:
            self._clear(position, as_text(data.get("initialMessage")))
        else:
            if kind == "session.compaction_start":
                self._compacting_from = len(self.steps)
            elif kind.startswith("skill."):
                self._note_skill(position, kind, data)
            elif prompt := events.typed_prompt(self.events[position]):
                self._prompts.append(prompt)
            self.steps.append(Step([position]))

    def _reply(self, position: int, data: JsonObject) -> None:
        step = self._last_reply
        call = step and data_of(self.events[step.positions[0]]).get("apiCallId")
        if step and data.get("chunkIndex") and call == data.get("apiCallId"):
            step.positions.append(position)
        else:
            self.steps.append(step := Step([position]))
        self._last_reply = step
        for request in as_list(data.get("toolRequests")):
            call_id = as_text(dig(request, ("toolCallId",)))
            step.tool_events[call_id], self._replies[call_id] = [], step

    def _tool_event(self, position: int, kind: str, data: JsonObject) -> None:
        call_id = as_text(data.get("toolCallId"))
        if reply := self._replies.get(call_id):
            reply.tool_events[call_id].append(position)
        elif kind == events.RESULT and call_id in self._commands:
            text = events.shell_text(self._commands.pop(call_id), data)
            self._respell(position, events.PROMPT, {"content": text, "source": "system"})
            self.steps.append(Step([position]))
        elif kind == "tool.user_requested":
            self._commands[call_id] = data
        else:
            self.steps.append(Step([position], Presence.NOT_SENT))

    def _compact(self, position: int, data: JsonObject) -> None:
        """Puts the summary where the compaction started, since the agent works on meanwhile."""
        start, self._compacting_from = self._compacting_from, None
        if data.get("success") and as_text(data.get("summaryContent")):
            self._forget(len(self.steps) if start is None else start, position)
            # The agent lists each prompt's `content` again in its next summary.
            text = events.summary_text(data, self._prompts, self._skill)
            message = {"content": "\n\n".join(self._prompts), "transformedContent": text}
            self._respell(position, events.PROMPT, message)
            self.steps.insert(self._live_from, Step([position]))
            self.compactions[position] = data

    def _clear(self, position: int, opening: str) -> None:
        self._forget(len(self.steps), position)
        self._prompts, self._skill, self._compacting_from = [], {}, None
        self._opening = position if opening else None
        self._respell(position, events.PROMPT, {"content": opening})

    def _send_opening(self, unless: str = "") -> None:
        """The message that a clearing sets waits for the next prompt, which may be that message."""
        position, self._opening = self._opening, None
        if position is not None and events.typed_prompt(self.events[position]) != unless:
            self.steps.append(Step([position]))

    def _forget(self, end: int, position: int) -> None:
        for step in self.steps[self._live_from : end]:
            if step.presence is Presence.LIVE:
                step.presence = Presence.COMPACTED
        self._live_from, self.last_reset = end, position

    def _note_skill(self, position: int, kind: str, data: JsonObject) -> None:
        """Spells out a skill that an event names by the hash of an earlier one's text."""
        text = as_text(data.get("content"))
        if text:
            digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
            self._skill_texts[f"sha256:{digest}"] = text
        text = text or self._skill_texts.get(as_text(data.get("contentId")), "")
        if kind.startswith("skill.invoked"):
            self._skill = data | {"content": text}
        elif kind == f"{events.SKILL_TEXT}_ref" and text:
            whole = as_text(data.get("prefix")) + text + as_text(data.get("suffix"))
            self._respell(
                position, events.SKILL_TEXT, {"content": whole, "source": data.get("source")}
            )

    def _respell(self, position: int, kind: str, data: JsonObject) -> None:
        self.events[position] = self.events[position] | {"type": kind, "data": data}
        self.records[position] = dumps(self.events[position]).encode()

"""Collects the parts that a reader finds, and where in the file each one lies."""

from collections import deque
from enum import Enum, auto
from itertools import takewhile
from typing import Any

from msgspec import Struct, structs

from inspector.formats.kit.intent.authorship import kind_of_output
from inspector.formats.kit.intent.citations import CitableParts, Citation
from inspector.formats.kit.intent.meanings import add_meanings
from inspector.formats.kit.intent.tool_use import tool_use
from inspector.jsonfile.values import JsonPath, dumps
from inspector.model.faults import Fault
from inspector.model.overlay import is_note
from inspector.model.part import Kind, Media, Part, Placement, Preamble, Presence, ToolUse

MISSING_SCRIPT = "the script that made it"


class Spelling(Enum):
    """How a part's new text is written at its path."""

    STRING = auto()
    JSON = auto()
    TEXT_BLOCK = auto()


class Slot(Struct, frozen=True, gc=False):
    holders: tuple[JsonPath, ...]
    """What encloses the part, outermost first. One that loses all of its parts is deleted."""
    text_path: JsonPath | None = None
    """None when the part can only be kept or dropped."""
    spelling: Spelling = Spelling.STRING
    citations: tuple[Citation, ...] = ()
    script: int | None = None
    """The index of the script that it goes with, although it is no part of the context."""


class Origin(Struct, frozen=True):
    """What the parts of one message have in common."""

    message_id: str
    role: str
    presence: Presence = Presence.LIVE
    response: int | None = None
    script: int | None = None
    """The index of the script that made this call, or was given this result."""

    def of_result(self, role: str = "tool") -> "Origin":
        """The origin of a result that is stored inside this reply."""
        return Origin(self.message_id, role, self.presence)


class PartBuilder:
    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.slots: list[Slot] = []
        self.blank_blocks: list[tuple[Fault, JsonPath]] = []
        """Blank texts and loose citations, which a provider would refuse. A writer omits them."""
        self.citable = CitableParts()
        self.running: set[str] = set()
        """The ids of the calls whose latest result says that more will follow."""
        self.compaction: int | None = None
        """The index of the newest summary ahead of which the provider ignores all messages."""
        self._scripted: dict[str, int] = {}
        self._ids: dict[str, int] = {}
        # Agents read a file again, and a batch writes all that it keeps into the log again.
        self._texts: dict[str, str] = {}
        self._strangers: list[Part] = []
        # Ids repeat in real files, so a result answers the nearest earlier call that has its id.
        self._calls: dict[tuple[bool, str], Part] = {}
        self._unanswered: dict[tuple[bool, str], deque[Part]] = {}

    def add(
        self,
        origin: Origin,
        kind: Kind,
        text: str,
        slot: Slot,
        *,
        tool: ToolUse | None = None,
        call: int | None = None,
        media: Media | None = None,
        sealed_chars: int = 0,
        implied_tokens: int = 0,
        fixed: bool = False,
    ) -> Part:
        ordinal = self._ids[origin.message_id] = self._ids.get(origin.message_id, -1) + 1
        if kind is Kind.INJECTED and is_note(text):
            kind = Kind.SUMMARY
        part = Part(
            index=len(self.parts),
            id=f"{origin.message_id}.{ordinal}",
            kind=kind,
            role=origin.role,
            text=self._texts.setdefault(text, text),
            presence=origin.presence,
            response=origin.response,
            tool=tool,
            call=call,
            media=media,
            sealed_chars=sealed_chars,
            implied_tokens=implied_tokens,
            editable=slot.text_path is not None,
            fixed=fixed,
        )
        self.parts.append(part)
        is_scripted = origin.script is not None
        self.slots.append(structs.replace(slot, script=origin.script) if is_scripted else slot)
        return part

    def add_stranger(self, origin: Origin, value: Any, path: JsonPath) -> None:
        """Adds an entry among the messages that is no message, to be kept whole."""
        part = self.add(origin, Kind.UNKNOWN, dumps(value), Slot((path,)), fixed=True)
        self._strangers.append(part)

    def stranger_warnings(self, format_title: str) -> tuple[str, ...]:
        if not self._strangers:
            return ()
        first, more = self._strangers[0].number, len(self._strangers) - 1
        others = f", like {more:,} more" if more else ""
        return (f"#{first} is no {format_title} message, so it is kept whole as Other{others}.",)

    def add_json_call(
        self, origin: Origin, name: str, call_id: str, arguments: Any, slot: Slot, sealed: int = 0
    ) -> Part:
        """Adds a call whose input is stored as JSON, and not as a string."""
        return self.add_call(origin, name, call_id, arguments, dumps(arguments), slot, sealed)

    def add_call(
        self,
        origin: Origin,
        name: str,
        call_id: str,
        arguments: Any,
        text: str,
        slot: Slot,
        sealed: int = 0,
    ) -> Part:
        tool, index = tool_use(name, call_id, arguments), len(self.parts)
        part = self.add(
            origin, Kind.TOOL_CALL, text, slot, tool=tool, call=index, sealed_chars=sealed
        )
        if self._scripted and part.live:
            self._scripted.pop(call_id, None)
        key = (part.live, call_id)
        self._calls[key] = part
        waiting = self._unanswered.get(key)
        if waiting and waiting[-1].response == part.response:
            waiting.append(part)
        else:
            self._unanswered[key] = deque([part])
        return part

    def name_server(self, call: Part, server: str) -> None:
        """Says whose tool a call uses, before its result is added."""
        if server and call.tool:
            named = self.revise(call.index, tool=structs.replace(call.tool, server=server))
            key = (call.live, call.tool.call_id)
            self._calls[key] = self._unanswered[key][-1] = named

    def mark_fallback(self, origin: Origin) -> None:
        """Says that another model took over a response after the calls that it has so far."""
        for part in takewhile(lambda p: p.response == origin.response, reversed(self.parts)):
            if part.kind is Kind.TOOL_CALL and part.editable:
                self.revise(part.index, placement=Placement.AHEAD_OF_FALLBACK)

    def origin_in_script(self, origin: Origin, call_id: str, script_id: str) -> Origin | None:
        """The origin of a call that a script made. None if there is no such script."""
        if origin.presence is not Presence.LIVE:
            return origin
        script = self._scripted.get(script_id, self.call_for(origin, script_id)[1])
        if script is None:
            return None
        self._scripted[call_id] = script
        return self.origin_of_result(origin, call_id)

    def origin_of_result(self, origin: Origin, call_id: str) -> Origin:
        """The origin of a result, which is no context if a script made its call."""
        if call_id not in self._scripted or origin.presence is not Presence.LIVE:
            return origin
        return structs.replace(origin, presence=Presence.IN_SCRIPT, script=self._scripted[call_id])

    def begin_result(self, origin: Origin, call_id: str, *, may_repeat: bool = False) -> None:
        """Pairs the coming result with the next unanswered call of its id.

        Once all are answered it is an orphan, unless the format lets a call have several results.
        """
        key = (origin.presence is Presence.LIVE, call_id)
        if waiting := self._unanswered.get(key):
            self._calls[key] = waiting.popleft()
            if not waiting:
                del self._unanswered[key]
        elif not may_repeat:
            self._calls.pop(key, None)

    def begin_result_of(self, call: Part) -> None:
        """Pairs the coming result with the call that holds it, whatever others share the id."""
        self._calls[call.live, call.tool.call_id if call.tool else ""] = call

    def call_for(self, origin: Origin, call_id: str) -> tuple[ToolUse, int | None]:
        """The tool and the index of the call that a result answers; no index for an orphan."""
        call = self._calls.get((origin.presence is Presence.LIVE, call_id))
        if call is None or call.tool is None:
            return ToolUse("Unknown tool", call_id), None
        return call.tool, call.index

    def add_output(
        self, origin: Origin, call_id: str, text: str, slot: Slot, failed: bool | None = None
    ) -> Part:
        tool, call = self.call_for(origin, call_id)
        return self.add(origin, kind_of_output(text, failed), text, slot, tool=tool, call=call)

    def add_tool_definitions(self, message_id: str, tools: Any, path: JsonPath) -> None:
        if tools:
            tool = ToolUse("Tool definitions", "")
            origin = Origin(message_id, "system")
            part = self.add(origin, Kind.SYSTEM, dumps(tools), Slot((path,)), tool=tool, fixed=True)
            self.revise(part.index, preamble=Preamble.TOOLS)

    def finish(self) -> None:
        """Says what each part means, and frees what only reading needs."""
        add_meanings(self.parts)
        self._ids, self._texts, self._calls, self._unanswered = {}, {}, {}, {}

    def revise(self, index: int, **changes: Any) -> Part:
        """Changes a part, for what only a later message reveals about it."""
        self.parts[index] = structs.replace(self.parts[index], **changes)
        return self.parts[index]

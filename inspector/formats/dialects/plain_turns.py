"""A session as plain turns that any provider accepts, with a tally of what could not come along."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from inspector.formats.dialects.tool_schemas import plain_tools
from inspector.jsonfile.values import JsonObject, dumps, parse
from inspector.model.conversation import Message, Speaker
from inspector.model.overlay import INTERRUPTED
from inspector.model.part import OUTPUT_KINDS, Kind, Media, Part
from inspector.model.session import Session, Written

NO_OUTPUT = "(no output)"
_MISSING_START = "[The start of this conversation is not in the file.]"

Content = list[str | Media]


@dataclass(slots=True)
class Call:
    id: str
    name: str
    arguments: JsonObject
    result: Content = field(default_factory=list)
    failed: bool = False


@dataclass(slots=True)
class PlainTurn:
    role: str
    content: Content = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)


class PlainTurns:
    def __init__(self, session: Session) -> None:
        self.system: list[str] = []
        self.tools: list[JsonObject] = []
        """Each with `name`, `description` and `parameters`."""
        self.turns: list[PlainTurn] = []
        self.losses: Counter[str] = Counter()
        self._session = session
        self._calls: dict[int, Call] = {}
        self._ids: set[str] = set()
        for message in session.messages:
            self._add_message(message)
        if not self.turns or self.turns[0].role != "user":
            self.turns.insert(0, PlainTurn("user", [_MISSING_START]))

    def written(self, body: JsonObject) -> Written:
        """A request body as a file, with the session's model and a remark on what was lost."""
        named = {"model": self._session.model} if self._session.model else {}
        fields = named | {key: value for key, value in body.items() if value}
        return Written(f"{dumps(fields, indent=True)}\n".encode(), self._remarks())

    def _remarks(self) -> tuple[str, ...]:
        lost = [f"{what} ({count:,})" for what, count in self.losses.items()]
        lost.append("recorded usage, and the source's own ids and records")
        if not self.system:
            lost.append("the system prompt, which the source does not hold")
        return (f"Not carried over: {'; '.join(lost)}.",)

    def _add_message(self, message: Message) -> None:
        reply, told = PlainTurn("assistant"), PlainTurn("user")
        for part in message.parts:
            # Only the user's side may hold media, or output that belongs to no call.
            is_said = part.kind not in (*OUTPUT_KINDS, Kind.MEDIA)
            self._add(part, reply if message.speaker is Speaker.MODEL and is_said else told)
        for turn in (turn for turn in (reply, told) if turn.content or turn.calls):
            last = self.turns[-1] if self.turns else None
            # Results follow their turn, so nothing can join a turn that has calls.
            if last and last.role == turn.role and not last.calls:
                last.content += turn.content
                last.calls = turn.calls
            else:
                self.turns.append(turn)

    def _add(self, part: Part, turn: PlainTurn) -> None:
        if part.kind is Kind.REASONING:
            self.losses["reasoning, which only its own provider and history accept"] += 1
        elif part.kind is Kind.UNKNOWN:
            self.losses["blocks of a kind that only the source format has"] += 1
        elif part.kind is Kind.SYSTEM:
            self._add_system(part)
        elif part.kind is Kind.TOOL_CALL and part.tool and part.tool.call_id:
            turn.calls.append(self._call(part, part.tool.name, part.tool.call_id))
        elif part.call in self._calls and part.kind is not Kind.ASSISTANT and part.call is not None:
            if part.sealed_chars:
                self.losses["the encrypted content of a provider's own tools"] += 1
            self._calls[part.call].result.append(self._content(part))
            self._calls[part.call].failed |= part.kind is Kind.ERROR
        elif part.text.strip():
            if part.kind in OUTPUT_KINDS and part.call is None:
                self.losses["the link of a result whose call is missing; it is now text"] += 1
            turn.content.append(self._content(part))

    def _content(self, part: Part) -> str | Media:
        if part.media and part.media.base64:
            return part.media
        if part.media:
            self.losses["media that the source only points at"] += 1
            return f"[{part.text}]"
        return part.text

    def _add_system(self, part: Part) -> None:
        if part.tool is None:
            if self.turns:
                self.losses["the place of system text in mid-conversation; it now leads"] += 1
            self.system.append(part.text)
            return
        for tool in plain_tools(_parsed(part.text)):
            if tool:
                self.tools.append(tool | {"name": _safe(tool["name"])})
            else:
                self.losses["tool definitions without a JSON schema"] += 1

    def _call(self, part: Part, name: str, call_id: str) -> Call:
        arguments = _parsed(part.text)
        if not isinstance(arguments, dict):
            self.losses['free-form tool input; it is now under the key "input"'] += 1
            arguments = {"input": part.text}
        # Providers differ on the characters and length of an id, and refuse one that repeats.
        safe_id = _safe(call_id)
        if len(safe_id) > 40 or safe_id in self._ids:
            safe_id = f"call_{part.number}_{part.digest}"
        self._ids.add(safe_id)
        call = self._calls[part.index] = Call(safe_id, _safe(name) or "tool", arguments)
        if len(self._session.pair_of(part)) == 1:
            self.losses[
                "the openness of a call without a result; it is now marked interrupted"
            ] += 1
            call.result, call.failed = [INTERRUPTED], True
        return call


def _safe(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]


def _parsed(text: str) -> Any:
    try:
        return parse(text)
    except ValueError:
        return None

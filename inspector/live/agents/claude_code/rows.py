"""Turns a pruned copy into the rows that Claude Code takes from a compacting plug-in.

A row is either a handle, for a message that stays whole, or is built from text, calls and results.
Only the handle keeps images and thinking. Attachments are no rows: they follow the message before
them, and stay only with its handle. Any other that is to stay has to be built as a user's text.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import filterfalse, zip_longest
from typing import NamedTuple

from inspector.engine import OpenedFile, ReadOptions
from inspector.errors import InspectorError
from inspector.formats.agents.claude_code.attachments import attachment_type
from inspector.formats.agents.claude_code.envelope import (
    SYNTHETIC_MODEL,
    blocks_of,
    is_boundary,
    is_linked,
    response_id,
)
from inspector.formats.agents.claude_code.writer import ClaudeCodeSource
from inspector.formats.kit.intent.authorship import kind_of_user_text
from inspector.formats.registry import read_session
from inspector.jsonfile.values import JsonObject, as_list, as_object, as_text, dig, dumps, parse
from inspector.live.agents.claude_code import NAME
from inspector.model.part import Kind, Part
from inspector.model.session import Session
from inspector.pruning.plan import Plan

_BUILT_BLOCKS = ("text", "tool_use", "tool_result")
# Each of these is a part of its own, so a message can be built once it is dropped.
_DROPPABLE_BLOCKS = ("thinking", "redacted_thinking", "image", "document")
_ONLY_BY_HANDLE = (Kind.MEDIA, Kind.REASONING, Kind.UNKNOWN)


@dataclass(slots=True, eq=False)
class _Group:
    """What is kept by handle or built anew as one: a message, or a response, with its followers."""

    records: list[JsonObject] = field(default_factory=list)
    handles: list[str] = field(default_factory=list)


class _Piece(NamedTuple):
    row: JsonObject | None
    record: JsonObject
    """What the agent will write for it."""


class Rows:
    def __init__(self, handles: Sequence[str] | None, opened: OpenedFile) -> None:
        """Without `handles`, the agent is taken to hold each message of the file's context."""
        self._session = opened.weights.session
        source = self._session.source
        assert isinstance(source, ClaudeCodeSource)
        records = [as_object(parse(source.records[position])) for position in source.chain]
        self._records = {record["uuid"]: record for record in records}
        messages = (r["uuid"] for r in records if "message" in r and not r.get("isMeta"))
        self._handles = set(messages if handles is None else handles)
        if not self._handles <= self._records.keys():
            raise InspectorError("The session's file lacks messages that Claude Code holds.")
        self._group_of = dict(self._grouped(records))

    def _grouped(self, records: list[JsonObject]) -> Iterator[tuple[str, _Group]]:
        group, response = _Group(), ""
        for record in filterfalse(_is_the_agents, records):
            if record["uuid"] in self._handles:
                if group.handles and not (response and response == response_id(record)):
                    group = _Group()
                group.handles.append(record["uuid"])
                response = response_id(record)
            group.records.append(record)
            yield record["uuid"], group

    def obstacles(self, plan: Plan) -> Iterator[Part]:
        """What is cut in a group that must keep its handle."""
        members: dict[_Group, list[Part]] = {}
        for part in plan.session.live:
            if group := self._group_of.get(part.message_id):
                members.setdefault(group, []).append(part)
        for parts in members.values():
            cut = [part for part in parts if plan.text_of(part) != part.text and not part.is_note]
            kept = [part for part in parts if plan.text_of(part) is not None]
            if not all(map(self._can_be_built, kept)):
                yield from cut
            elif not any(part.message_id in self._handles for part in cut):
                # Building would join a result's texts, and have the agent add its state again.
                is_altered = any(p.fixed for p in kept) or sum(bool(p.tool) for p in kept) > 1
                yield from cut if is_altered else ()

    def _can_be_built(self, part: Part) -> bool:
        if part.kind in _ONLY_BY_HANDLE:
            return False
        if part.message_id not in self._handles:
            # The agent's words must not come to pass for the user's.
            return kind_of_user_text(part.text) is part.kind
        blocks = blocks_of(self._records[part.message_id])
        return all(block.get("type") in (*_BUILT_BLOCKS, *_DROPPABLE_BLOCKS) for block in blocks)

    def read_back(self, copy: bytes) -> tuple[list[JsonObject], Session]:
        pieces, parent, lines = list(self._pieces(copy)), None, []
        for number, (_, record) in enumerate(pieces):
            uuid = record.get("uuid", f"built-{number}")
            links = {"uuid": uuid, "parentUuid": parent, "sessionId": self._session.id}
            lines.append(dumps(record | links))
            parent = uuid
        session = read_session("\n".join(lines).encode(), ReadOptions(format=NAME))
        return [piece.row for piece in pieces if piece.row], session

    def roughly(self, copy: bytes) -> list[JsonObject]:
        """The rows for the summariser to read, which may lack the images of a changed message."""
        return [piece.row for piece in self._pieces(copy) if piece.row]

    def _pieces(self, copy: bytes) -> Iterator[_Piece]:
        records = filter(is_linked, map(as_object, map(parse, copy.splitlines())))
        by_id = {record["uuid"]: record for record in records}
        whole = {group for group in set(self._group_of.values()) if _is_whole(group, by_id)}
        texts = cache(lambda: _texts_by_record(read_session(copy, ReadOptions(format=NAME))))
        for uuid, record in by_id.items():
            group = self._group_of.get(uuid)
            if _is_the_agents(record):
                yield from () if is_boundary(record) else [_Piece(None, record)]
            elif group in whole:
                row = {"handle": uuid} if uuid in self._handles else None
                yield _Piece(row, self._records[uuid])
            elif record["type"] == "user":
                yield from map(_built_for_user, _blocks(dig(record, ("message", "content"))))
            elif record["type"] != "assistant":
                yield from (_built("user", text) for text in texts().get(uuid, ()))
            elif group and uuid == next(filter(by_id.__contains__, group.handles), None):
                yield from _built_response([by_id[h] for h in group.handles if h in by_id])


def _texts_by_record(session: Session) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    for part in session.live:
        if part.kind is not Kind.MEDIA:
            texts.setdefault(part.message_id, []).append(part.text)
    return texts


def _is_the_agents(record: JsonObject) -> bool:
    """Whether the agent writes the record anew after a compaction, whatever we return."""
    return is_boundary(record) or attachment_type(record) == "prompt_snapshot"


def _is_whole(group: _Group, copy: dict[str, JsonObject]) -> bool:
    def said(record: JsonObject) -> list[object]:
        own = [record.get(key) for key in ("attachment", "rendered", "content")]
        return [*own, dig(record, ("message", "content"))]

    records = [record for record in group.records if record["type"] != "progress"]
    # A response has a row for each block, so one can go alone if nothing follows its handle.
    return all(
        said(copy[record["uuid"]]) == said(record)
        if record["uuid"] in copy
        else record["type"] == "assistant" and (after is None or after["type"] == "assistant")
        for record, after in zip_longest(records, records[1:])
    )


def _blocks(content: object) -> list[JsonObject]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [b for b in map(as_object, as_list(content)) if b.get("type") in _BUILT_BLOCKS]


def _built(role: str, text: str, calls: Sequence[JsonObject] = ()) -> _Piece:
    uses = [{"tool_use_id": c["id"], "tool": c["name"], "input": c["input"]} for c in calls]
    content = [*([{"type": "text", "text": text}] if text else ()), *calls]
    message = {"role": role, "content": content}
    if role == "assistant":
        message["model"] = SYNTHETIC_MODEL
    row = {"role": role, "text": text, "toolUses": uses}
    return _Piece(row, {"type": role, "message": message})


def _built_for_user(block: JsonObject) -> _Piece:
    if block["type"] == "text":
        return _built("user", block["text"])
    texts = _blocks(block.get("content"))
    result = {
        "tool_use_id": block["tool_use_id"],
        "text": "\n".join(as_text(inner.get("text")) for inner in texts),
        "isError": bool(block.get("is_error")),
    }
    row = {"role": "user", "text": "", "toolUses": [], "toolResults": [result]}
    message = {"role": "user", "content": [block | {"content": texts}]}
    return _Piece(row, {"type": "user", "message": message})


def _built_response(lines: list[JsonObject]) -> Iterator[_Piece]:
    """One row for all of a response's calls, which the agent would else part from their results."""
    blocks = [block for line in lines for block in _blocks(dig(line, ("message", "content")))]
    *earlier, last = [block["text"] for block in blocks if block["type"] == "text"] or [""]
    calls = [block for block in blocks if block["type"] == "tool_use"]
    yield from (_built("assistant", text) for text in earlier)
    if last or calls:
        yield _built("assistant", last, calls)

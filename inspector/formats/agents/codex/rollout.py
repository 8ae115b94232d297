"""Loads a rollout as one run of enveloped records: the oldest layout wrapped, parents joined on."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, pairwise
from pathlib import Path

from inspector.errors import InspectorError
from inspector.formats.agents.codex.records import payload_of
from inspector.formats.agents.codex.storage import files_named_for, first_record
from inspector.jsonfile.document import Document, load_document
from inspector.jsonfile.input import open_input
from inspector.jsonfile.records import Records
from inspector.jsonfile.values import (
    JsonObject,
    as_count,
    as_object,
    as_text,
    dig,
    dumps,
)
from inspector.model.faults import Fault, FaultKind
from inspector.model.labels import one_line

_MOST_ANCESTORS = 200


@dataclass(slots=True)
class Rollout:
    header: JsonObject
    """The payload of the file's own `session_meta`, which is the first record if there is one."""
    raw: Records = field(default_factory=Records)
    records: list[JsonObject] = field(default_factory=list)
    lines: list[int | None] = field(default_factory=list)
    """None for a record that lies in a parent."""
    was_bare: bool = False
    warnings: list[str] = field(default_factory=list)
    file_faults: list[Fault] = field(default_factory=list)

    @property
    def is_paginated(self) -> bool:
        return self.header.get("history_mode") == "paginated"

    def add(self, raw: bytes, record: JsonObject, line: int | None) -> None:
        self.raw.append(raw)
        self.records.append(record)
        self.lines.append(line)

    def take(self, document: Document, position: int) -> None:
        self.raw.take(document.records, position)
        self.records.append(as_object(document.values[position]))
        self.lines.append(document.lines[position])

    def report(self, position: int, what: str) -> None:
        line = self.lines[position]
        place = f"Line {line}" if line else "A line of the parent file"
        self.file_faults.append(Fault(FaultKind.BAD_RECORD, f"{place} {what}", line=line))


def is_bare_layout(document: Document) -> bool:
    """Whether a rollout has the layout used until September 2025: an untyped header, then items
    without an envelope.
    """
    first, *rest = [as_object(value) for value in document.values[:20]] or [{}]
    if not any(record.get("record_type") == "state" for record in (first, *rest)):
        is_header = {"id", "timestamp"} <= first.keys() and not {"type", "role"} & first.keys()
        return is_header and any(r.get("type") == "message" and "content" in r for r in rest)
    return not any("payload" in record for record in (first, *rest))


def load_rollout(document: Document) -> Rollout:
    if is_bare_layout(document):
        return _wrapped(document)
    records = list(map(as_object, document.values))
    at = next((at for at, r in enumerate(records) if r.get("type") == "session_meta"), None)
    rollout = Rollout(
        {} if at is None else payload_of(records[at]), document.records.copy(empty=True)
    )
    if at is None:
        what = "The file has no session_meta line, so Codex cannot resume it"
        rollout.file_faults.append(Fault(FaultKind.BAD_RECORD, what))
        rollout.add(b"{}", {}, None)
    else:
        rollout.take(document, at)
        _join_parents(rollout, document.options.path)
    first_own = len(rollout.records)
    for position in range(len(records)):
        if position != at:
            rollout.take(document, position)
    if rollout.is_paginated:
        _check_ordinals(rollout, [0, *range(first_own, len(rollout.records))])
    return rollout


def _wrapped(document: Document) -> Rollout:
    first = as_object(document.values[0])
    header = {} if {"type", "record_type"} & first.keys() else first
    rollout = Rollout(header, was_bare=True)
    stamp = header.get("timestamp")
    record = {"timestamp": stamp, "type": "session_meta", "payload": header}
    rollout.add(dumps(record).encode(), record, document.lines[0])
    for raw, value, line in zip(document.records, document.values, document.lines, strict=True):
        item = as_object(value)
        if item is header or "record_type" in item:
            continue
        if "payload" in item or "type" not in item:
            rollout.add(raw, item, line)
            continue
        # The earliest versions stored a failed call's output as an object.
        if isinstance(text := dig(item, ("output", "content")), str):
            item = item | {"output": text}
            raw = dumps(item).encode()
        envelope = {"timestamp": stamp, "type": "response_item"}
        wrapped = dumps(envelope).encode()[:-1] + b',"payload":' + raw + b"}"
        rollout.add(wrapped, envelope | {"payload": item}, line)
    return rollout


def _join_parents(rollout: Rollout, path: Path | None) -> None:
    """Puts the records of a rollout's parents ahead of its own.

    A fork or a rewind holds only what is new, and points at a place in another file.
    """
    base, seen = as_object(rollout.header.get("history_base")), [path]
    stretches: list[list[tuple[bytes, JsonObject]]] = []
    while base:
        parent_id, end = as_text(base.get("thread_id")), as_count(base.get("end_ordinal_exclusive"))
        name = f"rollout-*{one_line(parent_id, 80)}.jsonl"
        found = next(parent_files(parent_id, seen), None)
        if found is None or len(seen) > _MOST_ANCESTORS:
            raise InspectorError(
                f"it continues another rollout, and needs the file {name} "
                "beside it or in the same sessions folder"
            )
        seen.append(found)
        parent = load_parent(found)
        records = list(map(as_object, parent.values))
        ordinals = [as_count(record.get("ordinal")) for record in records]
        if max(ordinals, default=0) + 1 < end:
            raise InspectorError(f"it continues {found.name} from a point past that file's end")
        stop = next((at for at, ordinal in enumerate(ordinals) if ordinal >= end), len(records))
        stretches.append(list(zip(parent.records[1:stop], records[1:stop], strict=True)))
        rollout.warnings += [f"{found.name}: {warning}" for warning in parent.warnings]
        base = as_object(dig(records, (0, "payload", "history_base")))
    for raw, record in chain.from_iterable(reversed(stretches)):
        rollout.add(raw, record, None)


def parent_files(parent_id: str, seen: list[Path | None]) -> Iterator[Path]:
    child = seen[0]
    if child is None or not parent_id:
        return
    visited = {path.resolve() for path in seen if path}
    named = files_named_for(parent_id, child)
    yield from (path for path in named if path.resolve() not in visited)
    # Files that were copied out of the agent's folder have often been renamed.
    for path in sorted(child.parent.glob("*.jsonl")):
        header = payload_of(first_record(path))
        is_rewind = "history_base" in header and "forked_from_id" not in header
        if header.get("id") == parent_id and not is_rewind and path.resolve() not in visited:
            yield path


def load_parent(path: Path) -> Document:
    with suppress(OSError, InspectorError):
        return load_document(open_input(path).whole())
    raise InspectorError(f"it continues {path.name}, which cannot be read")


def _check_ordinals(rollout: Rollout, own: list[int]) -> None:
    ordinals = [(at, rollout.records[at].get("ordinal")) for at in own]
    numbered = [(at, ordinal) for at, ordinal in ordinals if isinstance(ordinal, int)]
    for (_, earlier), (position, ordinal) in pairwise(numbered):
        if ordinal <= earlier:
            rollout.report(position, "repeats an ordinal, which stalls Codex's view of the history")
    if not isinstance(ordinals[-1][1], int):
        rollout.report(own[-1], "has no ordinal, so Codex cannot resume the file")

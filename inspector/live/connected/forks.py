"""Gives a fork its source's pins, edits and redactions, since it holds the same messages."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.store.connected.records import SessionRecord, all_records

if TYPE_CHECKING:
    from inspector.engine.redaction.haystack import Haystack

_MOST_CANDIDATES = 20
# How the headers of pi and Codex name a source. Claude Code names none, but keeps its lines' ids.
_NAMED_SOURCE = re.compile(rb'"(?:parentSession|forked_from_id)": ?"([^"]+)"')
_LINE_ID = re.compile(rb'"uuid":"[0-9a-f-]{36}"')


def trace_fork(record: SessionRecord) -> str | None:
    """Takes over the choices if the session is a fork, and gives its source's id or else "".

    None while its file holds too little to tell.
    """
    own = _contents(record)
    if not (_LINE_ID.search(own) or _NAMED_SOURCE.search(own) or b'"role"' in own):
        return None
    earlier = [other for other in all_records(record.agent) if other.since < record.since]
    source = _source_among(earlier, own)
    if source is None or _is_exported_copy(record):
        return ""
    inherit_choices(record.agent, source.id, record.id, lambda: _haystack_of(Path(record.file)))
    return source.id


def _source_among(earlier: list[SessionRecord], own: bytes) -> SessionRecord | None:
    if named := _NAMED_SOURCE.search(own.partition(b"\n")[0]):
        return next((other for other in earlier if other.id.encode() in named[1]), None)
    lines = _LINE_ID.findall(own)
    shared = {
        other: len(set(lines).intersection(_LINE_ID.findall(theirs)))
        for other in (earlier[:_MOST_CANDIDATES] if lines else ())
        if lines[0] in (theirs := _contents(other))
    }
    # Another fork of the same source shares as much, but is younger.
    return min(shared, key=lambda other: (-shared[other], other.since), default=None)


def _contents(record: SessionRecord) -> bytes:
    with suppress(OSError):
        return Path(record.file).read_bytes()
    return b""


def _is_exported_copy(record: SessionRecord) -> bool:
    """The export has applied the choices to such a copy, and given it its pins."""
    from inspector.store.own_copies import file_key, own_copies

    return file_key(record.file) in own_copies()


def _haystack_of(file: Path) -> "Haystack":
    from inspector.engine import OpenSession, SavedUse, Start, open_file
    from inspector.tokens.weights import estimate

    opened = open_file(file, weigh=estimate, is_growing=True)
    return OpenSession(opened, Start(saved=SavedUse.NOTHING)).derived.cleaner.haystack


def inherit_choices(agent: str, source: str, fork: str, read: Callable[[], "Haystack"]) -> None:
    """Joins one session's decisions to another's. `read` gives the strings of the fork."""
    from inspector.pruning.session_choices import Choices
    from inspector.store.identity import identity_by_id
    from inspector.store.saved_choices import SavedChoices

    theirs = SavedChoices(identity_by_id(agent, source)).load()
    if theirs is None:
        return
    # A value that came after the point of forking is not there to redact.
    redactions = tuple(filter(read().value_of, theirs.redactions)) if theirs.redactions else ()

    def update(own: Choices) -> Choices:
        return own.but(
            pins=tuple(dict.fromkeys((*theirs.pins, *own.pins))),
            edits=tuple(dict.fromkeys((*theirs.edits, *own.edits))),
            redactions=tuple(dict.fromkeys((*redactions, *own.redactions))),
        )

    SavedChoices(identity_by_id(agent, fork)).amend(update)

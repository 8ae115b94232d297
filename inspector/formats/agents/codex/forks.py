"""Finds where a fork's own records begin. The requests ahead of that were its parent's.

Traps: older versions copy the parent's records into the fork, usage included, and mark no end to
them; the copies may have the time of the fork or their own.
"""

import re
from contextlib import suppress
from pathlib import Path

from inspector.errors import InspectorError
from inspector.formats.agents.codex.records import payload_of, type_of
from inspector.formats.agents.codex.rollout import Rollout, load_parent, parent_files
from inspector.formats.kit.billing import epoch_seconds, is_earlier
from inspector.jsonfile.values import JsonObject, as_object, as_text, dig

# Such an id starts with the time of its making, so ids sort by age.
_UUID_7 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f-]{21}")
_TIME_DIGITS = 13
_COPYING_SECONDS = 1


def first_own_position(rollout: Rollout, path: Path | None) -> int:
    parent_id = as_text(rollout.header.get("forked_from_id"))
    if not parent_id:
        return 0
    if rollout.header.get("history_base"):
        return 1 + rollout.lines[1:].count(None)
    return _by_turn_ids(rollout) or _by_parent(rollout, parent_id, path) or _by_time(rollout)


def _by_turn_ids(rollout: Rollout) -> int | None:
    """The first turn that is no older than the thread."""
    thread = as_text(rollout.header.get("id"))
    turns = {
        position: as_text(payload_of(record).get("turn_id"))
        for position, record in enumerate(rollout.records)
        if type_of(record) == "task_started"
    }
    if not turns or not all(map(_UUID_7.fullmatch, (thread, *turns.values()))):
        return None
    own = (position for position, turn in turns.items() if turn >= thread[:_TIME_DIGITS])
    return next(own, len(rollout.records))


def _by_parent(rollout: Rollout, parent_id: str, path: Path | None) -> int | None:
    """The first count that the parent's file does not have."""
    with suppress(InspectorError, OSError):
        if file := next(parent_files(parent_id, [path]), None):
            theirs = {_totals_of(as_object(value)) for value in load_parent(file).values} | {""}
            own = (at for at, r in enumerate(rollout.records) if _totals_of(r) not in theirs)
            return next(own, len(rollout.records))
    return None


def _totals_of(record: JsonObject) -> str:
    totals = as_object(dig(record, ("payload", "info", "total_token_usage")))
    return f"{totals.get('input_tokens')} {totals.get('output_tokens')}" if totals else ""


def _by_time(rollout: Rollout) -> int:
    """The first record that was written after the copying."""
    times = (epoch_seconds(record.get("timestamp")) for record in rollout.records)
    if (start := next(times)) is None:
        return 0
    own = (at for at, time in enumerate(times, 1) if is_earlier(start + _COPYING_SECONDS, time))
    return next(own, len(rollout.records))

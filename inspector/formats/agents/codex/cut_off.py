"""Which records go when a copy ends before its source does."""

from collections.abc import Sequence

from inspector.formats.agents.codex.records import type_of
from inspector.formats.dialects.responses_edits import item_path
from inspector.formats.kit.builder import PartBuilder
from inspector.formats.kit.copy_edits import dropped_tail
from inspector.jsonfile.values import JsonObject
from inspector.model.overlay import Overlay

_OF_A_TURN = ("response_item", "event_msg", "turn_context", "world_state")
TURN_ENDS = ("task_complete", "turn_aborted")


def past_the_end(builder: PartBuilder, overlay: Overlay, records: Sequence[JsonObject]) -> set[int]:
    """The positions of the records that belong to turns which are cut off.

    Left in, they would show as empty turns, and stand for context that was never sent.
    """
    tail = dropped_tail(builder.parts, overlay)
    if not tail:
        return set()
    kept = (part for part in builder.parts[: tail[0].index] if part.live)
    last = max((int(item_path(builder, part.index)[0]) for part in kept), default=0)
    dropped = {int(item_path(builder, part.index)[0]) for part in tail}
    kinds = {at: type_of(records[at]) for at in range(last + 1, len(records))}
    next_turn = next((at for at, kind in kinds.items() if kind == "task_started"), len(records))
    start = min((next_turn, *(at for at in dropped if at > last)))
    return {
        at
        for at in range(start, len(records))
        if records[at].get("type") in _OF_A_TURN
        and kinds[at] != "thread_name_updated"
        and not (kinds[at] in TURN_ENDS and at < next_turn)
    }

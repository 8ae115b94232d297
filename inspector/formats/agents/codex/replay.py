"""Replays a rollout as Codex does on resume, to find the items that it sends."""

from dataclasses import dataclass

from inspector.formats.agents.codex.context_texts import (
    is_context_update,
    is_summary,
    starts_turn,
    texts_of,
)
from inspector.formats.agents.codex.output_limits import (
    USUAL_OUTPUT_TOKENS,
    clipped_pieces,
    output_as_sent,
    output_limit,
    rough_tokens,
)
from inspector.formats.agents.codex.records import (
    flaw_in_compaction,
    flaw_in_item,
    is_known_item,
    is_prompt_event,
    payload_of,
    type_of,
)
from inspector.formats.agents.codex.rollout import Rollout
from inspector.formats.dialects.responses_edits import text_message
from inspector.formats.dialects.responses_items import COMPACTIONS, call_id_of, is_call, is_output
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_count,
    as_object,
    as_text,
    dumps,
)
from inspector.model.part import Presence

HISTORY = ("payload", "replacement_history")
_KEPT_PROMPT_TOKENS = 20_000
_TURN_OPENINGS = ("task_started", "turn_context", "world_state", "thread_settings_applied")


@dataclass(slots=True)
class ReplayedItem:
    """An item, in a record of its own or in a compaction's history."""

    path: JsonPath
    item: JsonObject
    presence: Presence = Presence.LIVE

    @property
    def position(self) -> int:
        return int(self.path[0])

    @property
    def is_carried_over(self) -> bool:
        return self.path[1:3] == HISTORY


class Replay:
    def __init__(self, rollout: Rollout) -> None:
        self.rollout = rollout
        self.entries: list[ReplayedItem] = []
        self.compactions: list[int] = []
        """Positions of those that took effect."""
        self.discarded: set[int] = set()
        """Positions of the records that were rolled back, or that the agent cannot parse."""
        self.restated: dict[int, JsonObject] = {}
        """Records as the agent understands them, where that is not as they are written."""
        self.output_limits: dict[int, int] = {}
        """For each tool output, the limit of the model that it was written for."""
        self._limit = USUAL_OUTPUT_TOKENS
        self._history: list[ReplayedItem] = []
        undone = self._undone_compactions()
        for position, record in enumerate(rollout.records):
            match type_of(record):
                case "response_item":
                    self._record_item(position, record)
                case "turn_context":
                    self._limit = output_limit(payload_of(record))
                case "inter_agent_communication":
                    self._record_item(position, self._restate(position, _as_item(record)))
                case "compacted" if position in undone:
                    self.discarded.add(position)
                case "compacted":
                    self._compact(position, record)
                case "thread_rolled_back":
                    self._roll_back(position, as_count(payload_of(record).get("num_turns")))
        self._leave_out_orphans()

    @property
    def live_from(self) -> int:
        return self.compactions[-1] if self.compactions else 0

    def _restate(self, position: int, record: JsonObject) -> JsonObject:
        self.restated[position] = record
        return record

    def _record_item(self, position: int, record: JsonObject) -> None:
        item = payload_of(record)
        if is_output(item):
            self.output_limits[position] = self._limit
            if (sent := output_as_sent(record, self._limit)) is not None:
                item = item | {"output": sent}
                self._restate(position, record | {"payload": item})
        entry = ReplayedItem((position, "payload"), item)
        if flaw := flaw_in_item(item):
            self._skip(position, flaw)
            entry.presence = Presence.NOT_SENT
        elif item.get("role") == "system" or not is_known_item(item):
            entry.presence = Presence.NOT_SENT
        else:
            self._history.append(entry)
        # A snapshot of the working tree, for undo, is no part of the conversation.
        if item.get("type") != "ghost_snapshot":
            self.entries.append(entry)

    def _skip(self, position: int, flaw: str) -> None:
        self.discarded.add(position)
        self.rollout.report(position, f"holds {flaw}, so Codex skips it")

    def _compact(self, position: int, record: JsonObject) -> None:
        payload = payload_of(record)
        if flaw := flaw_in_compaction(payload):
            self._skip(position, flaw)
            return
        items = payload.get(HISTORY[1])
        if items is None:
            summary = text_message(payload["message"] or "(no summary available)")
            items = [*self._recent_prompts(), summary]
            self._restate(position, record | {"payload": payload | {HISTORY[1]: items}})
        for entry in self._history:
            entry.presence = Presence.COMPACTED
        # Each compaction repeats the prompts and their images; only its summary is news.
        self.entries = [
            entry
            for entry in self.entries
            if not entry.is_carried_over or _is_summary_item(entry.item)
        ]
        self._history = [
            ReplayedItem((position, *HISTORY, number), item)
            for number, item in enumerate(items)
            if item.get("type") != "ghost_snapshot"
        ]
        self.entries += self._history
        self.compactions.append(position)

    def _recent_prompts(self) -> list[JsonObject]:
        """What survives an old compaction, which stored nothing but its summary."""
        prompts: list[JsonObject] = []
        remaining = _KEPT_PROMPT_TOKENS
        for item in (entry.item for entry in reversed(self._history)):
            is_prompt = item.get("role") == "user" and starts_turn(item)
            if remaining > 0 and is_prompt and not _is_summary_item(item):
                texts = list(filter(None, texts_of(item)))
                size = rough_tokens("".join(texts))
                if size > remaining:
                    texts = clipped_pieces("".join(texts), remaining)
                blocks = [{"type": "input_text", "text": text} for text in texts]
                prompts.append({"type": "message", "role": "user", "content": blocks})
                remaining -= size
        return prompts[::-1]

    def _undone_compactions(self) -> set[int]:
        """The positions of the compactions that a rollback took back.

        A compaction is taken back along with the turn that it lies in.
        """
        undone: set[int] = set()
        pending, has_prompt = 0, False
        for position, record in reversed(list(enumerate(self.rollout.records))):
            match type_of(record):
                case "thread_rolled_back":
                    pending += as_count(payload_of(record).get("num_turns"))
                case "compacted" if pending:
                    undone.add(position)
                case "task_started":
                    pending, has_prompt = max(0, pending - has_prompt), False
                case "response_item":
                    has_prompt |= starts_turn(payload_of(record))
                case _:
                    has_prompt |= is_prompt_event(record)
        return undone

    def _roll_back(self, position: int, turns: int) -> None:
        history, records = self._history, self.rollout.records
        self.discarded.add(position)
        starts = [at for at, entry in enumerate(history) if starts_turn(entry.item)]
        if not turns or not starts:
            return
        cut = starts[-min(turns, len(starts))]
        while cut > starts[0] and is_context_update(history[cut - 1].item):
            cut -= 1
        first = max(history[cut].position, self.live_from + 1)
        while type_of(records[first - 1]) in _TURN_OPENINGS:
            first -= 1
        self.discarded.update(range(first, position))
        for entry in history[cut:]:
            entry.presence = Presence.ABANDONED
        del history[cut:]

    def _leave_out_orphans(self) -> None:
        asked = {call_id_of(entry.item) for entry in self._history if is_call(entry.item)}
        for entry in self._history:
            call_id = call_id_of(entry.item)
            on_server = entry.item.get("execution") == "server"
            if is_output(entry.item) and call_id and call_id not in asked and not on_server:
                entry.presence = Presence.NOT_SENT


def _is_summary_item(item: JsonObject) -> bool:
    return item.get("type") in COMPACTIONS or any(map(is_summary, texts_of(item)))


def _as_item(record: JsonObject) -> JsonObject:
    """A message from another agent, which is sent as an item."""
    message = as_object(record.get("payload"))
    content = message.get("content") or ""
    blocks = [{"type": "input_text", "text": as_text(content) or dumps(content)}] if content else []
    if sealed := message.get("encrypted_content"):
        blocks.append({"type": "encrypted_content", "encrypted_content": sealed})
    names = {key: message.get(key) for key in ("author", "recipient")}
    item = {"type": "agent_message", **names, "content": blocks}
    return record | {"type": "response_item", "payload": item}

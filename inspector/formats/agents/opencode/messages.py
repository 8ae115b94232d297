"""Finds the messages of an export that opencode replays, in the order that it sends them.

A compaction is a user message with a `compaction` part, answered by a summary. It may keep a
tail of older messages, which lie ahead of it in the file and are sent after the summary.
"""

from typing import Any

from msgspec import Struct

from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_list,
    as_object,
    as_text,
    dig,
)
from inspector.model.part import Presence

PLAN_MARK = "session_inspector_plan"
"""The key under which an export says what a connected session's plan has made of it."""
_INFO_TO_WRITE = frozenset(
    ("id", "role", "parentID", "time", "error", "summary", "agent", "mode", "model", "providerID",
     "modelID")
)  # fmt: skip
_PART_TO_WRITE = ("type", "tail_start_id")
_STATE_TO_WRITE = ("metadata", "title", "raw", "attachments")


class StoredMessage(Struct, frozen=True):
    position: int
    info: JsonObject
    parts: list[JsonObject]

    @property
    def path(self) -> JsonPath:
        return (0, "messages", self.position)

    @property
    def id(self) -> str:
        return as_text(self.info.get("id"))

    @property
    def is_reply(self) -> bool:
        return self.info.get("role") == "assistant"

    @property
    def is_summary(self) -> bool:
        # On a user message, `summary` is an object that describes the turn's changes.
        return self.is_reply and self.info.get("summary") is True

    @property
    def failed(self) -> bool:
        """Whether the agent leaves this message out for its error.

        A reply that the user stopped is still sent, once it has said or done something.
        """
        if not (self.info.get("error") and self.is_reply):
            return False
        stopped = dig(self.info, ("error", "name")) == "MessageAbortedError"
        began = any(part.get("type") not in ("step-start", "reasoning") for part in self.parts)
        return not (stopped and began)

    def shed(self) -> None:
        """Frees what the writer has no use for once the message is read, which is most of it."""
        for key in self.info.keys() - _INFO_TO_WRITE:
            del self.info[key]
        for position, part in enumerate(self.parts):
            kept = self.parts[position] = {key: part[key] for key in _PART_TO_WRITE if key in part}
            if isinstance(state := part.get("state"), dict):
                kept["state"] = {key: state[key] for key in _STATE_TO_WRITE if key in state}

    def position_of(self, key: str, value: Any) -> int | None:
        return next((at for at, part in enumerate(self.parts) if part.get(key) == value), None)


class Transcript:
    def __init__(self, root: JsonObject) -> None:
        self.info = as_object(root.get("info"))
        self.messages = [
            StoredMessage(
                at, {**as_object(m.get("info"))}, list(map(as_object, as_list(m.get("parts"))))
            )
            for at, m in enumerate(map(as_object, as_list(root.get("messages"))))
        ]
        self.plan = as_object(root.get(PLAN_MARK))
        self.replaced = {at for at in as_list(self.plan.get("replaced")) if isinstance(at, int)}
        """The positions of the messages that our plug-in keeps out of each request."""
        self.end, self.reverted_from_part = self._revert_point()
        self.compaction, self.summary = self._last_compaction()
        self.start = self._tail_start()

    @property
    def summary_id(self) -> str:
        return self.summary.id if self.summary else ""

    def in_order(self) -> list[StoredMessage]:
        messages = self.messages
        if self.compaction is None or self.summary is None:
            return messages
        pair, past = self.compaction.position, self.summary.position + 1
        tail = messages[self.start : pair]
        return [*messages[: self.start], *messages[pair:past], *tail, *messages[past:]]

    def presence_of(self, message: StoredMessage) -> Presence:
        if message.position >= self.end or message.failed:
            return Presence.ABANDONED
        is_history = message.position < self.start or message.position in self.replaced
        return Presence.COMPACTED if is_history else Presence.LIVE

    def is_reverted(self, message: StoredMessage, position: int) -> bool:
        from_part = self.reverted_from_part
        return from_part is not None and message.position == self.end - 1 and position >= from_part

    def _revert_point(self) -> tuple[int, int | None]:
        """The place from which an undo has taken the messages back.

        After an undo the messages stay, until the next prompt deletes them.
        """
        revert = as_object(self.info.get("revert"))
        held = (m for m in self.messages if revert and m.position not in self.replaced)
        named = next((m for m in held if m.id == revert.get("messageID")), None)
        if named is None:
            return len(self.messages), None
        if not revert.get("partID"):
            return named.position, None
        return named.position + 1, named.position_of("id", revert["partID"])

    def _last_compaction(self) -> tuple[StoredMessage | None, StoredMessage | None]:
        summaries: dict[str, StoredMessage] = {}
        for message in reversed(self.messages[: self.end]):
            if message.position in self.replaced:
                continue
            if message.is_summary and message.info.get("finish") and not message.info.get("error"):
                summaries[as_text(message.info.get("parentID"))] = message
            elif message.id in summaries and message.position_of("type", "compaction") is not None:
                return message, summaries[message.id]
        return None, None

    def _tail_start(self) -> int:
        if self.compaction is None:
            return 0
        named = next(filter(None, (p.get("tail_start_id") for p in self.compaction.parts)), None)
        if named is None:
            return self.compaction.position
        # The agent looks back for the id, and keeps everything when it is not there.
        earlier = reversed(self.messages[: self.compaction.position + 1])
        return next((message.position for message in earlier if message.id == named), 0)


def with_one_step_each(root: JsonObject) -> JsonObject | None:
    """Splits the messages of an export so that each holds one request.

    Early versions put all the requests of a turn in one message. None if this has no such.
    """
    listed = as_list(root.get("messages"))
    split = [step for message in listed for step in _steps(message)]
    return root | {"messages": split} if len(split) > len(listed) else None


def _steps(message: Any) -> list[Any]:
    parts = as_list(as_object(message).get("parts"))
    types = [part.get("type") if isinstance(part, dict) else None for part in parts]
    if "step-start" not in types[1:]:
        return [message]
    steps: list[list[Any]] = [[]]
    usage: list[JsonObject] = []
    for part, part_type in zip(parts, types, strict=True):
        if part_type == "step-start" and len(usage) == len(steps):
            steps.append([])
        elif part_type == "step-finish" and len(usage) < len(steps):
            usage.append({key: part[key] for key in ("tokens", "cost") if key in part})
        steps[-1].append(part)
    if len(steps) == 1:
        return [message]
    info = as_object(message.get("info"))
    usage.append({"tokens": {}, "cost": 0})
    ids = [info.get("id"), *(f"{info.get('id')}-{n}" for n in range(1, len(steps)))]
    return [
        message | {"info": info | usage[n] | {"id": ids[n]}, "parts": parts}
        for n, parts in enumerate(steps)
    ]

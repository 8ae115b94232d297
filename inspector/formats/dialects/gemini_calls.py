"""Finds the call that a Gemini result answers. Either of the two may lack an id."""

from collections import defaultdict, deque

from inspector.model.part import Part, Presence


class OpenCalls:
    """Those of the latest response. A call without an id has its name for one."""

    def __init__(self) -> None:
        self.answered: set[int] = set()
        self._response: int | None = None
        self._queues: defaultdict[tuple[Presence, str, str], deque[Part]] = defaultdict(deque)

    def add(self, call: Part, call_id: str, name: str) -> None:
        if call.response != self._response:
            self._response = call.response
            self._queues.clear()
        self._queues[call.presence, "id", call_id].append(call)
        self._queues[call.presence, "name", name].append(call)

    def first(self, presence: Presence, call_id: str, name: str) -> Part | None:
        for by, key in (("id", call_id), ("id", name)) if call_id else (("name", name),):
            queue = self._queues[presence, by, key]
            while queue and queue[0].index in self.answered:
                queue.popleft()
            if queue:
                return queue[0]
        return None

"""The context of a replayed agent: it grows, is pruned, and grows on, all without a file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from msgspec import structs

from inspector.model.overlay import Insertion, is_note
from inspector.model.part import Kind, Part, Presence, Purpose
from inspector.model.session import Session
from inspector.pruning.plan import Plan
from inspector.tokens.weights import Weights


def conversation_of(session: Session) -> list[Part]:
    """All that led to the present context, as if the agent had never compacted.

    What a compaction wrote is left out: its summary, and the texts that it repeated.
    """
    parts = (p for p in session.parts if p.presence in (Presence.LIVE, Presence.COMPACTED))
    boundaries = {compaction.before for compaction in session.compactions}
    conversation: list[Part] = []
    said: set[str] = set()
    is_restating, last_index = False, -1
    for part in parts:
        if conversation and not boundaries.isdisjoint(range(last_index + 1, part.index + 1)):
            is_restating = True
        last_index = part.index
        is_restating = is_restating and part.response is None
        if is_restating and part.call is None and (part.kind is Kind.SUMMARY or part.text in said):
            continue
        said.add(part.text)
        conversation.append(part if part.live else structs.replace(part, presence=Presence.LIVE))
    return conversation


class RollingContext:
    """Its parts keep the indices that they have in the recorded session."""

    def __init__(self, recorded: Weights) -> None:
        self._recorded = recorded
        self._parts: list[Part] = []
        self.tokens = 0

    def add(self, parts: Iterable[Part]) -> None:
        for part in parts:
            self._parts.append(part)
            self.tokens += self._recorded.price(part)

    def weighed(self, overhead: int) -> Weights:
        positions = {part.index: position for position, part in enumerate(self._parts)}
        parts = tuple(
            structs.replace(
                part, index=position, call=None if part.call is None else positions.get(part.call)
            )
            for position, part in enumerate(self._parts)
        )
        session = replace(
            self._recorded.session, parts=parts, usage=(), history_usage=(), compactions=()
        )
        return replace(self._recorded, session=session, known_overhead=overhead)

    def prune(self, plan: Plan) -> None:
        """For a plan of `weighed`, made since the last `add`."""
        kept = list(self._kept(plan))
        self._parts, self.tokens = [], 0
        self.add(kept)

    def _kept(self, plan: Plan) -> Iterator[Part]:
        for numbered in plan.in_order():
            if isinstance(numbered, Insertion):
                yield _inserted(numbered.text)
                continue
            part = self._parts[numbered.index]
            text = plan.text_of(numbered)
            if text == part.text:
                yield part
            elif text is not None:
                kind = part.kind
                if part.media:
                    kind = Kind.INJECTED if part.call is None else Kind.TOOL_RESULT
                yield structs.replace(part, text=text, kind=kind, media=None)


def _inserted(text: str) -> Part:
    if is_note(text):
        return Part(-1, "note.0", Kind.SUMMARY, "user", text)
    return Part(-1, "trail.0", Kind.INJECTED, "user", text, purpose=Purpose.TRAIL)

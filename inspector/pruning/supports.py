"""The parts that may be shortened but not dropped, because another part's place depends on them.

A system message in mid-conversation lies between the user's side and a response, and a late result
follows a response.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import structs

from inspector.model.overlay import DROP, Overlay
from inspector.model.part import Kind, Part, Placement, Purpose
from inspector.model.session import Session
from inspector.pruning.stages.stage import Draft, Suggestion
from inspector.pruning.text.cache import per_session


class _Support(NamedTuple):
    leaning: int
    """The part whose place depends on it."""
    line_will_do: bool = False
    """A trail line in its stead serves as well."""


def sparing_supports(draft: Draft, suggestion: Suggestion, *, leaves_trail: bool) -> Suggestion:
    """A stage's suggestion without the drops that would leave another part out of place."""
    if spared := needed_supports(draft, suggestion.overlay, leaves_trail=leaves_trail):
        overlay = {i: change for i, change in suggestion.overlay.items() if i not in spared}
        return structs.replace(suggestion, overlay=overlay)
    return suggestion


def needed_supports(draft: Draft, changes: Overlay, *, leaves_trail: bool) -> set[int]:
    """The parts that these changes drop although a part that stays depends on them."""
    if not (supports := _supports(draft.session)):
        return set()
    return {
        index
        for index, change in changes.items()
        for leaning, line_will_do in supports.get(index, ())
        if change == DROP
        and not (line_will_do and leaves_trail)
        and leaning not in draft.dropped
        and changes.get(leaning) != DROP
    }


@per_session
def _supports(session: Session) -> dict[int, list[_Support]]:
    supports: dict[int, list[_Support]] = {}
    for part, support in _leanings(session):
        for member in session.pair_of(part):
            supports.setdefault(member.index, []).append(support)
    return supports


def _leanings(session: Session) -> Iterator[tuple[Part, _Support]]:
    if not any(part.placement for part in session.live):
        return
    previous: Part | None = None
    written: Part | None = None
    system: Part | None = None
    for part in session.live:
        if part.placement is Placement.AHEAD_OF_RESPONSE:
            if previous and not system:
                is_told = previous.kind is Kind.USER or previous.purpose is Purpose.TRAIL
                yield previous, _Support(part.index, is_told or previous.call is not None)
            system = part
            continue
        if part.response is not None:
            written = part
            if system:
                yield _mainstay(session.response_of(part)), _Support(system.index)
        elif part.placement is Placement.LATE_RESULT and written:
            yield _mainstay(session.response_of(written)), _Support(part.index)
        previous, system = part, None


def _mainstay(response: Sequence[Part]) -> Part:
    """The part that keeps a response there at the least cost: a text, if it has one."""
    return min(response, key=lambda p: (p.kind is Kind.REASONING, p.kind is not Kind.ASSISTANT))

"""Widens a suggestion to all that has to go with it for the copy to stay valid."""

from bisect import bisect_left

from msgspec import structs

from inspector.model.layers import Layer
from inspector.model.open_work import closed_work_in
from inspector.model.overlay import DROP, Change, Overlay
from inspector.model.part import Kind, Part
from inspector.model.session import Session
from inspector.pruning.stages.stage import Draft, Suggestion
from inspector.pruning.text.cache import per_session

_THOUGHTS = frozenset({Kind.REASONING})
_OUTCOMES = frozenset(Kind) - _THOUGHTS


def with_ended_work(draft: Draft, suggestion: Suggestion) -> Suggestion | None:
    """Adds to a suggestion the beginnings of the work whose end it drops.

    Finished work must not look open again, so what shows its end goes with what began it. None when
    that cannot be, since the end is only being shortened or the beginning must stay.
    """
    session, overlay = draft.session, dict(suggestion.overlay)
    beginnings = _beginnings(session)
    waiting = list(overlay)
    passed: set[int] = set()
    while waiting:
        index = waiting.pop()
        for begun in beginnings.get(session.parts[index].lead, ()):
            if begun in draft.dropped and begun in draft.held and begun not in passed:
                # The user took it out, and left what it had ended in turn.
                passed.add(begun)
                waiting.append(begun)
            elif begun not in draft.dropped and begun not in overlay:
                if overlay.get(index, DROP) != DROP or session.layers[begun] is not Layer.EVIDENCE:
                    return None
                overlay[begun] = DROP
                waiting.append(begun)
    return structs.replace(suggestion, overlay=overlay)


@per_session
def _beginnings(session: Session) -> dict[int, list[int]]:
    """By the call or text that ends some work, the calls and texts that began it."""
    beginnings: dict[int, list[int]] = {}
    for ending, holders in closed_work_in(session.live):
        others = (part.lead for part in holders if part.lead != ending.lead)
        beginnings.setdefault(ending.lead, []).extend(others)
    return beginnings


def widened(draft: Draft, suggestion: Suggestion) -> dict[int, Change]:
    """A suggestion's changes, with all that must go along.

    A drop takes the rest of its pair, reasoning that would lead to nothing, and the calls that are
    refused without that reasoning.
    """
    changes = _with_pairs_and_reasoning(draft, suggestion.overlay)
    bound = draft.session.bound_to_reasoning
    while bound and (
        bereft := {
            call: DROP
            for index in changes
            for call in bound.get(index, ())
            if changes.get(call) != DROP and call not in draft.dropped
        }
    ):
        changes = _with_pairs_and_reasoning(draft, changes | bereft)
    return changes


@per_session
def _has_ties(session: Session) -> bool:
    return any(part.tied_to_next for part in session.live)


def _with_pairs_and_reasoning(draft: Draft, overlay: Overlay) -> dict[int, Change]:
    session, changes = draft.session, dict(overlay)
    written: list[Part] = []
    for index, change in overlay.items():
        if change == DROP:
            for part in session.pair_of(session.parts[index]):
                changes[part.index] = DROP
                if part.response is not None:
                    written.append(part)
    for part in {part.response: part for part in written}.values():
        thoughts = [thought.index for thought in draft.left_beside(part, _THOUGHTS)]
        if thoughts and all(
            changes.get(p.index) == DROP for p in draft.left_beside(part, _OUTCOMES)
        ):
            changes.update(dict.fromkeys(thoughts, DROP))
    for part in written if _has_ties(session) else ():
        if part.kind is not Kind.REASONING:
            response = session.response_of(part)
            position = bisect_left(response, part.index, key=lambda member: member.index)
            while position and response[position - 1].tied_to_next:
                position -= 1
                changes[response[position].index] = DROP
    return {index: change for index, change in changes.items() if index not in draft.dropped}

"""Keeps, reduces or drops whole turns in the choices, and tells what such an edit left in place."""

from collections import Counter
from collections.abc import Iterator, Sequence

from inspector.analysis.turns import OutlinedTurn, TurnState, turn_outline, turn_states
from inspector.engine.attempts import with_edit
from inspector.model.layers import Layer
from inspector.model.part import Kind, Part
from inspector.model.session import Session
from inspector.pruning.cascade import Cascade
from inspector.pruning.choices.edits import DELETIONS, Edit, EditKind, part_at, place_of
from inspector.pruning.choices.protection import Lock
from inspector.pruning.session_choices import Choices
from inspector.pruning.turn_cuts import LAYERS_TAKEN, answered_prompts

_LOCK_NOUNS = {
    Lock.OPENING: "the protected opening",
    Lock.RECENT: "the protected recent responses",
    Lock.PINNED: "what you pinned",
    Lock.VETO: "what you kept",
    Lock.OPEN_WORK: "open work",
    Lock.AGENT_STATE: "what the agent would add again",
}
_LAYER_NOUNS = {Layer.OPEN_WORK: "open work", Layer.INSTRUCTIONS: "skills and rules"}


def with_turn_edit(
    cascade: Cascade, choices: Choices, turns: Sequence[OutlinedTurn], kind: EditKind
) -> Choices:
    """Decides about the turns afresh. `kind` is KEEP, REDUCE or DROP_TURN.

    What the user deleted or rewrote stays so, and so does a message that was kept by itself.
    Pinned and protected parts get the edit too, which takes effect if they cease to be.
    """
    session = cascade.weights.session
    asked = {p.index: p for turn in turns for p in turn.parts if p.index < cascade.outline.end}
    states = zip(turn_outline(session).turns, turn_states(session, choices), strict=True)
    kept_whole = {p.index for turn, state in states if state is TurnState.KEPT for p in turn.parts}
    edits = []
    for edit in choices.edits:
        part = part_at(session, edit.anchor)
        if part is None or part.index not in asked:
            edits.append(edit)
        elif edit.kind in DELETIONS or (
            edit.kind is EditKind.KEEP and part.index not in kept_whole
        ):
            edits.append(edit)
            # A deleted call has taken its result along, or the other way round.
            for other in session.pair_of(part) if edit.kind is EditKind.DROP else (part,):
                asked.pop(other.index, None)
    parts = list(asked.values())
    choices = _unsummarised(session, choices.but(edits=tuple(edits)), parts)
    if kind is EditKind.KEEP:
        parts = with_edit(cascade, choices, parts, kind).done
    added = (Edit(kind=kind, anchor=place_of(session, part)) for part in parts)
    return choices.but(edits=(*edits, *added))


def _unsummarised(session: Session, choices: Choices, parts: Sequence[Part]) -> Choices:
    """Takes the parts out of their summaries. One that covers other turns too keeps its text."""
    indices = {part.index for part in parts}
    summaries = []
    for summary in choices.summaries:
        found = ((place, part_at(session, place)) for place in summary.anchors)
        if rest := tuple(place for place, part in found if not part or part.index not in indices):
            summaries.append(summary.model_copy(update={"anchors": rest}))
    return choices.but(summaries=tuple(summaries))


def parts_to_summarise(cascade: Cascade, turns: Sequence[OutlinedTurn]) -> list[Part]:
    """The turns' parts, less the prompt of any protected responses."""
    staying = set(answered_prompts(cascade.weights.session, cascade.locks))
    return [part for turn in turns for part in turn.parts if part.index not in staying]


def spared_parts(cascade: Cascade, turns: Sequence[OutlinedTurn], kind: EditKind) -> list[Part]:
    """The parts that the edit would have taken, if no lock held them."""
    layers = cascade.weights.session.layers
    return [
        part
        for turn in turns
        for part in turn.parts
        if cascade.locks.get(part.index) in _LOCK_NOUNS and layers[part.index] in LAYERS_TAKEN[kind]
    ]


def what_stays(cascade: Cascade, turns: Sequence[OutlinedTurn], kind: EditKind) -> dict[str, int]:
    """What stays of reduced or dropped turns against expectation, with its tokens, most first."""
    session, sizes = cascade.weights.session, Counter[str]()

    def named() -> Iterator[tuple[str, Part]]:
        for part in spared_parts(cascade, turns, kind):
            is_task = part is cascade.outline.task
            yield "the first prompt" if is_task else _LOCK_NOUNS[cascade.locks[part.index]], part
        for part in (part for turn in turns for part in turn.parts):
            noun = _LAYER_NOUNS.get(session.layers[part.index])
            if noun and part.kind not in (Kind.SYSTEM, Kind.SUMMARY):
                yield noun, part

    for noun, part in named():
        sizes[noun] += cascade.weights.tokens[part.index]
    return dict((+sizes).most_common())

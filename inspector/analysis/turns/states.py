"""What the user has decided about each turn."""

from enum import StrEnum

from inspector.analysis.turns.outline import OutlinedTurn, turn_outline
from inspector.model.part import Kind
from inspector.model.session import Session
from inspector.pruning.choices.edits import EditKind, part_at, parts_at
from inspector.pruning.session_choices import Choices
from inspector.pruning.user_cuts import end_of


class TurnState(StrEnum):
    """Each value is the word that the user reads."""

    UNDECIDED = ""
    KEPT = "kept"
    REDUCED = "reduced"
    SUMMARISED = "summarised"
    DROPPED = "dropped"
    CUT_OFF = "cut off"
    EDITED = "edited"
    """Only some of its messages are."""

    @property
    def is_cut(self) -> bool:
        """Whether the user has had the turn's work taken out."""
        return self not in (TurnState.UNDECIDED, TurnState.KEPT, TurnState.EDITED)


def turn_states(session: Session, choices: Choices) -> list[TurnState]:
    """Each turn's state, by its position in the outline."""
    kinds = {p.index: e.kind for e in choices.edits if (p := part_at(session, e.anchor))}
    summarised = {p.index for s in choices.summaries for p in parts_at(session, s.anchors)}
    end = end_of(session, choices)

    def state_of(turn: OutlinedTurn) -> TurnState:
        if turn.head.index >= end:
            return TurnState.CUT_OFF
        if not (kinds or summarised):
            return TurnState.UNDECIDED
        # Signed reasoning cannot always be kept, and does not count against the rest.
        indices = [part.index for part in turn.parts if part.kind is not Kind.REASONING]
        found = {kinds.get(index) for index in indices}
        in_summary = summarised.intersection(indices)
        if EditKind.DROP_TURN in found:
            return TurnState.DROPPED
        if EditKind.REDUCE in found:
            return TurnState.REDUCED
        if in_summary and (turn.head.index in in_summary or 2 * len(in_summary) >= len(indices)):
            return TurnState.SUMMARISED
        if EditKind.KEEP in found and found <= {EditKind.KEEP, EditKind.DROP, EditKind.REWRITE}:
            return TurnState.KEPT
        return TurnState.EDITED if in_summary or found - {None} else TurnState.UNDECIDED

    return [state_of(turn) for turn in turn_outline(session).turns]

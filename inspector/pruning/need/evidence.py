"""Ranks the evidence by how likely the agent is to need it again, and says why some is not."""

from collections.abc import Sequence
from functools import cached_property
from math import expm1, log
from weakref import WeakKeyDictionary

import numpy as np

from inspector.model.labels import counted
from inspector.model.layers import Layer
from inspector.model.part import Kind, Part, Purpose
from inspector.model.session import Session
from inspector.pruning.need.coefficients import Columns, expected_need
from inspector.pruning.need.signs import Signs, opens_piece, signs_of
from inspector.pruning.text.name_table import table_of
from inspector.tokens.weights import Scales, Weights

_SHARE_OF_EVIDENCE = 0.7
_MOSTLY_SHOWN_AGAIN = log(0.5)
_WHAT = {
    "error": "a failure",
    "report": "a report",
    "remark": "a remark between calls",
    "plan": "an outdated plan or list",
    "write": "an edit",
    "read": "a view of a file",
    "search": "a search",
    "command": "a command",
}


class Needs:
    """How much each piece of evidence is needed.

    A piece is a call with its result, a remark, or an injected text.
    """

    def __init__(self, weights: Weights, signs: Signs) -> None:
        session = weights.session
        self.pieces: list[int] = signs.pieces.tolist()
        pairs = (session.pair_of(session.parts[index]) for index in self.pieces)
        self.tokens = np.array([sum(weights.tokens[p.index] for p in pair) for pair in pairs])
        self.columns: Columns = {**signs.columns, "size": np.log(self.tokens + 20.0)}
        self._rows = {index: row for row, index in enumerate(self.pieces)}
        self._worths: list[float] = expected_need("evidence", self.columns).tolist()

    def worth(self, piece: Part) -> float:
        """A piece's expected need for each token."""
        return self._worths[self._rows[piece.index]]

    def why_little(self, piece: Part) -> str:
        """Says why a piece is little needed, such as "a search from 2 prompts ago"."""
        row, columns = self._rows[piece.index], self._plain_columns
        usual = "a call" if piece.tool else "a notice"
        what = next((what for sign, what in _WHAT.items() if columns[sign][row]), usual)
        if columns["replaced"][row]:
            return f"{what} from before its file was written anew"
        if columns["novelty"][row] < _MOSTLY_SHOWN_AGAIN:
            return f"{what}, most of which later calls show again"
        if prompts := round(expm1(columns["prompts since"][row])):
            return f"{what} from {counted(prompts, 'prompt')} ago"
        return f"{what} from {counted(round(expm1(columns['age'][row])), 'call')} ago"

    @cached_property
    def _plain_columns(self) -> dict[str, memoryview]:
        """The columns as Python's floats, which are far quicker than numpy's one at a time."""
        return {sign: column.data for sign, column in self.columns.items()}


_signs: WeakKeyDictionary[Session, tuple[int, Signs]] = WeakKeyDictionary()
_needs: WeakKeyDictionary[Weights, tuple[int, Needs]] = WeakKeyDictionary()


def remembered_signs(scales: Scales, session: Session, end: int) -> Signs:
    known = _signs.get(session)
    if known is None or known[0] != end:
        known = _signs[session] = end, signs_of(session, table_of(scales), end)
    return known[1]


def needs_of(weights: Weights, end: int) -> Needs:
    """Ranks the evidence of the session as it stands ahead of `end`."""
    known = _needs.get(weights)
    if known is None or known[0] != end:
        signs = remembered_signs(weights.scales, weights.session, end)
        known = _needs[weights] = end, Needs(weights, signs)
    return known[1]


def forget_needs(weights: Weights) -> None:
    _signs.pop(weights.session, None)
    _needs.pop(weights, None)


def working_set(weights: Weights, middle: Sequence[Part], end: int) -> set[int]:
    """The parts of the evidence that is needed most, which the cascade comes to last."""
    session, needs = weights.session, needs_of(weights, end)
    evidence = [p for p in middle if p.index < end and session.layers[p.index] is Layer.EVIDENCE]
    weighty = (part for part in evidence if part.kind is not Kind.REASONING)
    room = sum(weights.tokens[part.index] for part in weighty) * _SHARE_OF_EVIDENCE
    members: set[int] = set()
    for piece in sorted(filter(is_ranked, evidence), key=needs.worth, reverse=True):
        if room <= 0:
            break
        pair = [part.index for part in session.pair_of(piece)]
        members.update(pair)
        room -= sum(weights.tokens[index] for index in pair)
    return members


def is_ranked(part: Part) -> bool:
    """Whether it opens a piece that may belong to the working set. A notice never does."""
    is_notice = part.kind is Kind.INJECTED and part.purpose is not Purpose.REPORT
    return opens_piece(part) and not is_notice

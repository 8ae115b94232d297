"""Numbers and titles the turns, and sizes them before and after a plan."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct

from inspector.formats.kit.intent.authorship import typed_words
from inspector.model.conversation import Turn
from inspector.model.labels import plain_title
from inspector.model.part import Kind, Part, Purpose
from inspector.model.session import Session
from inspector.pruning.cascade import Counts
from inspector.pruning.plan import Plan
from inspector.pruning.text.cache import per_session

_TITLE_CHARS = 160


class OutlinedTurn(Struct, frozen=True):
    number: int
    """From 1. What comes ahead of the first prompt is 0."""
    title: str
    """The start of the prompt, on one line."""
    span: range
    """The indices of its parts, with any history that lies among them."""
    parts: tuple[Part, ...]
    """Its live parts."""
    prompts: tuple[Part, ...]

    @property
    def head(self) -> Part:
        """The part to go to."""
        return (self.prompts or self.parts)[0]

    @property
    def label(self) -> str:
        return f"{self.number} {self.title}" if self.number else self.title


class TurnOutline:
    """The turns in order. Their spans follow each other, and cover every part of the session."""

    def __init__(self, session: Session) -> None:
        starts = sorted({0, *(_start_of(turn) for turn in session.turns if turn.prompts)})
        first_live = session.live[0].index if session.live else len(session.parts)
        # History ahead of the first live part is no turn of its own.
        starts = [0, *(start for start in starts if start > first_live)] if session.live else []
        turns: list[OutlinedTurn] = []
        for start, stop in pairwise((*starts, len(session.parts))):
            parts = tuple(part for part in session.parts[start:stop] if part.live)
            prompts = tuple(part for part in parts if part.kind is Kind.USER)
            number = turns[-1].number + 1 if turns else int(bool(prompts))
            title = _title_of(prompts) if prompts else _opening_title(parts)
            turns.append(OutlinedTurn(number, title, range(start, stop), parts, prompts))
        self.turns = tuple(turns)
        self._starts, self._fixed = starts, list(session.preamble)

    def position_of(self, index: int) -> int:
        """Where in `turns` the turn lies that holds the part with this index."""
        return bisect_right(self._starts, index) - 1

    def turns_holding(self, indices: Iterable[int]) -> list[OutlinedTurn]:
        return [self.turns[at] for at in sorted(set(map(self.position_of, indices)))]

    def tokens_before(self, plan: Plan) -> Counts:
        """Each turn's size in the source, by position."""
        return self.sums(plan.cascade.original_tokens)

    def tokens_after(self, plan: Plan) -> Counts:
        """Each turn's size in the copy, by position, with its trail lines and without the note."""
        return self.sums(plan.tokens_in_place)

    def sums(self, by_part: Counts) -> Counts:
        """Adds up by turn. The fixed overhead counts for no turn, wherever its parts lie."""
        own = by_part.copy()
        own[self._fixed] = 0
        return np.add.reduceat(own, self._starts) if self.turns else own[:0]


@per_session
def turn_outline(session: Session) -> TurnOutline:
    return TurnOutline(session)


def named_turns(turns: Sequence[OutlinedTurn]) -> str:
    """Names turns by their numbers, or by their count if they do not follow each other."""
    first, last = turns[0].number, turns[-1].number
    if len(turns) == 1:
        return f"turn {first}" if first else "the opening"
    return f"turns {first}–{last}" if last - first < len(turns) else f"{len(turns):,} turns"


def _start_of(turn: Turn) -> int:
    """The index of the prompt, or of what was sent with it and stands ahead of it.

    Other text ahead of a prompt, such as a report or an interruption, closes the turn before.
    """
    at = turn.parts.index(turn.prompts[0])
    if any(part.response is not None for part in turn.parts[:at]):
        # It was typed among a response's results, which no turn may divide.
        return turn.parts[0].index
    while at and _comes_with_prompt(turn.parts[at - 1]):
        at -= 1
    return turn.parts[at].index


def _comes_with_prompt(part: Part) -> bool:
    return part.purpose is Purpose.ATTACHMENT or (part.kind is Kind.MEDIA and not part.purpose)


def _opening_title(parts: Sequence[Part]) -> str:
    is_continued = any(part.kind is Kind.SUMMARY for part in parts)
    return "Continued from a summary" if is_continued else "Before the first prompt"


def _title_of(prompts: Sequence[Part]) -> str:
    """A command such as `/model` names the turn only if nothing else was typed."""
    texts = (typed_words(part.text) or part.text for part in prompts)
    titles = [title for text in texts if (title := plain_title(text, _TITLE_CHARS))]
    typed = (title for title in titles if not title.startswith("/"))
    return next(typed, titles[-1] if titles else "A prompt without text")

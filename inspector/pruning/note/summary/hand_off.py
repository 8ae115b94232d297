"""A summary that needs no model. It quotes and lists, so it can invent nothing."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from math import inf

from inspector.model.part import Part
from inspector.model.session import Session
from inspector.pruning.note.entries import NoteEntry, entry_line
from inspector.pruning.note.findings import Topic, findings_of
from inspector.pruning.note.summary.dialogue import dialogue_of
from inspector.pruning.note.summary.facts import Fact, Lead, Stretch
from inspector.pruning.note.summary.quotations import QuotedRange, excerpt_of
from inspector.pruning.note.summary.room import Room, fitted, told_apart
from inspector.pruning.note.summary.state import other_calls, state_of
from inspector.tokens.weights import Weights

_MOST_RULES_QUOTED = 20


def summary_facts(
    weights: Weights,
    stretch: Stretch,
    room: Room,
    stand_ins: Mapping[int, NoteEntry],
    carried: Iterable[NoteEntry] = (),
) -> list[Fact]:
    """What is told, in order. The user's words are whole, but for those that have a stand-in."""
    facts = (
        fact._replace(entry=stand_ins.get(fact.at, fact.entry)) if fact.lead is Lead.USER else fact
        for fact in chain(dialogue_of(stretch), state_of(stretch))
    )
    return list(told_apart(fitted(weights, facts, room), carried))


def quoted_summary(weights: Weights, span: Sequence[Part], most_tokens: int) -> str:
    """Summarises a span as one text that a person can edit.

    It is stored with the choices, so it names no next step.
    """
    stretch = _range(weights.session, span)
    facts = [*dialogue_of(stretch), *(f for f in state_of(stretch) if f.lead is not Lead.RULE)]
    facts += other_calls(stretch, told={fact.at for fact in facts})
    return _as_text(fact.entry for fact in fitted(weights, facts, Room(most_tokens, inf)))


def quoted_prompts(session: Session, span: Sequence[Part]) -> str:
    """The user's side, with what their short replies lean on."""
    facts = sorted(dialogue_of(_range(session, span)), key=lambda f: (f.at, f.lead is Lead.USER))
    return _as_text(
        fact.shorter or fact.entry
        for fact in facts
        if fact.lead is Lead.USER or (fact.is_needed and fact.shorter)
    )


def shortened_prompt(weights: Weights, part: Part, most_tokens: int, *, prose_first: bool) -> str:
    rules = [
        QuotedRange(finding.passage.start, finding.passage.end)
        for finding in findings_of(weights.session)
        if finding.topic is Topic.RULE and finding.passage.part is part
    ]
    chars = len(part.text) * most_tokens // max(1, weights.tokens[part.index])
    return excerpt_of(part.text, chars, rules[:_MOST_RULES_QUOTED], prose_first=prose_first).strip()


def _range(session: Session, span: Sequence[Part]) -> Stretch:
    indices = frozenset(part.index for part in span)
    return Stretch(session, indices, end=max(indices, default=-1) + 1)


def _as_text(entries: Iterable[NoteEntry]) -> str:
    return "".join(map(entry_line, entries)).rstrip()

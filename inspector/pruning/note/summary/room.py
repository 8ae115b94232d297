"""Chooses the facts that a summary has room for, and the form in which it tells each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from inspector.pruning.note.entries import NoteEntry, Section, entry_line
from inspector.pruning.note.summary.facts import Fact, Lead, quotation_in
from inspector.tokens.weights import Weights

_ALWAYS = (Lead.USER, Lead.IN_PLACE, Lead.LEFT_OUT)
_ANSWERS = (Lead.ANSWER, Lead.ASKED)
_DOCUMENTS = (Lead.EARLIER, Lead.ATTACHED, Lead.REPORT)
_SERVED = (
    (Lead.UNANSWERED, 2, 0.3),
    (Lead.FAILED, 4, 0.2),
    (Lead.CHECKED, 4, 0.2),
    (Lead.CHANGED, 8, 0.3),
    (Lead.COMMITTED, 10, 0.15),
    (Lead.LOADED, 6, 0.15),
    (Lead.RULE, 12, 0.2),
    (Lead.RAN, 5, 0.1),
    (Lead.STEPS, 1, 0.3),
    (Lead.PLAN, 2, 0.3),
    (Lead.EARLIER, 1, 0.8),
    (Lead.ANSWER, 2, 1.0),
    (Lead.ATTACHED, 6, 0.5),
    (Lead.REMARKED, 5, 0.3),
    (Lead.REPORT, 4, 0.4),
    (Lead.DECIDED, 4, 0.15),
    (Lead.ASKED, 2, 0.3),
    (Lead.CALLED, 15, 0.3),
)
"""By importance: how many of the newest of each may be told, in what share of the room."""
_MOST_EXTRAS = 6
_LEAST_SHARE_TOKENS = 60
_MOST_CHARS_PER_TOKEN = 12


class Room(NamedTuple):
    """The tokens that a summary may take. The user's side needs none, since it is always told."""

    tokens: int
    """For quotations and the state of the work. The names of answers have half as much again."""
    question_tokens: float
    """For what the user's short replies lean on."""


def fitted(weights: Weights, facts: Iterable[Fact], limits: Room) -> list[Fact]:
    """The facts that are told, in order, each with the form that fits as its entry."""
    most_tokens, question_tokens = limits
    # A question comes directly ahead of the reply with which it enters.
    ordered = sorted(
        facts, key=lambda fact: (fact.at, fact.lead is Lead.USER, fact.lead in _ANSWERS)
    )
    choice = _Choice(weights, ordered)
    answers = choice.newest(*_ANSWERS)
    choice.take((n for n in answers if ordered[n].is_needed), question_tokens, "shorter")
    room: float = most_tokens
    for lead, most, share in _SERVED:
        allowed = min(room, max(most_tokens * share, _LEAST_SHARE_TOKENS))
        room -= choice.take(choice.newest(lead)[:most], allowed, "entry", "shorter")
    room -= choice.take(answers, room, "entry")
    room -= choice.take(choice.newest(*_DOCUMENTS)[:_MOST_EXTRAS], room, "entry")
    # Among the remarks of a long run, the findings are the long ones.
    remarks = sorted(choice.newest(Lead.REMARKED), key=lambda n: -_chars(ordered[n].entry))
    choice.take(remarks[:_MOST_EXTRAS], room, "entry")
    choice.name(answers, most_tokens / 2)
    return list(_without_echoes(choice.told()))


def told_apart(facts: Iterable[Fact], earlier: Iterable[NoteEntry] = ()) -> Iterator[Fact]:
    """Makes equal facts differ in their wording.

    A note holds each entry once, which would turn "tabs, spaces, tabs" into "tabs, spaces".
    """
    taken = set(earlier)
    times: Counter[NoteEntry] = Counter()
    for fact in facts:
        entry, rest = fact.entry, fact.entry.text.removeprefix(fact.lead)
        while entry in taken and fact.lead in (Lead.USER, Lead.IN_PLACE, *_ANSWERS):
            times[fact.entry] += 1
            entry = entry._replace(text=f"{fact.lead} (repeat {times[fact.entry]}){rest}")
        taken.add(entry)
        yield fact._replace(entry=entry)


class _Choice:
    """The facts chosen so far, and their forms. Facts are known by their places in the list."""

    def __init__(self, weights: Weights, facts: list[Fact]) -> None:
        self._weights, self._facts = weights, facts
        self._forms = {n: fact.entry for n, fact in enumerate(facts) if fact.lead in _ALWAYS}

    def newest(self, *leads: Lead) -> list[int]:
        return [n for n in reversed(range(len(self._facts))) if self._facts[n].lead in leads]

    def take(self, places: Iterable[int], room: float, *forms: str) -> int:
        """Gives each the first of these forms that fits, and returns the tokens spent."""
        spent = 0
        for place in places:
            paid = self._cost(self._forms[place]) if place in self._forms else 0
            left = room - spent + paid
            entries = (getattr(self._facts[place], form) for form in forms)
            if entry := next((e for e in entries if e and self._fits(e, left)), None):
                self._forms[place] = entry
                spent += self._cost(entry) - paid
        return spent

    def name(self, answers: Sequence[int], room: float) -> None:
        """Names the answers that are not quoted, newest first, as far as the room goes.

        No answer is quoted from before that, or a reply would seem to belong to the wrong one.
        """
        for count, place in enumerate(answers):
            if place not in self._forms:
                room -= self.take([place], room, "name")
            if place not in self._forms:
                for older in answers[count:]:
                    if not self._facts[older].is_needed:
                        self._forms.pop(older, None)
                first = next(n for n in reversed(answers) if n not in self._forms)
                self._facts[first] = self._facts[first]._replace(lead=Lead.LEFT_OUT)
                self._forms[first] = NoteEntry(Section.SUMMARY, Lead.LEFT_OUT)
                return

    def told(self) -> Iterator[Fact]:
        return (self._facts[n]._replace(entry=self._forms[n]) for n in sorted(self._forms))

    def _fits(self, entry: NoteEntry, room: float) -> bool:
        return _chars(entry) <= room * _MOST_CHARS_PER_TOKEN and self._cost(entry) <= room

    def _cost(self, entry: NoteEntry) -> int:
        return self._weights.scaled(self._weights.scales.count(entry_line(entry)))


def _chars(entry: NoteEntry) -> int:
    return len(entry.text) + len(entry.quote or "")


def _without_echoes(facts: Iterable[Fact]) -> Iterator[Fact]:
    """Leaves out a decision that another quotation of the same part holds."""
    for _, group in groupby(facts, key=lambda fact: fact.at):
        told = list(group)
        quoted = [quotation_in(fact.entry) for fact in told if fact.lead is not Lead.DECIDED]
        for fact in told:
            decision = quotation_in(fact.entry).strip() if fact.lead is Lead.DECIDED else None
            if not (decision and any(decision in text for text in quoted)):
                yield fact

"""A summary that needs no model. It quotes and lists, so it can invent nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from inspector.model.part import Kind, Part
from inspector.model.session import Session
from inspector.pruning.findings import Topic, findings_of
from inspector.pruning.note import Entry, Section, entry_line, parse_note
from inspector.pruning.summary_facts import Fact, Lead, facts_of, failure_lead, state_in
from inspector.pruning.summary_quoting import both_ends, quoting
from inspector.tokens.weights import Weights

_FIRST_SERVED = {
    Lead.STATE: 1,
    Lead.STEPS: 1,
    Lead.CHANGED: 25,
    Lead.FAILED: 4,
    Lead.EARLIER: 1,
    Lead.PLAN: 1,
    Lead.ASKED: 6,
    Lead.DECIDED: 6,
    Lead.CONCLUDED: 8,
    Lead.READ: 12,
    Lead.RAN: 4,
    Lead.REMARKED: 12,
}
"""By importance, how many of the newest of each get their turn before any gets more."""
_NO_SECOND_TURN = (Lead.STATE, Lead.STEPS, Lead.RAN, Lead.REMARKED)
_FILE_LEADS = (Lead.CHANGED, Lead.READ)
_REPLY_LEADS = (Lead.CONCLUDED, Lead.REMARKED)
_PASSAGE_LEADS = (Lead.DECIDED, Lead.ASKED)
_LONGEST_FIRST = sorted(Lead, key=len, reverse=True)
_MOST_RULES_QUOTED = 20


def summary_entries(
    weights: Weights, span: Sequence[Part], most_tokens: int, stand_ins: dict[int, Entry]
) -> dict[int, list[Entry]]:
    """The entries in order, by the index of the part that each tells of.

    The user's words do not count towards `most_tokens`. They are quoted whole, but for the parts
    that have a stand-in.
    """
    session, indices = weights.session, {part.index for part in span}
    facts = [fact for fact in facts_of(session) if fact.part.index in indices]
    prompts = [
        fact._replace(entry=stand_ins.get(fact.part.index, fact.entry))
        for fact in facts
        if fact.lead is Lead.USER
    ]
    confirmed = {fact.subject for fact in prompts if fact.subject}
    others = _with_state(
        _newest(f for f in facts if f.lead is not Lead.USER and f.subject not in confirmed)
    )
    fitting = _fitting(weights, [(fact.lead, fact.entry) for fact in others], most_tokens)
    told = [*_told_apart(session, prompts), *(fact for fact in others if fact.entry in fitting)]
    told.sort(key=lambda fact: (fact.part.index, fact.lead is Lead.ASKED))
    entries: dict[int, list[Entry]] = {}
    for fact in _with_files_joined(_without_echoes(told)):
        entries.setdefault(fact.part.index, []).append(fact.entry)
    return entries


def quoted_summary(weights: Weights, span: Sequence[Part], most_tokens: int) -> str:
    """As one text that a person can edit."""
    entries = summary_entries(weights, span, most_tokens, stand_ins={})
    return "".join(entry_line(entry) for told in entries.values() for entry in told).rstrip()


def quoted_prompts(session: Session, span: Sequence[Part]) -> str:
    indices = {part.index for part in span}
    prompts = (f for f in facts_of(session) if f.lead is Lead.USER and f.part.index in indices)
    return "".join(entry_line(fact.entry) for fact in prompts).rstrip()


def shortened_prompt(weights: Weights, part: Part, most_tokens: int, lead: str) -> Entry:
    """Both ends, and the rules that stand between them."""
    rules = [
        finding.passage.text
        for finding in findings_of(weights.session)
        if finding.topic is Topic.RULE and finding.passage.part is part
    ]
    chars = len(part.text) * most_tokens // max(1, weights.tokens[part.index])
    return quoting(lead, both_ends(part.text, chars, rules[:_MOST_RULES_QUOTED]))


def carried_over(weights: Weights, earlier: Sequence[Entry], most_tokens: int) -> list[Entry]:
    """An earlier note's entries, with its summary thinned so that it cannot grow without end.

    The user's words and the user's own summaries always stay. So does any other section.
    """
    session = weights.session
    outputs = (part for part in session.live if part.kind in (Kind.TOOL_RESULT, Kind.ERROR))
    leads = {entry: lead for entry in earlier if (lead := _lead_of(entry))}
    has_failures = Lead.FAILED in leads.values()
    run_again = tuple({failure_lead(session, part) for part in outputs}) if has_failures else ()
    current = [
        (lead, entry) for entry, lead in leads.items() if not entry.text.startswith(run_again)
    ]
    fitting = _fitting(weights, current, most_tokens)
    return [entry for entry in earlier if entry in fitting or entry not in leads]


def _lead_of(entry: Entry) -> Lead | None:
    """None for an entry that may not be thinned out."""
    if entry.section is not Section.SUMMARY or entry.text.startswith(Lead.USER):
        return None
    return next((lead for lead in _LONGEST_FIRST if entry.text.startswith(lead)), None)


def _position(fact: Fact) -> int:
    return fact.part.index


def _newest(facts: Iterable[Fact]) -> list[Fact]:
    newest = {(fact.lead, fact.subject): fact for fact in facts}
    # That a file was changed says that it was seen.
    kept = (
        fact
        for fact in newest.values()
        if fact.lead is not Lead.READ or (Lead.CHANGED, fact.subject) not in newest
    )
    return sorted(kept, key=_position)


def _with_state(facts: list[Fact]) -> list[Fact]:
    """The last reply that ends a turn is offered at length too."""
    replies = [fact.part for fact in facts if fact.lead is Lead.CONCLUDED]
    return [*facts, *map(state_in, replies[-1:])]


def _fitting(weights: Weights, entries: Sequence[tuple[Lead, Entry]], room: int) -> set[Entry]:
    """Of entries that are given oldest first."""
    by_lead: dict[Lead, list[Entry]] = {lead: [] for lead in _FIRST_SERVED}
    for lead, entry in reversed(entries):
        by_lead[lead].append(entry)
    queue = [entry for lead, most in _FIRST_SERVED.items() for entry in by_lead[lead][:most]]
    for lead, most in _FIRST_SERVED.items():
        queue += [] if lead in _NO_SECOND_TURN else by_lead[lead][most:]
    weights.scales.count_ahead(map(entry_line, queue))
    fitting = set()
    for entry in queue:
        cost = weights.scaled(weights.scales.count(entry_line(entry)))
        if cost <= room:
            fitting.add(entry)
            room -= cost
    return fitting


def _told_apart(session: Session, prompts: list[Fact]) -> Iterator[Fact]:
    """A note holds each entry once, which would turn "tabs, spaces, tabs" into "tabs, spaces"."""
    taken = set(parse_note(session.note.text)) if session.note and prompts else set()
    times: Counter[Entry] = Counter()
    for fact in prompts:
        entry, rest = fact.entry, fact.entry.text.removeprefix(Lead.USER)
        while entry in taken:
            times[fact.entry] += 1
            entry = entry._replace(text=f"{Lead.USER} (repeat {times[fact.entry]}){rest}")
        taken.add(entry)
        yield fact._replace(entry=entry)


def _without_echoes(facts: list[Fact]) -> Iterator[Fact]:
    """Leaves out what a longer quotation of the same part holds."""
    for _, group in groupby(facts, key=_position):
        told = list(group)
        has_state = any(fact.lead is Lead.STATE for fact in told)
        kept = [fact for fact in told if not (has_state and fact.lead in _REPLY_LEADS)]
        quoted = [fact.subject for fact in kept if fact.lead not in _PASSAGE_LEADS]
        for fact in kept:
            if fact.lead not in _PASSAGE_LEADS or not any(fact.subject in text for text in quoted):
                yield fact


def _with_files_joined(facts: Iterable[Fact]) -> Iterator[Fact]:
    """A list stands at its first file, so that no file's turn is cut before it is named."""
    for is_files, group in groupby(facts, key=lambda fact: fact.lead in _FILE_LEADS):
        run = list(group)
        if not is_files:
            yield from run
            continue
        for lead in dict.fromkeys(fact.lead for fact in run):
            alike = [fact for fact in run if fact.lead is lead]
            names = ", ".join(fact.entry.text.removeprefix(f"{lead} ") for fact in alike)
            yield alike[0]._replace(entry=Entry(Section.SUMMARY, f"{lead} {names}"))

"""Carries an earlier note's summary into a new note, without what the session has outdated."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from inspector.model.labels import describe
from inspector.model.part import OUTPUT_KINDS, Action, ToolUse, Work
from inspector.pruning.note.entries import NoteEntry, Section, entry_line
from inspector.pruning.note.open_errors import checks_of
from inspector.pruning.note.summary.dialogue import answer_fact
from inspector.pruning.note.summary.facts import (
    Fact,
    Lead,
    Stretch,
    code,
    command_in,
    is_prompt,
    quotation_in,
    ref_in,
)
from inspector.pruning.note.summary.room import Room, fitted, told_apart
from inspector.pruning.note.summary.state import files_changed_by, listing_files
from inspector.tokens.weights import Weights

_SECTIONS = (Section.SUMMARY, Section.RULES, Section.STATE, Section.OPEN)
_LONGEST_FIRST = sorted(Lead, key=len, reverse=True)
_LEAST_TOKENS = 1000
_OLDEST_LEFT_OUT = NoteEntry(Section.CUTS, "The oldest turns, which the summary no longer covers.")
_CODE = re.compile("`[^`]+`")


def carried_over(
    weights: Weights, earlier: Sequence[NoteEntry], most_tokens: int
) -> list[NoteEntry]:
    """An earlier note's entries, with its summary thinned so that it cannot grow without end.

    The user's words and the user's own summaries always stay. So does any other section.
    """
    summary = [entry for entry in earlier if entry.section in _SECTIONS]
    if not summary:
        return list(earlier)
    # In a small window the summary would otherwise crowd out the work.
    room = min(most_tokens, max(_LEAST_TOKENS, weights.total // 3))
    facts = fitted(weights, _current(_Since(weights), summary), Room(room, room))
    others = (entry for entry in earlier if entry.section not in _SECTIONS)
    return [*others, *(fact.entry for fact in told_apart(facts))]


def newest_within(weights: Weights, entries: list[NoteEntry], most_tokens: int) -> list[NoteEntry]:
    """Leaves out the oldest of a summary, the user's words included, until it fits.

    The user's rules are the last to go. The earlier note stays in the archive, if there is one.
    """
    summary = [entry for entry in entries if entry.section in (*_SECTIONS, Section.LONG)]
    by_worth = sorted(summary, key=lambda entry: entry.section is Section.RULES)[::-1]
    costs = accumulate(weights.scaled(weights.scales.count(entry_line(e))) for e in by_worth)
    over = {entry for entry, cost in zip(by_worth, costs, strict=True) if cost > most_tokens}
    kept = [entry for entry in entries if entry not in over]
    return list(dict.fromkeys((_OLDEST_LEFT_OUT, *kept))) if over else kept


class _Since:
    """What the session's own messages say, all of which the earlier summary leads up to."""

    def __init__(self, weights: Weights) -> None:
        session = weights.session
        stretch = Stretch(session, frozenset(), len(session.parts))
        results = [p for p in session.live if p.kind in OUTPUT_KINDS and not p.refused]
        tools = [result.tool for result in results if result.tool]
        self.changed = {name for result in results for name in files_changed_by(stretch, result)}
        self.checks = {sort for tool in tools for sort in checks_of(tool)}
        # Older versions named a command with its tool.
        self.calls = {stretch.call(tool) for tool in tools}
        self.calls |= {code(describe(result, session.working_folder)) for result in results}
        self.works = {step.work for part in session.live for step in part.steps}
        note_index = session.note.index if session.note else -1
        self.user_spoke = any(p.is_users_words and p.index > note_index for p in session.live)

    def outdates(self, lead: Lead, entry: NoteEntry) -> bool:
        call = found[0] if (found := _CODE.search(entry.text)) else ""
        if lead in (Lead.FAILED, Lead.CHECKED):
            sorts = checks_of(ToolUse("", "", Action.RUN, command_in(call)))
            is_run_again = call in self.calls or not self.checks.isdisjoint(sorts)
            return is_run_again or (lead is Lead.CHECKED and bool(self.changed))
        return (
            lead in (Lead.NEXT, Lead.IN_PLACE, Lead.READ)
            or (lead is Lead.LOADED and call in self.calls)
            or (lead is Lead.UNANSWERED and self.user_spoke)
            or (lead is Lead.STEPS and Work.TODO in self.works)
            or (lead is Lead.PLAN and Work.PLAN in self.works and bool(quotation_in(entry)))
        )


def _current(since: _Since, entries: Sequence[NoteEntry]) -> Iterator[Fact]:
    listed = set(since.changed)
    for at in reversed(range(len(entries))):
        entry = entries[at]
        # An entry without a lead is a summary of the user's own.
        lead = next((lead for lead in _LONGEST_FIRST if entry.text.startswith(lead)), Lead.USER)
        if lead is Lead.CHANGED:
            if names := [name for name in _CODE.findall(entry.text) if name not in listed]:
                listed.update(names)
                yield listing_files(at, names)
        elif lead in (Lead.ANSWER, Lead.ASKED, Lead.STATE):
            yield _answer(at, lead, entry, entries[at + 1] if at + 1 < len(entries) else None)
        elif not since.outdates(lead, entry):
            yield Fact(at, lead, entry)


def _answer(at: int, lead: Lead, entry: NoteEntry, following: NoteEntry | None) -> Fact:
    # Where the work stood then is only one more answer now.
    lead = Lead.ANSWER if lead is Lead.STATE else lead
    text = quotation_in(entry)
    if not text:
        return Fact(at, lead, entry, name=entry)
    reply = quotation_in(following) if following and is_prompt(following) else ""
    fact = answer_fact(at, f"{lead}{ref_in(entry)}", text, reply, lead)
    is_needed = fact.is_needed or lead is Lead.ASKED or following is None
    return fact._replace(
        shorter=fact.entry if lead is Lead.ASKED else fact.shorter, is_needed=is_needed
    )

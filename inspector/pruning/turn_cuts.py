"""Carries out what the user decides about whole turns: to reduce, drop or summarise them.

Unlike a deletion, this leaves a line in the trail and can be retrieved. It takes what it may, and
passes over whatever is pinned, protected or still in force.
"""

from collections.abc import Iterator, Mapping, Sequence, Set

from inspector.jsonfile.values import dumps
from inspector.model.labels import gist, one_line
from inspector.model.layers import Layer
from inspector.model.open_work import closed_work_in
from inspector.model.part import Kind, Part
from inspector.model.session import Session
from inspector.pruning.choices.edits import EditKind, parts_at
from inspector.pruning.choices.protection import Lock
from inspector.pruning.companions import widened
from inspector.pruning.note.entries import NoteEntry, Section
from inspector.pruning.session_choices import Choices
from inspector.pruning.stages.stage import Draft, Suggestion, dropping, summarising
from inspector.pruning.supports import needed_supports

LAYERS_TAKEN = {
    EditKind.REDUCE: frozenset({Layer.EVIDENCE}),
    EditKind.DROP_TURN: frozenset({Layer.EVIDENCE, Layer.USER, Layer.ANSWER}),
}
"""Open work and instructions bear on later turns too. An earlier trail line joins the new one."""
_WORDS = {
    EditKind.REDUCE: "you reduced its turn to prompt and answer",
    EditKind.DROP_TURN: "you dropped its turn",
}
_KEEP_PROMPTS = (EditKind.KEEP, EditKind.REDUCE)
_PROMPT_CHARS = 50


def suggestions(draft: Draft, choices: Choices, locks: Mapping[int, Lock]) -> Iterator[Suggestion]:
    """Drops that are complete and allowed. Each must be taken before the next is asked for."""
    session = draft.session
    for summary in choices.summaries:
        author = f", written by {one_line(summary.written_by, 60)}" if summary.written_by else ""
        span = parts_at(session, summary.anchors)
        heading = f"In place of some turns{_where(draft, choices, span)}{author}:"
        entries = [NoteEntry(Section.SUMMARY, heading, summary.text)]
        for group in _groups(draft, span):
            yield summarising(group, "replaced by your summary", entries)
            entries = []
    kinds = {
        part.index: kind
        for kind, layers in LAYERS_TAKEN.items()
        for part in edited_parts(session, choices, kind)
        if session.layers[part.index] in layers
    }
    if not kinds:
        return
    for index in answered_prompts(session, locks):
        kinds.pop(index, None)
    for lead in _needed_endings(session, (kinds.keys() - draft.held) | draft.dropped):
        for part in session.pair_of(session.parts[lead]):
            kinds.pop(part.index, None)
    for group in _groups(draft, [session.parts[index] for index in sorted(kinds)]):
        kind = next(kinds[part.index] for part in group if part.index in kinds)
        yield dropping(group, _WORDS[kind])


def edited_parts(session: Session, choices: Choices, kind: EditKind) -> list[Part]:
    return parts_at(session, (edit.anchor for edit in choices.edits if edit.kind is kind))


def _where(draft: Draft, choices: Choices, span: Sequence[Part]) -> str:
    """Places a summary, which stands in the note, by the next prompt that the user left alone."""
    session, last = draft.session, max((part.index for part in span), default=0)
    places = [edit.anchor for edit in choices.edits if edit.kind not in _KEEP_PROMPTS]
    places += [place for summary in choices.summaries for place in summary.anchors]
    gone = draft.dropped | {part.index for part in parts_at(session, places)}
    later = (p for p in session.live if p.kind is Kind.USER and p.index > last)
    words = next((gist(p.text, _PROMPT_CHARS) for p in later if p.index not in gone), "")
    return f" ahead of the prompt {dumps(words)}" if words else ""


def _groups(draft: Draft, parts: Sequence[Part]) -> Iterator[list[Part]]:
    """Each of the parts that can go, with all that must go along.

    One that is held keeps only its own companions. The second pass takes a part whose place
    another needed, now that the other has gone.
    """
    session, asked = draft.session, {part.index for part in parts}
    for part in (*parts, *parts):
        if part.index in draft.dropped:
            continue
        changes = widened(draft, dropping([part], ""))
        group = [session.parts[index] for index in changes]
        is_free = draft.held.isdisjoint(changes) and all(
            each.index in asked or each.kind is Kind.REASONING or each.lead == part.lead
            for each in group
        )
        if is_free and not needed_supports(draft, changes, leaves_trail=True):
            yield group


def answered_prompts(session: Session, locks: Mapping[int, Lock]) -> Iterator[int]:
    """The prompts of protected recent responses, which would seem to answer an earlier one."""
    for turn in session.turns:
        if locks.get(turn.parts[-1].index) is Lock.RECENT:
            yield from (p.index for p in turn.parts if session.layers[p.index] is Layer.USER)


def _needed_endings(session: Session, going: Set[int]) -> set[int]:
    """The calls and texts that must stay, or work that began elsewhere would look open again.

    Of a series in which each ends the one before, as to-do lists do, the last is enough.
    """
    needed: set[int] = set()
    for ending, holders in closed_work_in(session.live):
        begun = {holder.lead for holder in holders} - {ending.lead}
        if ending.lead in going and (begun & needed or not begun <= going):
            needed = (needed - begun) | {ending.lead}
    return needed

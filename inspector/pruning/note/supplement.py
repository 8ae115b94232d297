"""The note that joins an agent's own summary: pins and open work, quoted word for word."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from inspector.model.open_work import open_work_in
from inspector.model.part import OUTPUT_KINDS, Kind, Move, Part, Presence, Work
from inspector.model.session import Session
from inspector.pruning.choices.edits import DELETIONS, Edit
from inspector.pruning.choices.pins import Pin, anchored_parts, pin_on
from inspector.pruning.note.entries import NoteEntry, Retrieval, Section, entry_line, render_note
from inspector.pruning.note.pin_entries import pin_records, quoted_entries
from inspector.tokens.weights import Weights

_WORK_NAMES = {Work.PLAN: "Plan", Work.TODO: "To-do list", Work.TASK: "Running task"}
_SUMMARISED = NoteEntry(Section.CUTS, "The earlier conversation, for which the summary stands.")
_MOST_REFS = 20
# For the headings, and the refs of what is not quoted.
_SPARE_CHARS = 500


class Supplement(NamedTuple):
    text: str
    """Empty when there is nothing to quote, and no archive to point at."""
    pins: int = 0
    """How many pinned texts it quotes."""
    unquoted: int = 0
    """How many pinned texts and items of open work it had no room for, or could not quote."""


class Room(NamedTuple):
    """How much a supplement may quote."""

    tokens: int
    chars: int = sys.maxsize
    """For its whole text, where an agent takes no more."""


class _Item(NamedTuple):
    """What is quoted whole or not at all."""

    entries: list[NoteEntry]
    part: Part | None = None
    is_pin: bool = True


def taken_by_summary(session: Session, edits: Sequence[Edit], *, is_done: bool) -> list[Part]:
    """The parts that a summary takes, or has taken, without those that the user deleted."""
    deleted = {edit.anchor.digest for edit in edits if edit.kind in DELETIONS}
    compacted = (part for part in session.parts if part.presence is Presence.COMPACTED)
    gone = (part for part in compacted if part.digest not in session.live_by_digest)
    return [
        part
        for part in (gone if is_done else session.live)
        if part.kind is not Kind.SYSTEM
        and deleted.isdisjoint(member.digest for member in session.pair_of(part))
    ]


def supplement_for(
    weights: Weights,
    pins: Sequence[Pin],
    retrieval: Retrieval | None,
    taken: Sequence[Part],
    room: Room,
) -> Supplement:
    """Quotes the pins and the open work that a summary leaves out, as far as there is room.

    Without that bound, a broad rule could bring back enough to have the agent summarise again.
    """
    session, leaving = weights.session, {part.digest for part in taken}
    whole = _with_history_revived(session)

    def is_lost(part: Part) -> bool:
        return part.digest in leaving or part.digest not in session.live_by_digest

    items = [item for item in _items(whole, pins) if item.part is None or is_lost(item.part)]
    chosen: dict[NoteEntry, None] = {}
    quoted, unquoted = [], []
    closing = [NoteEntry(Section.RETRIEVAL, retrieval.instruction)] if retrieval else []
    closing += (_SUMMARISED, *pin_records(session, pins, 0))
    tokens, chars = room.tokens, room.chars - len(render_note(tuple(closing))) - _SPARE_CHARS
    for item in sorted(items, key=_worth)[::-1]:
        fresh = [entry for entry in item.entries if entry not in chosen]
        lines = list(map(entry_line, fresh))
        cost = sum(weights.scaled(weights.scales.count(line)) for line in lines)
        length = sum(map(len, lines)) + len(lines)
        if item.entries and cost <= tokens and length <= chars:
            tokens, chars = tokens - cost, chars - length
            chosen.update(dict.fromkeys(fresh))
            quoted += [item] * bool(fresh)
        else:
            unquoted.append(item)
    entries = [entry for item in items for entry in item.entries if entry in chosen]
    if not (entries or retrieval):
        return Supplement("", 0, len(unquoted))
    if retrieval:
        refs = dict.fromkeys(item.part.ref for item in unquoted if item.part)
        named = f"Not quoted here; retrieve what you need: {', '.join([*refs][:_MOST_REFS])}"
        entries += [NoteEntry(Section.PINNED, named)] * bool(refs)
    text = render_note((*entries, *closing))
    return Supplement(text, sum(item.is_pin for item in quoted), len(unquoted))


def _with_history_revived(session: Session) -> Session:
    """The conversation as it would stand uncompacted. Earlier summaries took open work too."""

    def revived(part: Part) -> Part:
        is_revived = part.presence is Presence.COMPACTED and not part.is_note
        return structs.replace(part, presence=Presence.LIVE) if is_revived else part

    return replace(session, parts=tuple(map(revived, session.parts)))


def _items(session: Session, pins: Sequence[Pin]) -> Iterator[_Item]:
    seen: set[str] = set()
    originals = _overwritten_results(session)
    for pin in pins:
        if pin.note or pin.passage:
            if entries := quoted_entries(session, [pin], 0):
                yield _Item(entries)
            continue
        for part in (p for pair in session.pairs_of(anchored_parts(session, pin)) for p in pair):
            if part.tool and part.kind in OUTPUT_KINDS:
                part = originals.get(part.tool.call_id, part)
            # A call is quoted with its result.
            is_answered_call = part.kind is Kind.TOOL_CALL and len(session.pair_of(part)) > 1
            if part.text.strip() and not is_answered_call and part.digest not in seen:
                seen.add(part.digest)
                yield _Item(quoted_entries(session, [pin_on([part], pin.kind)], 0), part)
    for part in open_work_in(session.live, session.parts):
        name = _WORK_NAMES[part.steps[0].work]
        pair = (p for p in session.pair_of(part) if p.text.strip() and not p.media)
        entries = [NoteEntry(Section.WORK, f"{name}, {_as(p)}:", p.text) for p in pair]
        yield _Item(entries, part, is_pin=False)


def _overwritten_results(session: Session) -> dict[str, Part]:
    """By call id, the first version of each result that the agent has shortened in its file."""
    apart = (p for p in reversed(session.parts) if p.call is None and p.kind in OUTPUT_KINDS)
    answered = {p.tool.call_id for p in session.parts if p.tool and p.call is not None}
    return {p.tool.call_id: p for p in apart if p.tool and p.tool.call_id in answered}


def _as(part: Part) -> str:
    if part.tool is None:
        return "as the agent's program showed it"
    return f"{'a call' if part.kind is Kind.TOOL_CALL else 'the result'} of {part.tool.name}"


def _worth(item: _Item) -> tuple[bool, bool]:
    """Typed notes, passages and the user's words are worth most, then open work, then the rest."""
    return item.part is None or item.part.is_users_words, not item.is_pin


def still_open(session: Session, earlier: Sequence[NoteEntry]) -> list[NoteEntry]:
    """An earlier note's entries, without the open work that has since been restated or closed."""
    if not any(entry.section is Section.WORK for entry in earlier):
        return list(earlier)
    steps = (step for part in session.live for step in part.steps)
    outdated = tuple({_WORK_NAMES[step.work] for step in steps if step.move is not Move.AMENDS})
    return [e for e in earlier if not (e.section is Section.WORK and e.text.startswith(outdated))]

"""Tries a change against the cascade: what takes effect, why the rest does not, and a way past."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from inspector.engine.redaction.json_text import nested_json
from inspector.jsonfile.values import dumps
from inspector.model.labels import counted
from inspector.model.overlay import Replace
from inspector.model.part import Kind, Part
from inspector.model.session import Session
from inspector.pruning import user_cuts
from inspector.pruning.cascade import Cascade
from inspector.pruning.choices.edits import (
    TURN_EDITS,
    Edit,
    EditKind,
    is_history,
    part_at,
    parts_at,
    place_of,
)
from inspector.pruning.choices.pins import held_parts, without_pins
from inspector.pruning.choices.protection import Lock, Protection, locks_for
from inspector.pruning.plan import Plan
from inspector.pruning.session_choices import Choices
from inspector.pruning.stages.stage import Draft
from inspector.pruning.supports import needed_supports

_MOST_NAMED = 3
_IS_SUPPORT = "keeps a system message or a late result in its place, so it can only be shortened"
_LOCK_CLAUSES = {
    Lock.SYSTEM: "is the system prompt, which is never cut",
    Lock.OPENING: "is in the protected opening",
    Lock.RECENT: "is among the protected recent responses",
    Lock.PINNED: "is pinned",
    Lock.AGENT_STATE: "is context that the agent would add again",
}


@dataclass(slots=True)
class Attempt:
    choices: Choices
    done: list[Part] = field(default_factory=list)
    locked: list[Part] = field(default_factory=list)
    reasons: dict[int, str] = field(default_factory=dict)
    """For each part that was left alone, a clause that can follow its number."""


class WayThrough(NamedTuple):
    choices: Choices
    what: str
    """The words for its button, such as "Unpin"."""


def with_edit(
    cascade: Cascade,
    choices: Choices,
    parts: Iterable[Part],
    kind: EditKind,
    text: str | None = None,
) -> Attempt:
    """Tries to edit the parts, in place of any earlier edit of them."""
    session, draft, attempt = cascade.weights.session, _untouched_draft(cascade), Attempt(choices)
    summarised = {p.index for s in choices.summaries for p in parts_at(session, s.anchors)}
    for part in parts:
        try:
            _check_present(cascade, part, kind, summarised)
            if kind is not EditKind.KEEP:
                overlay = user_cuts.edited(draft, part, kind, text).overlay
                if not is_locked(cascade, part) and needed_supports(
                    draft, overlay, leaves_trail=False
                ):
                    raise user_cuts.UnfitEditError(_IS_SUPPORT)
        except user_cuts.UnfitEditError as error:
            attempt.reasons[part.index] = str(error)
            continue
        if kind is not EditKind.KEEP and is_locked(cascade, part):
            attempt.locked.append(part)
            attempt.reasons[part.index] = lock_clause(cascade, part)
        else:
            attempt.done.append(part)
    earlier = _edits_apart_from(session, choices, attempt.done, whole_pairs=kind is EditKind.DROP)
    added = (Edit(kind=kind, anchor=place_of(session, part), text=text) for part in attempt.done)
    attempt.choices = choices.but(edits=(*earlier, *added))
    return attempt


def is_locked(cascade: Cascade, part: Part) -> bool:
    """Whether the user may not edit the part. Keeping it holds back only the stages."""
    return cascade.locks.get(part.index) in _LOCK_CLAUSES


def lock_clause(cascade: Cascade, part: Part) -> str:
    if part is cascade.outline.task:
        return "is the task, which is always protected"
    return _LOCK_CLAUSES[cascade.locks[part.index]]


def _check_present(cascade: Cascade, part: Part, kind: EditKind, summarised: set[int]) -> None:
    if not part.live:
        raise user_cuts.UnfitEditError("is not sent to the model as it is")
    if part.index >= cascade.outline.end:
        raise user_cuts.UnfitEditError("lies after the end that you set; restore it first")
    if part.index in summarised and part.index not in cascade.locks:
        raise user_cuts.UnfitEditError("is replaced by your summary; restore it first")
    cuts = (cascade.cuts[at] for at in cascade.cuts_by_part.get(part.index, ()))
    if kind is EditKind.KEEP and any(cut.stage is user_cuts.REDACTION for cut in cuts):
        raise user_cuts.UnfitEditError("is signed, and a redaction has voided the signature")
    is_bound = part.kind is Kind.REASONING and cascade.weights.scales.profile.binds_reasoning
    if (
        kind is EditKind.KEEP
        and is_bound
        and part.sealed_chars
        and part.index >= cascade.note_before
    ):
        raise user_cuts.UnfitEditError(
            "is signed reasoning, which this model refuses after any change"
        )


def _edits_apart_from(
    session: Session, choices: Choices, parts: list[Part], *, whole_pairs: bool = False
) -> list[Edit]:
    """The edits without the parts' own, and without the drops that took them along."""
    own = {part.index for part in parts}
    paired = {other.index for part in parts for other in session.pair_of(part)}
    reasoning = (part for part in parts if part.kind is Kind.REASONING and not whole_pairs)
    led_to = {
        other.index
        for part in reasoning
        for later in session.response_of(part)
        for other in session.pair_of(later)
    }

    def stays(edit: Edit) -> bool:
        part = part_at(session, edit.anchor)
        if part is None:
            return True
        if edit.kind is EditKind.DROP or edit.kind in TURN_EDITS:
            return part.index not in paired and part.index not in led_to
        return part.index not in (paired if whole_pairs else own)

    return list(filter(stays, choices.edits))


def restored(cascade: Cascade, choices: Choices, parts: list[Part]) -> Choices:
    """The choices without the edits, vetoes, summaries and the cut-off that touch these parts."""
    session = cascade.weights.session
    indices = {other.index for part in parts for other in session.pair_of(part)}
    summaries = (
        summary
        for summary in choices.summaries
        if indices.isdisjoint(part.index for part in parts_at(session, summary.anchors))
    )
    runs_on = any(part.live and part.index >= cascade.outline.end for part in parts)
    return choices.but(
        edits=tuple(_edits_apart_from(session, choices, parts)),
        summaries=tuple(summaries),
        ends_after=None if runs_on else choices.ends_after,
    )


def without_lost_edits(session: Session, choices: Choices) -> Choices:
    """Forgets what points at messages that have changed or left the context."""
    summaries = (
        summary.model_copy(update={"anchors": anchors})
        for summary in choices.summaries
        if (anchors := tuple(place for place in summary.anchors if part_at(session, place)))
    )
    end = choices.ends_after
    return choices.but(
        edits=tuple(edit for edit in choices.edits if part_at(session, edit.anchor)),
        summaries=tuple(summaries),
        ends_after=end if end and part_at(session, end) else None,
    )


def way_through(cascade: Cascade, choices: Choices, parts: list[Part]) -> WayThrough | None:
    """The least unpinning and moving of edges that frees those of the parts that can be freed."""
    session, outline = cascade.weights.session, cascade.outline
    unpinned = without_pins(session, choices.pins, parts)
    least = locks_for(
        session, outline, Protection(recent_responses=1), held_parts(session, unpinned)
    )
    freed = [part for part in parts if part.index not in least]
    if not freed:
        return None
    indices = [other.index for part in freed for other in session.pair_of(part)]
    opening, recent = choices.protection.opening_responses, choices.protection.recent_responses
    opening_ends, starts = outline.opening_ends[: opening + 1], outline.exchange_starts
    if opening_ends[-1] > min(indices):
        opening = max(0, sum(end <= min(indices) for end in opening_ends) - 1)
    recent = max(1, min(recent, sum(start > max(indices) for start in starts)))
    protection = Protection(opening_responses=opening, recent_responses=recent)
    pins = without_pins(session, choices.pins, freed)
    steps = ["unpin"] * (pins != choices.pins) + ["move the edge"] * (
        protection != choices.protection
    )
    what = ", ".join(steps).capitalize()
    return WayThrough(choices.but(pins=pins, protection=protection), what) if steps else None


def _untouched_draft(cascade: Cascade) -> Draft:
    weights = cascade.weights
    return Draft(weights, cascade.outline, list(weights.tokens), cascade.retrieval is not None)


def numbers_of(indices: list[int]) -> str:
    named = ", ".join(f"#{index + 1}" for index in indices[:_MOST_NAMED])
    more = len(indices) - _MOST_NAMED
    return f"{named} and {more:,} more" if more > 0 else named


def unapplied_edits(cascade: Cascade, choices: Choices) -> Iterator[str]:
    """Says which of the edits have no effect, and why."""
    session, draft = cascade.weights.session, _untouched_draft(cascade)
    if choices.ends_after and part_at(session, choices.ends_after) is None:
        yield "The message that ended the session changed or left the context, so it runs on."
    # A veto that has been through a batch names no id, and lapses with its text.
    places = [edit.anchor for edit in choices.edits if edit.anchor.part_id]
    places += (place for summary in choices.summaries for place in summary.anchors)
    lost = sum(not part_at(session, place) and not is_history(session, place) for place in places)
    if lost:
        yield f"{counted(lost, 'edited message')} changed or left the file; the edit is skipped."
    if refused := sorted(set(cascade.refused)):
        yield f"Your edit of {numbers_of(refused)} is not applied: it is pinned or protected."
    for edit in choices.edits:
        if edit.kind not in (EditKind.KEEP, EditKind.DROP, *TURN_EDITS):
            for part in parts_at(session, [edit.anchor]):
                try:
                    user_cuts.edited(draft, part, edit.kind, edit.text)
                except user_cuts.UnfitEditError as error:
                    yield f"Your edit of #{part.number} is not applied: it {error}."


def text_to_rewrite(plan: Plan, part: Part) -> str:
    """What a rewrite starts from: the text as last edited, with a call's input laid out."""
    cuts = [cut.change for cut in plan.cuts_of(part) if cut.stage is user_cuts.STAGE]
    text = cuts[-1].text if cuts and isinstance(cuts[-1], Replace) else part.text
    if part.kind is Kind.TOOL_CALL and (arguments := nested_json(text)) is not None:
        return dumps(arguments, indent=True)
    return text

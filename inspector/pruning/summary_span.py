"""Which messages a summary of the user's choosing can replace, and what it loses of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import cast

from inspector.model.part import Kind, Part
from inspector.model.session import Session
from inspector.pruning.cascade import Cascade
from inspector.pruning.choices.edits import (
    TURN_EDITS,
    EditKind,
    RangeSummary,
    part_at,
    parts_at,
    place_of,
)
from inspector.pruning.choices.protection import Lock
from inspector.pruning.note.summary.hand_off import quoted_summary
from inspector.pruning.plan import Plan
from inspector.pruning.session_choices import Choices
from inspector.pruning.stages.dialogue.summary import SummarySettings
from inspector.pruning.stages.reason import Effect
from inspector.pruning.text.names import names_in
from inspector.tokens.weights import Weights

_LEAST_QUOTED_TOKENS = 100


def replaceable(
    cascade: Cascade, choices: Choices, parts: Iterable[Part], *, even_if_kept: bool = False
) -> list[Part]:
    """The parts with their pairs, less those that are locked, edited or already summarised."""
    session = cascade.weights.session
    overruled = TURN_EDITS | {EditKind.KEEP} if even_if_kept else TURN_EDITS
    locked = [i for i, lock in cascade.locks.items() if not (even_if_kept and lock is Lock.VETO)]
    anchors = [edit.anchor for edit in choices.edits if edit.kind not in overruled]
    anchors += [anchor for summary in choices.summaries for anchor in summary.anchors]
    taken = {*locked, *(part.index for part in parts_at(session, anchors))}
    for part in [session.parts[index] for index in locked]:
        # Reasoning cannot stay without the response that it leads to.
        if part.kind is Kind.REASONING:
            taken.update(member.index for member in session.response_of(part))
    pairs = (session.pair_of(p) for p in parts if p.live and p.index < cascade.outline.end)
    free = {p.index for pair in pairs if taken.isdisjoint(q.index for q in pair) for p in pair}
    return [part for part in session.live if part.index in free]


def covered_by_cascade(plan: Plan) -> list[Part]:
    """The stretch that the plan's own summary tells of; empty if it stops before that stage."""
    cuts = (cut for cut in plan.cuts if not cut.stage.is_users)
    last = max((cut.part for cut in cuts if cut.reason.effect is Effect.SUMMARISED), default=-1)
    start = plan.cascade.opening_end
    return [part for part in plan.session.live if start <= part.index <= last]


def with_summary(
    session: Session, choices: Choices, span: Sequence[Part], text: str, written_by: str | None
) -> Choices:
    """Adds a summary of a span to the choices, in place of what was decided about its turns.

    The note tells summaries in the order of the choices, so that is kept to the session's.
    """
    places = tuple(place_of(session, part) for part in span)
    summary = RangeSummary(anchors=places, text=text, written_by=written_by)

    def start(one: RangeSummary) -> int:
        return min((part.index for part in parts_at(session, one.anchors)), default=0)

    summaries = tuple(sorted((*choices.summaries, summary), key=start))
    indices = {part.index for part in span}
    found = ((edit, part_at(session, edit.anchor)) for edit in choices.edits)
    edits = tuple(edit for edit, part in found if not part or part.index not in indices)
    return choices.but(summaries=summaries, edits=edits)


def without_summary(choices: Choices, summary: RangeSummary | None) -> Choices:
    return choices.but(summaries=tuple(one for one in choices.summaries if one != summary))


def names_of(span: Sequence[Part]) -> dict[str, Part]:
    """The names in a span, each with a part that holds it: the user's first, then those that the
    agent used most.
    """
    holders: dict[str, Part] = {}
    uses: Counter[str] = Counter()
    for part in sorted(span, key=lambda part: not part.is_users_words):
        names = names_in(part.text, part.kind is Kind.TOOL_CALL)
        holders.update({name: part for name in names if name not in holders})
        if part.kind is Kind.ASSISTANT:
            uses.update(names)
        elif part.kind is Kind.TOOL_CALL and part.tool:
            # The rest of a call's input is mostly its tool's own field names.
            uses.update(names_in(part.tool.target))
    order = sorted(holders, key=lambda name: (not holders[name].is_users_words, -uses[name]))
    return {name: holders[name] for name in order}


def dropped_names(names: Iterable[str], summary: str, folder: str | None) -> list[str]:
    """The names that a summary leaves out.

    A path is kept if the summary gives it from the working folder, or ends a longer one.
    """
    kept = set(names_in(summary))
    paths = [name for name in kept if "/" in name]
    kept.update(path.split("/", n)[n] for path in paths for n in range(1, path.count("/") + 1))
    inside = f"{folder}/" if folder else ""
    return [name for name in names if name not in kept and name.removeprefix(inside) not in kept]


def quotation_for(weights: Weights, choices: Choices, span: Sequence[Part]) -> str:
    """Summarises a span by quoting it, in half its size and within the summary stage's limit."""
    most_tokens = cast(SummarySettings, choices.settings("summary")).most_tokens
    half = sum(weights.tokens[part.index] for part in span) // 2
    return quoted_summary(weights, span, min(most_tokens, max(_LEAST_QUOTED_TOKENS, half)))

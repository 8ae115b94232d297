"""The stretches of a session that the dialog offers to summarise."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from inspector.analysis.turns import OutlinedTurn, TurnState, named_turns
from inspector.engine import parts_to_summarise
from inspector.gui.state.workspace import Workspace
from inspector.gui.turns.selection import states_of
from inspector.model import Part
from inspector.model.labels import counted
from inspector.pruning.choices import Lock, RangeSummary, parts_at
from inspector.pruning.summary_span import covered_by_cascade, replaceable, without_summary

_LOCK_WORDS = {Lock.PINNED: "pinned", Lock.VETO: "kept"}


@dataclass(frozen=True, slots=True)
class Scope:
    title: str
    span: list[Part]
    """What the summary replaces."""
    staying: dict[Part, str]
    """What it leaves in place, each with a word for why."""
    existing: RangeSummary | None = None

    @property
    def staying_sentence(self) -> str:
        reasons = ", ".join(f"{n:,} {why}" for why, n in Counter(self.staying.values()).items())
        return f"It leaves {counted(len(self.staying), 'message')} in place: {reasons}."


def scopes_of_turns(workspace: Workspace, turns: Sequence[OutlinedTurn]) -> list[Scope]:
    """As `scopes_of`. A turn that was kept whole gives way, as it does to the other verbs."""
    parts = parts_to_summarise(workspace.cascade, turns) or turns[0].parts
    name = f"{named_turns(turns).capitalize()},"
    is_kept = TurnState.KEPT in states_of(workspace, turns)
    return scopes_of(workspace, parts, name, even_if_kept=is_kept)


def scopes_of(
    workspace: Workspace,
    selected: Sequence[Part],
    title: str = "The selection,",
    *,
    even_if_kept: bool = False,
) -> list[Scope]:
    """The stretches to offer, with the one that the user most likely means first."""
    session, cascade = workspace.session, workspace.cascade
    selected = [part for part in selected if part.live]
    existing = [
        _scope(workspace, "Your summary of", parts, summary)
        for summary in workspace.choices.summaries
        if (parts := parts_at(session, summary.anchors))
    ]
    middle = [p for p in session.live if cascade.opening_end <= p.index < cascade.recent_start]
    offered = {
        "What the cascade summarises,": covered_by_cascade(workspace.budget_plan),
        "The whole middle,": middle,
    }
    others = [_scope(workspace, name, parts) for name, parts in offered.items() if parts]
    others = [scope for scope in others if scope.span or not existing]
    if not selected:
        return [*existing, *others]
    selection = _scope(workspace, title, selected, even_if_kept=even_if_kept)
    touched = [scope for scope in existing if not set(selected).isdisjoint(scope.span)]
    first = touched[0] if touched and not selection.span else selection
    return [first, *(scope for scope in (*existing, *others) if scope is not first)]


def _scope(
    workspace: Workspace,
    name: str,
    parts: Sequence[Part],
    existing: RangeSummary | None = None,
    *,
    even_if_kept: bool = False,
) -> Scope:
    session, cascade = workspace.session, workspace.cascade
    choices = without_summary(workspace.choices, existing)
    span = replaceable(cascade, choices, parts, even_if_kept=even_if_kept)
    replaced = {part.index for part in span}
    summarised = {p.index for other in choices.summaries for p in parts_at(session, other.anchors)}

    def why(part: Part) -> str:
        tied = (part, *session.pair_of(part), *session.response_of(part))
        if part.index in summarised and part.index not in cascade.locks:
            return "in another summary"
        if part.index >= cascade.outline.end:
            return "past the end"
        lock = next((cascade.locks[p.index] for p in tied if p.index in cascade.locks), None)
        return _LOCK_WORDS.get(lock, "protected") if lock else "edited by you"

    staying = {part: why(part) for part in parts if part.index not in replaced}
    numbers = [part.number for part in (*span, *staying)]
    first, last = min(numbers), max(numbers)
    title = f"{name} #{first}" + (f" to #{last}" if last > first else "")
    return Scope(title, span, staying, existing)

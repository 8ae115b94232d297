"""Says in plain words what fills the context, what will go, and how to carry on."""

import numpy as np
from numpy.typing import NDArray

from inspector.analysis.losses import explain_floor
from inspector.analysis.usage import CATEGORY_NAMES
from inspector.gui.state.workspace import Workspace
from inspector.model import Kind, Session
from inspector.model.labels import counted
from inspector.pruning import NO_CUT, Effect, Plan
from inspector.pruning.text.cache import per_session

_CARRY_ON = "Export a copy to carry on."
_BINDS = "Pins, keeps, edits and redactions bind it."
_BY_POLICY = "This only shapes an export."
_KEEPS_SUMMARY = "This only shapes an export: {} keeps its own summary, which your pins outlast."
_TOO_LITTLE = (
    "A batch would save too little now. If that is still so at its limit, {} summarises,"
    " and your pins outlast that."
)
_MOST_KINDS = 3
_PHRASES = {
    Kind.SYSTEM.value: "system text",
    Kind.USER.value: "your words",
    Kind.INJECTED.value: "injected text",
    Kind.ASSISTANT.value: "replies",
    Kind.TOOL_CALL.value: "tool calls",
    Kind.TOOL_RESULT.value: "tool results",
    Kind.ERROR.value: "errors",
    Kind.SUMMARY.value: "summaries",
    Kind.UNKNOWN.value: "other text",
}


def filling_of(sizes: dict[str, int]) -> str:
    """Names the heaviest kinds, with their shares."""
    total, kinds = sum(sizes.values()) or 1, sorted(sizes, key=lambda kind: -sizes[kind])
    shares = [f"{_phrase(kind)} ({sizes[kind] / total:.0%})" for kind in kinds[:_MOST_KINDS]]
    listed = " and ".join(filter(None, (", ".join(shares[:-1]), *shares[-1:])))
    return f"Filled by {listed}." if listed else ""


def _phrase(kind: str) -> str:
    return _PHRASES.get(kind) or CATEGORY_NAMES[kind].lower()


def outcome_of(workspace: Workspace) -> str:
    plan = workspace.plan
    if round_ := workspace.previewed_round:
        idle = "which has nothing to cut" if round_.enabled else "which is switched off"
        effect = "with its cuts lit" if plan.saved_in(round_) else idle
        return f"Previewing after “{round_.stage.title}”, {effect}. Esc goes back to the budget."
    followed = workspace.link.followed
    if followed and followed.next_batch and workspace.link.wants_batch:
        if not workspace.engine.shows_batch:
            return "Planning the next batch…"
        if followed.next_batch.saves_too_little(plan):
            return _TOO_LITTLE.format(followed.title)
        return f"Next batch: {_what_goes(plan)} {_BINDS}"
    if followed and followed.binds:
        instead = _BY_POLICY if followed.prunes else _KEEPS_SUMMARY.format(followed.title)
        return f"{_export_outcome(plan, '')} {instead}"
    return _export_outcome(plan, _CARRY_ON)


def _export_outcome(plan: Plan, carry_on: str) -> str:
    if not plan.met:
        return f"Over budget. {explain_floor(plan, most_holders=3)}"
    if (plan.last_cut != NO_CUT).any():
        return f"{_what_goes(plan)} {carry_on}".rstrip()
    if plan.budget:
        return "It fits as it is, so nothing is cut. Lower the budget to make a smaller copy."
    return "There is nothing to cut."


def _what_goes(plan: Plan) -> str:
    is_cut, groups = plan.last_cut != NO_CUT, _groups_of(plan.session)
    saved = plan.cascade.original_tokens - plan.part_tokens
    by_kind = {kind.value: int(saved[groups[kind]].sum()) for kind in Kind}
    most = max(by_kind, key=by_kind.__getitem__)
    mostly = f", mostly {_phrase(most)}" if 2 * by_kind[most] > saved.sum() > 0 else ""
    return f"{counted(int(is_cut.sum()), 'message')} will be cut{mostly}. {_your_words(plan)}"


def _your_words(plan: Plan) -> str:
    last_cuts = plan.last_cut[_groups_of(plan.session)["yours"]]
    cuts = [plan.cascade.cuts[at] for at in last_cuts[last_cuts != NO_CUT].tolist()]
    if not cuts:
        return "All your words stay."
    if all(cut.reason.effect is Effect.SUMMARISED for cut in cuts):
        return "Your words are quoted in the summary."
    return "Some of your words go."


@per_session
def _groups_of(session: Session) -> dict[str, NDArray[np.int64]]:
    groups: dict[str, list[int]] = {kind: [] for kind in Kind}
    for part in session.live:
        groups[part.kind].append(part.index)
    groups["yours"] = [part.index for part in session.users_words if part.live]
    return {name: np.array(indices, dtype=np.int64) for name, indices in groups.items()}

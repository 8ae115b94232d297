"""Says in plain words what fills the context, what will go, and how to carry on."""

import numpy as np

from inspector.analysis.losses import explain_floor
from inspector.analysis.usage import CATEGORY_NAMES
from inspector.gui.state.columns import columns_of
from inspector.gui.state.workspace import Workspace
from inspector.model import Kind
from inspector.model.labels import counted
from inspector.pruning import NO_CUT, Effect, Plan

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
    is_cut, kinds = plan.last_cut != NO_CUT, columns_of(plan.session).kinds
    saved = plan.cascade.original_tokens - plan.part_tokens
    by_kind = dict(zip(Kind, np.bincount(kinds, saved, len(Kind)), strict=True))
    most = max(by_kind, key=by_kind.__getitem__)
    mostly = f", mostly {_phrase(most)}" if 2 * by_kind[most] > saved.sum() > 0 else ""
    return f"{counted(int(is_cut.sum()), 'message')} will be cut{mostly}. {_your_words(plan)}"


def _your_words(plan: Plan) -> str:
    last_cuts = plan.last_cut[columns_of(plan.session).is_users]
    cuts = [plan.cascade.cuts[at] for at in last_cuts[last_cuts != NO_CUT].tolist()]
    if not cuts:
        return "All your words stay."
    if all(cut.reason.effect is Effect.SUMMARISED for cut in cuts):
        return "Your words are quoted in the summary."
    return "Some of your words go."

"""Says in plain words what will go, and how to carry on."""

import numpy as np

from inspector.analysis.losses import explain_floor
from inspector.gui.state.workspace import Workspace
from inspector.model import Kind, Session
from inspector.model.labels import counted
from inspector.pruning import NO_CUT, Plan
from inspector.pruning.text.cache import per_session

_CARRY_ON = "Export a copy to carry on."
_CUT_KINDS = {
    "tool output": (Kind.TOOL_RESULT, Kind.ERROR),
    "tool calls": (Kind.TOOL_CALL,),
    "reasoning": (Kind.REASONING,),
    "the agent's replies": (Kind.ASSISTANT,),
    "text that the agent injected": (Kind.INJECTED,),
    "images and documents": (Kind.MEDIA,),
}


def outcome_of(workspace: Workspace) -> str:
    plan = workspace.plan
    if round_ := workspace.previewed_round:
        idle = "which has nothing to cut" if round_.enabled else "which is switched off"
        effect = "with its cuts lit" if plan.saved_in(round_) else idle
        return f"Previewing after “{round_.stage.title}”, {effect}. Esc goes back to the budget."
    if not plan.met:
        return f"Over budget. {explain_floor(plan, most_holders=3)}"
    if (plan.last_cut != NO_CUT).any():
        return f"{_what_goes(plan)} {_CARRY_ON}"
    if plan.budget:
        return "It fits as it is, so nothing is cut. Lower the budget to make a smaller copy."
    return "There is nothing to cut."


def _what_goes(plan: Plan) -> str:
    is_cut, groups = plan.last_cut != NO_CUT, _groups_of(plan.session)
    saved = np.asarray(plan.cascade.weights.tokens) - plan.part_tokens
    by_kind = {name: int(saved[groups[name]].sum()) for name in _CUT_KINDS}
    most = max(by_kind, key=by_kind.__getitem__)
    mostly = f"mostly {most}, " if 2 * by_kind[most] > saved.sum() > 0 else ""
    yours = "some" if is_cut[groups["yours"]].any() else "none"
    return (
        f"{counted(int(is_cut.sum()), 'message')} will be cut: {mostly}{yours} of your own words."
    )


@per_session
def _groups_of(session: Session) -> dict[str, list[int]]:
    groups = {
        name: [part.index for part in session.live if part.kind in kinds]
        for name, kinds in _CUT_KINDS.items()
    }
    return groups | {"yours": [part.index for part in session.users_words if part.live]}

"""Explains a budget that cannot be met."""

from collections import Counter

from inspector.model.labels import compact_number
from inspector.model.layers import Layer
from inspector.model.part import Kind, Part
from inspector.pruning import user_cuts
from inspector.pruning.choices.protection import Lock
from inspector.pruning.plan import Plan

HOLDER_NAMES = {
    "overhead": "the fixed overhead",
    Lock.OPENING.value: "the protected opening",
    Lock.RECENT.value: "the protected recent responses",
    Lock.PINNED.value: "pins",
    Lock.VETO.value: "what you keep",
    Lock.AGENT_STATE.value: "context that the agent would add again",
    Lock.OPEN_WORK.value: "open work, such as the plan and the to-do list",
    "edited": "what your edits leave",
    "user_words": "your side of the conversation",
    "answers": "the agent's answers",
    "instructions": "skills and rules",
    "trail": "the lines that stand for dropped calls",
    "remainder": "what the enabled stages do not cut",
    "note": "the context note",
}
_LAYER_HOLDERS = {
    Layer.USER: "user_words",
    Layer.ANSWER: "answers",
    Layer.INSTRUCTIONS: "instructions",
    Layer.TRAIL: "trail",
}


def floor_holders(plan: Plan, *, gathers_overhead: bool = False) -> dict[str, int]:
    """What the remaining tokens belong to, heaviest first.

    Unless they are gathered, the parts of the fixed overhead count under their locks.
    """
    locks = plan.cascade.locks
    preamble = plan.session.preamble if gathers_overhead else {}
    edited = {cut.part for cut in plan.cuts if cut.stage is user_cuts.STAGE}

    def holder(part: Part) -> str:
        if part.index in preamble:
            return "overhead"
        if part.index in locks:
            return locks[part.index].value
        if part.index in edited:
            return "edited"
        return _LAYER_HOLDERS.get(plan.session.layers[part.index], "remainder")

    sums = Counter({"overhead": plan.cascade.weights.overhead, "note": plan.note_tokens})
    sums["trail"] = plan.trail_tokens
    tokens = plan.part_tokens.tolist()
    for part in plan.session.live:
        sums[holder(part)] += tokens[part.index]
    return {name: size for name, size in sums.most_common() if size}


def explain_floor(plan: Plan, most_holders: int = len(HOLDER_NAMES)) -> str:
    holders = list(floor_holders(plan, gathers_overhead=True).items())[:most_holders]
    listed = "; ".join(f"{HOLDER_NAMES[name]} ({compact_number(size)})" for name, size in holders)
    held = f"The floor is {plan.tokens_after:,} tokens, held up by: {listed}."
    if plan.cascade.floor < plan.cascade.totals[plan.steps_taken]:
        return (
            f"{held} Cutting more than tool output would reach only {plan.cascade.floor:,}, so "
            "that was not done. Fresh start gives the smallest copy."
        )
    can_go_lower = not all(round_.enabled for round_ in plan.cascade.rounds)
    return f"{held} Some stages are off." if can_go_lower else held


def overridden_locks(plan: Plan) -> str | None:
    """Warns when pinned or protected reasoning does not survive, since a change voids it."""
    cascade = plan.cascade
    if not (plan.steps_taken and cascade.forced_saving):
        return None
    parts = plan.session.parts
    lost = [
        c.part
        for c in plan.cuts
        if c.part in cascade.locks and parts[c.part].kind is Kind.REASONING
    ]
    if not lost:
        return None
    which = "pinned and protected" if cascade.pinned.intersection(lost) else "protected"
    return (
        "This model refuses signed reasoning after any change, "
        f"so {which} reasoning goes too ({len(lost):,} in all)."
    )

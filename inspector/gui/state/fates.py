"""Says, in the user's language, what happens to a part and why."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.badges import VETO
from inspector.model import Layer, Part, Session
from inspector.model.labels import KIND_NAMES, PRESENCE_NAMES, describe, one_line
from inspector.pruning import Cut
from inspector.pruning.choices import Lock, Passage, Pin, Rule, held_parts, pinned_passages
from inspector.pruning.text.cache import per_session


class Outcome(Enum):
    KEPT = auto()
    PROTECTED = auto()
    PINNED = auto()
    CUT = auto()
    HISTORY = auto()


class Fate(NamedTuple):
    outcome: Outcome
    word: str
    reason: str
    stage: str | None = None
    points_at: int | None = None
    """The index of a part whose number stands in the reason."""


_LOCK_REASONS = {
    Lock.SYSTEM: "Part of the fixed overhead, which is never cut.",
    Lock.OPENING: "Part of the protected opening.",
    Lock.RECENT: "Among the protected recent responses.",
    Lock.VETO: "You keep it, so no stage cuts it.",
    Lock.AGENT_STATE: "Cutting it would save nothing: the agent would add it again.",
    Lock.OPEN_WORK: "Open work, such as the newest plan or to-do list, which only you can cut.",
}
_LAYER_REASONS = {
    Layer.USER: "Your side of the conversation goes only as a last resort.",
    Layer.INSTRUCTIONS: "Instructions outlast all tool output.",
    Layer.ANSWER: "A reply that ends a turn outlasts all tool output.",
    Layer.TRAIL: "It stands for calls that an earlier pruning dropped.",
}


_UNCUTTABLE = "The running agent cannot take a cut here, so a batch leaves it whole."
_REFUSAL = " Your edit is not applied, since it would touch something protected or pinned."


def fate_of(workspace: Workspace, part: Part) -> Fate:
    fate = _plain_fate(workspace, part)
    if part.index in workspace.cascade.refused:
        fate = fate._replace(reason=fate.reason + _REFUSAL)
    if count := len(passages_in(workspace, part)):
        are = "A pinned passage of it is" if count == 1 else f"{count} pinned passages of it are"
        fate = fate._replace(reason=f"{fate.reason} {are} quoted in the context note.")
    return fate


def passages_in(workspace: Workspace, part: Part) -> list[Passage]:
    return _pin_index(workspace).passages.get(part.index, [])


@dataclass
class _PinIndex:
    pins: tuple[Pin, ...] = ()
    passages: dict[int, list[Passage]] = field(default_factory=dict)
    rules: dict[int, Rule] = field(default_factory=dict)


@per_session
def _last_pin_index(session: Session) -> _PinIndex:
    return _PinIndex()


def _pin_index(workspace: Workspace) -> _PinIndex:
    """Indexes the pins by part. It is kept until they change, since every painted row asks."""
    session, pins = workspace.session, workspace.choices.pins
    index = _last_pin_index(session)
    if index.pins is not pins:
        index.pins, index.passages = pins, pinned_passages(session, pins)
        index.rules = {
            at: pin.rule for pin in pins if pin.rule for at in held_parts(session, [pin])
        }
    return index


def _plain_fate(workspace: Workspace, part: Part) -> Fate:
    plan, is_pinned = workspace.plan, part.index in workspace.pinned
    if not part.live:
        where = f"It is {PRESENCE_NAMES[part.presence]}"
        if is_pinned:
            return Fate(Outcome.PINNED, "quoted", f"{where}, but the context note quotes it.")
        return Fate(Outcome.HISTORY, "not sent", f"{where}, so it is not counted.")
    if part is plan.replaced_note:
        return Fate(Outcome.CUT, "rewritten", "The new context note carries on from this one.")
    if cuts := plan.cuts_of(part):
        is_past_end = part.index >= workspace.cascade.outline.end
        return _cut_fate(
            cuts[-1], "cut off" if is_past_end else cuts[-1].reason.effect.word_for(part)
        )
    if is_pinned:
        return Fate(Outcome.PINNED, "pinned", _pin_reason(workspace, part))
    lock = workspace.cascade.locks.get(part.index)
    if part.index in workspace.derived.uncuttable:
        return Fate(Outcome.PROTECTED, "protected", _UNCUTTABLE)
    if lock is Lock.VETO:
        return Fate(Outcome.PROTECTED, "you keep", _LOCK_REASONS[lock], VETO)
    if lock is not None and lock is not Lock.PINNED:
        return Fate(Outcome.PROTECTED, "protected", _LOCK_REASONS[lock])
    why = _LAYER_REASONS.get(workspace.session.layers[part.index], "")
    return Fate(Outcome.KEPT, "kept", f"Kept whole. {why}".rstrip())


def _cut_fate(cut: Cut, word: str) -> Fate:
    clause = str(cut.reason)
    stage = "" if cut.stage.is_users else f" (stage: {cut.stage.title})"
    reason = f"{clause[0].upper()}{clause[1:]}{stage}."
    return Fate(Outcome.CUT, word, reason, cut.stage.name, cut.reason.points_at)


def _pin_reason(workspace: Workspace, part: Part) -> str:
    rule = _pin_index(workspace).rules.get(part.index)
    by = f" by your rule for the {rule.by} “{one_line(rule.value, 40)}”" if rule else ""
    return f"Pinned{by}: it survives word for word."


def size_of(workspace: Workspace, part: Part) -> str:
    """Words a part's size. History is sized by its length alone."""
    return f"{'' if part.live else '~'}{workspace.weights.sizes[part.index]:,}"


def size_change(workspace: Workspace, part: Part) -> str:
    after = int(workspace.plan.part_tokens[part.index])
    change = "" if after == workspace.weights.tokens[part.index] else f" → {after:,}"
    return f"{size_of(workspace, part)}{change} tokens"


def hover_lines(workspace: Workspace, part: Part) -> tuple[str, ...]:
    return (
        f"#{part.number}  {KIND_NAMES[part.kind]} · {size_change(workspace, part)}",
        describe(part, workspace.session.working_folder, limit=90),
        fate_of(workspace, part).reason,
    )

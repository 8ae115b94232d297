"""The stage that drops old calls with their results, least needed first."""

from collections.abc import Iterator

from pydantic import Field

from inspector.model.layers import Layer
from inspector.model.part import OUTPUT_KINDS, Action, Kind, Part
from inspector.pruning.need.evidence import is_ranked, needs_of
from inspector.pruning.stages.marks import Mark, Remnant
from inspector.pruning.stages.stage import (
    Draft,
    Pass,
    Settings,
    Stage,
    Suggestion,
    dropping,
)

# A pair with anything else in it carries more than scaffolding: cited text, or loaded tools.
_SCAFFOLDING = OUTPUT_KINDS | {Kind.TOOL_CALL, Kind.MEDIA}
_LEAD_IN_CHARS = 400


class ScaffoldingSettings(Settings):
    writes: bool = Field(default=True, title="Drop writes and edits too")
    injected: bool = Field(default=True, title="Drop old notices and reports too")
    lead_ins: bool = Field(default=True, title="Drop the short remark that announces a call too")


def suggest(draft: Draft, settings: ScaffoldingSettings) -> Iterator[Suggestion]:
    needs = needs_of(draft.weights, draft.outline.end)
    if settings.injected:
        for part in draft.remaining(Kind.INJECTED):
            if not is_ranked(part) and not draft.is_slight(part):
                yield dropping([part], "old notice from the agent's harness")
    for piece in sorted(pieces(draft, settings.writes, settings.injected), key=needs.worth):
        if group := to_drop(draft, piece, settings.lead_ins):
            yield dropping(group, f"dropped: {needs.why_little(piece)}")


def pieces(draft: Draft, with_writes: bool, with_reports: bool) -> Iterator[Part]:
    """The first part of each piece of evidence that is left in scope."""
    for part in filter(is_ranked, draft.remaining(Kind.TOOL_CALL, Kind.ASSISTANT, Kind.INJECTED)):
        is_write = part.tool is not None and part.tool.action is Action.WRITE
        if (with_writes or not is_write) and (with_reports or part.kind is not Kind.INJECTED):
            yield part


def to_drop(draft: Draft, piece: Part, with_lead_ins: bool = True) -> list[Part]:
    """What goes when a piece does, as the draft now stands. Empty if it is to stay.

    A "Let me look" with no call after it would teach the model to announce and not act. So a
    short remark goes with the last call of its response, and not before.
    """
    if piece.index in draft.dropped:
        return []
    if piece.kind is Kind.INJECTED:
        return [piece]
    if piece.kind is Kind.ASSISTANT:
        announces = any(part.kind is Kind.TOOL_CALL for part in draft.session.response_of(piece))
        return [] if announces and len(piece.text) <= _LEAD_IN_CHARS else [piece]
    pair = draft.session.pair_of(piece)
    if not all(part.kind in _SCAFFOLDING for part in pair):
        return []
    is_last = all(part.call == piece.index for part in draft.left_beside(piece, (Kind.TOOL_CALL,)))
    return [*(_lead_ins(draft, piece) if is_last and with_lead_ins else ()), *pair]


def _lead_ins(draft: Draft, call: Part) -> Iterator[Part]:
    for part in draft.left_beside(call, (Kind.ASSISTANT,)):
        is_free = (
            part.index not in draft.held and draft.session.layers[part.index] is Layer.EVIDENCE
        )
        if is_free and len(part.text) <= _LEAD_IN_CHARS:
            yield part


STAGE = Stage(
    name="scaffolding",
    title="Drop old calls",
    description="Drops old tool calls with their results, least needed first, and old notices. "
    "A line takes the place of each run of calls.",
    told_to_model="Old tool calls with their results. A line in place of each run of them says "
    "what they did, and which failed or were refused.",
    in_pass=Pass.OLDER,
    settings=ScaffoldingSettings,
    suggest=suggest,
    marks=(Mark(Remnant.NOTHING),),
)

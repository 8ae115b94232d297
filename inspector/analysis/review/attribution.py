"""Tells which stage made a cut from what it left in the copy: its marks, and the context note."""

from functools import cached_property

from inspector.model.layers import Layer
from inspector.model.part import OUTPUT_KINDS, Kind, Part
from inspector.model.session import Session
from inspector.pruning import user_cuts
from inspector.pruning.choices.protection import Protection, outline_of
from inspector.pruning.choices.redactions import MARK as REDACTION_MARK
from inspector.pruning.need.evidence import working_set
from inspector.pruning.note.entries import Section, parse_note
from inspector.pruning.stages.registry import STAGES
from inspector.pruning.text.lines import MARK_OPENING, is_stub
from inspector.tokens.weights import Weights

_STAGES = (*STAGES.values(), *user_cuts.STAGES)
TITLES = {stage.name: stage.title for stage in _STAGES}
_REPEAT_MARKS = ("[pruned: read again later", "[pruned: a later call gave", ", repeated later")
_THINNED_BY = ("trim", "clear", "scaffolding")
_WHOLE_TURNS = ("truncate", "summary")


class Attribution:
    def __init__(self, original: Weights, copy: Session) -> None:
        self._original = original
        entries = parse_note(copy.note.text) if copy.note else ()
        told = {_subject(entry.text) for entry in entries if entry.section is Section.CUTS}
        self._named = {stage.name for stage in _STAGES if _subject(stage.told_to_model) in told}

    @cached_property
    def _working_set(self) -> set[int]:
        """Thinning leaves the same marks as other stages; only this tells them apart."""
        session = self._original.session
        outline = outline_of(session, len(session.parts))
        start, end = outline.opening_end(Protection()), outline.recent_start(Protection())
        middle = [part for part in session.live if start <= part.index < end]
        recent = (part.index for part in session.live if part.index >= end)
        return {*working_set(self._original, middle, outline.end), *recent}

    def likely_stages(self, part: Part, text: str | None) -> tuple[str, ...]:
        """Several when the copy cannot tell them apart. `text` is None for a dropped part."""
        if text is not None and MARK_OPENING not in text and _gained(REDACTION_MARK, part, text):
            return (user_cuts.REDACTION.name,)
        layer = self._original.session.layers[part.index]
        possible = _changing(part, text) if text is not None else _dropping(part, layer)
        calls = (part, *self._original.session.response_of(part))
        if any(each.index in self._working_set for each in calls if each is part or not part.tool):
            possible = tuple("thin" if name in _THINNED_BY else name for name in possible)
        if confirmed := tuple(name for name in possible if name in self._named):
            # The reasoning stage leaves none for a later one to find.
            return confirmed[:1] if part.kind is Kind.REASONING else confirmed
        return (user_cuts.STAGE.name,) if user_cuts.STAGE.name in self._named else ()


def _subject(told: str) -> str:
    """The first sentence, which says what was cut. Advice may follow it."""
    return told.partition(". ")[0]


def _gained(mark: str, original: Part, text: str) -> bool:
    return text.count(mark) > original.text.count(mark)


def _dropping(part: Part, layer: Layer) -> tuple[str, ...]:
    if layer in (Layer.USER, Layer.ANSWER):
        return _WHOLE_TURNS
    if layer is Layer.INSTRUCTIONS:
        return ("instructions", "thin", *_WHOLE_TURNS)
    if part.kind is Kind.REASONING:
        return ("reasoning", "scaffolding", *_WHOLE_TURNS)
    if part.kind is Kind.INJECTED:
        return ("repeats", "scaffolding", *_WHOLE_TURNS)
    return ("scaffolding", *_WHOLE_TURNS)


def _changing(part: Part, text: str) -> tuple[str, ...]:
    if part.kind is Kind.TOOL_CALL:
        return ("inputs",)
    if part.kind is Kind.ASSISTANT:
        return ("replies",)
    if part.kind is Kind.MEDIA:
        return ("trim",)
    if part.kind not in OUTPUT_KINDS:
        return ()
    repeats = sum(map(text.count, _REPEAT_MARKS))
    if repeats and repeats == text.count(MARK_OPENING):
        return ("repeats",)
    if is_stub(text):
        return ("clear",)
    if _gained(MARK_OPENING, part, text):
        return ("trim",)
    # A repeated reminder goes from the end of an output without a mark.
    lost_reminder = part.text.count("<system-reminder>") > text.count("<system-reminder>")
    return ("repeats",) if lost_reminder else ("tidy",)

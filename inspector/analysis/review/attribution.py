"""Tells which stage made a cut from what it left in the copy: its marks, and the context note."""

from collections.abc import Set
from functools import cached_property
from typing import Any

from inspector.model.layers import Layer
from inspector.model.part import Part
from inspector.model.session import Session
from inspector.pruning import user_cuts
from inspector.pruning.choices.protection import Protection, outline_of
from inspector.pruning.need.evidence import working_set
from inspector.pruning.note.entries import Section, parse_note
from inspector.pruning.stages.marks import EVERY_LAYER, Mark
from inspector.pruning.stages.registry import STAGES
from inspector.pruning.stages.stage import Pass, Stage
from inspector.tokens.weights import Weights

_Suspects = list[tuple[Stage[Any], Mark]]


class Attribution:
    """Infers the stages behind the cuts of a copy that no known choices reproduce."""

    def __init__(self, original: Weights, copy: Session) -> None:
        self._original = original
        self._stages = (*STAGES.values(), *user_cuts.STAGES)
        entries = parse_note(copy.note.text) if copy.note else ()
        told = {_subject(entry.text) for entry in entries if entry.section is Section.CUTS}
        self._named = {
            stage.name
            for stage in self._stages
            for line in (stage.told_to_model, *stage.told_by_effect.values())
            if _subject(line) in told
        }

    def likely_stages(self, part: Part, text: str | None) -> list[Stage[Any]]:
        """The stages that may have turned the part into `text`, which is None for a drop.

        There are several when the copy cannot tell them apart.
        """
        layer = self._original.session.layers[part.index]
        # The part may have lain in another layer when the copy was made.
        return self._stages_for(part, text, {layer}) or self._stages_for(part, text, EVERY_LAYER)

    def _stages_for(self, part: Part, text: str | None, layers: Set[Layer]) -> list[Stage[Any]]:
        fitting = [(s, m) for s in self._stages for m in s.marks if m.fits(part, layers, text)]
        signed = [(stage, mark) for stage, mark in fitting if mark.signature]
        automatic = [(stage, mark) for stage, mark in fitting if not stage.is_users]
        # The user can make any cut, so that is the answer only when no other is left.
        by_hand = [(stage, mark) for stage, mark in fitting if stage.is_users]
        likeliest = signed or self._in_reach(part, automatic)
        return self._confirmed(likeliest) or self._confirmed(by_hand)

    def _confirmed(self, suspects: _Suspects) -> list[Stage[Any]]:
        """The suspects that the note names, up to the first that leaves nothing for the others."""
        found: dict[str, Stage[Any]] = {}
        for stage, mark in suspects:
            if stage.name in self._named:
                found[stage.name] = stage
                if mark.takes_all:
                    break
        return list(found.values())

    def _in_reach(self, part: Part, suspects: _Suspects) -> _Suspects:
        """Chooses between the passes over the older history and the working set, if both fit."""
        if not {Pass.OLDER, Pass.WORKING_SET} <= {stage.in_pass for stage, _ in suspects}:
            return suspects
        beside = () if part.tool else self._original.session.response_of(part)
        is_needed = any(each.index in self._working_set for each in (part, *beside))
        other = Pass.OLDER if is_needed else Pass.WORKING_SET
        return [(stage, mark) for stage, mark in suspects if stage.in_pass is not other]

    @cached_property
    def _working_set(self) -> set[int]:
        """The working set under the usual protection, together with the recent responses."""
        session = self._original.session
        outline = outline_of(session, len(session.parts))
        start, end = outline.opening_end(Protection()), outline.recent_start(Protection())
        middle = [part for part in session.live if start <= part.index < end]
        recent = (part.index for part in session.live if part.index >= end)
        return {*working_set(self._original, middle, outline.end), *recent}


def _subject(told: str) -> str:
    """The first sentence, which says what was cut. Advice may follow it."""
    return told.partition(". ")[0]

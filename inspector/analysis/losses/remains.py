"""What a plan leaves of a session's text: in its messages, its note and its trail lines."""

import json
import re
from collections.abc import Iterable
from functools import cached_property

from inspector.analysis.losses.text_index import TextIndex
from inspector.model.part import Kind, Part
from inspector.model.progress import Progress, no_progress
from inspector.model.session import Session
from inspector.pruning.note.entries import as_quoted
from inspector.pruning.plan import Plan
from inspector.pruning.user_cuts import is_deletion

MOST_OF_IT = 0.6
"""With this share of its text in the copy, a message is not missed."""
# A call's input is JSON, which a quotation of it need not be.
_BREAK = re.compile(r'\n|\\.|"')
_SAMPLES = 12
_SAMPLE_CHARS = 60
_LEAST_SAMPLE_CHARS = 20
"""A shorter piece may well be in the copy by chance."""


class Remains:
    def __init__(self, plan: Plan, progress: Progress = no_progress) -> None:
        self.plan, self.session, self._progress = plan, plan.session, progress

    @cached_property
    def texts(self) -> dict[int, str | None]:
        """By index of a live part, its text in the copy."""
        return {part.index: self.plan.text_of(part) for part in self.session.live}

    @cached_property
    def _added(self) -> list[str]:
        return [insertion.text for insertion in self.plan.insertions]

    @cached_property
    def index(self) -> TextIndex:
        return TextIndex((*filter(None, self.texts.values()), *self._added), self._progress)

    @cached_property
    def cut_parts(self) -> list[Part]:
        """The live parts that are dropped or changed."""
        return [part for part in self.session.live if not self.is_whole(part)]

    @cached_property
    def deleted(self) -> set[int]:
        """The parts that the user took out by hand. They are not missed, and never quoted."""
        return {cut.part for cut in self.plan.cuts if is_deletion(cut)}

    def is_whole(self, part: Part) -> bool:
        return self.plan.text_of(part) == part.text

    def hold(self, text: str) -> bool:
        return any(map(self.index.holds, spellings(text)))

    def share_of(self, parts: Iterable[Part]) -> float:
        """Roughly how much of their text the copy shows: in place, as a repeat, or quoted."""
        shares = [(len(part.text), self._share_of(part)) for part in parts]
        chars = sum(length for length, _ in shares)
        return sum(length * share for length, share in shares) / chars if chars else 1

    def _share_of(self, part: Part) -> float:
        if self.is_whole(part) or part.index in self.deleted:
            return 1
        if part.kind is Kind.MEDIA:
            # Its text only describes it.
            return 0
        if part.text in self._whole_texts or not (samples := _samples_of(part.text)):
            return 1
        left = self.texts.get(part.index) or ""
        shown = (
            sample in left or any(map(self._quoted.holds, spellings(sample))) for sample in samples
        )
        return sum(shown) / len(samples)

    @cached_property
    def _whole_texts(self) -> set[str | None]:
        return set(self.texts.values())

    @cached_property
    def _quoted(self) -> TextIndex:
        # One search of them all is far quicker than one for each line of the trail.
        return TextIndex(["\0".join(self._added)], self._progress)


def turns_since(part: Part, session: Session) -> int:
    return sum(turn.parts[0].index > part.index for turn in session.turns)


def spellings(text: str) -> set[str]:
    """The forms in which a copy may hold a text.

    A summary or a call's input may quote it on one line, or as JSON.
    """
    quoted = json.dumps(text, ensure_ascii=False)[1:-1]
    return {text, as_quoted(text), quoted, " ".join(text.split())}


def _samples_of(text: str) -> list[str]:
    """Short pieces from all over it. Each lies within a line, clear of its number."""
    step = max(len(text) // _SAMPLES, _SAMPLE_CHARS)
    windows = (text[start : start + _SAMPLE_CHARS] for start in range(0, len(text), step))
    longest = (max(_BREAK.split(window), key=len).strip() for window in windows)
    samples = [line[len(line) // 4 :] for line in longest if len(line) >= _LEAST_SAMPLE_CHARS]
    return samples or text[:_SAMPLE_CHARS].strip().splitlines()

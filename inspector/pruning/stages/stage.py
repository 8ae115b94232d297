"""What a stage is, what it sees, and what it hands back."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Generic, ParamSpec, TypeVar

from msgspec import Struct
from pydantic import BaseModel, ConfigDict

from inspector.model.layers import Layer
from inspector.model.overlay import DROP, Overlay, Replace
from inspector.model.part import OUTPUT_KINDS, Kind, Part
from inspector.model.session import Session
from inspector.pruning.choices.protection import Outline
from inspector.pruning.note.entries import NoteEntry
from inspector.pruning.stages.marks import Mark
from inspector.pruning.stages.reason import Effect, Reason
from inspector.pruning.text.cache import per_text
from inspector.pruning.trail.runs import Trail, TrailRun
from inspector.tokens.weights import Weights

_ResultT = TypeVar("_ResultT")
_Arguments = ParamSpec("_Arguments")
_SLIGHT_TOKENS = 4


class Settings(BaseModel):
    """The base of every stage's settings.

    The window builds a stage's form from the titles and bounds of its fields.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    enabled: bool = True


class Suggestion(Struct, frozen=True):
    """Changes that a stage offers, which the runner takes together or not at all."""

    overlay: Overlay
    reason: Reason
    entries: tuple[NoteEntry, ...] = ()
    """What the context note gains with them."""
    shortens: tuple[TrailRun, int] | None = None
    """A run of the trail, and how many deeds its line may name from now on."""


def shortening(part: Part, text: str, words: str, points_at: int | None = None) -> Suggestion:
    """Suggests keeping only `text` of a part. The last two arguments make its `Reason`."""
    return Suggestion({part.index: Replace(text)}, Reason(Effect.SHORTENED, words, points_at))


def stubbing(part: Part, stub: str, words: str, points_at: int | None = None) -> Suggestion:
    """Suggests replacing a part by a line of the form `[pruned: ...]`."""
    return Suggestion({part.index: Replace(stub)}, Reason(Effect.STUBBED, words, points_at))


def dropping(
    parts: Iterable[Part],
    words: str,
    entries: Iterable[NoteEntry] = (),
    points_at: int | None = None,
) -> Suggestion:
    """Suggests removing parts whole."""
    reason = Reason(Effect.DROPPED, words, points_at)
    return Suggestion({part.index: DROP for part in parts}, reason, tuple(entries))


def summarising(parts: Iterable[Part], words: str, summary: Iterable[NoteEntry]) -> Suggestion:
    """Suggests removing parts whole, for a summary in the context note to stand for them."""
    reason = Reason(Effect.SUMMARISED, words)
    return Suggestion({part.index: DROP for part in parts}, reason, tuple(summary))


@dataclass
class Draft:
    """The session as the steps so far have left it. Only the runner changes it."""

    weights: Weights
    outline: Outline
    tokens: list[int]
    is_archived: bool = False
    scope: list[Part] = field(default_factory=list)
    """The unlocked parts that the running pass covers, oldest first, dropped ones included."""
    texts: dict[int, str] = field(default_factory=dict)
    dropped: set[int] = field(default_factory=set)
    held: set[int] = field(default_factory=set)
    """The parts that no stage may touch."""
    _left: dict[int | None, dict[Kind, list[Part]]] = field(default_factory=dict)

    @cached_property
    def session(self) -> Session:
        return self.weights.session

    @cached_property
    def trail(self) -> Trail:
        """The trail, which starts from the draft as it stands after the user's edits."""
        return Trail(self.weights, self.outline.end, self.dropped, self.held, self.is_archived)

    def text(self, part: Part) -> str:
        return self.texts.get(part.index, part.text)

    def ref(self, part: Part) -> str:
        """What a mark adds so that the cut text can be retrieved."""
        return f"; ref {part.ref}" if self.is_archived else ""

    def remembered(self, work: Callable[_Arguments, _ResultT]) -> Callable[_Arguments, _ResultT]:
        """Makes work on a text remember its results, since each new pin runs the stages again on
        much the same texts.
        """
        return per_text(self.weights.scales, work)

    def counted_ahead(self, suggestions: Iterable[Suggestion]) -> list[Suggestion]:
        """Counts the texts of all these suggestions in one go, and returns them.

        Only for suggestions that do not depend on which of the earlier ones are taken.
        """
        made: list[Suggestion] = []

        def texts() -> Iterator[str]:
            for suggestion in suggestions:
                made.append(suggestion)
                yield from (c.text for c in suggestion.overlay.values() if isinstance(c, Replace))

        self.weights.scales.count_ahead(texts())
        return made

    def chars_for(self, part: Part, tokens: int) -> int:
        """How many of this part's characters make up so many tokens."""
        return len(self.text(part)) * tokens // max(1, self.tokens[part.index])

    def remaining(self, *kinds: Kind, layer: Layer = Layer.EVIDENCE) -> Iterator[Part]:
        """The parts in scope that are still there and belong to one layer."""
        layers, dropped = self.session.layers, self.dropped
        for part in self.scope:
            if part.kind in kinds and part.index not in dropped and layers[part.index] is layer:
                yield part

    def left_beside(self, part: Part, kinds: Container[Kind]) -> Iterator[Part]:
        """What has not been dropped of a part's response, in no order.

        A dropped part is passed over only once, since a response may have very many.
        """
        if part.response not in self._left:
            by_kind = self._left[part.response] = {}
            for member in self.session.response_of(part):
                by_kind.setdefault(member.kind, []).append(member)
        for kind, members in self._left[part.response].items():
            for position in range(len(members) - 1, -1, -1) if kind in kinds else ():
                if members[position].index in self.dropped:
                    del members[position]
                else:
                    yield members[position]

    def is_slight(self, notice: Part) -> bool:
        """Whether it is a few words, whose removal would gain nothing."""
        return self.tokens[notice.index] <= _SLIGHT_TOKENS

    def is_editable_output(self, part: Part) -> bool:
        return part.kind in OUTPUT_KINDS and part.editable and not part.is_users_words

    def outputs(self) -> list[Part]:
        """Editable tool output, with errors last so that they outlast the rest."""
        by_kind = (self.remaining(Kind.TOOL_RESULT), self.remaining(Kind.ERROR))
        return [part for outputs in by_kind for part in outputs if part.editable]

    def exchanges(self) -> list[list[Part]]:
        """The scope, divided into responses, each with its prompt and its results."""
        starts = list(reversed(self.outline.exchange_starts))
        groups: list[list[Part]] = [[]]
        for part in self.scope:
            while starts and starts[-1] <= part.index:
                starts.pop()
                groups.append([])
            groups[-1].append(part)
        return [group for group in groups if group]


class Pass(StrEnum):
    """When a stage runs, which follows from how much it destroys. The passes run in this order."""

    WHOLE = "whole"
    """Over the whole middle: what it cuts is noise, or still stands elsewhere."""
    OLDER = "older"
    """Over the older history: the middle without the working set."""
    WORKING_SET = "working_set"
    """Only then over what the agent is likely to need next."""
    LATE = "late"
    """After all evidence, over instructions and answers."""
    LAST_RESORT = "last_resort"
    """Last, and alone allowed to touch the user's words."""


PASS_TITLES = {
    Pass.WHOLE: "Noise and repeats",
    Pass.OLDER: "Old tool output",
    Pass.WORKING_SET: "Recent tool output",
    Pass.LATE: "Instructions and answers",
    Pass.LAST_RESORT: "Last resort",
}
PASS_DESCRIPTIONS = {
    Pass.WHOLE: "Drops terminal noise, old reasoning, and what still stands elsewhere.",
    Pass.OLDER: "Shortens and then drops the calls that the agent is least likely to need again.",
    Pass.WORKING_SET: "Goes on to the calls that the agent is more likely to need, such as reads "
    "of the files in use.",
    Pass.LATE: "Drops loaded skills and shortens long answers, once all tool output is gone.",
    Pass.LAST_RESORT: "Drops or summarises whole turns. Nothing else can touch your own words.",
}

SettingsT = TypeVar("SettingsT", bound=Settings)


@dataclass(frozen=True, slots=True, eq=False)
class Stage(Generic[SettingsT]):
    """One way to cut, with all that the runner, the presets and the front ends know of it."""

    name: str
    title: str
    description: str
    told_to_model: str
    """Its line in the context note. The first sentence says what was cut."""
    in_pass: Pass
    settings: type[SettingsT]
    suggest: Callable[[Draft, SettingsT], Iterable[Suggestion]]
    marks: tuple[Mark, ...] = ()
    """The kinds of cut that it makes. The presets and the review of an export go by them."""
    told_by_effect: Mapping[Effect, str] = field(default_factory=dict)
    """The lines that stand in place of `told_to_model` for cuts of other kinds."""
    leaves_trail: bool = True
    """Whether the calls that it drops get a line where they stood."""
    is_users: bool = False
    """Whether it stands for the user's own decisions, which no budget or setting holds back."""
    forces: Callable[[Draft, int], Iterable[Suggestion]] | None = None
    """The cuts that a change at the given index makes unavoidable, even with the stage off."""
    carries_over: Callable[[Weights, list[NoteEntry], SettingsT], list[NoteEntry]] | None = None
    """Given an earlier note's entries, returns them with its own made fit for the new note."""

    def may_touch(self, layers: Set[Layer]) -> bool:
        """Whether any of its marks lies in one of these layers."""
        return any(mark.layers & layers for mark in self.marks)

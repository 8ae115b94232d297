"""What a stage is, what it sees, and what it hands back."""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Generic, ParamSpec, TypeVar

from pydantic import BaseModel, ConfigDict

from inspector.model.layers import Layer
from inspector.model.overlay import DROP, Overlay, Replace
from inspector.model.part import OUTPUT_KINDS, Kind, Part
from inspector.model.session import Session
from inspector.pruning.choices.protection import Outline
from inspector.pruning.note.entries import Entry
from inspector.pruning.text.cache import per_text
from inspector.pruning.trail.runs import Run, Trail
from inspector.tokens.weights import Weights

_ResultT = TypeVar("_ResultT")
_Arguments = ParamSpec("_Arguments")
_SLIGHT_TOKENS = 4


class Settings(BaseModel):
    """The window builds a stage's form from the titles and bounds of its fields."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    enabled: bool = True


@dataclass(frozen=True, slots=True)
class Suggestion:
    overlay: Overlay
    reason: str
    """In the user's language, such as "read again at #97"."""
    entries: tuple[Entry, ...] = ()
    shortens: tuple[Run, int] | None = None
    """A run of the trail, and how many deeds its line may name from now on."""


def replacing(part: Part, text: str, reason: str) -> Suggestion:
    return Suggestion({part.index: Replace(text)}, reason)


def dropping(parts: Iterable[Part], reason: str, entries: Iterable[Entry] = ()) -> Suggestion:
    return Suggestion({part.index: DROP for part in parts}, reason, tuple(entries))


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

    @property
    def session(self) -> Session:
        return self.weights.session

    @cached_property
    def trail(self) -> Trail:
        """Starts from the draft as it stands when first asked for, after the user's edits."""
        return Trail(self.weights, self.outline.end, self.dropped, self.held, self.is_archived)

    def text(self, part: Part) -> str:
        return self.texts.get(part.index, part.text)

    def ref(self, part: Part) -> str:
        """What a mark adds so that the cut text can be retrieved."""
        return f"; ref {part.ref}" if self.is_archived else ""

    def remembered(self, work: Callable[_Arguments, _ResultT]) -> Callable[_Arguments, _ResultT]:
        """For work on a text, since each new pin runs the stages again on much the same texts."""
        return per_text(self.weights.scales, work)

    def counted_ahead(self, suggestions: Iterable[Suggestion]) -> list[Suggestion]:
        """Only for suggestions that do not depend on which of the earlier ones are taken."""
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
        layers = self.session.layers
        for part in self.scope:
            is_there = part.kind in kinds and part.index not in self.dropped
            if is_there and layers[part.index] is layer:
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
            for position in reversed(range(len(members) if kind in kinds else 0)):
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
        editable = (part for part in self.remaining(*OUTPUT_KINDS) if part.editable)
        return sorted(editable, key=lambda part: part.kind is Kind.ERROR)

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


class Reach(Enum):
    """When a stage runs, which follows from how much it destroys."""

    LOSSLESS = auto()
    """First, over the whole middle: what it cuts is noise, or still stands elsewhere."""
    OLDER = auto()
    """Over the older history: the middle without the working set."""
    WORKING_SET = auto()
    """Only then over what the agent is likely to need next."""
    LATE = auto()
    """After all evidence, over instructions and answers."""
    LAST_RESORT = auto()
    """Last, and alone allowed to touch the user's words."""


SettingsT = TypeVar("SettingsT", bound=Settings)


@dataclass(frozen=True, slots=True)
class Stage(Generic[SettingsT]):
    name: str
    title: str
    description: str
    told_to_model: str
    reach: Reach
    settings: type[SettingsT]
    suggest: Callable[[Draft, SettingsT], Iterable[Suggestion]]
    leaves_trail: bool = True
    """Whether the calls that it drops get a line where they stood."""

"""Ranks a session's names by how likely the agent is to need each again, for its length."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from inspector.model.labels import one_line, short_path
from inspector.model.part import Kind, Part
from inspector.model.session import Session
from inspector.pruning.name_table import Mentions, NameNumbers, NameTable, table_of
from inspector.pruning.names import NameKind, series_of
from inspector.pruning.note import Section, parse_note
from inspector.pruning.working_set import file_key
from inspector.tokens.counting import count_texts
from inspector.tokens.weights import Scales

Numbers = NDArray[np.int64]

WITHOUT_NAMES = (Kind.REASONING, Kind.MEDIA)
KIND_TITLES = {NameKind.PATH: "Paths", NameKind.ADDRESS: "Addresses", NameKind.ID: "Ids"}
_FROM_FILE, _SPOKEN, _INPUT, _OUTPUT = "In ", "Mentioned", "Used in calls", "Seen in output"
_TYPED_WORTH, _SOURCE_WORTH, _OUTPUT_WORTH = 4.0, 1.0, 0.5
_LEAST_AGE_RESPONSES = 8
_MOST_OF_A_SERIES = 12
_UNLISTED = -1


class _Source(NamedTuple):
    worth: float
    title: str


@dataclass(eq=False)
class NameIndex:
    names: list[str]
    """Best first."""
    titles: list[str]
    """For each name, the group that it is listed in."""
    costs: Numbers
    """In the vocabulary's tokens, each with the space ahead of it."""
    table: NameTable
    _positions: Numbers
    """By a name's number. The last one stands for all numbers from there on."""

    def positions_in(self, kind: Kind, text: str) -> Numbers:
        positions = self._positions.take(self.table.numbers_in(kind, text), mode="clip")
        return positions.compress(positions != _UNLISTED)


_indexes: WeakKeyDictionary[Session, NameIndex] = WeakKeyDictionary()


def index_of(scales: Scales, session: Session) -> NameIndex:
    index = _indexes.get(session)
    if index is None or index.table is not table_of(scales):
        index = _indexes[session] = _ranked(scales, session)
    return index


def _ranked(scales: Scales, session: Session) -> NameIndex:
    table, folder = table_of(scales), session.working_folder
    seen = list(_names_by_source(table, session))
    spelt = Mentions.joining([numbers for numbers, _, _ in seen])
    # The model knows the working folder, so a path within it is listed from there.
    spellings = spelt.in_order()
    shortest = table.numbers_of(short_path(table.names[n], folder) for n in spellings.tolist())
    shortened = np.zeros(len(table.names), dtype=np.int32)
    shortened[spellings] = shortest
    mentions = spelt._replace(names=shortened[spelt.names])
    numbers = mentions.in_order()
    names = [table.names[number] for number in numbers.tolist()]

    worth_by_text = np.array([source.worth / age for _, source, age in seen])
    summed = np.bincount(mentions.names, worth_by_text[mentions.texts])[numbers]
    worths = dict(zip(names, summed.tolist(), strict=True))
    _credit_longer_paths(worths)
    sizes = count_texts([f" {name}" for name in names], scales.profile.vocabulary)
    costs = np.array(sizes, dtype=np.int64)
    best_first = np.argsort(-np.fromiter(worths.values(), float) / costs, kind="stable")

    sources = [source for _, source, _ in seen]
    is_typed = np.array([source.worth == _TYPED_WORTH for source in sources], dtype=np.int64)
    typed = mentions.highest(is_typed)[numbers].tolist()
    ranked = np.fromiter(_without_long_series(best_first.tolist(), names, typed), np.int64)
    listed = [names[at] for at in ranked.tolist()]
    positions = np.full(len(shortened) + 1, _UNLISTED)
    positions[numbers[ranked]] = np.arange(len(ranked))
    positions[spellings] = positions[shortest]
    telling = _most_telling(mentions, sources).tolist()
    titles = [
        KIND_TITLES.get(table.kinds[number] or NameKind.SYMBOL) or sources[telling[number]].title
        for number in numbers[ranked].tolist()
    ]
    return NameIndex(listed, titles, costs[ranked], table, positions)


def _most_telling(mentions: Mentions, sources: Sequence[_Source]) -> NDArray[np.int32]:
    """By name, the last file that it was seen in, or else where it was first seen."""
    places = np.arange(len(sources))
    is_file = np.array([source.title.startswith(_FROM_FILE) for source in sources], dtype=bool)
    return np.abs(mentions.highest(np.where(is_file, places, -places)))


def _without_long_series(
    order: Iterable[int], names: Sequence[str], is_typed: Sequence[int]
) -> Iterator[int]:
    """A few of a log's hundred order numbers show their form. The rest would be a heap."""
    seen = Counter[str]()
    for at in order:
        if not is_typed[at]:
            seen[series := series_of(names[at])] += 1
            if seen[series] > _MOST_OF_A_SERIES:
                continue
        yield at


def _credit_longer_paths(worths: dict[str, float]) -> None:
    """A path that spells out a shorter one stands for both, and then the shorter need not."""
    paths = sorted((name for name in worths if "/" in name), key=worths.__getitem__, reverse=True)
    for path in paths:
        steps = path.split("/")
        for ending in ("/".join(steps[n:]) for n in range(1, len(steps))):
            if worths.get(ending) and worths[path]:
                worths[path] += worths[ending]
                worths[ending] = 0


def _names_by_source(
    table: NameTable, session: Session
) -> Iterator[tuple[NameNumbers, _Source, int]]:
    """With each source's age."""
    age = len(session.responses) + _LEAST_AGE_RESPONSES
    starts = {response[0].index for response in session.responses}
    for part in session.live:
        age -= part.index in starts
        if part is session.note:
            for entry in parse_note(part.text):
                if entry.section is Section.NAMES:
                    title, _, listed = entry.text.rpartition(": ")
                    yield table.numbers_of(listed.split()), _Source(_TYPED_WORTH, title), age
        elif part.kind not in WITHOUT_NAMES:
            yield table.numbers_in(part.kind, part.text), _source_of(part), age


def _source_of(part: Part) -> _Source:
    """What the user or the agent typed is worth most."""
    is_typed = part.kind in (Kind.USER, Kind.ASSISTANT, Kind.TOOL_CALL)
    if part.tool and len(part.tool.paths) == 1:
        file = one_line(file_key(part.tool.paths[0]), 80)
        return _Source(_TYPED_WORTH if is_typed else _SOURCE_WORTH, _FROM_FILE + file)
    if is_typed:
        return _Source(_TYPED_WORTH, _INPUT if part.tool else _SPOKEN)
    return _Source(_OUTPUT_WORTH, _OUTPUT if part.tool else _SPOKEN)

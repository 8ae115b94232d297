"""Ranks a session's names by how likely the agent is to need each again, for its length."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from inspector.model.labels import one_line, short_path
from inspector.model.part import Action, Kind, Part, Purpose
from inspector.model.session import Session
from inspector.pruning.need.coefficients import Columns, expected_need
from inspector.pruning.need.name_signs import NamesInText, SeenIn, name_signs
from inspector.pruning.need.views import file_key
from inspector.pruning.note.entries import Section, parse_note
from inspector.pruning.text.listings import collapsed, is_clutter, prose_among
from inspector.pruning.text.name_table import Mentions, NameNumbers, NameTable, table_of
from inspector.pruning.text.names import NameKind, series_of
from inspector.tokens.weights import Scales
from inspector.tokens.worker import count_texts

Numbers = NDArray[np.int64]

WITHOUT_NAMES = (Kind.REASONING, Kind.MEDIA)
KIND_TITLES = {NameKind.PATH: "Paths", NameKind.ADDRESS: "Addresses", NameKind.ID: "Ids"}
_FROM_FILE, _SPOKEN, _INPUT, _OUTPUT = "In ", "Mentioned", "Used in calls", "Seen in output"
_TYPED = (SeenIn.PROSE, SeenIn.TARGET, SeenIn.INPUT, SeenIn.REPORT)
_MOST_OF_A_SERIES = 12
_TARGET_CHARS = 300
_UNLISTED = -1


class Candidates(NamedTuple):
    """Every name that the ledger could list, as it would spell it."""

    sightings: list[NamesInText]
    mentions: Mentions
    spellings: NameNumbers
    """The names as the texts have them."""
    listed_as: NameNumbers
    """For each spelling, the name that stands for it."""
    numbers: NameNumbers
    names: list[str]
    costs: Numbers
    signs: Columns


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

    def mentions_in(self, texts: Iterable[tuple[Kind, str]]) -> Mentions:
        """The listed names that these texts hold, by position."""
        spelt = Mentions.joining([self.table.numbers_in(kind, text) for kind, text in texts])
        positions = self._positions.take(spelt.names, mode="clip")
        is_listed = positions != _UNLISTED
        return Mentions(positions[is_listed].astype(np.int32), spelt.texts[is_listed])


_indexes: WeakKeyDictionary[Session, NameIndex] = WeakKeyDictionary()


def index_of(scales: Scales, session: Session) -> NameIndex:
    index = _indexes.get(session)
    if index is None or index.table is not table_of(scales):
        index = _indexes[session] = _ranked(scales, session)
    return index


def candidates_in(scales: Scales, session: Session) -> Candidates:
    table = table_of(scales)
    sightings = list(_sightings(table, session))
    spelt = Mentions.joining([each.numbers for each in sightings])
    spellings = spelt.in_order()
    listed = _as_listed(session, table, sightings, spelt, spellings)
    spellings = np.fromiter(listed, np.int32)
    listed_as = table.numbers_of(listed.values())

    standing_for = np.full(len(table.names), _UNLISTED, dtype=np.int32)
    standing_for[spellings] = listed_as
    is_listed = standing_for[spelt.names] != _UNLISTED
    mentions = Mentions(standing_for[spelt.names][is_listed], spelt.texts[is_listed])
    numbers = mentions.in_order()
    names = [table.names[number] for number in numbers.tolist()]
    kinds = [table.kinds[number] for number in numbers.tolist()]
    costs = np.array(count_texts([f" {n}" for n in names], scales.profile.vocabulary), np.int64)
    signs = name_signs(sightings, mentions, numbers, names, kinds, costs.astype(float))
    signs["folder"] = np.array([name.endswith("/*") for name in names], dtype=float)
    return Candidates(sightings, mentions, spellings, listed_as, numbers, names, costs, signs)


def _as_listed(
    session: Session,
    table: NameTable,
    sightings: Sequence[NamesInText],
    spelt: Mentions,
    spellings: NameNumbers,
) -> dict[int, str]:
    """By the number of each spelling that is worth listing, how the ledger spells it."""
    typed, commanded = (
        set(compress(spellings.tolist(), _ever_in(places, sightings, spelt, spellings)))
        for places in (_TYPED, (SeenIn.TARGET,))
    )
    tools = {part.tool.name for part in session.live if part.tool}
    listed: dict[int, str] = {}
    for number in spellings.tolist():
        name, kind = table.names[number], table.kinds[number]
        if name not in tools and (number in typed or not is_clutter(name, kind)):
            # The model knows the working folder, so a path within it is listed from there.
            listed[number] = short_path(name, session.working_folder).removeprefix("./")
    paths = {
        n: name for n, name in listed.items() if table.kinds[n] is NameKind.PATH and "/" in name
    }
    prose = prose_among(set(paths.values()), {paths[n] for n in commanded & paths.keys()})
    used = {paths[n] for n in typed & paths.keys()}
    folders = collapsed(set(paths.values()) - used - prose, used)
    return {n: folders.get(name, name) for n, name in listed.items() if name not in prose}


def _ever_in(
    places: Sequence[SeenIn],
    sightings: Sequence[NamesInText],
    mentions: Mentions,
    numbers: NameNumbers,
) -> list[int]:
    is_there = np.array([each.place in places for each in sightings], dtype=np.int64)
    found: list[int] = mentions.highest(is_there)[numbers].tolist()
    return found


def _ranked(scales: Scales, session: Session) -> NameIndex:
    table = table_of(scales)
    sightings, mentions, spellings, listed_as, numbers, names, costs, signs = candidates_in(
        scales, session
    )
    worths = dict(zip(names, (expected_need("names", signs) * costs).tolist(), strict=True))
    _credit_longer_names(worths)
    best_first = np.argsort(-np.fromiter(worths.values(), float) / costs, kind="stable")
    # A name that a longer one spells out has no worth left, and is not listed twice.
    best_first = best_first[: np.count_nonzero(list(worths.values()))]
    typed = _ever_in(_TYPED, sightings, mentions, numbers)
    ranked = np.fromiter(_without_long_series(best_first.tolist(), names, typed), np.int64)
    positions = np.full(len(table.names) + 1, _UNLISTED)
    positions[numbers[ranked]] = np.arange(len(ranked))
    positions[spellings] = positions[listed_as]
    telling = _most_telling(mentions, sightings).tolist()
    titles = [
        KIND_TITLES.get(table.kinds[number] or NameKind.SYMBOL) or sightings[telling[number]].title
        for number in numbers[ranked].tolist()
    ]
    return NameIndex([names[at] for at in ranked.tolist()], titles, costs[ranked], table, positions)


def _most_telling(mentions: Mentions, sightings: Sequence[NamesInText]) -> NDArray[np.int32]:
    """By name, the last file that it was seen in, or else where it was first seen."""
    places = np.arange(len(sightings))
    is_file = np.array([each.title.startswith(_FROM_FILE) for each in sightings], dtype=bool)
    return np.abs(mentions.highest(np.where(is_file, places, -places)))


def _without_long_series(
    order: Iterable[int], names: Sequence[str], is_typed: Sequence[int]
) -> Iterator[int]:
    """Leaves out most of each long series of like names.

    A few of a log's hundred order numbers show their form. The rest would be a heap.
    """
    seen = Counter[str]()
    for at in order:
        if not is_typed[at]:
            seen[series := series_of(names[at])] += 1
            if seen[series] > _MOST_OF_A_SERIES:
                continue
        yield at


def _credit_longer_names(worths: dict[str, float]) -> None:
    """Credits a name with the worth of the shorter names that it spells out.

    A path or chain that spells out a shorter name stands for both, so the shorter need not.
    """
    longer = (name for name in worths if "/" in name or "." in name)
    for name in sorted(longer, key=worths.__getitem__, reverse=True):
        mark = "/" if "/" in name else "."
        steps = name.split(mark)
        for ending in (mark.join(steps[n:]) for n in range(1, len(steps))):
            if worths.get(ending) and worths[name]:
                worths[name] += worths[ending]
                worths[ending] = 0


def _sightings(table: NameTable, session: Session) -> Iterator[NamesInText]:
    age = len(session.responses)
    starts = {response[0].index for response in session.responses}
    for part in session.live:
        age -= part.index in starts
        if part is session.note:
            for entry in parse_note(part.text):
                if entry.section is Section.NAMES:
                    title, _, listed = entry.text.rpartition(": ")
                    yield NamesInText(table.numbers_of(listed.split()), SeenIn.PROSE, age, title)
        elif part.kind not in WITHOUT_NAMES:
            place, title = _source_of(part)
            yield NamesInText(table.numbers_in(part.kind, part.text), place, age, title)
        if part.kind is Kind.TOOL_CALL and part.tool and part.tool.action is not Action.OTHER:
            # Whole words only, since half a name is in no text.
            words = part.tool.target[:_TARGET_CHARS].rpartition(" ")[0]
            is_cut = len(part.tool.target) > _TARGET_CHARS
            target = table.numbers_in(Kind.USER, words if is_cut else part.tool.target)
            yield NamesInText(target, SeenIn.TARGET, age, _source_of(part)[1])


def _source_of(part: Part) -> tuple[SeenIn, str]:
    is_delegated = part.tool is not None and part.tool.action is Action.SUBAGENT
    if part.purpose is Purpose.REPORT or (is_delegated and part.kind is not Kind.TOOL_CALL):
        return SeenIn.REPORT, _SPOKEN
    if part.tool is None:
        return SeenIn.PROSE if part.kind is not Kind.INJECTED else SeenIn.OUTPUT, _SPOKEN
    is_call = part.kind is Kind.TOOL_CALL
    if len(part.tool.paths) == 1:
        file = one_line(file_key(part.tool.paths[0]), 80)
        return SeenIn.INPUT if is_call else SeenIn.SOURCE, _FROM_FILE + file
    if is_call:
        return SeenIn.INPUT, _INPUT
    return SeenIn.SOURCE if part.tool.paths else SeenIn.OUTPUT, _OUTPUT

"""Gives each of a session's names a number, so that millions of mentions add up in bulk."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from inspector.model.part import Kind
from inspector.pruning.text.cache import per_text
from inspector.pruning.text.lines import without_gutters
from inspector.pruning.text.names import NameFinder, NameKind, kind_of
from inspector.tokens.weights import Scales

NameNumbers = NDArray[np.int32]
_CALL = Kind.TOOL_CALL
_NONE = np.zeros(0, dtype=np.int32)


class _Numbering:
    """Numbers the names. As a part of the table, it would tie that to its finder in a circle."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.names: list[str] = []
        self.kinds: list[NameKind | None] = []
        self._adding = threading.Lock()

    def number_of(self, name: str, kind: NameKind | None) -> int:
        with self._adding:
            number = self.numbers.setdefault(name, len(self.names))
            if number == len(self.names):
                self.kinds.append(kind)
                self.names.append(name)
        return number


class NameTable:
    """Gives each name a number.

    The numbers follow the order of asking, so no result may depend on them.
    """

    def __init__(self, bare: Callable[[str], str]) -> None:
        self._bare = bare
        self._numbering = _Numbering()
        self.names: Sequence[str] = self._numbering.names
        self.kinds: Sequence[NameKind | None] = self._numbering.kinds
        self.finder = NameFinder(self._numbering.number_of)
        self._in_text: dict[str, NameNumbers] = {}
        self._in_json: dict[str, NameNumbers] = {}

    def numbers_of(self, names: Iterable[str]) -> NameNumbers:
        known, number_of = self._numbering.numbers, self._numbering.number_of
        numbers = (known.get(name) or number_of(name, kind_of(name)) for name in names)
        return np.fromiter(numbers, np.int32)

    def numbers_in(self, kind: Kind, text: str) -> NameNumbers:
        """The numbers of the names in a text, each once and in order. The array is shared."""
        is_json = kind is _CALL
        known = self._in_json if is_json else self._in_text
        if (numbers := known.get(text)) is None:
            # A listing has the same names with and without its line numbers.
            bare = text if is_json else self._bare(text)
            if bare not in known:
                found = self.finder.found_in(bare, is_json)
                known[bare] = np.fromiter(found, np.int32, len(found)) if found else _NONE
            numbers = known[text] = known[bare]
        return numbers


_tables: WeakKeyDictionary[Scales, NameTable] = WeakKeyDictionary()


def table_of(scales: Scales) -> NameTable:
    return _tables.get(scales) or _tables.setdefault(
        scales, NameTable(per_text(scales, without_gutters))
    )


class Mentions(NamedTuple):
    """The names of many texts, end to end."""

    names: NameNumbers
    texts: NDArray[np.int32]
    """For each mention, the position of its text."""

    @classmethod
    def joining(cls, found: Sequence[NameNumbers]) -> "Mentions":
        lengths = np.fromiter(map(len, found), np.int64)
        return cls(
            np.concatenate([_NONE, *found]), np.arange(len(found), dtype=np.int32).repeat(lengths)
        )

    def in_order(self) -> NameNumbers:
        """Each name once, by its first mention."""
        count = len(self.names)
        firsts = np.full(self.names.max(initial=0) + 1, count, dtype=np.int32)
        np.minimum.at(firsts, self.names, np.arange(count, dtype=np.int32))
        return self.names.take(np.sort(firsts[firsts < count]))

    def highest(self, by_text: NDArray[np.int64]) -> NDArray[np.int32]:
        """By name, the highest value among the texts that hold it."""
        highest = np.full(self.names.max(initial=0) + 1, np.iinfo(np.int32).min, dtype=np.int32)
        np.maximum.at(highest, self.names, by_text.astype(np.int32)[self.texts])
        return highest

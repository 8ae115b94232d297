"""Which lines of a rollout's events are lines of cut text. There can be millions, so by hash."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from inspector.formats.agents.codex.records import payload_of
from inspector.formats.agents.codex.replay import HISTORY
from inspector.jsonfile.values import JsonObject, strings_in

# A shorter line could be anyone's.
_LEAST_TELLING_CHARS = 12
_BYTES_MARKED_AT_ONCE = 1 << 20


def repeats_in(record: JsonObject) -> JsonObject:
    """The fields of a payload that may repeat an item."""
    if record.get("type") not in ("event_msg", "compacted"):
        return {}
    return {key: value for key, value in payload_of(record).items() if key != HISTORY[1]}


def _lines_of(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split("\n"))))


class Repeats:
    """Tells which of the texts that events repeat the copy still holds.

    First `add` all that may be a repeat. Lines that are none need not be remembered at all.
    """

    def __init__(self) -> None:
        self._texts: set[int] = set()
        # Never empty, so that any place can be looked up. No real line is blank.
        self._added = bytearray(_hashes([""]).tobytes())
        self._unmarked = {True: bytearray(), False: bytearray()}

    def add(self, fields: JsonObject) -> None:
        if texts := strings_in(fields):
            self._texts.update(map(hash, texts))
            self._added += _hashes(_lines_of("\n".join(texts))).tobytes()

    def __contains__(self, text: str) -> bool:
        return hash(text) in self._texts

    def mark(self, text: str, *, is_cut: bool) -> None:
        self._unmarked[is_cut] += _hashes(_lines_of(text)).tobytes()
        if len(self._unmarked[is_cut]) > _BYTES_MARKED_AT_ONCE:
            self._catch_up()

    def _catch_up(self) -> None:
        """Looks up the lines that were added since the last time.

        Many hashes in order are far quicker to look up than a few at a time.
        """
        for is_cut, waiting in self._unmarked.items():
            if waiting:
                hashes = np.sort(np.frombuffer(waiting, np.int64))
                (self._cut if is_cut else self._kept)[self._places(hashes)] = True
                waiting.clear()

    def shows_what_is_cut(self, text: str) -> bool:
        """Whether a telling line of it, or every line, is in a cut text and in no kept one."""
        self._catch_up()
        places = self._places(_hashes(lines := _lines_of(text)))
        cut = np.flatnonzero(self._cut[places] & ~self._kept[places])
        is_telling = any(len(lines[at]) >= _LEAST_TELLING_CHARS for at in cut)
        return is_telling or 0 < len(cut) == len(lines)

    def _places(self, hashes: NDArray[np.int64]) -> NDArray[np.intp]:
        places = self._lines.searchsorted(hashes)
        return np.where(self._lines.take(places, mode="clip") == hashes, places, -1)

    @cached_property
    def _lines(self) -> NDArray[np.int64]:
        lines = np.frombuffer(self._added, np.int64)
        lines.sort()
        return lines

    @cached_property
    def _cut(self) -> NDArray[np.bool_]:
        return np.zeros(len(self._lines) + 1, dtype=bool)

    @cached_property
    def _kept(self) -> NDArray[np.bool_]:
        """Whether the copy keeps each repeated line.

        One more entry, at -1, stands for each line that is no repeat.
        """
        return np.append(np.zeros(len(self._lines), dtype=bool), True)


def _hashes(lines: list[str]) -> NDArray[np.int64]:
    return np.fromiter(map(hash, lines), np.int64, len(lines))

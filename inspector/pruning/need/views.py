"""How much of the source text that each call shows is shown again, or replaced, by a later one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inspector.jsonfile.values import parse, strings_in
from inspector.model.part import Part, ToolUse
from inspector.model.session import Session
from inspector.pruning.text.lines import bare_lines

_Hashes = NDArray[np.int64]
_TELLING_LINE_CHARS = 16


class FileView(NamedTuple):
    lines: int
    """How many lines of it tell one text from another."""
    novelty: float
    """The share of those that no later call shows."""
    is_replaced: bool
    """A later call wrote its files anew."""
    is_diff: bool


def views_in(session: Session, calls: Sequence[Part]) -> dict[int, FileView]:
    """The view that each call gives, by index, for those that show or write source text."""
    shown = {
        call.index: (call.tool, _telling_lines(pair), is_diff)
        for call, pair in zip(calls, map(session.pair_of, calls), strict=True)
        if call.tool and call.index not in session.failed_calls
        for is_diff in (any("\n@@ -" in part.text for part in pair),)
        if is_diff or call.tool.paths or call.tool.shell_writes
    }
    later = _LaterViews(lines for _, lines, _ in shown.values())
    return {index: later.see(*shown[index]) for index in reversed(shown)}


def files_of(tool: ToolUse) -> list[str]:
    return [file_key(path) for path in (*tool.paths, *tool.shell_writes)]


def file_key(path: str) -> str:
    """Names a file alike by its absolute and its relative path."""
    return "/".join(path.replace("\\", "/").rsplit("/", 2)[-2:])


class _LaterViews:
    """What the calls after the present one have shown, going back from the newest."""

    def __init__(self, all_lines: Iterable[_Hashes]) -> None:
        # A set of millions would stop every thread each time that it grows.
        self._lines = np.concatenate([np.zeros(0, dtype=np.int64), *all_lines])
        self._lines.sort()
        self._is_seen = np.zeros(len(self._lines), dtype=bool)
        self._replaced: set[str] = set()

    def see(self, tool: ToolUse, lines: _Hashes, is_diff: bool) -> FileView:
        files = files_of(tool)
        is_replaced = bool(files) and self._replaced.issuperset(files)
        places = self._lines.searchsorted(lines)
        unseen = len(lines) - int(np.count_nonzero(self._is_seen[places]))
        # A diff marks each line, so an edit cannot quote it.
        if files:
            self._is_seen[places] = True
        if tool.replaces_files:
            self._replaced.update(files)
        return FileView(len(lines), unseen / len(lines) if len(lines) else 0, is_replaced, is_diff)


def _telling_lines(pair: Sequence[Part]) -> _Hashes:
    """The lines by which two views are compared.

    Braces and blank lines recur everywhere, so they tell nothing.
    """
    lines = chain.from_iterable(map(bare_lines, _texts_of(pair)))
    distinct = set(map(str.strip, lines, repeat("+- \t\r")))
    is_telling = map(_TELLING_LINE_CHARS.__le__, map(len, distinct))
    hashes = np.fromiter(map(hash, compress(distinct, is_telling)), np.int64)
    # In order, they are far quicker to look up.
    hashes.sort()
    return hashes


def _texts_of(pair: Sequence[Part]) -> Iterator[str]:
    call, *results = pair
    try:
        yield from strings_in(parse(call.text))
    except ValueError:
        yield call.text
    yield from (part.text for part in results)

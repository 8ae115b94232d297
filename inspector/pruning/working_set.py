"""What the agent is likely to need next, and so what the cascade comes to last.

Agents edit by quoting source text. So the text of files counts for more than logs and searches,
what the agent wrote for more than what it read, and whatever a later view shows again for little.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import chain, repeat
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from inspector.formats.common.json_values import strings_in
from inspector.formats.common.long_record import parse_text
from inspector.model.blocks import blocks_in
from inspector.model.part import Action, Kind, Part, Purpose, ToolUse
from inspector.model.session import Session
from inspector.pruning.lines import bare_lines
from inspector.tokens.weights import Weights

_Hashes = NDArray[np.int64]

_SHARE_OF_MIDDLE = 0.45
_LEAST_AGE_RESPONSES = 4
_TYPICAL_TOKENS = 500
_LEAST_NOVELTY = 0.1
_TELLING_LINE_CHARS = 16


class Content(Enum):
    """What a call and its result hold, and how much a token of that is worth."""

    WRITTEN = 3.0
    SOURCE = 1.0
    ERROR = 0.5
    OUTPUT = 0.2


@dataclass(frozen=True, slots=True)
class Need:
    content: Content
    worth: float
    """For each token. Only the order of these figures means anything."""
    recency: float
    is_outdated: bool
    """Later reads and writes show most of it again, or have replaced it."""


class View(NamedTuple):
    """What a call shows, as far as that can be told without counting tokens."""

    content: Content
    novelty: float
    age: int
    file_age: int


_views: WeakKeyDictionary[Session, tuple[int, dict[int, View]]] = WeakKeyDictionary()
_needs: WeakKeyDictionary[Weights, tuple[int, dict[int, Need]]] = WeakKeyDictionary()


def needs_of(weights: Weights, end: int) -> dict[int, Need]:
    """By the index of each call before `end`."""
    known = _needs.get(weights)
    if known is None or known[0] != end:
        views = views_of(weights.session, end)
        known = _needs[weights] = end, {call: _need(weights, call, views[call]) for call in views}
    return known[1]


def views_of(session: Session, end: int) -> dict[int, View]:
    known = _views.get(session)
    if known is None or known[0] != end:
        known = _views[session] = end, dict(_newest_first(session, end))
    return known[1]


def working_set(weights: Weights, middle: Sequence[Part], end: int) -> set[int]:
    """The calls that are worth most, with their results, and injected instructions and reports."""
    session, needs = weights.session, needs_of(weights, end)
    members = {part.index for part in middle if part.purpose not in (None, Purpose.NOTICE)}
    room = sum(weights.tokens[part.index] for part in middle) * _SHARE_OF_MIDDLE
    calls = (part for part in middle if part.index in needs)
    for call in sorted(calls, key=lambda part: -needs[part.index].worth):
        if room <= 0:
            break
        pair = [part.index for part in session.pair_of(call)]
        members.update(pair)
        room -= sum(weights.tokens[index] for index in pair)
    return members


def _need(weights: Weights, call: int, view: View) -> Need:
    content, novelty, age, file_age = view
    pair = weights.session.pair_of(weights.session.parts[call])
    # An old view of a file that is still in use is hardly old.
    recency = 1 / (age**0.25 * file_age**0.75)
    # Of a large output, a smaller share is ever used.
    tokens = max(_TYPICAL_TOKENS, sum(weights.tokens[part.index] for part in pair))
    worth = content.value * novelty**2 * recency * (_TYPICAL_TOKENS / tokens) ** 0.25
    return Need(content, worth, 1 / age, is_outdated=novelty < 0.5)


def _newest_first(session: Session, end: int) -> Iterator[tuple[int, View]]:
    responses = [response for response in session.responses if response[0].index < end]
    calls = [
        (age, call.index, call.tool, _content_of(call.tool, session.pair_of(call)))
        for age, response in enumerate(reversed(responses), _LEAST_AGE_RESPONSES)
        for call in reversed(response)
        if call.kind is Kind.TOOL_CALL and call.tool
    ]
    lines = {
        call: _telling_lines(session.pair_of(session.parts[call]))
        for _, call, _, content in calls
        if content in (Content.WRITTEN, Content.SOURCE)
    }
    later = _LaterViews(lines.values())
    for age, call, tool, content in calls:
        novelty, file_age = later.see(tool, lines[call], age) if call in lines else (1.0, age)
        yield call, View(content, novelty, age, file_age)


def _content_of(tool: ToolUse, pair: Sequence[Part]) -> Content:
    if any(part.kind is Kind.ERROR for part in pair):
        return Content.ERROR
    if tool.action is Action.WRITE:
        return Content.WRITTEN
    is_diff = any("\n@@ -" in part.text for part in pair)
    return Content.SOURCE if tool.paths or is_diff else Content.OUTPUT


class _LaterViews:
    """What the calls after the present one have shown, going back from the newest."""

    def __init__(self, all_lines: Iterable[_Hashes]) -> None:
        # A set of millions would stop every thread each time that it grows.
        self._lines = np.concatenate([np.zeros(0, dtype=np.int64), *all_lines])
        self._lines.sort()
        self._is_seen = np.zeros(len(self._lines), dtype=bool)
        self._ages: dict[str, int] = {}
        self._replaced: set[str] = set()

    def see(self, tool: ToolUse, lines: _Hashes, age: int) -> tuple[float, int]:
        """The share of the lines that only this call shows, and when its file was last used."""
        files = [file_key(path) for path in tool.paths]
        is_replaced = bool(files) and self._replaced.issuperset(files)
        places = self._lines.searchsorted(lines)
        unseen = len(lines) - int(np.count_nonzero(self._is_seen[places]))
        novelty = 0 if is_replaced else unseen / len(lines) if len(lines) else 0.5
        # A diff marks each line, so an edit cannot quote it.
        if files:
            self._is_seen[places] = True
        if tool.replaces_files:
            self._replaced.update(files)
        file_age = min((self._ages.setdefault(file, age) for file in files), default=age)
        return max(novelty, _LEAST_NOVELTY), file_age


def file_key(path: str) -> str:
    """Agents name one file by absolute and by relative paths."""
    return "/".join(path.replace("\\", "/").split("/")[-2:])


def _telling_lines(pair: Sequence[Part]) -> _Hashes:
    """Braces and blank lines recur everywhere, so they tell nothing."""
    call, *results = pair
    try:
        written = list(strings_in(parse_text(call.text)))
    except ValueError:
        written = [call.text]
    blocks = chain.from_iterable(map(blocks_in, (*written, *(part.text for part in results))))
    bare = map(str.strip, chain.from_iterable(map(bare_lines, blocks)), repeat("+- \t\r"))
    hashes = np.fromiter((hash(x) for x in bare if len(x) >= _TELLING_LINE_CHARS), np.int64)
    # In order, they are far quicker to look up.
    hashes.sort()
    return np.delete(hashes, np.flatnonzero(hashes[1:] == hashes[:-1]))


def current_views(session: Session) -> dict[str, list[Part]]:
    """For each file, the calls that show it as it now stands: its last read and the writes since.

    The most recently touched file comes last.
    """
    views: dict[str, list[Part]] = {}
    for part in session.live:
        if part.kind is not Kind.TOOL_CALL or part.tool is None:
            continue
        if any(member.kind is Kind.ERROR for member in session.pair_of(part)):
            continue
        for path in part.tool.paths:
            earlier = views.pop(path, [])
            views[path] = [*earlier, part] if part.tool.action is Action.WRITE else [part]
    return views

"""Measures the signs by which the fitted ranking tells how much each piece of evidence is needed.

A piece is a call with its result, a remark between calls, or an injected text.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inspector.model.part import Action, Kind, Part, Purpose
from inspector.model.session import Session
from inspector.pruning.need.coefficients import Columns, Floats
from inspector.pruning.need.views import FileView, files_of, views_in
from inspector.pruning.text.name_table import Mentions, NameTable
from inspector.pruning.text.names import NameKind

_PIECE_KINDS = (Kind.TOOL_CALL, Kind.ASSISTANT, Kind.INJECTED)
_COMMIT = re.compile(r"\b(?:git|jj|hg) (?:-\S+ \S+ )?commit\b")
_PROSE_FILE = re.compile(r"\.(?:mdx?|rst|txt)\Z")
_DATA_FILE = re.compile(r"\.(?:jsonl?|ya?ml|toml|lock|log|csv|output)\Z")
_TEST_FILE = re.compile(r"test|spec\b")
_NO_VIEW = FileView(0, 0, is_replaced=False, is_diff=False)
_NEVER = -1
# In calls: how soon a use or a mention counts for half.
_SOON, _LATELY = 5, 30


class Signs(NamedTuple):
    pieces: NDArray[np.int64]
    """The index of each piece's first part."""
    columns: Columns


def opens_piece(part: Part) -> bool:
    return part.kind in _PIECE_KINDS and part.lead == part.index


def signs_of(session: Session, table: NameTable, end: int) -> Signs:
    """All the signs that need no count of tokens, as the session stands ahead of `end`."""
    live = [part for part in session.live if part.index < end]
    pieces = list(filter(opens_piece, live))
    calls = [part for part in pieces if part.kind is Kind.TOOL_CALL]
    clock = _Clock(pieces, calls)
    views = views_in(session, calls)
    columns = _kinds(session, pieces, [views.get(piece.index, _NO_VIEW) for piece in pieces])
    columns |= _events(clock, live, calls)
    columns |= _files(clock, session, table, live, pieces)
    columns |= _names(clock, session, table, live, pieces)
    # What counts for a file that was read differs from what counts for an edit.
    for name in ("age", "file used lately", "file edited lately", "prompts since", "novelty"):
        columns[f"{name}, of a write"] = columns[name] * columns["write"]
    return Signs(clock.indices, columns)


class _Clock:
    """Tells time in calls."""

    def __init__(self, pieces: Sequence[Part], calls: Sequence[Part]) -> None:
        self.indices = _indices(pieces)
        self._calls = _indices(calls)

    def age_of(self, indices: NDArray[np.int64]) -> Floats:
        return (len(self._calls) - self._calls.searchsorted(indices, "right")).astype(float)

    def nearness(self, indices: Iterable[int], half_at: int) -> Floats:
        """How recent each index is: 1 for the newest call, falling towards 0, which also means
        never.
        """
        places = np.fromiter(indices, np.int64)
        return np.where(places == _NEVER, 0, half_at / (half_at + self.age_of(places)))

    def since(self, events: Iterable[Part]) -> Floats:
        """For each piece, on a log scale, how many of the events came after it."""
        places = _indices(events)
        return np.log1p(len(places) - places.searchsorted(self.indices, "right"))


def _indices(parts: Iterable[Part]) -> NDArray[np.int64]:
    return np.fromiter((part.index for part in parts), np.int64)


def _column(values: Iterable[float]) -> Floats:
    return np.fromiter(values, float)


def _kinds(session: Session, pieces: Sequence[Part], views: Sequence[FileView]) -> Columns:
    tools = [piece.tool for piece in pieces]
    actions = [tool and tool.action for tool in tools]
    files = [" ".join(files_of(tool)) if tool else "" for tool in tools]
    return {
        "read": _column(bool(t and t.paths and not t.changed_files) for t in tools),
        "write": _column(bool(tool and tool.changed_files) for tool in tools),
        "whole write": _column(bool(tool and tool.replaces_files) for tool in tools),
        "command": _column(action is Action.RUN for action in actions),
        "search": _column(action is Action.SEARCH for action in actions),
        "plan": _column(action in (Action.PLAN, Action.TODO) for action in actions),
        "report": _column(
            action is Action.SUBAGENT or piece.purpose is Purpose.REPORT
            for action, piece in zip(actions, pieces, strict=True)
        ),
        "remark": _column(piece.kind is Kind.ASSISTANT for piece in pieces),
        "error": _column(piece.index in session.failed_calls for piece in pieces),
        "diff": _column(view.is_diff for view in views),
        "novelty": _column(np.log(0.05 + view.novelty) if view.lines else 0 for view in views),
        "source lines": np.log1p(_column(view.lines for view in views)),
        "replaced": _column(view.is_replaced for view in views),
        "prose file": _column(bool(_PROSE_FILE.search(file)) for file in files),
        "data file": _column(bool(_DATA_FILE.search(file)) for file in files),
        "test file": _column(bool(_TEST_FILE.search(file)) for file in files),
    }


def _events(clock: _Clock, live: Sequence[Part], calls: Sequence[Part]) -> Columns:
    commands = (call for call in calls if call.tool and call.tool.action is Action.RUN)
    return {
        "age": np.log1p(clock.age_of(clock.indices)),
        "prompts since": clock.since(part for part in live if part.kind is Kind.USER),
        "edits since": clock.since(call for call in calls if call.tool and call.tool.changed_files),
        "commits since": clock.since(
            c for c in commands if c.tool and _COMMIT.search(c.tool.target)
        ),
    }


def _files(
    clock: _Clock, session: Session, table: NameTable, live: Sequence[Part], pieces: Sequence[Part]
) -> Columns:
    files = [tuple(files_of(piece.tool)) if piece.tool else () for piece in pieces]
    used, edited, edits = dict[str, int](), dict[str, int](), Counter[str]()
    for piece, touched in zip(pieces, files, strict=True):
        used.update(dict.fromkeys(touched, piece.index))
        if piece.tool and piece.tool.changed_files:
            edited.update(dict.fromkeys(touched, piece.index))
            edits.update(touched)
    distinct = set(files)

    def last(times: dict[str, int]) -> list[int]:
        latest = {
            each: max((times.get(f, _NEVER) for f in each), default=_NEVER) for each in distinct
        }
        return list(map(latest.__getitem__, files))

    named = {
        by: last({file: times.get(file.rpartition("/")[2], _NEVER) for file in used})
        for by, times in _last_namings(table, live).items()
    }
    last_used, last_edited = last(used), last(edited)
    return {
        "file used just now": clock.nearness(last_used, _SOON),
        "file used lately": clock.nearness(last_used, _LATELY),
        "file edited just now": clock.nearness(last_edited, _SOON),
        "file edited lately": clock.nearness(last_edited, _LATELY),
        "file edited since": (np.array(last_edited) > clock.indices).astype(float),
        "edits of the file": np.log1p(np.maximum(0, last(edits))),
        **{f"file named by {by}": clock.nearness(named[by], _LATELY) for by in named},
        "file named by a reply just now": clock.nearness(named["a reply"], _SOON),
        "file named by output just now": clock.nearness(named["output"], _SOON),
    }


def _last_namings(table: NameTable, live: Sequence[Part]) -> dict[str, dict[str, int]]:
    """By who named it, and by a file's bare name, the index of the last part that did."""
    named: dict[str, dict[int, int]] = {
        by: {} for by in ("the user", "a reply", "a plan", "a subagent", "a call", "output")
    }
    for part in live:
        if by := _namer(part):
            numbers = table.numbers_in(part.kind, part.text).tolist()
            named[by].update(dict.fromkeys(numbers, part.index))
    return {
        by: {
            table.names[number].rpartition("/")[2]: index
            for number, index in sorted(times.items(), key=lambda time: time[1])
            if table.kinds[number] is NameKind.PATH
        }
        for by, times in named.items()
    }


def _namer(part: Part) -> str | None:
    action = part.tool.action if part.tool else None
    if part.is_users_words or part.kind is Kind.SUMMARY:
        return "the user"
    if part.kind is Kind.ASSISTANT:
        return "a reply"
    if action in (Action.PLAN, Action.TODO):
        return "a plan"
    if action is Action.SUBAGENT or part.purpose is Purpose.REPORT:
        return "a subagent"
    if not part.tool or part.tool.paths or part.kind is Kind.MEDIA:
        return None
    return "a call" if part.kind is Kind.TOOL_CALL else "output"


def _names(
    clock: _Clock, session: Session, table: NameTable, live: Sequence[Part], pieces: Sequence[Part]
) -> Columns:
    """How many of each piece's names the user or the agent went on to type."""
    typed = [p for p in live if p.kind in (Kind.USER, Kind.ASSISTANT, Kind.TOOL_CALL)]
    typings = Mentions.joining([table.numbers_in(part.kind, part.text) for part in typed])
    members = [
        (n, p) for n, piece in enumerate(pieces) for p in session.pair_of(piece) if not p.media
    ]
    held = Mentions.joining([table.numbers_in(part.kind, part.text) for _, part in members])
    last_typed = np.full(len(table.names), _NEVER)
    np.maximum.at(last_typed, typings.names, _indices(typed)[typings.texts])
    owners = np.array([n for n, _ in members], dtype=np.int64)[held.texts]
    when = last_typed[held.names]
    is_later = when > clock.indices[owners]
    counts = np.bincount(owners, minlength=len(pieces))

    def share(weights: Floats) -> Floats:
        summed = np.bincount(owners, weights * is_later, minlength=len(pieces))
        return np.sqrt(summed / (counts + 2))

    ages = clock.age_of(when)
    return {
        "names": np.log1p(counts),
        "names typed since": share(np.ones(len(when))),
        "names typed just now": share(_SOON / (_SOON + ages)),
    }

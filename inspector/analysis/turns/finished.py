"""Points out finished work: turns whose files the session has not come back to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from inspector.analysis.turns.outline import OutlinedTurn, turn_outline
from inspector.analysis.turns.states import TurnState
from inspector.model.labels import counted
from inspector.model.layers import Layer
from inspector.model.part import Action, Kind, Part, Work
from inspector.model.session import Session
from inspector.pruning.cascade import Cascade
from inspector.pruning.text.cache import per_session

_STEP = r"""(?:\A|[;&|(\n]|\s-l?c\s+['"]?)\s*+(?:\w+=\S*+\s++)*+"""
_COMMIT = re.compile(
    rf"{_STEP}(?:(?:git(?:\s+-[Cc]\s+\S+)*|jj|hg|svn)\s+commit|gh\s+pr\s+(?:create|merge))"
    r"(?![\w-])(?![^\n;&|]{0,200}--(?:dry-run|help))"
)
_NO_COMMIT = re.compile(r"nothing (?:added )?to commit|no changes added to commit|^fatal: ", re.M)
_FILE_NAME = re.compile(r"(?<![\w.-])[\w.-]{1,200}+(?:/[\w.-]{1,200}+){0,30}+")
_SCRATCH = re.compile(r"(?:/private)?/(?:tmp|dev)/[^/]*\Z")
_NAMING_CHARS = 4000
# Without a commit, only so much other work shows that the session has moved on.
_CALLS_SINCE = 15
# A few files, such as a manifest, are read for every task.
_MOST_READ_AGAIN = 1 / 3
_LEAST_TOKENS = 2000
_WHY_LATEST = "It ends in a commit. It is the latest work, so its files may be needed again."
_UNSETTLED = (TurnState.UNDECIDED, TurnState.EDITED)


class FinishedWork(NamedTuple):
    positions: range
    """Those of its turns in the outline."""
    why: str
    """A sentence."""
    is_latest: bool
    """No call follows it, so only its commit speaks for it. Such work is often taken up again."""


class Reducible(NamedTuple):
    turns: tuple[OutlinedTurn, ...]
    why: str
    is_latest: bool
    tokens: int
    saving: int
    """About how many of those tokens go if the turns are reduced, whatever the budget."""


@dataclass(frozen=True, slots=True)
class _Work:
    """What one turn did, with the position of the last turn that came back to its files."""

    changed: frozenset[str]
    needed_until: int
    calls: int
    is_committed: bool
    """It made a commit, and edited nothing after that."""
    is_open: bool
    is_answered: bool


@per_session
def finished_work(session: Session) -> tuple[FinishedWork, ...]:
    """The stretches of turns that look finished, in order. None overlap.

    A stretch ends in a commit, or in an answer that much other work has followed. No later turn
    touches a file that it changed or most of those that it read, and none of its to-dos is open.
    """
    turns = turn_outline(session).turns
    works = list(_works(session, turns))
    found: list[FinishedWork] = []
    calls_since = sum(work.calls for work in works)
    for end, work in enumerate(works):
        calls_since -= work.calls
        has_moved_on = work.is_answered and work.calls and calls_since >= _CALLS_SINCE
        if not work.is_committed and (not has_moved_on or _is_committed_next(works, end)):
            continue
        start = _start_of(works, end, found, first=0 if turns[0].number else 1)
        changed = frozenset().union(*(each.changed for each in works[start : end + 1]))
        earlier = [each for each in found if each.positions.start < start]
        pending = _uncommitted(works[earlier[-1].positions.stop if earlier else 0 : start])
        is_tail = bool(pending if work.is_committed else pending & changed)
        if start <= end and not is_tail and (work.is_committed or changed):
            why = _why(work.is_committed, len(changed)) if calls_since else _WHY_LATEST
            found = [*earlier, FinishedWork(range(start, end + 1), why, not calls_since)]
    return tuple(found)


def worth_reducing(cascade: Cascade, states: Sequence[TurnState]) -> list[Reducible]:
    """The finished work that holds enough to matter, less the turns that the user has settled."""
    session, sizes = cascade.weights.session, cascade.weights.tokens
    outline, found = turn_outline(session), []
    for work in finished_work(session):
        left = (at for at in work.positions if states[at] in _UNSETTLED)
        turns = tuple(outline.turns[at] for at in left)
        indices = [part.index for turn in turns for part in turn.parts]
        indices = [index for index in indices if index not in session.preamble]
        evidence = (index for index in indices if session.layers[index] is Layer.EVIDENCE)
        saving = sum(sizes[index] for index in evidence if index not in cascade.locks)
        if saving >= _LEAST_TOKENS:
            tokens = sum(sizes[index] for index in indices)
            found.append(Reducible(turns, work.why, work.is_latest, tokens, saving))
    return found


def _start_of(works: Sequence[_Work], end: int, found: Sequence[FinishedWork], first: int) -> int:
    """The earliest turn from which all is over by `end`, apart from work that finished by itself.

    A task whose files were touched up later takes in whatever was finished in between.
    """
    start = end + 1
    while start > first and works[start - 1].needed_until <= end and not works[start - 1].is_open:
        start -= 1
    for earlier in found:
        if start in earlier.positions:
            start = earlier.positions.stop
    return start


def _uncommitted(works: Sequence[_Work]) -> frozenset[str]:
    """The files that these turns changed after their last commit."""
    since = takewhile(lambda work: not work.is_committed, reversed(works))
    return frozenset().union(*(work.changed for work in since))


def _is_committed_next(works: Sequence[_Work], position: int) -> bool:
    """Whether a commit follows ahead of any other change, and so is the better end."""
    following = (works[at] for at in range(position + 1, len(works)))
    return next((not w.changed for w in following if w.changed or w.is_committed), False)


def _why(is_committed: bool, changed: int) -> str:
    end = "It ends in a commit" if is_committed else "The session has moved on"
    if not changed:
        return f"{end}."
    files = "the file" if changed == 1 else f"the {counted(changed, 'file')}"
    return f"{end}, and no later turn touches {files} that it changed."


def _works(session: Session, turns: Sequence[OutlinedTurn]) -> Iterator[_Work]:
    last_named = {name: at for at, turn in enumerate(turns) for name in _names_in(turn)}
    for position, turn in enumerate(turns):
        calls = [(p, p.tool) for p in turn.parts if p.kind is Kind.TOOL_CALL and p.tool]
        done = [(call, tool) for call, tool in calls if _succeeded(session, call)]
        written = [(c, t, p) for c, t in done for p in t.changed_files if not _SCRATCH.match(p)]
        changed = frozenset(_key(path) for _, _, path in written)
        edits = [call.index for call, tool, _ in written if tool.action is Action.WRITE]
        last_commit = max((call.index for call, _ in done if _commits(session, call)), default=-1)
        read = {_key(path) for _, tool in done for path in tool.paths} - changed
        changed_until, read_until = (
            sorted(_last_naming(last_named, key, position) for key in keys)
            for keys in (changed, read)
        )
        most_read_until = read_until[: len(read) - int(len(read) * _MOST_READ_AGAIN)]
        yield _Work(
            changed=changed,
            needed_until=max((position, *changed_until, *most_read_until)),
            calls=len(calls),
            is_committed=last_commit > max(edits, default=-1),
            is_open=any(_holds_open_todo(session, part) for part in turn.parts),
            is_answered=any(session.layers[part.index] is Layer.ANSWER for part in turn.parts),
        )


def _key(path: str) -> str:
    """A file's name with its folder's, which calls spell alike from any working folder."""
    return "/".join([step for step in re.split(r"[/\\]", path) if step not in ("", ".")][-2:])


def _last_naming(last_named: dict[str, int], key: str, position: int) -> int:
    """A bare name may stand for that file in any folder."""
    name = key.rpartition("/")[2]
    spellings = (key, name, f"*/{name}") if key == name else (key, name)
    return max(last_named.get(spelling, position) for spelling in spellings)


def _names_in(turn: OutlinedTurn) -> Iterator[str]:
    """The files that a turn's calls touch, and those that its prompts and commands may name."""
    for part in turn.parts:
        tool = part.tool if part.kind is Kind.TOOL_CALL else None
        paths = [*tool.paths, *tool.shell_writes] if tool else []
        if part.kind is Kind.USER or (tool and not _COMMIT.search(tool.target[:_NAMING_CHARS])):
            words = _FILE_NAME.findall((tool.target if tool else part.text)[:_NAMING_CHARS])
            paths += (name for word in words if "." in (name := word.rstrip(".")))
        for key in map(_key, paths):
            yield from (key, f"*/{key.rpartition('/')[2]}")


def _succeeded(session: Session, call: Part) -> bool:
    results = session.pair_of(call)[1:]
    return bool(results) and not any(p.refused or p.kind is Kind.ERROR for p in results)


def _commits(session: Session, call: Part) -> bool:
    if not (call.tool and call.tool.action is Action.RUN):
        return False
    return bool(_COMMIT.search(call.tool.target[:_NAMING_CHARS])) and not any(
        _NO_COMMIT.search(result.text) for result in session.pair_of(call)[1:]
    )


def _holds_open_todo(session: Session, part: Part) -> bool:
    """The newest plan stays open for ever, so it says nothing."""
    is_open = session.layers[part.index] is Layer.OPEN_WORK
    return is_open and any(step.work is Work.TODO for step in part.steps)

"""Pins that hold whatever matches, also in turns that the agent has yet to write."""

import math
import posixpath
import re
import time
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from inspector.errors import UsageError
from inspector.model.overlay import NOTE_OPENING
from inspector.model.part import REF_DIGITS, Kind, Part, ToolUse
from inspector.model.session import Session
from inspector.pruning.choices.anchors import ChoiceRecord
from inspector.pruning.text.cache import per_session

if TYPE_CHECKING:
    import regex

_MATCH_SECONDS = 2.0
_MATCH_SECONDS_PER_CHAR = 1e-6
_MOST_REPEATS = 100_000
_COUNTED_REPEAT = re.compile(r"(\))?\{(\d{1,12})")
QUOTED_MESSAGE = re.compile(rf"\(message ([0-9a-f]{{{REF_DIGITS}}})\):$", re.MULTILINE)
"""How the note ends the line that introduces a pinned quotation."""

RuleBasis = Literal["pattern", "tool", "path"]


class Rule(ChoiceRecord):
    by: RuleBasis
    value: str = Field(min_length=1)
    """A regular expression, a tool's name, or the end of a path; the last two may hold a `*`."""

    @model_validator(mode="after")
    def _compiles(self) -> Self:
        if self.by == "pattern":
            try:
                compiled_pattern(self.value)
            except UsageError as error:
                raise ValueError(str(error).removesuffix(".")) from None
        return self


class _Matches(NamedTuple):
    parts: tuple[Part, ...]
    undecided: tuple[Part, ...] = ()
    """Those that the search had not reached when its time ran out."""


def parts_under(session: Session, rule: Rule) -> list[Part]:
    """The parts that a rule holds.

    A saved rule that has grown too slow holds all that it could not check, so none is lost.
    """
    matches = _matches(session, rule.by, rule.value)
    return [*matches.parts, *matches.undecided]


def undecided_parts(session: Session, rule: Rule) -> tuple[Part, ...]:
    return _matches(session, rule.by, rule.value).undecided


def parts_matching(session: Session, value: str, by: RuleBasis = "pattern") -> list[Part]:
    """The parts that a new rule would hold. Unlike a saved rule, it can still be refused."""
    matches = _matches(session, by, value)
    if matches.undecided:
        raise UsageError(f"The pattern {value!r} takes too long to match; simplify it.")
    return list(matches.parts)


def checked_rule(session: Session, by: RuleBasis, value: str) -> Rule:
    parts_matching(session, value, by)
    return Rule(by=by, value=value)


@per_session
def _known_matches(session: Session) -> dict[tuple[RuleBasis, str], _Matches]:
    return {}


def _matches(session: Session, by: RuleBasis, value: str) -> _Matches:
    known = _known_matches(session)
    if (by, value) not in known:
        search = _by_pattern if by == "pattern" else _by_tool if by == "tool" else _by_path
        known[by, value] = search(session, value)
    return known[by, value]


@per_session
def _candidates(session: Session) -> tuple[Part, ...]:
    """The live parts, and those that only the note's quotations have brought through a summary."""
    quoted = set(QUOTED_MESSAGE.findall(session.note.text)) if session.note else set()
    history = session.history_by_digest.values() if quoted else ()
    gone = (p for p in history if p.ref in quoted and p.digest not in session.live_by_digest)
    return (*gone, *session.live)


def _by_tool(session: Session, name: str) -> _Matches:
    name = name.lower()
    return _Matches(
        tuple(p for p in _candidates(session) if p.tool and fnmatchcase(p.tool.name.lower(), name))
    )


def _by_path(session: Session, ending: str) -> _Matches:
    # A bracket is part of many a path, as in app/[id]/page.tsx.
    ending = ending.replace("\\", "/").removeprefix("./").strip("/").replace("[", "[[]")

    def fits(path: str) -> bool:
        path = f"/{path}".replace("\\", "/")
        return fnmatchcase(path, f"*/{ending}") or fnmatchcase(path, f"*/{ending}/*")

    used = [(part, part.tool, _files_of(part.tool)) for part in _candidates(session) if part.tool]
    fitting = set(filter(fits, {path for _, _, files in used for path in files}))
    around = "\0".join(f"/{path}".replace("\\", "/") for path in (ending, *fitting))

    def holds_a_fit(folder: str) -> bool:
        """Whether removing, moving or restoring this folder takes such a file along."""
        name = posixpath.normpath(folder.replace("\\", "/")).strip("/")
        return bool(name) and f"/{name}/" in around

    return _Matches(
        tuple(
            part
            for part, tool, files in used
            if not fitting.isdisjoint(files) or any(map(holds_a_fit, tool.shell_handles))
        )
    )


def _files_of(tool: ToolUse) -> list[str]:
    files = [*tool.paths, *tool.shell_writes, *tool.shell_handles]
    # A command's paths start from where it runs.
    within = [posixpath.normpath(posixpath.join(tool.folder, f)) for f in files if tool.folder]
    return files + within


def _holds_our_note(part: Part) -> bool:
    """An agent may wrap the note that a hook gives it. A rule would find its own quotation."""
    return part.is_note or (part.kind is Kind.INJECTED and NOTE_OPENING in part.text)


def _by_pattern(session: Session, pattern: str) -> _Matches:
    search = compiled_pattern(pattern).search
    parts = [part for part in _candidates(session) if not _holds_our_note(part)]
    seconds_left = countdown_for(part.text for part in parts)
    found: list[Part] = []
    for position, part in enumerate(parts):
        try:
            if search(part.text, timeout=seconds_left(), concurrent=True):
                found.append(part)
        except (TimeoutError, MemoryError):
            return _Matches(tuple(found), tuple(parts[position:]))
    return _Matches(tuple(found))


def countdown_for(texts: Iterable[str]) -> Callable[[], float]:
    """The seconds that a user's pattern has left to search all of these."""
    deadline = time.thread_time() + _MATCH_SECONDS + _MATCH_SECONDS_PER_CHAR * sum(map(len, texts))
    return lambda: max(deadline - time.thread_time(), 0)


def compiled_pattern(
    pattern: str, flags: int = 0, *, is_secret: bool = False
) -> "regex.Pattern[str]":
    import regex

    named = "The pattern" if is_secret else f"The pattern {pattern!r}"
    # Compiling writes out each counted repeat, and no timeout covers that.
    repeats = [(group, max(int(count), 1)) for group, count in _COUNTED_REPEAT.findall(pattern)]
    nested = math.prod(count for group, count in repeats if group)
    if nested * max((count for group, count in repeats if not group), default=1) > _MOST_REPEATS:
        raise UsageError(f"{named} repeats too often; lower its counts.")
    try:
        return regex.compile(pattern, flags)
    except (regex.error, RecursionError, ValueError, KeyError) as error:
        raise UsageError(f"{named} is not a regular expression: {error}.") from None

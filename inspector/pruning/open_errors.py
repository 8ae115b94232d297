"""Finds the failures that nothing later in the session has put right."""

import re
from collections.abc import Callable, Iterator

from inspector.model.part import OUTPUT_KINDS, Action, Kind, Part, ToolUse
from inspector.model.session import Session
from inspector.pruning.anchors import Passage
from inspector.pruning.lines import without_escapes

_TAIL_CHARS = 20_000
_LONGEST_LINE = 300
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
# Pipes hide exit codes, so these count even in output that is not marked as failed.
_FAILED_CHECK = re.compile(
    r"(?:FAILED|FAIL:?|--- FAIL:|panic:) +\S|error(?:\[E\d+\]):|\S+ error TS\d+: "
)
_NAMED_ERROR = re.compile(r"(?:\b(?:[Ee]rror|ERROR|fatal)|[a-z]Error|Exception)(?: \w+)?: +\S")
_TROUBLE = re.compile(
    r"\b(?:errors?|fail(?:ed|ure|s)?|denied|refused|not found|no such|timed out|cannot|unable)\b",
    re.IGNORECASE,
)
# The harness or the user stopped the call, which says nothing about the work.
_NOT_RUN = re.compile(
    r"<tool_use_error>|\A.{0,200}?\b(?:cancell?ed|interrupted|aborted|user (?:denied|rejected)"
    r"|was (?:denied|rejected))\b",
    re.IGNORECASE,
)
_SEPARATOR = re.compile(r"&&|\|\||[;|\n]")
_WRAPPER = re.compile(r"\w+=.*|-.*|\d+s?|sudo|env|time|timeout|bash|sh|zsh|npx|uvx?|run|exec")
_LOOKING = re.compile(
    r"cd|ls|cat|head|tail|grep|rg|find|which|echo|printf|sed|awk|wc|nl|sort|pwd|sleep|test|true"
    r"|diff|tee|export|source"
)

_Work = tuple[str, ...]
"""A program or tool, with its subcommand or script if it has one."""


def open_errors(session: Session) -> Iterator[Passage]:
    """Newest first. Only the latest run of a command counts, however its options differ."""
    run_later: set[_Work] = set()
    for part in reversed(session.live):
        if part.kind in OUTPUT_KINDS and part.tool and not _was_stopped(part):
            works = _works_of(part.tool)
            is_latest = not any(work in run_later or work[:1] in run_later for work in works)
            run_later.update(works)
            if works and is_latest and (passage := _telling_line(part)):
                yield passage


def _was_stopped(part: Part) -> bool:
    return part.quotes_user or (part.kind is Kind.ERROR and bool(_NOT_RUN.search(part.text[:400])))


def _works_of(tool: ToolUse) -> list[_Work]:
    """Empty for looking around and for edits, whose failures are slips and not findings."""
    if tool.action is not Action.RUN:
        return [(tool.name,)] if tool.action in (Action.OTHER, Action.SUBAGENT) else []
    works = []
    for command in _SEPARATOR.split(tool.target.partition("<<")[0][:2000]):
        words = [w for word in command.split() if not _WRAPPER.fullmatch(w := word.strip("'\"()"))]
        if words and not _LOOKING.fullmatch(words[0]):
            works.append(tuple(words[:2]))
    return works


def _telling_line(part: Part) -> Passage | None:
    tests: tuple[Callable[[str], object], ...]
    if part.kind is Kind.ERROR:
        tests = (_FAILED_CHECK.match, _NAMED_ERROR.search, _TROUBLE.search)
    elif part.tool and part.tool.action is Action.RUN and _may_hold_failed_check(part.text):
        tests = (_FAILED_CHECK.match,)
    else:
        return None
    spans = [line.span() for line in _LINE.finditer(part.text, _tail_start(part.text))]
    lines = [Passage(part, start, min(end, start + _LONGEST_LINE)) for start, end in spans]
    plain = [(line, without_escapes(line.text)) for line in reversed(lines)]
    said = [(line, text) for line, text in plain if _could_tell(text)]
    return next((line for test in tests for line, text in said if test(text)), None)


def _may_hold_failed_check(text: str) -> bool:
    """Far quicker than going through its lines."""
    tail = without_escapes(text[_tail_start(text) :])
    return any(hint in tail for hint in ("FAIL", "panic:", "error[E", " error TS"))


def _could_tell(line: str) -> bool:
    """Not a heading, the source that a traceback quotes, or a complaint of `grep` and its like."""
    is_aside = line.endswith((":", '")', "')")) or _LOOKING.fullmatch(line.partition(":")[0])
    return " " in line and not is_aside


def _tail_start(text: str) -> int:
    return text.rfind("\n", 0, max(len(text) - _TAIL_CHARS, 0)) + 1

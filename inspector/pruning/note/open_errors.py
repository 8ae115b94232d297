"""Finds the failures that nothing later in the session has put right."""

import re
from collections.abc import Callable, Iterator

from inspector.model.part import OUTPUT_KINDS, Action, Kind, Part, ToolUse
from inspector.model.session import Session
from inspector.pruning.choices.anchors import Passage
from inspector.pruning.text.checks import CHECK, Work, only_looks, works_in
from inspector.pruning.text.error_lines import FAILED_CHECK, may_hold_failed_check
from inspector.pruning.text.lines import without_escapes

_TAIL_CHARS = 20_000
_LONGEST_LINE = 300
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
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
# The agent mistyped a command or lacked a program, and went another way.
_SLIP = re.compile(
    r"not found\W*\Z|(?:command|script) not found|not recognized as"
    r"|no such (?:option|file or directory)"
    r"|(?:unknown|unrecognized|invalid|illegal) (?:option|flag|argument|command|choice)"
    r"|\A(?:\(eval\)|zsh|(?:/bin/)?(?:ba)?sh):|validation error: invalid",
    re.IGNORECASE,
)
_LONGEST_SLIP = 1000
_SUCCESS = re.compile(
    r"\A\s*[✓✔]|\b0 (?:fail|error)|(?i:(?:failed|failures|errors): +0\b)"
    r"|, (?:using|falling back|retrying)\b"
)
_GIT_PREPARING = frozenset(
    ("git", verb) for verb in ("add", "apply", "checkout", "cherry-pick", "merge", "pull", "stash")
)
_GIT_CONCLUDING = frozenset(("git", verb) for verb in ("commit", "push", "rebase"))
_MOVED_ON = 20
"""So many later changes, each counted once for every turn since, leave a failure behind.

That of a check never goes stale.
"""


def open_errors(session: Session) -> Iterator[Passage]:
    """The failures that still stand, newest first.

    Only the latest run of a command counts, however its options differ. A check such as the tests
    also counts as run again when another command ran that sort of check.
    """
    run_later: set[Work] = set()
    prompts_since = changes_since = 0
    for part in reversed(session.live):
        prompts_since += part.kind is Kind.USER
        if part.kind in OUTPUT_KINDS and part.tool and not _was_stopped(part):
            works = _works_of(part.tool)
            is_latest = not any(work in run_later or work[:1] in run_later for work in works)
            passage = _telling_line(part) if works and is_latest else None
            if passage and _is_slip(passage):
                # It never got as far as the work, so it settles no earlier failure either.
                continue
            run_later.update(works)
            if part.kind is not Kind.ERROR and not _GIT_CONCLUDING.isdisjoint(works):
                run_later.update(_GIT_PREPARING)
            has_moved_on = (prompts_since + 1) * changes_since >= _MOVED_ON
            if passage and (not has_moved_on or any(work[0] == CHECK for work in works)):
                yield passage
            changes_since += bool(part.tool.changed_files)


def checks_of(tool: ToolUse) -> set[str]:
    """The sorts of check that a call runs, such as "test" and "lint"."""
    return {work[1] for work in _works_of(tool) if work[0] == CHECK}


def _is_slip(passage: Passage) -> bool:
    """Whether a failure shows only that a command could not be run.

    A program that printed much, or reports a failed check, did run.
    """
    line = without_escapes(passage.text)
    is_short = len(passage.part.text) <= _LONGEST_SLIP
    return is_short and bool(_SLIP.search(line)) and not FAILED_CHECK.match(line)


def _was_stopped(part: Part) -> bool:
    is_cancelled = part.kind is Kind.ERROR and _NOT_RUN.search(part.text[:400])
    return part.quotes_user or part.refused or bool(is_cancelled)


def _works_of(tool: ToolUse) -> list[Work]:
    """The work that a call does.

    There is none in looking around, edits and throw-away scripts, whose failures are no findings.
    """
    if tool.action is not Action.RUN:
        return [(tool.name,)] if tool.action in (Action.OTHER, Action.SUBAGENT) else []
    return works_in(tool.target)


def _telling_line(part: Part) -> Passage | None:
    start = _tail_start(part.text)
    tests: tuple[Callable[[str], object], ...]
    if part.kind is Kind.ERROR:
        tests = (FAILED_CHECK.match, _NAMED_ERROR.search, _TROUBLE.search)
    elif (
        part.tool
        and part.tool.action is Action.RUN
        and may_hold_failed_check(without_escapes(part.text[start:]))
    ):
        tests = (FAILED_CHECK.match,)
    else:
        return None
    spans = [line.span() for line in _LINE.finditer(part.text, start)]
    lines = [Passage(part, start, min(end, start + _LONGEST_LINE)) for start, end in spans]
    plain = [(line, without_escapes(line.text)) for line in reversed(lines)]
    said = [(line, text) for line, text in plain if _could_tell(text)]
    return next((line for test in tests for line, text in said if test(text)), None)


def _could_tell(line: str) -> bool:
    """Whether a line could name a failure: it is no heading, success, quoted source, or complaint
    of `grep` and its like.
    """
    is_aside = line.endswith((":", '")', "')")) or only_looks([line.partition(":")[0]])
    return " " in line and not is_aside and not _SUCCESS.search(line)


def _tail_start(text: str) -> int:
    return text.rfind("\n", 0, max(len(text) - _TAIL_CHARS, 0)) + 1

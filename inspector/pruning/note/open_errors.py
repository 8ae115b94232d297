"""Finds the failures that nothing later in the session has put right."""

import re
from collections.abc import Callable, Iterator

from inspector.model.part import OUTPUT_KINDS, Action, Kind, Part, ToolUse
from inspector.model.session import Session
from inspector.pruning.choices.anchors import Passage
from inspector.pruning.text.error_lines import FAILED_CHECK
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
_THROWAWAY = re.compile(r"/tmp/.*|(?:.*/)?(?:debug|repro|scratch|tmp|temp_)[\w.-]*\.\w+")
_INLINE_CODE = re.compile(r"\b(?:python[\d.]*|node|bun|ruby|perl) +(?:-[ce] |- |<<)")
_CHECKS = {
    "test": re.compile(r"test|\b(?:jest|mocha|rspec|tox|nox)\b"),
    "lint": re.compile(r"lint|\b(?:ruff|clippy|vet|fmt|format|prettier|biome)\b"),
    "build": re.compile(r"build|compile|typecheck|\b(?:tsc|tsgo|mypy)\b"),
}
_FILE = re.compile(r"\.\w{1,4}\Z")
_ALL_CHECKS = re.compile(r"\b(?:check|verify|ci)\b")
_SEPARATOR = re.compile(r"&&|\|\||[;|\n]")
_QUOTED = re.compile(r"""(?<!c )(?:"[^"]*"|'[^']*')""")
_NO_CHECKERS = frozenset({"git", "gh", "rm", "mv", "cp", "mkdir", "touch", "chmod"})
_WRAPPER = re.compile(r"\w+=.*|-.*|\d+s?|sudo|env|time|timeout|bash|sh|zsh|npx|uvx?|run|exec")
_LOOKING = re.compile(
    r"cd|ls|cat|head|tail|grep|rg|find|which|echo|printf|sed|awk|wc|nl|sort|pwd|sleep|test|true"
    r"|diff|tee|export|source|open|xdg-open"
)
_GIT_LOOKING = re.compile(r"status|log|show|diff|blame|grep|config|rev-\w+|ls-\w+|merge-base")
_GIT_PREPARING = frozenset(
    ("git", verb) for verb in ("add", "apply", "checkout", "cherry-pick", "merge", "pull", "stash")
)
_GIT_CONCLUDING = frozenset(("git", verb) for verb in ("commit", "push", "rebase"))
_MOVED_ON = 20
"""So many later changes, each counted once for every turn since, leave a failure behind."""
_CHECK = "<check>"
"""Stands for the program in the work of running a sort of check. Its failures never go stale."""

_Work = tuple[str, ...]
"""A program or tool, with its subcommand or script if it has one."""


def open_errors(session: Session) -> Iterator[Passage]:
    """The failures that still stand, newest first.

    Only the latest run of a command counts, however its options differ. A check such as the tests
    also counts as run again when another command ran that sort of check.
    """
    run_later: set[_Work] = set()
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
            if passage and (not has_moved_on or any(work[0] == _CHECK for work in works)):
                yield passage
            changes_since += bool(part.tool.changed_files)


def checks_of(tool: ToolUse) -> set[str]:
    """The sorts of check that a call runs, such as "test" and "lint"."""
    return {work[1] for work in _works_of(tool) if work[0] == _CHECK}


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


def _works_of(tool: ToolUse) -> list[_Work]:
    """The work that a call does.

    There is none in looking around, edits and throw-away scripts, whose failures are no findings.
    """
    if tool.action is not Action.RUN:
        return [(tool.name,)] if tool.action in (Action.OTHER, Action.SUBAGENT) else []
    line = tool.target[:2000]
    line = line[: inline.start()] if (inline := _INLINE_CODE.search(line)) else line
    works: list[_Work] = []
    for command in _SEPARATOR.split(_QUOTED.sub("", line.partition("<<")[0])):
        words = [w for word in command.split() if not _WRAPPER.fullmatch(w := word.strip("'\"()"))]
        if words and not _only_looks(words):
            works += [tuple(words[:2]), *_checks_in(words)]
    return works


def _only_looks(words: list[str]) -> bool:
    if words[0] == "git":
        return len(words) > 1 and bool(_GIT_LOOKING.fullmatch(words[1]))
    return bool(_LOOKING.fullmatch(words[0])) or any(map(_THROWAWAY.fullmatch, words[:2]))


def _checks_in(words: list[str]) -> list[_Work]:
    """The sorts of check that a command runs."""
    if words[0] in _NO_CHECKERS:
        return []
    name = " ".join(word.rpartition("/")[2] for word in words[:2] if not _FILE.search(word))
    sorts = [sort for sort, pattern in _CHECKS.items() if pattern.search(name)]
    return [(_CHECK, sort) for sort in sorts or (_CHECKS if _ALL_CHECKS.search(name) else ())]


def _telling_line(part: Part) -> Passage | None:
    tests: tuple[Callable[[str], object], ...]
    if part.kind is Kind.ERROR:
        tests = (FAILED_CHECK.match, _NAMED_ERROR.search, _TROUBLE.search)
    elif part.tool and part.tool.action is Action.RUN and _may_hold_failed_check(part.text):
        tests = (FAILED_CHECK.match,)
    else:
        return None
    spans = [line.span() for line in _LINE.finditer(part.text, _tail_start(part.text))]
    lines = [Passage(part, start, min(end, start + _LONGEST_LINE)) for start, end in spans]
    plain = [(line, without_escapes(line.text)) for line in reversed(lines)]
    said = [(line, text) for line, text in plain if _could_tell(text)]
    return next((line for test in tests for line, text in said if test(text)), None)


def _may_hold_failed_check(text: str) -> bool:
    """Whether a text may report a failed check, which is far quicker to tell than by its lines."""
    tail = without_escapes(text[_tail_start(text) :])
    return any(hint in tail for hint in ("FAIL", "panic:", "error[E", " error TS"))


def _could_tell(line: str) -> bool:
    """Whether a line could name a failure: it is no heading, success, quoted source, or complaint
    of `grep` and its like.
    """
    is_aside = line.endswith((":", '")', "')")) or _LOOKING.fullmatch(line.partition(":")[0])
    return " " in line and not is_aside and not _SUCCESS.search(line)


def _tail_start(text: str) -> int:
    return text.rfind("\n", 0, max(len(text) - _TAIL_CHARS, 0)) + 1

"""Tells what a shell command does: whether it only looks around, or runs a check."""

import re
from collections.abc import Iterator

_COMMAND_CHARS = 2000
_THROWAWAY = re.compile(r"/tmp/.*|(?:.*/)?(?:debug|repro|scratch|tmp|temp_)[\w.-]*\.\w+")
_INLINE_CODE = re.compile(r"\b(?:python[\d.]*|node|bun|ruby|perl) +(?:-[ce] |- |<<)")
_CHECKS = {
    "test": re.compile(r"test|\b(?:jest|mocha|rspec|tox|nox)\b"),
    "lint": re.compile(r"lint|\b(?:ruff|clippy|vet|fmt|format|prettier|biome)\b"),
    "build": re.compile(r"build|compile|typecheck|\b(?:tsc|tsgo|mypy)\b|\Amake(?: all)?\Z"),
}
_FILE = re.compile(r"\.\w{1,4}\Z")
_ALL_CHECKS = re.compile(r"\b(?:check|verify|ci)\b")
_SEPARATOR = re.compile(r"&&|\|\||[;|\n]")
_QUOTED = re.compile(r"""(?<!c )(?:"[^"]*"|'[^']*')""")
_FORMAT_OPTION = re.compile(r" -\w format(?!\S)")
_NO_CHECKERS = frozenset({"git", "gh", "rm", "mv", "cp", "mkdir", "touch", "chmod"})
_WRAPPER = re.compile(r"\w+=.*|-.*|\d+s?|sudo|env|time|timeout|bash|sh|zsh|npx|uvx?|run|exec")
_LOOKING = re.compile(
    r"cd|ls|cat|head|tail|[efpz]?grep|rg|ag|ack|find|which|echo|printf|sed|awk|wc|nl|sort|pwd|sleep|test|true"
    r"|diff|cmp|file|stat|tree|tee|export|source|open|xdg-open"
)
_GIT_LOOKING = re.compile(r"status|log|show|diff|blame|grep|config|rev-\w+|ls-\w+|merge-base")

CHECK = "<check>"
"""Stands for the program in the work of running a sort of check."""

Work = tuple[str, ...]
"""A program or tool, with its subcommand or script if it has one."""


def works_in(command: str) -> list[Work]:
    """The programs that a command runs, and the sorts of check that they are known to be."""
    return [
        work for words in _working_steps(command) for work in (tuple(words[:2]), *_checks(words))
    ]


def may_run_a_check(command: str) -> bool:
    """Whether a step names a check anywhere, as one does that runs a script or a container."""
    return any(
        words[0] == "make" or _sorts_named(" ".join(words))
        for words in _working_steps(command)
        if words[0] not in _NO_CHECKERS
    )


def only_looks(words: list[str]) -> bool:
    """Whether a step shows something, or tries it out with a throw-away script."""
    if words[0] == "git":
        return len(words) > 1 and bool(_GIT_LOOKING.fullmatch(words[1]))
    return bool(_LOOKING.fullmatch(words[0])) or any(map(_THROWAWAY.fullmatch, words[:2]))


def _working_steps(command: str) -> Iterator[list[str]]:
    """The words of each step that does more than look, without wrappers and options."""
    line = command[:_COMMAND_CHARS]
    line = line[: inline.start()] if (inline := _INLINE_CODE.search(line)) else line
    line = _FORMAT_OPTION.sub("", line)
    for step in _SEPARATOR.split(_QUOTED.sub("", line.partition("<<")[0])):
        words = [w for word in step.split() if not _WRAPPER.fullmatch(w := word.strip("'\"()"))]
        if words and not only_looks(words):
            yield words


def _checks(words: list[str]) -> list[Work]:
    if words[0] in _NO_CHECKERS:
        return []
    name = " ".join(word.rpartition("/")[2] for word in words[:2] if not _FILE.search(word))
    return [(CHECK, sort) for sort in _sorts_named(name)]


def _sorts_named(name: str) -> list[str]:
    sorts = [sort for sort, pattern in _CHECKS.items() if pattern.search(name)]
    return sorts or list(_CHECKS if _ALL_CHECKS.search(name) else ())

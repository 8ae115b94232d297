"""Shortens a shell command to the steps that tell what it was for."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from inspector.pruning.text.checks import only_looks

_SHELL = re.compile(
    r"(?:\S{0,40}sh -l?c|(?:powershell|pwsh)\S{0,9} -(?:c|Command)) (['\"]?)", re.IGNORECASE
)
_TOKEN = re.compile(
    r"#[^\n]*+|&&|\|\||[;|\n]|\\\n"
    r"""|(?:\$\([^()]*+\)|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?|\\[^\n]|&(?!&)|[^\s;|&'"\\$]++|\$)++""",
    re.DOTALL,
)
_SEPARATORS = frozenset({"&&", "||", ";", "|", "\n"})
_SETTING = re.compile(r"\w+=")
_PREPARING = frozenset({"cd", "pushd", "export", "set", "true"})
_HEADINGS = frozenset({"echo", "printf"})
_PAGERS = frozenset({"head", "tail", "cat"})
_FILE_TOOLS = _PAGERS | _HEADINGS | {"nl", "sed", "awk", "bat", "tee", "type", "Get-Content"}
_UNTELLING = _PREPARING | _HEADINGS
# What silences a step, and what joins two of its lines.
_PASSED_OVER = frozenset({"2>&1", "2>/dev/null", ">/dev/null", "\\\n"})
_COMMIT_HASH = re.compile(r"\b([0-9a-f]{8})[0-9a-f]{32}\b")
_LONG_PATH = re.compile(r"(?<![^\s='\"])~?(?:/[^\s/'\"]++){3,}/([^\s/'\"]++)")
_WHOLE_PIECES = re.compile(r".*[/|,]")
_HASH_DIGITS = 40
_MOST_STEPS = 3
_ELLIPSIS = " …"
_ELLIPSES = re.compile("…(?: …)+")


class _Step(NamedTuple):
    lead: str
    text: str
    works: bool
    """Whether it does more than look, or filter what another step gave."""


def command_gist(command: str, apart_from: Iterable[str] = (), limit: int = 10_000) -> str:
    """The command without headings, set-up and paging, or as it is if it has nothing else.

    `apart_from` are files whose reading or writing is told already. Their steps are left out
    too, which may leave nothing. The steps share `limit` characters, so that a long `git add` does
    not hide the commit after it.
    """
    names = tuple(re.split(r"[/\\]", file)[-1] for file in apart_from)
    steps: list[_Step] = []
    is_told = False
    for separator, words in steps_of(command):
        if separator != "|":
            is_told = words[0] in _FILE_TOOLS and any(name in " ".join(words) for name in names)
        text = " ".join(words)
        redirects = ">" in text and any(word[0] == ">" for word in words)
        if not is_told and (redirects or _is_telling(separator, words)):
            lead = "; " if separator in (";", "\n") else f" {separator} "
            works = redirects or not (separator == "|" or only_looks(words))
            steps.append(_Step(lead, _with_short_hashes(text), works))
    if not steps:
        return "" if names else clipped(_unwrapped(command), limit)
    whole = "".join(step.lead + step.text for step in steps).removeprefix(steps[0].lead)
    return whole if len(whole) <= limit else _fitted(steps, limit)


def _fitted(steps: list[_Step], limit: int) -> str:
    """The first steps that do work, or else the first of all, with a mark for what is left out."""
    places = [at for at, step in enumerate(steps) if step.works][:_MOST_STEPS] or [0]
    leads = {at: steps[at].lead if at - 1 in places else " … " for at in places}
    leads[places[0]] = "… " if places[0] else ""
    ending = _ELLIPSIS if places[-1] < len(steps) - 1 else ""
    texts = {at: _LONG_PATH.sub(r"…/\1", steps[at].text) for at in places}
    room = limit - len(ending) - sum(map(len, leads.values()))
    for done, at in enumerate(sorted(places, key=lambda at: len(texts[at]))):
        texts[at] = clipped(texts[at], room // (len(places) - done))
        room -= len(texts[at])
    return _ELLIPSES.sub("…", "".join(leads[at] + texts[at] for at in places) + ending)


def clipped(text: str, limit: int) -> str:
    """The start of a text, up to the end of a word, or of a step in a long path or pattern."""
    if len(text) <= limit:
        return text
    start = text[: limit - len(_ELLIPSIS) + 1]
    words = start.rpartition(" ")[0].rstrip(" &|;,")
    pieces = _WHOLE_PIECES.match(start)
    if pieces and len(words) < limit // 2 and pieces.end() > len(words) + 1:
        return f"{pieces[0]}…"
    return words + _ELLIPSIS if words.strip(" &|;") else f"{start}…"


def _unwrapped(command: str) -> str:
    shell = _SHELL.match(command)
    return command[shell.end() :].removesuffix(shell[1]) if shell else command


def steps_of(command: str) -> Iterator[tuple[str, list[str]]]:
    """A command's steps, each with the separator ahead of it, up to the body of a here-document."""
    separator, has_document = "", False
    words: list[str] = []
    for token in _TOKEN.findall(_unwrapped(command)):
        if token in _SEPARATORS:
            if token == "\n" and has_document:
                break
            if words:
                yield separator, words
            if words or token != "\n":
                separator, words = token, []
        elif token[0] != "#" and token not in _PASSED_OVER:
            has_document = has_document or token[:2] == "<<"
            words.append(token)
    if words:
        yield separator, words


def _with_short_hashes(step: str) -> str:
    return _COMMIT_HASH.sub(r"\1", step) if len(step) >= _HASH_DIGITS else step


def _is_telling(separator: str, words: list[str]) -> bool:
    if separator == "|":
        return words[0] not in _PAGERS
    return words[0] not in _UNTELLING and not all(map(_SETTING.match, words))

"""Shortens a shell command to the steps that tell what it was for."""

import re
from collections.abc import Iterable, Iterator

_SHELL = re.compile(
    r"(?:\S{0,40}sh -l?c|(?:powershell|pwsh)\S{0,9} -(?:c|Command)) (['\"]?)", re.IGNORECASE
)
_TOKEN = re.compile(
    r"(?P<comment>#[^\n]*+)|(?P<separator>&&|\|\||[;|\n])|(?P<joint>\\\n)"
    r"""|(?:\$\([^()]*+\)|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?|\\[^\n]|&(?!&)|[^\s;|&'"\\])++""",
    re.DOTALL,
)
_SETTING = re.compile(r"\w+=")
_PREPARING = frozenset({"cd", "pushd", "export", "set", "true"})
_HEADINGS = frozenset({"echo", "printf"})
_PAGERS = frozenset({"head", "tail", "cat"})
_FILE_TOOLS = _PAGERS | _HEADINGS | {"nl", "sed", "awk", "bat", "tee", "type", "Get-Content"}
_SILENCERS = frozenset({"2>&1", "2>/dev/null", ">/dev/null"})
_COMMIT_HASH = re.compile(r"\b([0-9a-f]{8})[0-9a-f]{32}\b")


def command_gist(command: str, apart_from: Iterable[str] = ()) -> str:
    """The command without headings, set-up and paging, or as it is if it has nothing else.

    `apart_from` are files whose reading or writing is told already. Their steps are left out
    too, which may leave nothing.
    """
    if shell := _SHELL.match(command):
        command = command[shell.end() :].removesuffix(shell[1])
    names = tuple(re.split(r"[/\\]", file)[-1] for file in apart_from)
    gist, is_told = "", False
    for separator, words in _steps(command):
        if separator != "|":
            is_told = words[0] in _FILE_TOOLS and any(name in " ".join(words) for name in names)
        if _is_telling(separator, words) and not is_told:
            lead = "; " if separator in (";", "\n") else f" {separator} "
            gist += f"{lead if gist else ''}{' '.join(words)}"
    return _COMMIT_HASH.sub(r"\1", gist if gist or names else command)


def _steps(command: str) -> Iterator[tuple[str, list[str]]]:
    """A command's steps, each with the separator ahead of it, up to the body of a here-document."""
    separator, words = "", list[str]()
    has_document = False
    for token in _TOKEN.finditer(command):
        if token[0] == "\n" and has_document:
            break
        if token["separator"]:
            if words:
                yield separator, words
            if words or token[0] != "\n":
                separator, words = token[0], []
        elif not (token["comment"] or token["joint"] or token[0] in _SILENCERS):
            has_document |= token[0].startswith("<<")
            words.append(token[0])
    if words:
        yield separator, words


def _is_telling(separator: str, words: list[str]) -> bool:
    if any(word.startswith(">") for word in words):
        return True
    if separator == "|":
        return words[0] not in _PAGERS
    return words[0] not in _PREPARING | _HEADINGS and not all(map(_SETTING.match, words))

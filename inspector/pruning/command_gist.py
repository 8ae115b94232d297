"""Shortens a shell command to the steps that tell what it was for."""

import re
from collections.abc import Iterator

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
_SILENCERS = frozenset({"2>&1", "2>/dev/null", ">/dev/null"})
_COMMIT_HASH = re.compile(r"\b([0-9a-f]{8})[0-9a-f]{32}\b")


def command_gist(command: str) -> str:
    """Without headings, set-up and paging. A command that has nothing else stays as it is."""
    if shell := _SHELL.match(command):
        command = command[shell.end() :].removesuffix(shell[1])
    gist = ""
    for separator, words in _steps(command):
        if _is_telling(separator, words):
            lead = "; " if separator in (";", "\n") else f" {separator} "
            gist += f"{lead if gist else ''}{' '.join(words)}"
    return _COMMIT_HASH.sub(r"\1", gist or command)


def _steps(command: str) -> Iterator[tuple[str, list[str]]]:
    """Each with the separator ahead of it, up to the body of a here-document."""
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

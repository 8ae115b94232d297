"""Finds the files that a shell command prints, since some agents have no tool for reading."""

import re

_PRINTERS = frozenset({"cat", "nl", "sed", "head", "tail", "bat", "type", "get-content", "awk"})
_MAY_PRINT = re.compile("|".join(_PRINTERS))
_LEAD = re.compile(r"\A(?:\S*sh -l?c |powershell\S* -Command )['\"]?")
_QUOTED_SCRIPT = re.compile(r"\bs/[^/]*/[^/]*/\w*|'[^']*[ ,;{][^']*'|\"[^\"]*[ ,;{][^\"]*\"")
_SEPARATOR = re.compile(r"&&|\|\||[;|\n]")
_FILE = re.compile(r"(?:[A-Za-z]:)?[\w~./\\@+\[\]-]*(?:[/\\][\w.@+-]+|\w\.[A-Za-z]\w{0,9})|\w+file")
_LONGEST_COMMAND = 2000
_LONGEST_PATH = 300


def printed_files(command: str) -> tuple[str, ...]:
    if len(command) > _LONGEST_COMMAND or "<<" in command or not _MAY_PRINT.search(command.lower()):
        return ()
    files: list[str] = []
    for simple in _SEPARATOR.split(_QUOTED_SCRIPT.sub("", _LEAD.sub("", command))):
        program, *words = [word.strip("'\"") for word in simple.split()] or [""]
        writes = any(word.startswith((">", "-i", "--in-place")) for word in words)
        if program.lower() in _PRINTERS and not writes:
            files += [w for w in words if len(w) <= _LONGEST_PATH and _FILE.fullmatch(w)]
    return tuple(dict.fromkeys(files))

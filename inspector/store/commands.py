"""Spells a command for the shell that will run it."""

import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from itertools import takewhile
from pathlib import Path

_SETTING = re.compile(r"([A-Z_][A-Z0-9_]*)=(.*)", re.DOTALL)
_PLAIN_ON_WINDOWS = re.compile(r"[\w:/\\.=+-]+", re.ASCII)
# PowerShell takes typographic quotes for plain ones.
_LIVE_IN_DOUBLE_QUOTES = re.compile(r'[$`"%\u201c-\u201e]|\\\Z')
_SINGLE_QUOTE = re.compile("['\u2018-\u201b]")


class Shell(Enum):
    POSIX = auto()
    POWERSHELL = auto()


def users_shell(platform: str = sys.platform, environment: Mapping[str, str] = os.environ) -> Shell:
    """The shell that the user is likely to paste a command into. Git Bash sets MSYSTEM."""
    return Shell.POWERSHELL if platform == "win32" and "MSYSTEM" not in environment else Shell.POSIX


def agents_shell(runs_bash: bool, platform: str = sys.platform) -> Shell:
    """The shell in which an agent runs its model's commands."""
    return Shell.POWERSHELL if platform == "win32" and not runs_bash else Shell.POSIX


def split_variables(arguments: Sequence[str]) -> tuple[dict[str, str], Sequence[str]]:
    """Parts the settings such as `NAME=value` that lead a command from the command itself."""
    settings = list(takewhile(bool, map(_SETTING.fullmatch, arguments)))
    return {found[1]: found[2] for found in settings if found}, arguments[len(settings) :]


def command_line(arguments: Sequence[str], shell: Shell | None = None) -> str:
    """Quotes a command for a shell, by default the user's."""
    variables, command = split_variables(arguments)
    if (shell or users_shell()) is Shell.POSIX:
        settings = (f"{name}={shlex.quote(value)} " for name, value in variables.items())
        return "".join(settings) + shlex.join(command)
    settings = (f"$env:{name}={_literal(value)}; " for name, value in variables.items())
    words = list(map(_for_powershell, command))
    # A quoted program would be a mere string.
    return "".join(settings) + " ".join(words if words[0] == command[0] else ["&", *words])


def in_folder(folder: str | None, command: str, shell: Shell | None = None) -> str:
    """Has a command line run in a folder, if there is such a folder."""
    is_plain = folder and folder.isprintable() and Path(folder).is_absolute()
    if not (folder and is_plain and os.access(folder, os.X_OK)):
        return command
    if (shell or users_shell()) is Shell.POSIX:
        return f"cd {shlex.quote(folder)} && {command}"
    return f"cd -LiteralPath {_literal(folder)}; {command}"


def _for_powershell(word: str) -> str:
    """Prefers double quotes, which the Command Prompt reads alike."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    if not _LIVE_IN_DOUBLE_QUOTES.search(word):
        return f'"{word}"'
    return _literal(word)


def _literal(word: str) -> str:
    return "'" + _SINGLE_QUOTE.sub(r"\g<0>\g<0>", word) + "'"

"""Finds the files that a shell command prints or writes, since some agents have no other tools."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

_PRINTERS = frozenset({"cat", "nl", "sed", "head", "tail", "bat", "type", "get-content", "awk"})
_WRITERS = frozenset({"tee", "touch", "truncate", "set-content", "add-content", "out-file"})
_COPIERS = frozenset({"cp", "mv"})
_HANDLERS = _COPIERS | {"rm", "unlink", "rmdir", "trash", "ln", "patch", "chmod", "del"}
_HANDLERS |= {"remove-item", "move-item", "copy-item", "rename-item"}
_GIT_HANDLERS = frozenset({"rm", "mv", "restore", "checkout", "reset", "stash", "clean"})
_STREAM_EDITORS = frozenset({"sed", "gsed", "perl"})
_SCRIPTED = _STREAM_EDITORS | {"awk"}
_QUIET = frozenset({"cd", "pushd", "echo", "printf", "true"})
_FILTERS = frozenset({"sed", "head", "tail"})
_FILE_PROGRAMS = _PRINTERS | _WRITERS | _HANDLERS | _SCRIPTED
_MAY_NAME_FILES = re.compile(rf">|\b(?:{'|'.join(sorted(_FILE_PROGRAMS | _GIT_HANDLERS))})\s")
_LEAD = re.compile(r"(?:\S{0,40}sh -l?c |(?:powershell|pwsh)\S{0,9} -Command )(['\"]?)")
_TOKEN = re.compile(
    r"(?P<comment>#[^\n]*+)|(?P<separator>&&|\|\||[;|\n()]|&(?!>))"
    r"|(?P<redirect>[\d&]?(?:<<<|<<-?|>>|>[&|]?|<))"
    r"""|(?:[^\s;|&<>()'"\\]++|\\[^\n]|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?)++|(?P<joint>\\\n)""",
    re.DOTALL,
)
_QUOTED_HERE_DOCUMENT = re.compile(r"""[\w=-]*+"\$\(cat <<-? ?['"]?(\w++)['"]?\n""")
_QUOTED = re.compile(r"""'[^']*+'|"[^"]*+\"""")
_PREFIX = re.compile(r"\w+=.*|sudo|env|time|command|then|else|do|\{", re.DOTALL)
_IN_PLACE = re.compile(r"-[nErp0]*i.*|--in-place.*")
_PATH = re.compile(r"(?:[A-Za-z]:)?[\w~./\\@+\[\]() -]+")
_FILE_ENDING = re.compile(r"[/\\][^/\\]|\.[A-Za-z]\w{0,9}\Z|\wfile\Z")
_ROOTED = re.compile(r"[/~\\]|[A-Za-z]:")
_MOST_TOKENS = 1000
_LONGEST_PATH = 300
_LONGEST_REMEMBERED = 1000


class ShellFiles(NamedTuple):
    printed: tuple[str, ...] = ()
    written: tuple[str, ...] = ()
    numbers_lines: bool = False
    """All that it prints, headings aside, has the line numbers of `cat -n` or `nl`."""
    handled: tuple[str, ...] = ()
    """What it removes, moves, copies or restores."""


@dataclass(slots=True)
class _Command:
    is_piped_into: bool = False
    words: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    error_outputs: list[str] = field(default_factory=list)


def shell_files(script: str) -> ShellFiles:
    """The files that a script prints and writes. `cd src && cat a.py` prints src/a.py."""
    return (_remembered if len(script) <= _LONGEST_REMEMBERED else _files_in)(script)


def _files_in(script: str) -> ShellFiles:
    if lead := _LEAD.match(script):
        script = script[lead.end() :].removesuffix(lead[1])
    printed: list[str] = []
    written: list[str] = []
    handled: list[str] = []
    numbered: list[bool] = []
    folder = ""
    is_worth_parsing = len(script) > _MOST_TOKENS or _MAY_NAME_FILES.search(script.lower())
    for command in _commands(script) if is_worth_parsing else ():
        first, *words = command.words or ["true"]
        program = first.rpartition("/")[2].lower()
        shown, changed = _files_of(program, words) if program in _FILE_PROGRAMS else ([], [])
        if shown and not command.outputs:
            printed += _within(folder, shown)
        if changed := changed + command.outputs + command.error_outputs:
            written += _within(folder, changed)
        if operands := _handled_by(program, words):
            handled += _within(folder, operands)
        if program in ("cd", "pushd") and words:
            folder = next(_within(folder, words[-1:]), "")
        if program == "nl" or (program == "cat" and "-n" in words):
            numbered[len(numbered) - command.is_piped_into :] = [True]
        elif program not in _QUIET and not (command.is_piped_into and program in _FILTERS):
            numbered.append(False)
    is_numbered = bool(numbered) and all(numbered)
    return ShellFiles(_once_each(printed), _once_each(written), is_numbered, _once_each(handled))


# A session is read again whenever it grows, and so is each copy of it.
_remembered = lru_cache(1 << 12)(_files_in)


def _once_each(paths: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(paths))


def _handled_by(program: str, words: list[str]) -> list[str]:
    if program != "git":
        return [word for word in words if not word.startswith("-")] if program in _HANDLERS else []
    folder = ""
    while words[1:] and words[0] in ("-C", "-c"):
        folder, words = words[1] if words[0] == "-C" else folder, words[2:]
    if not words or words[0] not in _GIT_HANDLERS:
        return []
    operands = [word for word in words[1:] if not word.startswith("-")]
    if "--" in words:
        operands = words[words.index("--") + 1 :]
    elif words[0] in ("checkout", "reset", "stash"):
        # The others are branches.
        operands = [word for word in operands if posixpath.splitext(word)[1][1:2].isalpha()]
    return list(_within(folder, operands))


def _files_of(program: str, words: list[str]) -> tuple[list[str], list[str]]:
    """The files that one program prints, and those that it writes."""
    operands = [word for word in words if word and not word.startswith("-")]
    if program in _SCRIPTED:
        scripts = {words[n + 1] for n, word in enumerate(words[:-1]) if word in ("-e", "-pe")}
        operands = [word for word in operands if word not in scripts] if scripts else operands[1:]
    files = [word for word in operands if _FILE_ENDING.search(word)]
    if program in _STREAM_EDITORS and any(map(_IN_PLACE.fullmatch, words)):
        return [], operands
    if program in _WRITERS:
        return [], operands if program == "tee" else files[:1] if "-" in program else files
    if program in _COPIERS:
        return [], [word for word in operands[-1:] if word in files]
    return files if program in _PRINTERS else [], []


def _within(folder: str, paths: list[str]) -> Iterator[str]:
    for path in paths:
        is_path = len(path) <= _LONGEST_PATH and _PATH.fullmatch(path) and path != "-"
        if is_path and not path.startswith("/dev/"):
            is_relative = folder and not _ROOTED.match(path)
            yield posixpath.normpath(f"{folder}/{path}") if is_relative else path


def _commands(script: str) -> Iterator[_Command]:
    """The simple commands, without quotes and without the bodies of here-documents."""
    command, position, redirect = _Command(), 0, ""
    delimiters: list[str] = []
    may_quote = "<<" in script
    for _ in range(_MOST_TOKENS):
        if not (token := _TOKEN.search(script, position)):
            break
        position, kind = token.end(), token.lastgroup
        if kind == "separator":
            if command.words or command.outputs:
                yield command
                command = _Command(is_piped_into=token[0] == "|")
            while delimiters and token[0] == "\n":
                position = _after_here_document(script, position, delimiters.pop(0))
        elif may_quote and (inner := _QUOTED_HERE_DOCUMENT.match(script, token.start())):
            # Its body may hold quotation marks, which end nothing.
            position = _after_here_document(script, inner.end(), inner[1])
            position = script.find('"', position) + 1 or len(script)
        elif kind == "redirect":
            redirect = token[0]
        elif kind is None:
            word = token[0][: _LONGEST_PATH * 2]
            word = _QUOTED.sub(_unquoted, word) if "'" in word or '"' in word else word
            if redirect in ("<<", "<<-"):
                delimiters.append(word.lstrip("\\"))
            elif ">" in redirect and not redirect.endswith("&"):
                (command.error_outputs if redirect[0] == "2" else command.outputs).append(word)
            elif redirect in ("", "<") and (command.words or not _PREFIX.fullmatch(word)):
                command.words.append(word)
            redirect = ""
    yield command


def _unquoted(quoted: re.Match[str]) -> str:
    return quoted[0][1:-1]


def _after_here_document(script: str, position: int, delimiter: str) -> int:
    while position < len(script):
        end = script.find("\n", position) + 1 or len(script)
        line, position = script[position:end], end
        if line.strip() == delimiter:
            break
    return position

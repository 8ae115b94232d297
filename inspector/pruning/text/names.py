"""Finds the words that cannot be guessed again: paths, identifiers, ids and addresses."""

import re
from collections.abc import Callable, Collection
from enum import StrEnum
from itertools import chain, islice, starmap
from typing import TypeVar

from inspector.pruning.text.lines import without_escapes

_NameT = TypeVar("_NameT")

_CANDIDATE = re.compile(
    r"https?://[\w.:/@%+~#?=&-]*[\w/]|(?:~/|\.\.?/|(?:(?<!/)|(?<=//))/)?\.?\w[\w./@-]*\w", re.ASCII
)
_JSON_SYNTAX = re.compile(r'\\(?:u[0-9a-fA-F]{4}|.)|"\w{1,40}":')
_FILE_ENDING = re.compile(
    "bat|cc?|cfg|[cm]?js|conf|[ch]pp|cs|s?css|[ct]sv|dart|db|exs?|go|gradle|gz|hs?|html|ini|ipynb"
    "|java|jpg|jsonl?|[jt]sx|kt|lock|lua|mdx?|mod|pdf|php|png|proto|ps1|pyi?|rb|rst?|scala|sh|sql"
    "|sqlite|svelte|svg|swift|tf|toml|ts|txt|vue|xlsx|xml|ya?ml|zig|zip"
)
_VERSION = re.compile(r"v?\d+\.\d+\.\d+[\w.-]*")
# Each branch starts at a capital, a digit or an underscore, which the search can skip to.
_COMPOUND = re.compile(
    r"[A-Z\d_](?:(?<=_)(?<=[^\W_].)_*+[^\W_]|(?<=[a-z\d][A-Z])|(?<=[A-Z]{2})[a-z]{2}"
    r"|(?<=[A-Za-z]\d)|(?<=[A-Za-z]-\d))"
)
_CHAIN = re.compile(r"(?!self\.|this\.)[A-Za-z_]\w*(?:\.[A-Za-z_]\w*){1,2}")
_DIGIT_OR_CAPITAL = re.compile(r"[\dA-Z]")
_SERIAL = re.compile(r"(?<=_)(?=[a-z\d]*[A-Z])(?=[A-Z\d]*[a-z])[A-Za-z\d]{8,}|[\da-f-]*\d[\da-f-]*")
# A bare ending, a quantity, a time, a memory address, or a path that every machine has.
_COMMONPLACE = (
    rf"\.(?:{_FILE_ENDING.pattern})|[\d.]+(?:[kKMGT]i?B|[A-Za-z]*/(?:s|op))|0x[0-9a-f]{{9,}}"
    r"|/dev/null|(?:/usr(?:/local)?)?/s?bin(?:/(?:env|bash|sh))?|UTF-8"
    r"|[\d_]+|\d{4}-\d\d-\d\dT\d+|\d+x\d+"
)
_HOST = r"[a-z0-9.-]+\.(?:com|org|net|io|dev|ai)"
_TICKET_OR_HASH = r"[A-Z][A-Z0-9]+-\d+|(?=[0-9a-f-]{7})(?=.*\d)(?=.*[a-f])[0-9a-f-]+"
_SHAPE = re.compile(
    rf"{_COMMONPLACE}|(?P<address>{_HOST})|(?P<id>{_TICKET_OR_HASH}|{_VERSION.pattern})"
)
_CLOSING_TAG = re.compile(r"</[\w-]++>")
_SLASH_AFTER_CODE = re.compile(r"/(?:(?<=\)/)|(?<=[\w)]`/))")
_DIFF_HEADER = re.compile(r"diff --git a/(\S++) b/|--- a/|\+\+\+ b/")
_VARIABLE_FOLDER = re.compile(r"\$\{?\w++\}?/")
_ESCAPE_IN_STRING = re.compile(r"\\(?:[nt](?=[A-Z_])|u[0-9a-fA-F]{4}|x[0-9a-f]{2})")
# As in the lines around a search's hit, `a.go-16-`, and in a range of commits.
_GLUE = re.compile(rf"(\.(?:{_FILE_ENDING.pattern}))-\d+(?:-|\Z)|(?<=\w)\.\.\.?(?=\w)")
_DRIVE = re.compile(r":\\(?<=\b[A-Za-z]:\\)")
_LEAST_ESCAPED_BREAKS = 3
_LENGTHS = range(5, 161)
# Most words are too short for a name, or are all small letters.
_LIKELY_WORD = re.compile(rf" (?=[^ ]{{{_LENGTHS.start}}})([a-z]*+[^a-z ][^ ]*+)")
_WORDS_REMEMBERED = 1 << 18
# Encoded data passes for millions, and a note has room for a few thousand.
_MOST_NAMES_OF_A_TEXT = 100_000


def _keeping(punctuation: bytes) -> bytes:
    """A table that turns all other bytes but ASCII letters and digits into spaces."""
    return bytes(b if bytes([b]).isalnum() or b in punctuation else 32 for b in range(256))


_NAME_BYTES, _ADDRESS_BYTES = _keeping(b"_./@~-"), _keeping(b"_./@~-:%+#?=&")


class NameKind(StrEnum):
    PATH = "path"
    ADDRESS = "address"
    ID = "id"
    SYMBOL = "symbol"


_PATH, _ADDRESS, _ID, _SYMBOL = NameKind
_KINDS_OF_SHAPES = {None: None, "address": _ADDRESS, "id": _ID}


def kind_of(word: str) -> NameKind | None:
    """The kind of name that a word is, or None for a plain word or number."""
    if len(word) not in _LENGTHS:
        return None
    if "://" in word:
        return _ADDRESS
    if shape := _SHAPE.fullmatch(word):
        return _KINDS_OF_SHAPES[shape.lastgroup]
    _, dot, ending = word.rpartition(".")
    if "/" in word or (dot and _FILE_ENDING.fullmatch(ending)):
        return _PATH if any(map(str.isalpha, word)) else None
    return _SYMBOL if _COMPOUND.search(word) and (not dot or _CHAIN.fullmatch(word)) else None


def _names_within(word: str) -> list[tuple[str, NameKind]]:
    """The names that one word holds, with their kinds.

    A chain such as `store.load_all` counts by its links, and as a whole too.
    """
    if ("-" in word or ".." in word) and "://" not in word and _GLUE.search(word):
        return list(chain.from_iterable(map(_names_within, _GLUE.sub(r"\1 ", word).split())))
    kind = kind_of(word)
    names = [(word, kind)] if kind else []
    if "." in word and kind in (None, _SYMBOL):
        names += [(link, kind) for link in word.split(".") if (kind := kind_of(link))]
    return names


class NameFinder(dict[str, tuple[_NameT, ...]]):
    """Finds the names in texts, and remembers what each word came to.

    Words recur so much that looking each one up is several times quicker than the patterns.
    """

    def __init__(self, standing_for: Callable[[str, NameKind], _NameT]) -> None:
        self._standing_for = standing_for

    def __missing__(self, word: str) -> tuple[_NameT, ...]:
        if word.isdecimal():  # A log can hold millions, each of them once.
            return ()
        if word.isidentifier():
            kind = kind_of(word)
            found: tuple[_NameT, ...] = (self._standing_for(word, kind),) if kind else ()
        else:
            names = chain.from_iterable(map(_names_within, _CANDIDATE.findall(word)))
            found = tuple(starmap(self._standing_for, names))
        if len(self) >= _WORDS_REMEMBERED:
            self.clear()
        if len(word) < _LENGTHS.stop:
            self[word] = found
        return found

    def found_in(self, text: str, is_json: bool) -> Collection[_NameT]:
        """The names in a text, each once and in order.

        In JSON, keys and the letters of escapes do not count.
        """
        plain = _without_syntax(text if is_json else without_escapes(text), is_json)
        words = dict.fromkeys(_LIKELY_WORD.findall(f" {_spaced(plain)}"))
        names = chain.from_iterable(map(self.__getitem__, words))
        return dict.fromkeys(islice(names, _MOST_NAMES_OF_A_TEXT))


_finder = NameFinder(lambda name, _: name)


def _without_syntax(text: str, is_json: bool) -> str:
    """Blanks what would pass for a name or stick to one: escapes, tags and a diff's prefixes."""
    line_break = "\\\\n" if is_json else "\\n"
    # A search for one character is many times quicker than any pattern's.
    has_backslash = "\\" in text
    if has_backslash and line_break in text:
        text = "\n".join(_unescaped(line, line_break) for line in text.split("\n"))
    if is_json:
        text = _JSON_SYNTAX.sub(" ", text)
    if " b/" in text:
        text = _DIFF_HEADER.sub(r" \1 ", text)
    if has_backslash:
        text = _ESCAPE_IN_STRING.sub(" ", text)
    if "$" in text:
        text = _VARIABLE_FOLDER.sub(" ", text)
    text = text.replace("*/", " ")
    return _SLASH_AFTER_CODE.sub(" ", _CLOSING_TAG.sub(" ", text) if "<" in text else text)


def _unescaped(line: str, line_break: str) -> str:
    """Takes the escapes out of a line that quotes many lines as one string.

    A Windows path has backslashes too.
    """
    if line.count(line_break) < _LEAST_ESCAPED_BREAKS or _DRIVE.search(line):
        return line
    return line.replace(line_break, " ").replace(f"{line_break[:-1]}t", " ")


def _spaced(text: str) -> str:
    """The text with a space for each character that no name in it can hold."""
    table = _ADDRESS_BYTES if "://" in text else _NAME_BYTES
    return text.encode(errors="surrogatepass").translate(table).decode()


def words_in(text: str) -> list[str]:
    return _spaced(text).split()


def names_in(text: str, is_json: bool = False) -> tuple[str, ...]:
    return tuple(_finder.found_in(text, is_json))


def is_version(name: str) -> bool:
    return _VERSION.fullmatch(name) is not None


def series_of(name: str) -> str:
    """A key that is alike for names which differ only in a number or a random key, as the rows of a
    log do.
    """
    return _SERIAL.sub("#", name) if _DIGIT_OR_CAPITAL.search(name) else name

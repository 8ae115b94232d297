"""Takes JSON apart and lays it out without losing track of where each character was."""

import json
import re
from collections.abc import Iterator

from inspector.gui.detail.traced_text import Traced, added, joined

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{\[]\s*[}\]]|[{}\[\],:]|[^\s{}\[\],:"]+')
_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.")
_DEEPEST_INDENT = 20


def is_json(text: str) -> bool:
    """Whether the text is a JSON object or array."""
    try:
        return text.lstrip().startswith(("{", "[")) and json.loads(text) is not None
    except (ValueError, RecursionError):
        return False


def members(source: Traced) -> Iterator[tuple[Traced, Traced]]:
    """The keys and values of an object. An array's values have empty keys."""
    depth, key = 0, added("")
    start = end = -1
    for token in _TOKEN.finditer(source.text):
        mark = token[0]
        if depth == 1 and mark in (":", ",", "}", "]"):
            if mark == ":":
                key = unquoted(source[start:end])
            else:
                yield key, source[start:end]
            start = -1
        elif depth:
            start, end = token.start() if start < 0 else start, token.end()
        depth += (mark in ("{", "[")) - (mark in ("}", "]"))


def is_string(value: Traced) -> bool:
    return value.text.startswith('"')


def unquoted(value: Traced) -> Traced:
    return value[1:-1].collapsed(_ESCAPE, lambda escape: json.loads(f'"{escape}"'))


def indented(source: Traced) -> Traced:
    pieces, depth = [], 0

    def new_line() -> Traced:
        return added("\n" + "  " * min(depth, _DEEPEST_INDENT))

    for token in _TOKEN.finditer(source.text):
        mark = token[0]
        depth += (mark in ("{", "[")) - (mark in ("}", "]"))
        if mark in ("}", "]"):
            pieces.append(new_line())
        pieces.append(source[token.start() : token.end()])
        if mark in ("{", "[", ","):
            pieces.append(new_line())
        elif mark == ":":
            pieces.append(added(" "))
    return joined(pieces)

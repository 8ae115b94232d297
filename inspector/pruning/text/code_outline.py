"""Cuts source text to the lines that declare something, in any common language."""

import re
from collections.abc import Iterator
from itertools import compress, count

from inspector.pruning.text.lines import bare_lines, keep_lines

_DECLARATION = re.compile(
    r"[ \t]{0,8}+(?:(?:export|default|pub(?:\([a-z]+\))?|public|private|protected|internal|static"
    r"|abstract|final|async|unsafe|override|open|data|sealed) +){0,4}"
    r"(?:(?:def|class|func|function\*?|fn|fun|interface|struct|enum|trait|impl|type|module|namespace"
    r"|object|record)[ <]|(?:describe|it|test|suite)\()"
    r"|[ \t]{0,8}+(?:public|private|protected) [^=;]{1,160}\("
    r"|(?:export )?const \w+[^=]{0,80}= (?:async )?\("
    r"|[A-Za-z_][\w:<>*& ]{2,80}\([^;=]{0,160}\) ?\{$"
    r"|#{2,4} \w|CREATE (?:TABLE|VIEW|FUNCTION)"
)
_LEAST_DECLARATIONS = 3
_GAP_MARK_CHARS = 30


def outlined(text: str, kept_chars: int, ref: str = "") -> str | None:
    """Cuts code to its declarations, or gives None for other text.

    When not all fit, the least indented ones stay.
    """
    lines = text.split("\n")
    indents = dict(_declarations(text))
    kept = [False] * len(lines)
    for position in sorted(indents, key=indents.__getitem__):
        kept_chars -= len(lines[position]) + _GAP_MARK_CHARS
        if kept_chars < 0:
            break
        kept[position] = True
    return keep_lines(lines, kept, ref=ref) if sum(kept) >= _LEAST_DECLARATIONS else None


def _declarations(text: str) -> Iterator[tuple[int, int]]:
    """The position and the indent of each declaration."""
    bare = bare_lines(text)
    for at in compress(count(), map(_DECLARATION.match, bare)):
        yield at, len(bare[at]) - len(bare[at].lstrip())

"""Cuts source text to the lines that declare something, in any common language."""

import re
from itertools import compress, count

from inspector.pruning.blocks import lines_in
from inspector.pruning.lines import bare_lines, keep_lines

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
    """None for text that is not code. When not all fit, the least indented declarations stay."""
    lines = lines_in(text)
    bare = bare_lines(text)
    found = compress(count(), map(_DECLARATION.match, bare))
    kept = [False] * len(lines)
    for position in sorted(found, key=lambda n: len(bare[n]) - len(bare[n].lstrip())):
        kept_chars -= len(lines[position]) + _GAP_MARK_CHARS
        if kept_chars < 0:
            break
        kept[position] = True
    return keep_lines(lines, kept, ref=ref) if sum(kept) >= _LEAST_DECLARATIONS else None

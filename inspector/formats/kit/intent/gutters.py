"""Checks that a result is numbered as its tool is known to number it.

A program's own tool may share an agent's name, and a filter may take a command's numbers off again.
"""

import re
from itertools import islice

from inspector.model.part import Gutter

_NUMBERS = {
    Gutter.TAB: re.compile(r"^( *+(\d{1,7}+))[→\t]", re.MULTILINE),
    Gutter.COLON: re.compile(r"(?:^|(?<=<content>))((\d{1,7}+))[:|] ", re.MULTILINE),
}
_PADDED_WIDTH = 6
_OPENING_CHARS = 4000


def has_numbers_of_its_own(output: str, gutter: Gutter, call_input: str) -> bool:
    """Whether the numbers that open the lines of an output are data, such as a table's ids."""
    found = list(islice(_NUMBERS[gutter].finditer(output, 0, _OPENING_CHARS), 2))
    if not found:
        return False
    # An agent may strip the padding of the first line.
    last, heading = found[-1], output[: found[0].start()]
    is_padded = len(last[1]) == _PADDED_WIDTH and last[1][0] in " 0"
    if is_padded or last[0].endswith("→") or "[pruned" in heading or "[lines " in heading:
        return False
    first = int(found[0][2])
    is_asked_for = first <= 1 or re.search(rf"(?<!\d)(?:{first}|{first - 1})(?!\d)", call_input)
    return "\t" in heading or not is_asked_for

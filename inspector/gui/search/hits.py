"""Finds every occurrence of a text or a pattern, within a time limit. No Qt."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from inspector.errors import UsageError
from inspector.model import Part, Progress, no_progress
from inspector.pruning.choices import compiled_pattern

if TYPE_CHECKING:
    import regex

Hits = NDArray[np.int64]
"""A row for each occurrence, in order: the part's index, the start and the end."""

NO_HITS: Hits = np.zeros((0, 3), dtype=np.int64)
MOST_HITS = 50_000
"""Past these, only the first occurrence in each message is kept."""
_SECONDS_FOR_ONE, _SECONDS_FOR_ALL = 1.0, 4.0
_CHARS_PER_EXTRA_SECOND = 2_000_000
_REPORT_SECONDS = 0.05


@dataclass(frozen=True, slots=True)
class Query:
    text: str = ""
    is_pattern: bool = False
    matches_case: bool = False

    def compiled(self) -> "regex.Pattern[str]":
        import regex

        flags = regex.MULTILINE | (0 if self.matches_case else regex.IGNORECASE)
        if not self.is_pattern:
            # A call is shown unescaped, but its text is JSON.
            spellings = {json.dumps(self.text, ensure_ascii=only)[1:-1] for only in (True, False)}
            longest_first = sorted({self.text, *spellings}, key=len, reverse=True)
            return regex.compile("|".join(map(regex.escape, longest_first)), flags)
        return compiled_pattern(self.text, flags)


def find_hits(parts: Sequence[Part], query: Query, progress: Progress = no_progress) -> Hits:
    pattern, hits = query.compiled(), list[tuple[int, int, int]]()
    total_chars = sum(len(part.text) for part in parts)
    deadline = time.thread_time() + _SECONDS_FOR_ALL + total_chars / _CHARS_PER_EXTRA_SECOND
    reported = 0.0
    try:
        for number, part in enumerate(parts):
            if time.monotonic() > reported + _REPORT_SECONDS:
                reported = time.monotonic()
                progress("Searching", number / len(parts))
                if time.thread_time() > deadline:
                    raise TimeoutError
            seconds = _SECONDS_FOR_ONE + len(part.text) / _CHARS_PER_EXTRA_SECOND
            matches = pattern.finditer(part.text, concurrent=True, timeout=seconds)
            spans = (match.span() for match in matches if match.end() > match.start())
            hits += ((part.index, *span) for span in islice(spans, max(MOST_HITS - len(hits), 1)))
    except TimeoutError:
        raise UsageError("This pattern takes too long to match; simplify it.") from None
    found = np.fromiter((each for hit in hits for each in hit), np.int64).reshape(-1, 3)
    # A pattern can ask to be matched backwards.
    return found[np.lexsort(found.T[::-1])]

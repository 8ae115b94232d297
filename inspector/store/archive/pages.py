"""Bounded pieces of a text: its pages, and the excerpt that best answers a query."""

import re
from collections import Counter
from itertools import islice

from inspector.pruning.text.search import terms_of

PAGE_CHARS = 8000
"""Agents clip a command's output from about 10,000 characters."""
EXCERPT_CHARS = 600

_LEAD_CHARS = 150
_MOST_HITS = 2000
_ENDING = re.compile(r"(?<=\w{4})(?:ing|ed|es|s)$")


def page_starts(text: str) -> list[int]:
    starts = [0]
    while (end := starts[-1] + PAGE_CHARS) < len(text):
        starts.append(text.rfind("\n", end - PAGE_CHARS // 4, end) + 1 or end)
    return starts


def term_pattern(query: str) -> re.Pattern[str]:
    """Finds roughly what the index finds, with a group for each term."""
    terms = (r"[\W_]{1,9}".join(map(re.escape, words)) for words in terms_of(query))
    groups = (rf"(?<![^\W_])({_ENDING.sub('', term)}[^\W_]{{0,4}})" for term in terms)
    return re.compile("|".join((f"({re.escape(query)})", *groups)), re.IGNORECASE)


def best_position(text: str, query: str) -> int:
    """Where the query itself is, or else where its rarest terms lie closest together."""
    if (position := text.find(query)) >= 0:
        return position
    found = islice(term_pattern(query).finditer(text), _MOST_HITS)
    hits = [(hit.start(), hit.lastindex) for hit in found]
    counts = Counter(term for _, term in hits)

    def weight(first: int) -> float:
        end = hits[first][0] + EXCERPT_CHARS - _LEAD_CHARS
        near = {term for start, term in hits[first : first + 50] if start < end}
        return sum(1 + 1 / counts[term] for term in near)

    return hits[max(range(len(hits)), key=weight)][0] if hits else 0


def excerpt_at(text: str, position: int) -> str:
    """Cuts an excerpt around a position, in whole lines where they are short enough."""
    start = max(0, position - _LEAD_CHARS)
    if start:
        start = text.find("\n", start, position) + 1 or start
    end = start + EXCERPT_CHARS
    if end < len(text):
        end = text.rfind("\n", end - _LEAD_CHARS, end) + 1 or end
    return text[start:end].strip("\r\n")

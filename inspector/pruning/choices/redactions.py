"""What the choices remember of a redacted value, and how it is taken out of a text."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from urllib.parse import quote

from pydantic import Field

from inspector.pruning.choices.anchors import ChoiceRecord, Span
from inspector.pruning.text.spellings import Reading, plain_spellings, readings_of

MARK = "[USER-REDACTED]"
"""Real sessions hold a plain "[REDACTED]", and the mark must tell which parts were changed."""
SHORTEST_VALUE = 4
_ESCAPE_DEPTH = 3
_INNER_SPACE = re.compile(r"(?<=\S)\s++(?=\S)")
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/=_-]{32,}")


class Sighting(ChoiceRecord):
    """A span of one of the file's strings, which is known by its digest and its length."""

    digest: str
    chars: int = Field(ge=1)
    span: Span


class Redaction(ChoiceRecord):
    """One value to take out of a session.

    The value itself is read from the source each time, at the first sighting still there.
    """

    sightings: tuple[Sighting, ...] = Field(min_length=1)


class Scrubber:
    """Finds some values in text, however they were escaped, coloured or laid out on the way."""

    def __init__(self, values: Iterable[str]) -> None:
        self.forms = {form for value in spellings_of(values) for form in _forms(value) if form}
        longest_first = sorted(self.forms, key=lambda form: (-len(form), form))
        self._pattern = re.compile("|".join(map(_pattern_for, longest_first)) or "(?!)")
        self._may_span_lines = any(map(_INNER_SPACE.search, self.forms))

    def _readings(self, text: str) -> list[Reading]:
        return readings_of(text, across_lines=self._may_span_lines) if self.forms else []

    def holds(self, text: str) -> bool:
        return any(self._pattern.search(reading.text) for reading in self._readings(text))

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The spans of a text that hold a value.

        Values that overlap make one span, so that no end of either is left standing.
        """
        spans: list[tuple[int, int]] = []
        for start, end in sorted(chain.from_iterable(map(self._spans_in, self._readings(text)))):
            if spans and start < spans[-1][1]:
                spans[-1] = (spans[-1][0], max(spans[-1][1], end))
            else:
                spans.append((start, end))
        return spans

    def _spans_in(self, reading: Reading) -> Iterator[tuple[int, int]]:
        found = self._pattern.search(reading.text)
        while found:
            yield reading.written_span(*found.span())
            found = self._pattern.search(reading.text, found.start() + 1)

    def scrub(self, text: str, mark: str = MARK) -> str:
        kept, position = [], 0
        for start, end in self.spans(text):
            kept.append(text[position:start])
            position = end
        return mark.join([*kept, text[position:]])


def spellings_of(values: Iterable[str]) -> list[str]:
    """Each value, and what it comes to without any terminal codes or gutters in it."""
    given = list(values)
    plain = (spelling for value in given for spelling in sorted(plain_spellings(value)))
    return list(dict.fromkeys((*given, *(s for s in plain if len(s.strip()) >= SHORTEST_VALUE))))


def _pattern_for(form: str) -> str:
    """The regular expression that finds one spelling of a value.

    A label or a summary puts a text on one line, so any space in a value matches any other.
    """
    return r"\s+".join(map(re.escape, _INNER_SPACE.split(form)))


def unescaped(text: str) -> str:
    """What a piece of a JSON string stands for; the text itself if it is no such piece."""
    with suppress(ValueError):
        return str(json.loads(f'"{text}"'))
    return text


def _forms(value: str) -> Iterator[str]:
    if "\n" in value:
        # A listing numbers the lines of a private key, and a diff stores them one by one.
        yield from (run for run in _KEY_MATERIAL.findall(value) if re.search(r"\d", run))
    yield quote(value, safe="", errors="replace")
    forms = {value}
    for _ in range(_ESCAPE_DEPTH):
        escaped = {json.dumps(f, ensure_ascii=only)[1:-1] for f in forms for only in (False, True)}
        forms |= escaped | {form.replace("/", "\\/") for form in escaped}
    yield from forms

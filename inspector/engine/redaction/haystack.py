"""Every string of a session's file: where values are found, and found again."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from heapq import nlargest
from itertools import chain
from typing import TYPE_CHECKING

from inspector.engine.redaction.json_text import is_payload, is_stamp, nested_json
from inspector.errors import UsageError
from inspector.pruning.choices.anchors import Span
from inspector.pruning.choices.pin_rules import compiled_pattern, countdown_for
from inspector.pruning.choices.redactions import (
    MARK,
    SHORTEST_VALUE,
    Redaction,
    Scrubber,
    Sighting,
    unescaped,
)
from inspector.pruning.text.spellings import readings_of

if TYPE_CHECKING:
    import regex

_MOST_VALUES = 500
_SIGHTINGS = 3


class Haystack:
    def __init__(self, records: Iterable[object], shown: Iterable[str]) -> None:
        self._shown = set(shown)
        self.holders: set[str] = set()
        """The strings that are JSON themselves, such as the input of a call."""
        self.strings = Counter(self._strings_in(records))
        # A reader joins some texts from several strings, or spells them as JSON.
        self._joined = (
            set(self._strings_in(self._shown - self.strings.keys())) - self.strings.keys()
        )

    def _strings_in(self, values: Iterable[object]) -> Iterator[str]:
        pending = list(values)
        while pending:
            value = pending.pop()
            if isinstance(value, dict):
                pending += (*value, *value.values())
            elif isinstance(value, list):
                pending += value
            elif isinstance(value, str):
                if (inner := nested_json(value)) is None:
                    yield value
                else:
                    self.holders.add(value)
                    pending.append(inner)

    @cached_property
    def readable(self) -> list[str]:
        texts = (*self.strings, *sorted(self._joined))
        return [t for t in texts if t in self._shown or not (is_payload(t) or is_stamp(t))]

    def values_of_text(self, text: str) -> list[str]:
        """Finds the values that a selected or typed text stands for.

        The text may have been copied from a call's input, where it is escaped.
        """
        spellings = dict.fromkeys((text, unescaped(text)))
        values = [s for s in spellings if any(s in found for found in self.readable)]
        if not values and len(text.strip()) >= SHORTEST_VALUE:
            values = self._as_written(Scrubber([text]))
        if not values and any(text in holder for holder in self.holders):
            values = [self._number_in_json(text)]
        return _checked(values)

    def _as_written(self, scrubber: Scrubber) -> list[str]:
        """Finds a value that the file holds only in pieces."""
        found = (text[start:end] for text in self.readable for start, end in scrubber.spans(text))
        return list(dict.fromkeys(found))

    def values_of_pattern(self, pattern: str) -> list[str]:
        compiled = compiled_pattern(pattern, is_secret=True)
        seconds_left = countdown_for((*self.readable, *self.holders))
        found = (_matches(compiled, text, seconds_left()) for text in self.readable)
        values = dict.fromkeys(chain.from_iterable(found))
        across = []
        for holder in sorted(self.holders):
            for match in dict.fromkeys(_matches(compiled, holder, seconds_left())):
                if value := self.within(holder, match):
                    values[value] = None
                else:
                    across.append(match)
        return _checked(list(values) or list(map(self._number_in_json, across)))

    def within(self, holder: str, match: str) -> str | None:
        """What a piece of JSON stands for; None when it lies across fields."""
        strings = list(self._strings_in([holder]))
        spellings = (unescaped(match), match)
        return next((s for s in spellings if any(s in text for text in strings)), None)

    @staticmethod
    def _number_in_json(text: str) -> str:
        if not text.isdecimal():
            raise UsageError("That text lies across the fields of some JSON; give the value alone.")
        return text

    def places(self, scrubber: Scrubber) -> int:
        """How often the file holds the values, in messages and outside them."""
        return sum(len(scrubber.spans(text)) * self.strings[text] for text in self.readable)

    def holds(self, value: str) -> bool:
        return any(value in text for text in self._all)

    def redaction_of(self, value: str) -> Redaction:
        # The digest of a text that is little more than a weak password could be guessed.
        holding = (text for text in self._all if value in text)
        sightings = []
        for text in nlargest(_SIGHTINGS, holding, key=lambda text: (len(text), text)):
            span = Span(start=text.index(value), end=text.index(value) + len(value))
            sightings.append(Sighting(digest=_digest(text), chars=len(text), span=span))
        return Redaction(sightings=tuple(sightings))

    def value_of(self, redaction: Redaction) -> str | None:
        """Finds a redaction's value; None when every string that it was seen in has changed."""
        for sighting in redaction.sightings:
            for text in self._by_length.get(sighting.chars, ()):
                if _digest(text) == sighting.digest:
                    return text[sighting.span.start : sighting.span.end] or None
        return None

    @cached_property
    def _all(self) -> set[str]:
        return {*self.strings, *self._joined, *self.holders}

    @cached_property
    def _by_length(self) -> dict[int, list[str]]:
        grouped: dict[int, list[str]] = {}
        for text in self._all:
            grouped.setdefault(len(text), []).append(text)
        return grouped


def _matches(compiled: "regex.Pattern[str]", text: str, seconds: float) -> list[str]:
    """The matches as they are written, with any codes that lie inside them."""
    try:
        return [
            text[slice(*reading.written_span(*found.span()))]
            for reading in readings_of(text)
            for found in compiled.finditer(reading.text, timeout=seconds)
            if found.start() < found.end()
        ]
    except (TimeoutError, MemoryError):
        raise UsageError("The pattern takes too long to match; simplify it.") from None


def _checked(values: list[str]) -> list[str]:
    """Refuses values that are too many or too short.

    No message names a value or a pattern, since messages end up in logs.
    """
    if len(values) > _MOST_VALUES:
        raise UsageError(
            f"That matches {len(values):,} different texts; the most is {_MOST_VALUES}."
        )
    if any(len(value.strip()) < SHORTEST_VALUE for value in values):
        raise UsageError(f"A redacted text needs at least {SHORTEST_VALUE} characters.")
    return [value for value in values if value not in MARK]


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()

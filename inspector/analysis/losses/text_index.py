"""Says what a large text holds, without searching all of it for each of thousands of names."""

import re
from collections.abc import Iterable
from itertools import compress, repeat
from operator import contains

from inspector.model.progress import Progress, no_progress
from inspector.pruning.text.names import words_in

_WORD = re.compile(r"[A-Za-z0-9_]+")
_AFTER_JSON_ESCAPE = re.compile(r"\\[nrt]([A-Za-z0-9_]+)")
_INNER_WORD = re.compile(r"(?<=[^A-Za-z0-9_])[A-Za-z0-9_]+(?=[^A-Za-z0-9_])")
_OPENING_CHARS = 5
# A search for each of so many names takes as long as one pass for them all.
_MOST_SEARCHED = 300


def appears_in(text: str, wanted: str) -> bool:
    """Whether a text holds a name or a passage.

    A longer number is another number: OPS-12 does not appear in OPS-123.
    """
    position = text.find(wanted)
    while position >= 0 and wanted[-1:].isdigit():
        end = position + len(wanted)
        if not text[end : end + 1].isdigit():
            break
        position = text.find(wanted, position + 1)
    return position >= 0


class TextIndex:
    def __init__(self, texts: Iterable[str], progress: Progress = no_progress) -> None:
        self._texts, self._progress = list(dict.fromkeys(texts)), progress
        self._runs: set[str] = set()
        """Each distinct run of the characters that names are made of."""
        self.words: set[str] = set()
        for done, text in enumerate(self._texts):
            progress("Indexing the copy", done / len(self._texts))
            self._runs.update(words_in(text))
            if "\\" in text:
                self.words.update(_AFTER_JSON_ESCAPE.findall(text))
        self.words.update(_WORD.findall(" ".join(self._runs)))

    def has_words_of(self, name: str) -> bool:
        return self.words.issuperset(_WORD.findall(name))

    def holds(self, text: str) -> bool:
        self._progress("Searching the copy", 0)
        if not self.words.issuperset(_INNER_WORD.findall(text)):
            return False
        holders = compress(self._texts, map(contains, self._texts, repeat(text)))
        return any(appears_in(holder, text) for holder in holders)

    def held(self, names: Iterable[str]) -> set[str]:
        """The names that `holds` is true of, found in one pass."""
        wanted, found = set(), set()
        lengths: dict[str, set[int]] = {}
        for name in names:
            if name in self._runs:
                found.add(name)
            elif len(name) >= _OPENING_CHARS and words_in(name) == [name]:
                wanted.add(name)
                lengths.setdefault(name[:_OPENING_CHARS], set()).add(len(name))
            elif self.holds(name):
                found.add(name)
        if len(wanted) <= _MOST_SEARCHED:
            runs = " ".join(self._runs)
            return found | {name for name in wanted if appears_in(runs, name)}
        for run in self._runs:
            for start in range(len(run) - _OPENING_CHARS + 1):
                for length in lengths.get(run[start : start + _OPENING_CHARS], ()):
                    name = run[start : start + length]
                    if name in wanted and name not in found and appears_in(run, name):
                        found.add(name)
        return found

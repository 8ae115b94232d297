"""Looks for a phrase in what was said and done in a listed session.

Most files are ruled out by their bytes. The rest are read as their agent reads them, so a field's
name or a signature is never a hit.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from inspector.engine.listing.entries import Entry
from inspector.engine.opened_file import open_file
from inspector.errors import InspectorError
from inspector.formats.kit.agent_folders import Environment
from inspector.formats.registry import DatabaseFormat
from inspector.jsonfile.document import ReadOptions
from inspector.model.labels import printable
from inspector.model.part import Kind
from inspector.model.progress import Progress
from inspector.model.session import Session
from inspector.pruning.choices.anchors import Passage
from inspector.tokens.weights import estimate

_LEAST_BYTES = 3
_BLOCK_BYTES, _OVERLAP_BYTES = 1 << 20, 1 << 14
_CHARS_BEFORE, _CHARS_AFTER = 40, 200
_ASCII_WORD = re.compile(rb"[a-z0-9]+")
# Whatever is no ASCII letter or digit, as it stands or as JSON escapes it.
_BETWEEN_WORDS = rb"(?:[^a-z0-9]|(?<=\\)(?:[nrtbf]|u[0-9a-f]{4})){1,2000}"
_SPACE = re.compile(r"\s+")
_RANKS = {Kind.USER: 0, Kind.ASSISTANT: 1, Kind.INJECTED: 3}
_OTHER_RANK = 2


class Excerpt(NamedTuple):
    """The phrase as the session has it, with its surroundings, on one line."""

    before: str
    phrase: str
    after: str


class Phrase:
    """Words in a row, in any case and with any white space between them."""

    def __init__(self, typed: str) -> None:
        self.text = " ".join(typed.split())
        self._pattern = re.compile(r"\s+".join(map(re.escape, typed.split())), re.IGNORECASE)

    @property
    def is_worth_searching(self) -> bool:
        return len(self._encoded) >= _LEAST_BYTES

    def best_in(self, session: Session) -> Passage | None:
        """Its first place in a prompt, or else in a reply, and so on. History comes last.

        A system prompt is left out, since every session has the same.
        """
        parts = (part for part in session.parts if part.kind is not Kind.SYSTEM)
        for part in sorted(parts, key=lambda p: (not p.live, _RANKS.get(p.kind, _OTHER_RANK))):
            if found := self._pattern.search(part.text):
                return Passage(part, *found.span())
        return None

    def excerpt_from(
        self, entry: Entry, environment: Environment, progress: Progress
    ) -> Excerpt | None:
        """None if the session lacks the phrase, or cannot be read."""
        path = entry.stored.path
        if isinstance(entry.agent, DatabaseFormat):
            return self._first_in(entry.agent.stored_texts(entry.stored, environment))
        with suppress(OSError, InspectorError):
            if path and self._may_be_in(path, progress):
                options = ReadOptions(format=entry.agent.NAME)
                session = open_file(path, options, progress, estimate).weights.session
                if found := self.best_in(session):
                    return _excerpt(found.part.text, found.start, found.end)
        return None

    def _first_in(self, texts: Iterable[str]) -> Excerpt | None:
        matches = filter(None, map(self._pattern.search, texts))
        return next((_excerpt(found.string, *found.span()) for found in matches), None)

    @cached_property
    def _encoded(self) -> bytes:
        return self.text.encode(errors="replace").lower()

    @cached_property
    def _in_bytes(self) -> re.Pattern[bytes]:
        """Matches the lower-cased JSON of any text that holds the phrase."""
        if words := _ASCII_WORD.findall(self._encoded):
            return re.compile(_BETWEEN_WORDS.join(words))
        letter = next((each for each in self.text if not each.isascii()), None)
        cases = {letter, letter.lower(), letter.upper()} if letter else {""}
        spellings = (each for case in cases for each in (case, json.dumps(case)[1:-1]))
        return re.compile(b"|".join(re.escape(s.encode(errors="replace")) for s in spellings))

    def _may_be_in(self, path: Path, progress: Progress) -> bool:
        if path.suffix not in (".json", ".jsonl"):
            # It is compressed.
            return True
        with path.open("rb") as file:
            tail = b""
            while block := file.read(_BLOCK_BYTES).lower():
                progress("Searching", 0)
                if self._in_bytes.search(tail + block):
                    return True
                tail = block[-_OVERLAP_BYTES:]
        return False


def _excerpt(text: str, start: int, end: int) -> Excerpt:
    first = max(0, start - _CHARS_BEFORE)
    pieces = (text[first:start], text[start:end], text[end : end + _CHARS_AFTER])
    before, phrase, after = (printable(_SPACE.sub(" ", piece)) for piece in pieces)
    return Excerpt(f"…{before.partition(' ')[2] or before}" if first else before, phrase, after)

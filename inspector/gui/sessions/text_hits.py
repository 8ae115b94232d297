"""Searches the text of the listed sessions in the background."""

import os
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from inspector.engine import Entry, Excerpt, Phrase
from inspector.errors import InspectorError
from inspector.gui.state.worker import PAUSE_MS, Worker
from inspector.model import Progress

_SHOW_MS = 150
_Version = tuple[str, object, float, int | None]


class TextHits(QObject):
    """What is known of one phrase. A session is searched once, and again only if it changes."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.phrase, self.problem = Phrase(""), ""
        self.is_stopped = False
        self._known: dict[_Version, Excerpt | None] = {}
        """The worker adds to it. Each phrase gets a new one, so no late hit of another shows."""
        self._wanted: Sequence[Entry] = ()
        self._worker = Worker(self)
        self._showing = QTimer(self, interval=_SHOW_MS)
        self._showing.timeout.connect(self.changed)

    @property
    def is_searching(self) -> bool:
        return self._worker.is_busy

    @property
    def progress(self) -> tuple[int, int]:
        """How many sessions have been searched, and of how many."""
        return sum(_version(entry) in self._known for entry in self._wanted), len(self._wanted)

    def excerpt_of(self, entry: Entry) -> Excerpt | None:
        return self._known.get(_version(entry))

    def search(self, typed: str, entries: Sequence[Entry]) -> None:
        """Searches them in this order. A search that was stopped waits for another phrase."""
        if (phrase := Phrase(typed)).text != self.phrase.text:
            self.phrase, self._known, self.is_stopped, self.problem = phrase, {}, False, ""
        self._wanted = entries if phrase.is_worth_searching else ()
        left = [entry for entry in self._wanted if _version(entry) not in self._known]
        if left and not self.is_stopped:
            work = partial(_search, phrase, left, self._known)
            self._worker.start(work, lambda _: self._end(), self._fail, after_ms=PAUSE_MS)
            self._showing.start()
        else:
            self._worker.cancel()
            self._showing.stop()

    def stop(self) -> None:
        """Keeps what has been found."""
        self.is_stopped = True
        self._worker.cancel()
        self._end()

    def _end(self) -> None:
        self._showing.stop()
        self.changed.emit()

    def _fail(self, error: InspectorError) -> None:
        self.problem = str(error)
        self._end()


def _version(entry: Entry) -> _Version:
    stored = entry.stored
    return stored.id, stored.path, stored.modified, stored.size_bytes


def _search(
    phrase: Phrase,
    entries: Sequence[Entry],
    known: dict[_Version, Excerpt | None],
    progress: Progress,
) -> None:
    for entry in entries:
        progress("Searching", 0)
        known[_version(entry)] = phrase.excerpt_from(entry, os.environ, progress)

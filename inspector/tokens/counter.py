"""Counts each text once, and many texts on several cores."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from inspector.model.progress import Progress, no_progress
from inspector.tokens.worker import count_texts

# A thread waits for the GIL after each batch, so a batch must take far longer than that.
_BATCH_CHARS = 1 << 19
_LEAST_CHARS_FOR_A_THREAD = 1 << 16
_HELPERS = max(1, min(4, os.cpu_count() or 1) - 1)


class TokenCounter(dict[str, int]):
    """Counts texts and remembers their sizes. `counter[text]` is the size of any text."""

    def __init__(self, vocabulary: str) -> None:
        self._vocabulary = vocabulary

    def __missing__(self, text: str) -> int:
        self._count_batch([text])
        return self[text]

    def count_ahead(
        self,
        texts: Iterable[str],
        progress: Progress = no_progress,
        meanwhile: Iterable[object] = (),
    ) -> None:
        """Counts on other threads. This one draws the texts, runs `meanwhile`, and then helps."""
        pool = ThreadPoolExecutor(_HELPERS)
        begun: list[tuple[list[str], Future[None]]] = []

        known = len(self)
        wanted: set[str] = set()

        def report() -> None:
            progress("Counting tokens", (len(self) - known) / max(1, len(wanted)))

        try:
            for batch in self._batches(texts, wanted):
                report()
                if not self:
                    # This builds the vocabulary, which would be slow beside a busy thread.
                    count_texts([""], self._vocabulary)
                if sum(map(len, batch)) < _LEAST_CHARS_FOR_A_THREAD:
                    self._count_batch(batch)
                else:
                    begun.append((batch, pool.submit(self._count_batch, batch)))
            for _ in meanwhile:
                report()
            for batch, counting in reversed(begun):
                report()
                if counting.cancel():
                    self._count_batch(batch)
                else:
                    counting.result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _batches(self, texts: Iterable[str], taken: set[str]) -> Iterator[list[str]]:
        batch: list[str] = []
        chars = 0
        for text in texts:
            if text not in self and text not in taken:
                taken.add(text)
                batch.append(text)
                chars += len(text)
            if chars >= _BATCH_CHARS:
                yield batch
                batch, chars = [], 0
        if batch:
            yield batch

    def _count_batch(self, texts: list[str]) -> None:
        self.update(zip(texts, count_texts(texts, self._vocabulary), strict=True))

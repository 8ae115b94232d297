"""Counts tokens, in a process of its own while the window is open.

Only the window starts it, because users would feel its loss there: tiktoken holds the GIL while it
builds a vocabulary. Without it the longest stall of a launch is 135 ms, not 24 ms; and building the
vocabulary ahead of the window takes the launch from 0.84 s of CPU to 1.34 s.
"""

import multiprocessing
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue

from inspector.child_process import end_with_parent, starting_safely
from inspector.tokens.vocabulary import O200K, count_each

# More than count a session at once, so that one short text never waits for their batches.
_LINES = 6


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        ours, theirs = zip(*(context.Pipe() for _ in range(_LINES)), strict=True)
        self._idle = SimpleQueue[Connection]()
        for line in ours:
            self._idle.put(line)
        self.process = context.Process(target=_serve, args=theirs, daemon=True)
        try:
            with starting_safely():
                self.process.start()
        finally:
            for line in theirs:
                line.close()

    def count(self, texts: Sequence[str], vocabulary: str) -> list[int] | None:
        """The size of each text, or None when the process has died or failed."""
        line = self._idle.get()
        try:
            # Pickling a string would leave a second copy in it for good.
            line.send(([text.encode(errors="surrogatepass") for text in texts], vocabulary))
            sizes: list[int] | None = line.recv()
        except (EOFError, OSError):
            return None
        finally:
            self._idle.put(line)
        return sizes

    def stop(self) -> None:
        self.process.kill()
        self.process.join()


_workers: list[_Worker] = []


def count_texts(texts: Sequence[str], vocabulary: str) -> list[int]:
    """The size of each text. If the worker fails they are counted here, for the real error."""
    if not texts:
        return []
    sizes = (worker.count(texts, vocabulary) for worker in tuple(_workers))
    return next(sizes, None) or count_each(texts, vocabulary)


@contextmanager
def counting_elsewhere() -> Iterator[None]:
    """Has a worker process do the counting of this block, if one can start."""
    with suppress(OSError):
        _workers.append(_Worker())
    try:
        yield
    finally:
        if _workers:
            _workers.pop().stop()


def _serve(*lines: Connection) -> None:
    end_with_parent()
    threads = [threading.Thread(target=_answer, args=(line,)) for line in lines]
    for thread in threads:
        thread.start()
    # Two texts, since only a batch needs numpy.
    _count([b"", b""], O200K)
    for thread in threads:
        thread.join()


def _answer(line: Connection) -> None:
    with line, suppress(EOFError, OSError, MemoryError):
        while True:
            line.send(_count(*line.recv()))


def _count(texts: list[bytes], vocabulary: str) -> list[int] | None:
    try:
        return count_each([text.decode(errors="surrogatepass") for text in texts], vocabulary)
    except Exception:
        return None

"""Runs one piece of work on each of many files, on several cores where that pays."""

import gc
import multiprocessing
import os
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import TypeVar

from inspector.child_process import end_with_parent, starting_safely
from inspector.errors import InspectorError, NameTakenError, UsageError, unexpected
from inspector.jsonfile.input import STANDARD_INPUT

ReportT = TypeVar("ReportT")

# A worker takes about a second to start, and holds a whole session.
_LEAST_BYTES = 4_000_000
_MOST_WORKERS = 4
_YOUNG_OBJECTS = 1_000_000


@dataclass(frozen=True, slots=True)
class Failure:
    message: str


def outcomes(
    files: Sequence[Path], work: Callable[[Path], ReportT]
) -> Generator[ReportT | Failure, None, None]:
    """Gives the outcome for each file, in order. `work` must be fit to pickle."""
    count = _workers_for(files)
    if count < 2:
        yield from (_attempt(work, file) for file in files)
        return
    with starting_safely():
        yield from _in_workers(files, work, count)


def _in_workers(
    files: Sequence[Path], work: Callable[[Path], ReportT], count: int
) -> Iterator[ReportT | Failure]:
    # A pool for each worker, since a process that dies takes its whole pool with it.
    idle = SimpleQueue[ProcessPoolExecutor]()
    for _ in range(count):
        idle.put(_new_worker())
    threads = ThreadPoolExecutor(count)
    try:
        yield from threads.map(partial(_attempt_in_worker, idle, work), files)
    finally:
        threads.shutdown(cancel_futures=True)
        while not idle.empty():
            idle.get().shutdown()


def _workers_for(files: Sequence[Path]) -> int:
    """How many processes to use.

    Copies of files that share a name would race for their own names.
    """
    if len({file.name for file in files}) < len(files):
        return 1
    size = 0
    for file in files:
        with suppress(OSError):
            # A worker cannot read our standard input, nor a pipe that the shell opened for us.
            if file == STANDARD_INPUT or file.is_fifo():
                return 1
            size += file.stat().st_size
    return min(len(files), os.cpu_count() or 1, _MOST_WORKERS) if size >= _LEAST_BYTES else 1


def _attempt(work: Callable[[Path], ReportT], file: Path) -> ReportT | Failure:
    # A session is millions of objects that live to the end, and collecting walks them in vain.
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        return work(file)
    except UsageError:
        raise
    except NameTakenError as error:
        return Failure(f"{error} Add --overwrite to replace it.")
    except InspectorError as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"{file}: {unexpected(error)}")


def _attempt_in_worker(
    idle: SimpleQueue[ProcessPoolExecutor], work: Callable[[Path], ReportT], file: Path
) -> ReportT | Failure:
    worker = idle.get()
    try:
        return worker.submit(_attempt, work, file).result()
    except BrokenExecutor:
        worker = _new_worker()
        return Failure(f"{file}: the work on it was killed, perhaps for lack of memory.")
    finally:
        idle.put(worker)


def _new_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), end_with_parent)

"""Work that must not hold up the window."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from inspector.errors import InspectorError, unexpected
from inspector.model.progress import Progress

# Each report that is passed on costs a repaint.
_REPORT_SECONDS = 0.1
_LONGEST_WAIT_SECONDS = 0.1
_CLOSED = "takesNoJobs"

_repaint_is_over = threading.Event()
_repaint_is_over.set()


@contextmanager
def jobs_giving_way() -> Iterator[None]:
    """A repaint lets go of the GIL hundreds of times, and would each time wait to get it back."""
    _repaint_is_over.clear()
    try:
        yield
    finally:
        _repaint_is_over.set()


class _CancelledError(Exception):
    pass


class Job(QThread):
    """Ends with `succeeded` or `failed`, or with neither once cancelled."""

    progressed = Signal(str, float)
    succeeded = Signal(object)
    failed = Signal(object)
    delivered = Signal()
    """Comes last, however it has ended."""

    def __init__(self, parent: QObject, work: Callable[[Progress], object]) -> None:
        super().__init__(parent)
        self._work = work
        self._cancelled = False
        self._step, self._quiet_until = "", 0.0
        self._result: object = None
        self._error: InspectorError | None = None
        self.finished.connect(self._deliver)

    def start(self, priority: QThread.Priority = QThread.Priority.InheritPriority) -> None:
        """Does nothing once an owner has closed, since nobody would wait for it."""
        owner = self.parent()
        while owner and not owner.property(_CLOSED):
            owner = owner.parent()
        if not owner:
            super().start(priority)

    def run(self) -> None:
        try:
            self._result = self._work(self._report)
        except _CancelledError:
            pass
        except InspectorError as error:
            self._error = error
        except Exception as error:
            self._error = unexpected(error)

    def cancel(self) -> None:
        self._cancelled = True

    def _give_way(self) -> None:
        if self._cancelled:
            raise _CancelledError
        if not _repaint_is_over.is_set():
            _repaint_is_over.wait(_LONGEST_WAIT_SECONDS)

    def _report(self, step: str, share: float) -> None:
        self._give_way()
        now = time.monotonic()
        if step != self._step or now >= self._quiet_until:
            self._step, self._quiet_until = step, now + _REPORT_SECONDS
            self.progressed.emit(step, share)

    def _deliver(self) -> None:
        """Runs in the window's thread, so a cancel that came first always wins."""
        self.wait()
        self.deleteLater()
        if self._error and not self._cancelled:
            self.failed.emit(self._error)
        elif not self._cancelled:
            self.succeeded.emit(self._result)
        self.delivered.emit()


class Steps(QObject):
    """Work that needs the window's thread. The window answers wherever it yields."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._left: Iterator[None] = iter(())
        self._timer = QTimer(self, singleShot=True, interval=1)
        self._timer.timeout.connect(self._take_next)

    def start(self, steps: Iterator[None]) -> None:
        self._left = steps
        self._timer.start()

    def stop(self) -> None:
        self._left = iter(())

    def _take_next(self) -> None:
        for _ in islice(self._left, 1):
            self._timer.start()


def stop_jobs(owner: QObject) -> None:
    """Qt aborts when a running thread is destroyed."""
    for job in owner.findChildren(Job):
        job.cancel()
        job.wait()


def close_jobs(owner: QObject) -> None:
    """Stops them for good. A timer may yet ask for one between the closing and the deletion."""
    owner.setProperty(_CLOSED, True)
    stop_jobs(owner)

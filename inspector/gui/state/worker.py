"""The one way to do work off the window's thread."""

import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar
from weakref import WeakSet

from PySide6.QtCore import QEvent, QEventLoop, QObject, QThread, QTimer, Signal
from PySide6.QtWidgets import QApplication, QFrame, QProgressBar, QWidget

from inspector.errors import InspectorError, unexpected
from inspector.gui.widgets.builders import column, label
from inspector.model import Progress

PAUSE_MS = 150
"""How long typing or dragging rests before work on its result is worth starting."""
# Each report that is passed on costs a repaint.
_REPORT_SECONDS = 0.1
_UNNOTICED_MS = 150
_NOTICE_PX = 340
_CLOSED = "takesNoWork"
_ResultT = TypeVar("_ResultT")
_notices: list["_Notice"] = []


class _Request(NamedTuple):
    work: Callable[[Progress], object]
    done: Callable[[Any], object]
    failed: Callable[[InspectorError], object]


class Worker(QObject):
    """Runs one piece of work at a time in another thread. Each request replaces the one before.

    Work is cancelled at its next report of progress, and its outcome is then never delivered.
    Deleting the owner cancels it too. With `while_shown`, the owner is a widget: work waits for it
    to show, and starts afresh if it was hidden meanwhile.
    """

    progressed = Signal(str, float)

    def __init__(self, owner: QObject, *, while_shown: bool = False) -> None:
        super().__init__(owner)
        self._request: _Request | None = None
        self._thread: _Thread | None = None
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._begin)
        self._is_held = while_shown and not (isinstance(owner, QWidget) and owner.isVisible())
        if while_shown:
            owner.installEventFilter(self)

    @property
    def is_busy(self) -> bool:
        """Whether a request has yet to be answered."""
        return self._request is not None

    def start(
        self,
        work: Callable[[Progress], _ResultT],
        done: Callable[[_ResultT], object],
        failed: Callable[[InspectorError], object],
        *,
        after_ms: int = 0,
    ) -> None:
        """Runs `work`, then calls `done` or `failed` in the window's thread.

        Give `after_ms` for a stream of requests, such as typing, so that only the last one runs.
        """
        self.cancel()
        self._request = _Request(work, done, failed)
        if after_ms and not self._is_held:
            self._pause.start(after_ms)
        else:
            self._begin()

    def cancel(self) -> None:
        self._interrupt()
        self._request = None

    def wait(self, heading: str) -> None:
        """Returns once no work is under way.

        The window paints meanwhile. Keys and clicks wait their turn, and none is lost.
        """
        while self._thread or self._pause.isActive():
            if self._thread is None:
                self._begin()
            elif self._thread.wait(_UNNOTICED_MS):
                QApplication.sendPostedEvents(self._thread, QEvent.Type.MetaCall)
            else:
                loop, notice = QEventLoop(), _Notice(heading)
                self.progressed.connect(notice.show_progress)
                self._thread.ended.connect(loop.quit)
                notice.show_over(QApplication.activeWindow())
                _notices.append(notice)
                loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
                _notices.pop().hide()
                notice.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._is_held = False
            self._begin()
        elif event.type() == QEvent.Type.Hide:
            self._is_held = True
            self._interrupt()
        return False

    def _interrupt(self) -> None:
        self._pause.stop()
        if self._thread:
            self._thread.cancel()
        self._thread = None

    def _begin(self) -> None:
        self._interrupt()
        if any(owner.property(_CLOSED) for owner in _owners_of(self)):
            self._request = None
        elif self._request and not self._is_held:
            self._thread = thread = _Thread(self._request.work, {self, *_owners_of(self)})
            thread.reported.connect(self._pass_on)
            thread.ended.connect(self._deliver)
            self.destroyed.connect(thread.cancel)
            thread.start()

    def _pass_on(self, step: str, share: float) -> None:
        if self._thread and self.sender() is self._thread:
            self.progressed.emit(step, share)

    def _deliver(self, thread: "_Thread") -> None:
        """Runs in the window's thread, so a cancel that came first always wins."""
        if thread is self._thread and (request := self._request):
            self._thread = self._request = None
            if thread.error:
                request.failed(thread.error)
            else:
                request.done(thread.result)


def stop_workers(owner: QObject) -> None:
    """Cancels all the work that was started in or under `owner`, and waits for it to end."""
    workers = list(owner.findChildren(Worker))
    for worker in workers:
        worker.cancel()
    for thread in _threads():
        if not thread.owners.isdisjoint((owner, *workers)):
            thread.cancel()
            thread.wait()


def close_workers(owner: QObject) -> None:
    """Stops them for good. A timer may yet ask for work between the closing and the deletion."""
    owner.setProperty(_CLOSED, True)
    stop_workers(owner)


def is_any_at_work() -> bool:
    return bool(_threads())


def is_any_awaited() -> bool:
    """Whether a command is inside `Worker.wait`, and so holds parts of the present session."""
    return bool(_notices)


def _owners_of(worker: Worker) -> Iterator[QObject]:
    owner = worker.parent()
    while owner:
        yield owner
        owner = owner.parent()


def _threads() -> list["_Thread"]:
    app = QApplication.instance()
    return list(app.findChildren(_Thread)) if app else []


class _CancelledError(Exception):
    pass


class _Thread(QThread):
    """Runs one request. It is the application's, since Qt aborts if it is deleted while running."""

    reported = Signal(str, float)
    ended = Signal(object)

    def __init__(self, work: Callable[[Progress], object], owners: set[QObject]) -> None:
        super().__init__(QApplication.instance())
        # Weak, or deleting a thread could delete its worker, which would call back.
        self.owners = WeakSet(owners)
        self.result: object = None
        self.error: InspectorError | None = None
        self._work = work
        self._is_cancelled = False
        self._step, self._quiet_until = "", 0.0
        self.finished.connect(self._end)

    def run(self) -> None:
        try:
            self.result = self._work(self._report)
        except _CancelledError:
            pass
        except InspectorError as error:
            self.error = error
        except Exception as error:
            self.error = unexpected(error)

    def cancel(self) -> None:
        self._is_cancelled = True

    def _report(self, step: str, share: float) -> None:
        if self._is_cancelled:
            raise _CancelledError
        now = time.monotonic()
        if step != self._step or now >= self._quiet_until:
            self._step, self._quiet_until = step, now + _REPORT_SECONDS
            self.reported.emit(step, share)

    def _end(self) -> None:
        self.wait()
        self.deleteLater()
        self.ended.emit(self)


class _Notice(QFrame):
    """Says what the window is waiting for. As a dialog it would take the keyboard away."""

    def __init__(self, heading: str) -> None:
        super().__init__()
        self.setProperty("look", "remark")
        self._bar = QProgressBar(maximum=100, textVisible=False)
        self._step = label("", "muted")
        lines = (label(heading, "heading"), self._bar, self._step)
        self.setLayout(column(*lines, spacing=12, margin=20))
        self.setMinimumWidth(_NOTICE_PX)

    def show_over(self, window: QWidget | None) -> None:
        if window:
            self.setParent(window)
            self.adjustSize()
            self.move(window.rect().center() - self.rect().center())
            self.show()

    def show_progress(self, step: str, share: float) -> None:
        self._step.setText(f"{step}…")
        self._bar.setValue(round(share * 100))

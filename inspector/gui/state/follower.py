"""Keeps a workspace in step with a file that its agent is still writing."""

import time

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication

from inspector.engine import OpenedFile, read_again, stamp_of
from inspector.errors import InspectorError
from inspector.gui.state.place import Place
from inspector.gui.state.worker import (
    Worker,
    is_any_awaited,
)
from inspector.gui.state.workspace import Workspace
from inspector.model import Progress
from inspector.model.labels import compact_number
from inspector.tokens.window import NEAR, describe_point, window_for

_POLL_MS = 1000
# So that a large file does not keep the machine busy.
_REST_PER_SECOND_OF_WORK = 3
_FAILURES_TO_REPORT = 2
_COMPACTED = "The agent has compacted its context since you opened it. History shows what went."


class Follower(QObject):
    """Reads the file again when it changes.

    It polls, since file watchers lose a file that is replaced and miss those on network drives.
    """

    changed = Signal()
    """`notice` or `updated_at` has changed."""
    threshold_passed = Signal(str)

    def __init__(self, workspace: Workspace, place: Place, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace, self._place = workspace, place
        self.notice = ""
        self.updated_at: float | None = None
        self._opened = workspace.opened
        self._read_stamp = self._tried_stamp = workspace.opened.stamp
        self._read_call = self._last_call
        self._summaries = len(workspace.link.summaries)
        self._failures = 0
        self._worker = Worker(self)
        self._started = self._rests_until = 0.0
        self._note_size()
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self.poll)
        self._timer.start()
        workspace.session_changed.connect(self._note_update)
        workspace.counted.connect(self._note_size)

    @property
    def is_on(self) -> bool:
        return self._timer.isActive()

    @property
    def _last_call(self) -> object:
        """When a connected agent last called, which is the only sign that its database changed."""
        followed = self._workspace.link.followed
        record = followed.record if followed and self._place.export_arguments else None
        return record and (record.seen, record.batches[-1:])

    def switch(self, on: bool) -> None:
        if on:
            self._timer.start()
        else:
            self.stop()
        self.changed.emit()

    def stop(self) -> None:
        self._timer.stop()
        self._worker.cancel()

    def poll(self) -> None:
        is_due = self._workspace.is_settled and time.monotonic() >= self._rests_until
        has_called = self._last_call != self._read_call
        is_changed = has_called or stamp_of(self._place.path) != self._read_stamp
        if is_due and is_changed and not _user_is_busy():
            self._read(fetching=has_called)

    def read_now(self) -> None:
        self._failures = _FAILURES_TO_REPORT
        self._read(fetching=True)

    def _read(self, *, fetching: bool) -> None:
        if self._worker.is_busy or self._workspace.is_estimate:
            return
        place, opened = self._place, self._workspace.opened

        def work(progress: Progress) -> OpenedFile:
            if fetching:
                place.fetch(progress)
            return read_again(opened, progress)

        self._started, self._tried_stamp = time.monotonic(), stamp_of(place.path)
        self._read_call = self._last_call
        self._worker.start(work, self._take, self._fail)

    def _take(self, opened: OpenedFile) -> None:
        self._failures = 0
        if not _user_is_busy():
            self._read_stamp = opened.stamp
            self._workspace.take_file(opened)

    def _fail(self, error: InspectorError) -> None:
        """Reports a failure to read, once it has lasted.

        A file that is written as one value cannot be read until the writing is over.
        """
        is_at_rest = stamp_of(self._place.path) == self._tried_stamp
        self._failures += is_at_rest
        if self._failures >= _FAILURES_TO_REPORT:
            self._read_stamp, self._failures = self._tried_stamp, 0
            self.notice = f"{error} This is the session as it was last read."
            self.changed.emit()

    def _note_size(self) -> None:
        self._was_past_threshold = self._nearness_notice() is not None

    def _note_update(self) -> None:
        if self._workspace.opened.weights.session is self._opened.weights.session:
            return
        summaries, self._summaries = self._summaries, len(self._workspace.link.summaries)
        self._opened, self.updated_at, now = self._workspace.opened, time.time(), time.monotonic()
        self._rests_until = now + (now - self._started) * _REST_PER_SECOND_OF_WORK
        nearness = self._nearness_notice()
        is_past = nearness is not None
        is_news = is_past and not self._was_past_threshold
        self._was_past_threshold = is_past
        if nearness:
            self.notice = nearness
        elif self._summaries > summaries:
            self.notice = _COMPACTED
        elif self.notice != _COMPACTED:
            self.notice = ""
        self.changed.emit()
        if is_news:
            self.threshold_passed.emit(self.notice)

    def _nearness_notice(self) -> str | None:
        """Warns ahead of the compaction point, while there is still time to prune."""
        weights = self._workspace.weights
        window = window_for(weights, self._workspace.choices.window)
        if window.share_used(weights.total) < NEAR or self._workspace.link.has_next_batch:
            return None
        point = window.compacts_at(weights.total)
        if point is None:
            return f"The context has grown past {NEAR:.0%} of its window."
        agent = weights.session.format_title
        clause = describe_point(agent, compact_number(point), window.point_source)
        return f"{clause}, and the context has grown past {NEAR:.0%} of that."


def _user_is_busy() -> bool:
    """Whether a dialog, a menu, a drag or a command is going on, which must keep its session."""
    is_dragging = QApplication.mouseButtons() != Qt.MouseButton.NoButton
    is_asked = bool(QApplication.activeModalWidget() or QApplication.activePopupWidget())
    return is_asked or is_dragging or is_any_awaited()

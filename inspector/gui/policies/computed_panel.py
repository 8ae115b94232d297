"""A panel whose content takes a while to work out."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from inspector.errors import InspectorError
from inspector.gui.state.job import Job
from inspector.gui.state.workspace import Workspace
from inspector.model.progress import Progress

_QUIET_MS = 200


class ComputedPanel(QWidget):
    """Works only while it is shown, off the window's thread, and once its inputs hold still."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._is_stale = True
        self._job: Job | None = None
        self._timer = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._timer.timeout.connect(self._start)

    @property
    def is_settled(self) -> bool:
        return not self._is_stale

    def work(self) -> Callable[[Progress], object]:
        """Reads the inputs now. What it returns runs in another thread."""
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        raise NotImplementedError

    def show_failure(self, error: InspectorError) -> None:
        raise NotImplementedError

    def invalidate(self) -> None:
        self._is_stale = True
        self._stop()
        if self.isVisible():
            self._timer.start()

    def minimumSizeHint(self) -> QSize:
        """It is shown wide, and must not widen the other tabs at the detail pane's cost."""
        return QSize(0, super().minimumSizeHint().height())

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self._start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()

    def _stop(self) -> None:
        self._timer.stop()
        if self._job:
            self._job.cancel()
            self._job = None

    def _start(self) -> None:
        self._stop()
        self._job = Job(self._workspace, self.work())
        self._job.succeeded.connect(self._succeed)
        self._job.failed.connect(self._fail)
        self._job.start()

    def _succeed(self, result: object) -> None:
        self._job, self._is_stale = None, False
        self.show_result(result)

    def _fail(self, error: InspectorError) -> None:
        self._job, self._is_stale = None, False
        self.show_failure(error)

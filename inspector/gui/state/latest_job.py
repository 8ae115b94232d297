"""Background work of which only the latest request matters."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from inspector.gui.state.job import Job
from inspector.gui.state.workspace import Workspace
from inspector.model.progress import Progress

_PAUSE_MS = 120


class LatestJob(QObject):
    """Starts once the requests pause, and as a rule only while its widget is on screen."""

    succeeded = Signal(object)
    failed = Signal(object)

    def __init__(
        self, widget: QWidget, workspace: Workspace, *, while_hidden: bool = False
    ) -> None:
        super().__init__(widget)
        self._widget, self._workspace = widget, workspace
        self._while_hidden = while_hidden
        self._work: Callable[[Progress], object] | None = None
        self._job: Job | None = None
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._start)

    def request(self, work: Callable[[Progress], object]) -> None:
        self.cancel()
        self._work = work
        self._pause.start()

    def cancel(self) -> None:
        self._pause.stop()
        if self._job:
            self._job.cancel()
        self._job = self._work = None

    def _start(self) -> None:
        if self._work and (self._while_hidden or self._widget.isVisible()):
            # The workspace waits for its jobs when it closes, so a dialog need not.
            self._job = Job(self._workspace, self._work)
            self._job.succeeded.connect(self.succeeded)
            self._job.failed.connect(self.failed)
            self._job.start()

"""For the commands that cannot go on without a job's result."""

from PySide6.QtCore import QEvent, QEventLoop, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QDialog, QProgressBar

from inspector.gui.state.job import Job
from inspector.gui.widgets.builders import column, label

_UNNOTICED_MS = 60


def wait_for(job: Job) -> None:
    """Returns once the job has sent its result. The window paints meanwhile, but takes no input."""
    if job.wait(_UNNOTICED_MS):
        QApplication.sendPostedEvents(job, QEvent.Type.MetaCall)
        return
    loop, notice = QEventLoop(), _Notice(job)
    job.delivered.connect(loop.quit)
    notice.show()
    loop.exec()
    notice.hide()
    notice.deleteLater()


class _Notice(QDialog):
    def __init__(self, job: Job) -> None:
        super().__init__(QApplication.activeWindow(), modal=True)
        self.setWindowTitle("One moment")
        self.setWindowFlag(Qt.WindowType.WindowCloseButtonHint, False)
        self._bar = QProgressBar(maximum=100, textVisible=False)
        self._step = label("", "muted")
        heading = label("Bringing the plan up to date", "heading")
        self.setLayout(column(heading, self._bar, self._step, spacing=12, margin=20))
        job.progressed.connect(self._show_progress)

    def _show_progress(self, step: str, share: float) -> None:
        self._step.setText(f"{step}…")
        self._bar.setValue(round(share * 100))

    def reject(self) -> None:
        """The command that waits has no way to give up."""

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()

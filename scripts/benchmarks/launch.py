"""One start of the window, for the `window` benchmark: launch.py [LOG [--work]]

Prints the time of day of each milestone, and the longest stall in each kind of work, as JSON.
Without a log it opens a bare pyqtgraph window.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QStackedWidget

if TYPE_CHECKING:
    from inspector.gui.shell.main_window import MainWindow

# Quick ticks slow the threads that they interrupt, so they are only for measuring stalls.
_TICK_MS, _CALM_TICK_MS = 2, 10
_IDLE_SECONDS = 1.0

Wait = tuple[str, Callable[[], object]]
"""The kind of work, and a test of whether it is done."""


class Watch:
    """Goes through a script from a quick timer, whose longest gaps are the window's stalls."""

    def __init__(self, script: Iterator[Wait], tick_ms: int) -> None:
        self._script = script
        self._work, self._is_done = "start", cast(Callable[[], object], lambda: True)
        self._last = time.time()
        self._done_at: dict[str, float] = {}
        self._stalls: dict[str, float] = {}
        self._timer = QTimer(interval=tick_ms, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _tick(self) -> None:
        earlier, self._last = self._last, time.time()
        self._stalls[self._work] = max(self._stalls.get(self._work, 0), self._last - earlier)
        if not self._is_done():
            return
        self._done_at[self._work] = self._last
        if wait := next(self._script, None):
            self._work, self._is_done = wait
        else:
            print(json.dumps({"done_at": self._done_at, "stalls": self._stalls}), flush=True)
            os._exit(0)


def _after(seconds: float) -> Callable[[], bool]:
    end = time.time() + seconds
    return lambda: time.time() > end


def _painted() -> Iterator[Wait]:
    for window in QApplication.topLevelWidgets():
        window.repaint()
    yield "timeline", lambda: True


def _shows_a_timeline(tab: QStackedWidget) -> bool:
    timeline = getattr(tab.currentWidget(), "timeline", None)
    return timeline is not None and timeline.view.isVisible()


def _use(*, works: bool) -> Iterator[Wait]:
    widgets = QApplication.topLevelWidgets()
    window = cast("MainWindow", next(w for w in widgets if hasattr(w, "session_tabs")))
    tab = window.session_tabs[0]
    yield "load", lambda: tab.error or _shows_a_timeline(tab)
    yield from _painted()
    yield "page", lambda: tab.page or tab.error
    if (page := tab.page) is None:
        print(tab.error, file=sys.stderr, flush=True)
        os._exit(1)
    yield "count", lambda: page.workspace.is_settled
    if not works:
        return
    from inspector.gui.search.finder import finder_of
    from inspector.gui.search.hits import Query

    page.budget.slider.setValue(page.workspace.weights.total // 2)
    yield "budget", _after(_IDLE_SECONDS)
    finder = finder_of(page.workspace)
    finder.search(Query("the"))
    yield "search", lambda: not finder.is_searching
    yield "search", _after(_IDLE_SECONDS)
    dialog = window.export()
    assert dialog
    yield "export", dialog.export_button.isEnabled
    dialog.to_file.setChecked(True)
    dialog.path.setText(str(Path.home() / "copy"))
    dialog.export_button.click()
    yield "export", lambda: dialog.exported or dialog.error.isVisible()
    if not dialog.exported:
        print(dialog.error.text(), file=sys.stderr, flush=True)
        os._exit(1)
    yield "export", _after(_IDLE_SECONDS)


def main(arguments: list[str]) -> None:
    app = QApplication(["session-inspector"])
    works = "--work" in arguments
    script = _use(works=works) if arguments else _painted()
    _watch = Watch(script, _TICK_MS if works or not arguments else _CALM_TICK_MS)
    if arguments:
        from inspector.__main__ import main as run

        del sys.argv[2:]
        # A worker process runs the main script again, and the real one does not import Qt.
        del globals()["__file__"]
        run()
    else:
        import pyqtgraph as pg

        plot = pg.PlotWidget()
        plot.resize(1440, 900)
        plot.show()
        app.exec()


if __name__ == "__main__":
    main(sys.argv[1:])

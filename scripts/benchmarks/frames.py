"""Times the window from an input to the end of its repaint, beside an empty plot."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from inspector.gui.shell.session_page import SessionPage
from scripts.staging import pause, staged

SETTLING_TURNS = 12
Clock = Callable[[], float]


def frame_times_ms(
    act: Callable[[int], object], count: int, clock: Clock = time.perf_counter
) -> list[float]:
    times = []
    for step in range(count):
        pause(5)
        start = clock()
        act(step)
        # Qt lays out one level of widgets in each turn, and may paint again after the last.
        for _ in range(SETTLING_TURNS):
            QApplication.processEvents()
        times.append((clock() - start) * 1000)
    return sorted(times)


def empty_plot_ms(page: SessionPage, clock: Clock = time.perf_counter) -> list[float]:
    plot = pg.PlotWidget()
    plot.resize(page.timeline.view.size())
    plot.show()
    pause(200)
    times = frame_times_ms(lambda step: plot.setXRange(step, step + 100), 100, clock)
    plot.close()
    return times


def measure(page: SessionPage, pins: int) -> dict[str, list[float]]:
    workspace, slider, view = page.workspace, page.budget.slider, page.timeline.view
    floor, total, parts = workspace.cascade.floor, workspace.weights.total, workspace.session.live

    def pin(step: int) -> None:
        workspace.pin([parts[len(parts) * (step + 1) // (pins + 2)]])
        while not workspace.is_settled:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    times = {"empty plot, pan": empty_plot_ms(page)}
    times["slider move"] = frame_times_ms(
        lambda step: slider.setValue(total - (total - floor) * step // 100), 100
    )
    slider.setValue(total // 2)
    if pins:
        times["new pin"] = frame_times_ms(pin, pins)
    times["timeline, zoom"] = frame_times_ms(lambda step: view.zoom(1.1 if step < 50 else 0.9), 100)
    view.fit_all()
    view.zoom(4)
    times["timeline, pan"] = frame_times_ms(lambda step: view.pan(total / 400), 100)
    return times


def report_frames(path: Path, *, pins: int) -> None:
    with staged(path) as (_, page):
        print(f"  {len(page.workspace.session.live):,} live parts")
        report_times(measure(page, pins))


def report_times(times: dict[str, list[float]]) -> None:
    baseline = statistics.median(times["empty plot, pan"])
    for name, sorted_ms in times.items():
        median, slow = statistics.median(sorted_ms), sorted_ms[len(sorted_ms) * 95 // 100]
        print(f"  {name:28} {median:8.1f} ms  {median / baseline:5.1f}x   95th {slow:6.1f} ms")

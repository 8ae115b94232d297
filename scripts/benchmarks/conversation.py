"""Times the conversation's frames, with the whole window following as it does in use."""

import random
import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inspector.gui.shell.session_page import SessionPage
from scripts.benchmarks.frames import Clock, empty_plot_ms, frame_times_ms, report_times
from scripts.staging import pause, staged

_FRAMES = 100


def turn_wheel(page: SessionPage, notches: int) -> None:
    none, plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    where, turned = QPointF(200, 100), QPoint(0, -120 * notches)
    event = QWheelEvent(
        where, where, QPoint(), turned, none, plain, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(page.conversation.viewport(), event)


def measure(page: SessionPage, clock: Clock) -> dict[str, list[float]]:
    workspace, slider, view = page.workspace, page.budget.slider, page.conversation
    floor, total, parts = workspace.cascade.floor, workspace.weights.total, workspace.session.live
    bar, chance = view.verticalScrollBar(), random.Random(1)
    timed = partial(frame_times_ms, count=_FRAMES, clock=clock)

    def drag_bar(_step: int) -> None:
        bar.setSliderDown(True)
        bar.setSliderPosition(chance.randrange(bar.maximum()))

    def move_slider(step: int) -> None:
        slider.setSliderDown(True)
        slider.setValue(total - (total - floor) * step // _FRAMES)

    times = {"empty plot, pan": empty_plot_ms(page, clock)}
    for name, is_sent in (("", False), (", as sent", True)):
        view.as_sent.setChecked(is_sent)
        slider.setValue(total // 2)
        workspace.scroll_requested.emit(parts[len(parts) // 2].index)
        times[f"wheel{name}"] = timed(lambda _: turn_wheel(page, 1))
        times[f"page down{name}"] = timed(lambda _: QTest.keyClick(view, Qt.Key.Key_PageDown))
        times[f"scroll bar jump{name}"] = timed(drag_bar)
        bar.setSliderDown(False)
        workspace.scroll_requested.emit(parts[len(parts) // 2].index)
        times[f"slider move{name}"] = timed(move_slider)
        slider.setSliderDown(False)
    view.as_sent.setChecked(False)
    slider.setValue(total // 2)
    times["next row"] = timed(lambda _: QTest.keyClick(view, Qt.Key.Key_Down))
    times["reveal a message"] = timed(lambda _: workspace.go_to(chance.choice(parts).index))
    longest = max(parts, key=lambda part: len(part.text))
    print(f"  {len(parts):,} live parts, the longest of {len(longest.text):,} characters")
    times["open the longest"] = frame_times_ms(lambda _: workspace.go_to(longest.index), 1, clock)
    times["page down in it"] = timed(lambda _: QTest.keyClick(view, Qt.Key.Key_PageDown))
    return times


def report_conversation(path: Path, clock: Clock = time.perf_counter) -> None:
    with staged(path) as (window, page):
        window.activateWindow()
        page.go_to(page.conversation)
        pause(300)
        report_times(measure(page, clock))

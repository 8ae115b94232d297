"""The program's start, and how it tunes the interpreter for the window."""

import gc
import os
import subprocess
import sys
import threading
import weakref

import pytest
from PySide6.QtCore import QObject

from inspector.gui.state import interpreter
from inspector.gui.state.interpreter import Collector
from inspector.gui.state.worker import Worker, is_any_at_work
from tests.support import LONG_RUN


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can lack a display")
def test_a_file_named_alone_without_a_display_gets_the_advice():
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    command = [sys.executable, "-m", "inspector", str(LONG_RUN)]
    ran = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert ran.returncode == 1
    assert ran.stderr.count("error:") == 1
    assert "--screenshot" in ran.stderr


class Knot:
    def __init__(self):
        self.itself = self


def old_garbage():
    knot = Knot()
    for _ in range(5):
        gc.collect(0)
    return weakref.ref(knot)


@pytest.fixture
def collector(qapp):
    gc.disable()
    owner = QObject()
    yield Collector(), owner
    gc.enable()


def test_old_garbage_is_collected_in_a_lull_when_no_job_runs(collector, qtbot):
    (collector, owner), may_end, left = collector, threading.Event(), old_garbage()
    Worker(owner).start(lambda progress: may_end.wait(), bool, pytest.fail)
    collector.check(0.0)
    may_end.set()
    qtbot.waitUntil(lambda: not is_any_at_work())
    collector.check(3.0)
    assert left() is not None
    collector.check(3.0)
    assert left() is None


def test_a_user_who_never_pauses_does_not_put_it_off_for_ever(collector):
    left = old_garbage()
    for cpu_seconds in range(1, 40):
        collector[0].check(cpu_seconds)
    assert left() is None


def test_what_a_load_leaves_uncollected_goes_in_the_next_lull(collector):
    usual = gc.get_threshold()
    gc.set_threshold(usual[0], interpreter._NEVER, interpreter._NEVER)
    gc.enable()
    try:
        with interpreter.uncollected():
            left = weakref.ref(Knot())
        assert gc.isenabled()
        gc.collect()
        assert left() is not None
        old_garbage()
        collector[0].check(0.0)
        assert left() is None
    finally:
        gc.set_threshold(*usual)

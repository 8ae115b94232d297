"""The program's start, and how it tunes the interpreter for the window."""

import gc
import os
import subprocess
import sys
import threading
import weakref

import pytest
from PySide6.QtCore import QObject

from inspector.gui.job import Job
from inspector.gui.pacing import collect_if_idle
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


def test_old_garbage_is_collected_once_no_job_runs(qtbot):
    owner, may_end, knot = QObject(), threading.Event(), Knot()
    Job(owner, lambda progress: may_end.wait()).start()
    for _ in range(5):
        gc.collect(0)
    left = weakref.ref(knot)
    del knot
    collect_if_idle(owner)
    was_left = left() is not None
    may_end.set()
    qtbot.waitUntil(lambda: not owner.findChildren(Job))
    collect_if_idle(owner)
    assert was_left
    assert left() is None

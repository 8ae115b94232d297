"""Drives the app as its own process, on a real X server, with a real pointer."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

from tests.support import ROOT


def bare_environment(**added):
    unset = ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY")
    return {name: value for name, value in os.environ.items() if name not in unset} | added


@contextmanager
def x_server():
    """Gives the environment for a program that is to show on it."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb and xdotool are not installed")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1600x1000x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            yield bare_environment(DISPLAY=f":{server.stdout.readline().strip()}")
        finally:
            server.terminate()


class Driver:
    def __init__(self, environment, report):
        self.environment, self.report = environment, report

    def until(self, condition=lambda state: True):
        state, deadline = None, time.monotonic() + 120
        while time.monotonic() < deadline:
            with suppress(FileNotFoundError):
                state = json.loads(self.report.read_text())
                if condition(state):
                    return state
            time.sleep(0.05)
        pytest.fail(f"the window stayed at {state}")

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)

    def click(self, point):
        self.xdotool("mousemove", *point, "sleep", 0.1, "click", 1)

    def drag(self, start, end):
        path = [
            [a + (b - a) * step // 8 for a, b in zip(start, end, strict=True)]
            for step in range(1, 9)
        ]
        moves = [word for point in path for word in ("mousemove", *point, "sleep", 0.08)]
        self.xdotool(
            "mousemove",
            *start,
            "sleep",
            0.2,
            "mousedown",
            1,
            *moves,
            "sleep",
            0.3,
            "mouseup",
            1,
            "sleep",
            0.3,
        )


@contextmanager
def driven_window(environment, session, folder, *aims):
    """Opens a session. `aims` are words in the messages that the test means to point at."""
    report = folder / "state.json"
    command = [sys.executable, "-m", "tests.gui.pointer_app", session, report, *aims]
    with subprocess.Popen(command, cwd=folder, env=environment | {"PYTHONPATH": str(ROOT)}) as app:
        try:
            yield Driver(environment, report)
        finally:
            app.terminate()

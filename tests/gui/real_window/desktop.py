"""Works the app from outside, with a real pointer and real keys on an X server."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager

import pytest

from tests.support import ROOT

PATIENCE_SECONDS = 120
SMALL, LARGE = (1280, 720), (1440, 900)
XVFB = "Xvfb -displayfd 1 -screen 0 1600x1000x24 -nolisten tcp -noreset"


def bare_environment(**added):
    unset = ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY")
    return {name: value for name, value in os.environ.items() if name not in unset} | added


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def x_server():
    """Gives the environment for a program that is to show on it."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb and xdotool are not installed")
    with running(XVFB.split(), stderr=subprocess.DEVNULL) as server:
        yield bare_environment(DISPLAY=f":{server.stdout.readline().strip()}")


@contextmanager
def driven_window(environment, folder, session="", aims=(), *, size=LARGE, theme="dark"):
    """Starts the app. `aims` are words in the messages that the test means to point at."""
    command = [sys.executable, "-m", "tests.gui.real_window.watched_app", theme, session, *aims]
    with_project = environment | {"PYTHONPATH": str(ROOT)}
    with running(command, cwd=folder, env=with_project, stdin=subprocess.PIPE) as app:
        yield Desktop(environment, app, size)


class Desktop:
    """Nothing is timed: each step waits until the screen shows what it needs."""

    def __init__(self, environment, app, size):
        self._environment, self._app = environment, app
        # There is no window manager to do this.
        window = self.until(lambda seen: True)["id"]
        self._xdotool("windowmove", window, 0, 0, "windowsize", window, *size)
        self._xdotool("windowfocus", window)
        self.until(lambda seen: seen["is_active"] and seen["size"] == list(size))

    def until(self, condition):
        """Returns what the screen shows once it meets the condition. What is absent is None."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            print(file=self._app.stdin, flush=True)
            seen = defaultdict(lambda: None, json.loads(self._app.stdout.readline()))
            if condition(seen):
                return seen
            if time.monotonic() > deadline:
                pytest.fail(f"the window stayed at {dict(seen)}")
            time.sleep(0.05)

    def settled(self, condition=lambda seen: True):
        return self.until(lambda seen: seen["is_settled"] and condition(seen))

    def press(self, *keys):
        self._xdotool("key", *keys)

    def type(self, text):
        self._xdotool("type", "--", text)

    def click(self, name):
        seen = self.until(lambda seen: seen["is_active"] and name in seen["buttons"])
        self._xdotool("mousemove", *seen["buttons"][name], "click", 1)

    def drag(self, start, end):
        # The pauses let the two sides of an X drag answer each other.
        path = (
            [a + (b - a) * step // 8 for a, b in zip(start, end, strict=True)]
            for step in range(1, 9)
        )
        moves = [word for point in path for word in ("mousemove", *point, "sleep", 0.08)]
        self._xdotool("mousemove", *start, "sleep", 0.2, "mousedown", 1, *moves)
        self._xdotool("sleep", 0.3, "mouseup", 1, "sleep", 0.3)

    def _xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self._environment, check=True)

"""Types into an agent that runs in a terminal.

The job's `typed` holds lines to enter, `{"see": WORDS}` to wait until those are drawn, and
`{"calls": N}` to wait until the mock has that many left. A terminal redraws only what changes, so
`{"see": WORDS, "in": FILE}` looks in a file instead.
"""

import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
import threading
import time
from contextlib import suppress
from pathlib import Path

from tests.agents.harness.sandbox import wait_until

# A terminal program moves the cursor in place of writing spaces.
_UNSEEN = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\].*?(?:\x07|\x1b\\)|\s")


def run_in_terminal(box, command, environment):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    options = box.options(environment | {"TERM": "xterm-256color"})
    drawn, start = bytearray(), 0

    def read():
        with suppress(OSError):
            while piece := os.read(ours, 65536):
                drawn.extend(piece)

    def shows(words):
        return _UNSEEN.sub("", words) in _UNSEEN.sub("", drawn[start:].decode(errors="replace"))

    def has_come(step):
        if "in" in step:
            return step["see"] in Path(step["in"]).read_text()
        return shows(step["see"]) if "see" in step else len(box.calls) <= step["calls"]

    agent = subprocess.Popen(command, start_new_session=True, **streams, **options)
    os.close(theirs)
    threading.Thread(target=read, daemon=True).start()
    status = 0
    try:
        for step in box.job["typed"]:
            if isinstance(step, dict):
                wait_until(lambda step=step: has_come(step))
                continue
            start = len(drawn)
            os.write(ours, step.encode())
            # Enter counts as part of a paste if it comes with the text.
            wait_until(lambda step=step: shows(step[-4:]))
            time.sleep(0.3)
            os.write(ours, b"\r")
    except TimeoutError:
        status = 1
    finally:
        agent.kill()
        agent.wait()
    text = _UNSEEN.sub(" ", drawn.decode(errors="replace"))
    return subprocess.CompletedProcess(command, status, " ".join(text.split())[-6000:], "")

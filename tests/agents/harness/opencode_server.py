"""Drives one opencode server as its terminal does, which saves starting it for each step.

Each of the job's `steps` is a prompt, `/pin TEXT`, `/compact`, `/undo`, `/fork`, `/new`, `/delete`,
`{"pause": NAME}`, or a list of such lists to run at once in new sessions. It starts in the job's
`session`, or a new one. The toasts that the user would see are saved in `toasts.json` in the home.
"""

import json
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from urllib.request import Request, urlopen

from tests.agents.harness.sandbox import PATIENCE_SECONDS, wait_until

_MODEL = {"providerID": "anthropic", "modelID": "claude-sonnet-4-5"}
_LAST_TOAST = "The steps are done."


def run_as_server(box, executable, environment):
    command, log = [executable, "serve", "--hostname", "127.0.0.1"], box.temporary / "printed"
    with log.open("w") as printed:
        streams = {"stdin": subprocess.DEVNULL, "stdout": printed, "stderr": printed}
        server = subprocess.Popen(command, **streams, **box.options(environment))
    try:
        wait_until(lambda: "http://" in log.read_text() or server.poll() is not None)
        client = _Client(box, re.search(r"http://127\.0\.0\.1:\d+", log.read_text())[0])
        client.run(box.job["steps"], box.job.get("session"))
        client.save_toasts()
    finally:
        server.kill()
        server.wait()
    return subprocess.CompletedProcess(command, len(client.errors), json.dumps(client.errors), "")


class _Client:
    def __init__(self, box, url):
        self.box, self.url, self.toasts, self.errors = box, url, [], []
        events = urlopen(f"{url}/event", timeout=PATIENCE_SECONDS)
        events.readline()
        threading.Thread(target=self._listen, args=[events], daemon=True).start()

    def _listen(self, events):
        with suppress(OSError, HTTPException):
            for line in (line for line in events if line.startswith(b"data:")):
                event = json.loads(line.removeprefix(b"data:"))
                if event["type"] == "tui.toast.show":
                    self.toasts.append(event["properties"]["message"])
                elif event["type"] == "session.error":
                    self.errors.append(event["properties"])

    def save_toasts(self):
        self._call("/tui/show-toast", {"message": _LAST_TOAST, "variant": "info"})
        wait_until(lambda: _LAST_TOAST in self.toasts)
        (self.box.home / "toasts.json").write_text(json.dumps(self.toasts[:-1]))

    def _call(self, path, body=None, method=None):
        data = None if body is None else json.dumps(body).encode()
        request = Request(
            self.url + path, data, {"content-type": "application/json"}, method=method
        )
        with urlopen(request, timeout=PATIENCE_SECONDS) as answer:
            return json.load(answer)

    def run(self, steps, session=None):
        for step in steps:
            if isinstance(step, list):
                with ThreadPoolExecutor() as pool:
                    list(pool.map(self.run, step))
            elif isinstance(step, dict):
                marker = self.box.home.parent / step["pause"]
                marker.touch()
                wait_until(lambda marker=marker: not marker.exists())
            elif step == "/new":
                session = None
            else:
                session = session or self._call("/session", {"title": "A test"})["id"]
                session = self._enter(step, f"/session/{session}") or session

    def _enter(self, text, session):
        """Gives the id of a fork."""
        if text == "/fork":
            return self._call(f"{session}/fork", {})["id"]
        if text == "/undo":
            said = (message["info"] for message in self._call(f"{session}/message"))
            last = [info["id"] for info in said if info["role"] == "user"][-1]
            self._call(f"{session}/revert", {"messageID": last})
        elif text == "/delete":
            self._call(session, method="DELETE")
        elif text == "/compact":
            self._call(f"{session}/summarize", _MODEL)
        elif text.startswith("/pin"):
            self._call(f"{session}/command", {"command": "pin", "arguments": text[5:]})
        else:
            self._call(f"{session}/message", {"parts": [{"type": "text", "text": text}]})
        return None

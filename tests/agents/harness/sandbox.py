"""Runs a real agent cut off from everything but a mock on loopback.

`resume` starts this in an empty environment and a network namespace of its own.
It reads a job as JSON, runs it with the module of that agent's name, and prints the outcome.
The mock accepts anything: this shows what an agent sends, not what a provider would accept.
If the job has a `refusal`, the mock answers with that error instead: always, or past the size in
`refuses_past`. With `counts`, it reports a token for every four characters of a request, so that
the agent reaches its limit.
"""

import gzip
import importlib
import json
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PROMPT = "PROBE"
PATIENCE_SECONDS = 240


class Mock(BaseHTTPRequestHandler):
    # Codex retries for seconds when its WebSocket is refused in HTTP/1.0.
    protocol_version = "HTTP/1.1"

    def log_message(self, *arguments):
        pass

    def do_GET(self):
        self.send_error(426 if self.headers.get("upgrade") else 404)

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        zipped = self.headers.get("content-encoding") == "gzip"
        body = json.loads(gzip.decompress(raw) if zipped else raw)
        if "count" in self.path.lower():
            self.reply({"input_tokens": len(raw) // 4, "totalTokens": len(raw) // 4})
        else:
            self.server.requests.append(body)
            if (refusal := self.server.refusal) and len(raw) // 4 > self.server.refuses_past:
                error = {"type": "invalid_request_error", "code": 400, "message": refusal}
                self.reply({"type": "error", "error": error}, 400)
            else:
                self.reply(self.server.respond(self.path, body))

    def reply(self, answer, status=200):
        """A list is a stream of events."""
        if isinstance(answer, list):
            names = [f"event: {event['type']}\n" if "type" in event else "" for event in answer]
            text = "".join(
                f"{n}data: {json.dumps(e)}\n\n" for n, e in zip(names, answer, strict=True)
            )
        else:
            text = json.dumps(answer)
        self.send_response(status)
        self.send_header(
            "content-type", "text/event-stream" if isinstance(answer, list) else "application/json"
        )
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())


class Box:
    """One test's folder, with a throw-away home and project that outlive a single run."""

    def __init__(self, job, server):
        self.job = job
        self.packages = Path(job["packages"])
        self.home, self.project = Path(job["folder"], "home"), Path(job["folder"], "project")
        self.url = f"http://127.0.0.1:{server.server_port}"
        self.calls = list(job.get("calls", ()))
        """Tool calls for the mock to make, one a request, before it answers in text.

        At `{"pause": NAME}` among them, the mock waits until the test lets it go on.
        """
        self.temporary = Path(tempfile.mkdtemp())

    def tokens_in(self, body):
        return len(json.dumps(body)) // 4 if self.job.get("counts") else 1000

    def wait_at_pauses(self):
        while self.calls and isinstance(self.calls[0], dict):
            marker = Path(self.job["folder"], self.calls.pop(0)["pause"])
            marker.touch()
            wait_until(lambda marker=marker: not marker.exists())

    def options(self, environment):
        """How any program is started here. The job's `programs` is a folder for the PATH."""
        path = ":".join(filter(None, (self.job.get("programs"), "/usr/bin:/bin")))
        base = {"HOME": str(self.home), "TMPDIR": str(self.temporary), "PATH": path}
        base |= {"LANG": "C.UTF-8", "TERM": "dumb", "DO_NOT_TRACK": "1"}
        variables = base | environment | self.job.get("environment", {})
        return {"cwd": self.project, "env": variables, "text": True}

    def run(self, command, environment):
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
            **self.options(environment),
        )

    def converse(self, command, environment, message_for, ends_answer):
        """Gives one process the job's `prompts` as JSON lines, each once the last is answered."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        printed = []
        with subprocess.Popen(command, **pipes, **self.options(environment)) as agent:
            deadline = threading.Timer(3 * PATIENCE_SECONDS, agent.kill)
            deadline.daemon = True
            deadline.start()
            for prompt in self.job["prompts"]:
                if isinstance(prompt, dict):
                    self.calls.insert(0, prompt)
                    self.wait_at_pauses()
                    continue
                print(json.dumps(message_for(prompt)), file=agent.stdin, flush=True)
                for line in agent.stdout:
                    printed.append(line)
                    if line.startswith("{") and ends_answer(json.loads(line)):
                        break
            agent.stdin.close()
            printed.append(agent.stdout.read())
        return subprocess.CompletedProcess(command, agent.returncode, "".join(printed), "")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.05)


def require_loopback_only():
    links = json.loads(subprocess.check_output(["ip", "-j", "link", "show", "up"]))
    if any(link.get("ifname", "lo") != "lo" for link in links):
        sys.exit("not in a network namespace with loopback alone")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def main():
    require_loopback_only()
    job = json.load(sys.stdin)
    agent = importlib.import_module(f"tests.agents.harness.{job['agent']}")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mock)
    box = Box(job, server)

    def respond(path, body):
        box.wait_at_pauses()
        return agent.respond(box, path, body)

    server.requests, server.respond = [], respond
    server.refusal, server.refuses_past = job.get("refusal"), job.get("refuses_past", 0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        # A job's `command` is one of ours, which may start the agent in turn.
        done = (
            box.run(job["command"], agent.environment(box)) if "command" in job else agent.run(box)
        )
    finally:
        shutil.rmtree(box.temporary, ignore_errors=True)
    output = done.stdout + done.stderr
    print(json.dumps({"status": done.returncode, "output": output, "requests": server.requests}))


if __name__ == "__main__":
    main()

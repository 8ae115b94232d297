"""Runs our commands and a real agent in one sandbox, whose home outlives each run."""

import importlib
import json
import random
import shlex
import struct
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise

from tests.agents.harness.resume import packages, run_job
from tests.agents.harness.sandbox import wait_until
from tests.gui.real_window.desktop import driven_window

OURS = [sys.executable, "-P", "-m", "inspector"]


def _chunk(body):
    return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))


PNG = b"\x89PNG\r\n\x1a\n" + b"".join(
    map(
        _chunk, (b"IHDR" + struct.pack(">IIB4x", 1, 1, 8), b"IDAT" + zlib.compress(b"\0a"), b"IEND")
    )
)


class Sandbox:
    """`harness` names the module that drives the agent, and `name` is the program's."""

    def __init__(self, folder, harness, name, **usual):
        self.folder, self.harness, self.usual = folder, harness, usual
        self.home, self.project = folder / "home", folder / "project"
        self.data = self.home / ".local/share/session-inspector"
        self.programs = folder / "programs"
        for each in (self.home, self.project, self.programs):
            each.mkdir(parents=True, exist_ok=True)
        program = importlib.import_module(f"tests.agents.harness.{harness}").program(packages())
        launcher = self.programs / name
        launcher.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, program))} "$@"\n')
        launcher.chmod(0o755)

    def job(self, **job):
        return run_job(self.harness, self.folder, programs=self.programs, **self.usual | job)

    def run(self, **job):
        """The requests that the agent makes."""
        outcome = self.job(**job)
        assert outcome["status"] == 0, outcome["output"]
        return outcome["requests"]

    def command(self, *arguments):
        """What one of our commands prints."""
        outcome = self.job(command=[*OURS, *arguments])
        assert outcome["status"] == 0, outcome["output"]
        return outcome["output"]

    def connection(self, agent):
        reports = map(json.loads, self.command("connect", "--json").splitlines())
        return next(report for report in reports if report["agent"] == agent)

    def records(self):
        return [json.loads(path.read_text()) for path in self.data.glob("connected/*.json")]

    def log(self):
        return (self.data / "connected.log").read_text()

    @contextmanager
    def running(self, **job):
        """Runs the agent in the background, and gives the future of its requests."""
        with ThreadPoolExecutor() as pool:
            yield pool.submit(self.run, **job)

    @contextmanager
    def paused(self, run, name):
        """Waits for a run to reach `{"pause": name}`, and lets it go on afterwards."""
        marker = self.folder / name
        wait_until(lambda: marker.exists() or run.done())
        assert marker.exists(), run.result() and "The run ended before its pause."
        try:
            yield
        finally:
            marker.unlink()

    def window(self, display, *aims):
        """Opens the one connected session in the real window, which has the sandbox's home."""
        [record] = self.records()
        environment = {name: value for name, value in display.items() if "XDG_" not in name}
        environment["HOME"] = str(self.home)
        return driven_window(environment, self.folder, record["file"], aims)

    def fail_once(self, module, verb, failure):
        """Has a plug-in's first call with this verb run a shell command in place of our program."""
        script, failed = self.folder / "failing", self.folder / "failed"
        fail = f"mkdir {failed} 2>/dev/null && {{ {failure}; }}"
        go_on = f'exec {shlex.quote(sys.executable)} "$@"'
        script.write_text(f'#!/bin/sh\ncase "$*" in *{verb}) {fail};; esac\n{go_on}\n')
        script.chmod(0o755)
        text = module.read_text().replace(json.dumps(sys.executable), json.dumps(str(script)))
        if "sleep" in failure:
            text = text.replace("BATCH_MS = 60_000", "BATCH_MS = 15_000")
        module.write_text(text)

    def write_sources(self, count, lines):
        """Synthetic source files, each with a `needle_N` that no other has."""
        paths = [self.project / f"module_{number}.py" for number in range(count)]
        for number, path in enumerate(paths):
            path.write_text(source_text(number, lines))
        return paths


def source_text(number, lines):
    chance = random.Random(number)
    words = ["order", "price", "total", "stock", "batch", "limit", "count", "value", "index"]

    def name():
        return "_".join(chance.sample(words, 3))

    body = [f"{name()} = {name()}({name()}, {chance.randrange(999)})" for _ in range(lines)]
    body[lines // 2] = f"needle_{number} = 'only in module {number}'"
    return "\n".join(body) + "\n"


def size_of(request):
    """In tokens, as the mock counts them."""
    return len(json.dumps(request)) // 4


def drops_in(requests):
    """The sizes before and after each request that is a fifth smaller than the one before."""
    sizes = list(map(size_of, requests))
    return [(old, new) for old, new in pairwise(sizes) if new < old * 0.8]


def sent(request):
    return json.dumps(request["messages"], ensure_ascii=False)


def holds_whole(request, number, lines):
    text = sent(request)
    return all(line in text for line in source_text(number, lines).splitlines())

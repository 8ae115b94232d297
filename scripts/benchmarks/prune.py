"""Times `prune` beside the floor, with its peak memory: scripts/bench prune [CASE or FILE...]

Each case writes a synthetic log. A file is a Claude Code session, which is repeated up to 100 MB.
Each run is a new process, and a figure is the median of five.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from scripts.benchmarks.repeated_log import write_repeated
from scripts.benchmarks.synthetic_agents import retold
from scripts.benchmarks.synthetic_logs import Shape, write_log
from scripts.own_home import throw_away_home

Command = tuple[str | Path, ...]

FLOOR = Path(__file__).resolve().with_name("floor.py")
_RUNS = 5
_FOLDER_FILES = 8
_REPEATED_MEGABYTES = 100
SHAPES = {
    "1mb": Shape(1),
    "4mb": Shape(4),
    "10mb": Shape(10),
    "100mb": Shape(100),
    "line": Shape(0.3, line_mb=50),
    "1gb": Shape(4, dead_mb=1000),
}


class Use(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


class Workers:
    """Watches the peak memory of a process's children, where Linux tells it."""

    def __init__(self, parent: int) -> None:
        self._peaks: dict[str, int] = {}
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._watch, args=(parent,))
        self._thread.start()

    def _watch(self, parent: int) -> None:
        while not self._ended.wait(0.1):
            with suppress(OSError):
                for listed in Path(f"/proc/{parent}/task").glob("*/children"):
                    for child in listed.read_text().split():
                        status = Path(f"/proc/{child}/status").read_text()
                        if peak := re.search(r"VmHWM:\s*(\d+)", status):
                            self._peaks[child] = int(peak[1])

    def kibibytes(self) -> int:
        self._ended.set()
        self._thread.join()
        return sum(self._peaks.values())


def run_once(*arguments: str | Path, given: bytes = b"") -> Use:
    with throw_away_home(), tempfile.TemporaryDirectory() as folder:
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
        (standard_input := Path(folder, "given")).write_bytes(given)
        descriptor = os.open(standard_input, os.O_RDONLY)
        began = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=descriptor,
            cwd=folder,
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        os.close(descriptor)
        workers = Workers(process.pid)
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Use(
        seconds, used.ru_utime + used.ru_stime, (used.ru_maxrss + workers.kibibytes()) * 1024 / 1e6
    )


def in_turns(*commands: Command, given: bytes = b"") -> list[Use]:
    """Taking turns, so that a slow minute of the machine falls on all alike."""
    rounds = [[run_once(*command, given=given) for command in commands] for _ in range(_RUNS)]
    by_command = zip(*rounds, strict=True)
    return [Use(*map(statistics.median, zip(*runs, strict=True))) for runs in by_command]


def pruning(path: Path, options: Command = ("--budget", "50%")) -> Command:
    return ("-m", "inspector", "prune", path, *options)


def show(name: str, use: Use, baseline: Use) -> None:
    ratio = use.seconds / baseline.seconds
    figures = f"{use.seconds:7.2f} s {ratio:5.1f}x {use.cpu_seconds:7.2f} s of CPU"
    print(f"  {name:10} {figures} {use.megabytes:6.0f} MB", flush=True)


def report_case(folder: Path, name: str) -> None:
    """A name such as `1gb-codex` prunes the same text in that format."""
    shape, _, other_format = name.partition("-")
    write_log(log := folder / "log.jsonl", SHAPES[shape])
    report_log(name, log, retold(log, other_format))


def report_repeated(folder: Path, source: Path) -> None:
    write_repeated(source, log := folder / "log.jsonl", _REPEATED_MEGABYTES)
    report_log(f"{source.name}, repeated", log, log)


def report_log(name: str, log: Path, path: Path) -> None:
    """Prunes `path`. The floor reads `log`, which has the same text in Claude Code's format."""
    print(f"{name}: {path.stat().st_size / 1e6:.1f} MB", flush=True)
    floor, by_default, to_half = in_turns((FLOOR, log), pruning(path, ()), pruning(path))
    show("floor", floor, floor)
    show("default", by_default, floor)
    show("to half", to_half, floor)


def report_folder(folder: Path) -> None:
    for number in range(_FOLDER_FILES):
        write_log(folder / f"{number}.jsonl", SHAPES["4mb"]._replace(seed=number))
    print(f"folder: {_FOLDER_FILES} files of 4 MB", flush=True)
    one, every = in_turns(pruning(folder / "0.jsonl"), pruning(folder))
    show("one file", one, one)
    show("all", every, one)


def main() -> None:
    for name in sys.argv[1:] or (*SHAPES, "1gb-codex", "1gb-pi", "folder"):
        with tempfile.TemporaryDirectory() as folder:
            if name == "folder":
                report_folder(Path(folder))
            elif Path(name).is_file():
                report_repeated(Path(folder), Path(name))
            else:
                report_case(Path(folder), name)


if __name__ == "__main__":
    main()

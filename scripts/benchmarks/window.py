"""Times the window beside its baselines: scripts/bench window [CASE or FILE...]

The cases are launch, large, line, slider, pan and conversation, all by default. Each writes a
synthetic log, in another format if that is added, as in large-opencode. On a busy machine,
conversation_cpu gives the CPU time of the window's thread in place of the wall time.
A file is timed for its launch, its stalls and its frames.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scripts.benchmarks.conversation import report_conversation
from scripts.benchmarks.frames import report_frames
from scripts.benchmarks.synthetic_agents import retold
from scripts.benchmarks.synthetic_logs import Shape, write_log
from scripts.own_home import throw_away_home

_STARTS, _LARGE_STARTS, _WORKED_STARTS = 9, 5, 3
_PARSE = """
import orjson, pathlib, sys, time
began = time.perf_counter()
data = pathlib.Path(sys.argv[1]).read_bytes()
is_log = data.find(b"}\\n{", 0, 1 << 20) > 0
records = list(map(orjson.loads, data.splitlines() if is_log else [data]))
print(time.perf_counter() - began)
"""
_WORK = ("load", "timeline", "page", "count", "budget", "search", "export")
_CONVERSATION = Shape(85, line_mb=10)
_MILESTONES = {"timeline": "a timeline", "page": "every panel", "count": "exact counts"}


class Start(NamedTuple):
    seconds_to: dict[str, float]
    stall_seconds: dict[str, float]


def start(*arguments: str | Path) -> Start:
    """In a new process, with its bytecode cached as after an install."""
    with throw_away_home():
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
        command = [sys.executable, Path(__file__).with_name("launch.py"), *arguments]
        began = time.time()
        told = json.loads(subprocess.check_output(command, env=environment))
    return Start({work: at - began for work, at in told["done_at"].items()}, told["stalls"])


def show(name: str, seconds: float, baseline: float | None = None, remark: str = "") -> None:
    ratio = f"{seconds / baseline:5.1f}x" if baseline else remark
    print(f"  {name:28} {seconds * 1000:8.1f} ms  {ratio}".rstrip(), flush=True)


def report_stalls(runs: Sequence[Start]) -> None:
    for work in _WORK:
        stalls = [run.stall_seconds[work] for run in runs]
        worst = f"at worst {max(stalls) * 1000:.1f} ms" if len(runs) > 1 else ""
        show(f"longest stall, {work}", statistics.median(stalls), remark=worst)


def report_launch(path: Path) -> None:
    worked = start(path, "--work")
    bare, ours = zip(*((start(), start(path)) for _ in range(_STARTS)), strict=True)
    baseline = statistics.median(run.seconds_to["timeline"] for run in bare)
    show("bare pyqtgraph window", baseline, baseline)
    for work, name in _MILESTONES.items():
        show(f"launch to {name}", statistics.median(run.seconds_to[work] for run in ours), baseline)
    report_stalls([worked])


def report_large(path: Path) -> None:
    turns = ((parse_seconds(path), start(path)) for _ in range(_LARGE_STARTS))
    parses, runs = zip(*turns, strict=True)
    show("parse alone", baseline := statistics.median(parses), baseline)
    for work, name in _MILESTONES.items():
        seconds = (run.seconds_to[work] - run.seconds_to["start"] for run in runs)
        show(f"window to {name}", statistics.median(seconds), baseline)
    report_stalls([start(path, "--work") for _ in range(_WORKED_STARTS)])


def parse_seconds(path: Path) -> float:
    """In a new process, since the window too must first get its memory from the system."""
    return float(subprocess.check_output([sys.executable, "-c", _PARSE, path]))


def report_file(path: Path) -> None:
    report_launch(path)
    report_frames(path, pins=20)
    report_conversation(path)


CASES: dict[str, tuple[Shape, Callable[[Path], None]]] = {
    "launch": (Shape(4), report_launch),
    "large": (Shape(100), report_large),
    "line": (Shape(0.3, line_mb=50), report_large),
    "slider": (Shape(32, scale=0.1), partial(report_frames, pins=0)),
    "pan": (Shape(150, scale=0.05), partial(report_frames, pins=0)),
    "conversation": (_CONVERSATION, report_conversation),
    "conversation_cpu": (_CONVERSATION, partial(report_conversation, clock=time.thread_time)),
}


def main() -> None:
    for name in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as folder:
            case, _, other_format = name.partition("-")
            path, report = Path(name), report_file
            if case in CASES and not path.is_file():
                shape, report = CASES[case]
                write_log(log := Path(folder, "log.jsonl"), shape)
                path = retold(log, other_format)
            print(f"{Path(name).name}: {path.stat().st_size / 1e6:.1f} MB", flush=True)
            report(path)


if __name__ == "__main__":
    main()

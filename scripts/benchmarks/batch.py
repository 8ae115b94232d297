"""Times a batch in a connected Claude Code beside the floor: scripts/bench batch

It runs the plug-in's own command on a synthetic log of 200k tokens, from its start to its answer.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from inspector import api
from inspector.live.connected.plugin import hook_command
from scripts.benchmarks.prune import FLOOR, in_turns, show
from scripts.benchmarks.synthetic_logs import Shape, write_log
from scripts.own_home import throw_away_home

_TOKENS = 200_000


def write_session(path: Path) -> int:
    """Writes a log of about the wanted size, and gives that size."""
    megabytes = 1.0
    for _ in range(3):
        write_log(path, Shape(megabytes))
        tokens = api.stats(path).tokens
        megabytes *= _TOKENS / tokens
    return tokens


def job_for(log: Path, tokens: int) -> bytes:
    records = [json.loads(line) for line in log.read_bytes().splitlines()]
    rows = [r for r in records if r["type"] in ("user", "assistant") and not r.get("isMeta")]
    job = {"session": rows[-1]["sessionId"], "file": str(log), "point": tokens}
    return json.dumps(job | {"handles": [row["uuid"] for row in rows]}).encode()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, throw_away_home():
        tokens = write_session(log := Path(folder, "log.jsonl"))
        job = job_for(log, tokens)
        # Each timed run has a home of its own, so none finds the text archived already.
        words = [w for w in hook_command("claude-code")[1:] if not w.startswith("--data-home")]
        batch, check = (*words, "compact"), (*words, "check")
        answer = json.loads(subprocess.check_output([sys.executable, *batch], input=job))
        if not answer.get("rows"):
            sys.exit(f"The batch did not prune. {answer['status']}")
        print(f"batch: {tokens:,} tokens, {log.stat().st_size / 1e6:.1f} MB. {answer['status']}")
        floor, *others = in_turns((FLOOR, log), batch, check, given=job)
        for name, use in zip(("floor", "batch", "check"), (floor, *others), strict=True):
            show(name, use, floor)


if __name__ == "__main__":
    main()

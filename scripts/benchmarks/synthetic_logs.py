"""Writes large synthetic Claude Code logs for the benchmark, the same on every run.

The text is made-up source code, logs and searches. As in a real project, a few names are very
common and most are rare.
"""

import base64
import random
import re
import struct
import uuid
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import orjson

_PROSE = Path(__file__).parents[1] / "samples" / "text" / "incident.txt"
_NAMES, _PATHS = 60_000, 5000
_CALLS_PER_PROMPT = 25
_CALLS_PER_COMPACTION = 200
_CALLS_PER_IMAGE = 10
_IMAGE_BYTES = 450_000
_CODE = (
    "def {n}({w}, {n2}=None):",
    "    {w} = self.{n}({w2}, {n2})",
    "    if {w} is not None and {n} > {d}:",
    '        raise ValueError("the {w} has no {w2} for this {w3}")',
    "    for {w} in {n}.items():",
    "        {w}.append({n}[{w2}])",
    "    # The {w} must {w2} before any {w3} is read.",
    "    return {n}",
    "",
)
_LOG = (
    "{p}::test_{n} PASSED [{d}%]",
    "10:{d}:07 INFO {w} {w2} finished in {d} ms",
    "{p}:{d}: {w} = {n}({w2})",
    "warning: the {w} of {w2} is not {w3}",
    "  {w} {w2} {w3} ok",
)


class Shape(NamedTuple):
    live_mb: float
    calls: int
    """In the live context. Each comes with a remark and a result, so it makes three parts."""
    dead_mb: float = 0
    """History behind compactions, about half of it images."""
    seed: int = 1
    line_mb: float = 0
    """One more call, ahead of the live ones, reads a file of this size."""


def write_log(path: Path, shape: Shape) -> None:
    log = _Log(shape.seed)
    with path.open("wb") as file:
        while file.tell() < shape.dead_mb * 1e6:
            file.writelines(log.work(_CALLS_PER_COMPACTION, 60_000, has_images=True))
            file.writelines(log.compaction())
        if shape.line_mb:
            file.writelines(log.work(_CALLS_PER_PROMPT, 4000))
            file.writelines(log.giant_read(int(shape.line_mb * 1e6)))
        file.writelines(log.work(shape.calls, int(shape.live_mb * 1e6 / shape.calls)))


class _Log:
    def __init__(self, seed: int) -> None:
        self.random = pick = random.Random(seed)
        self.words = sorted(set(re.findall(r"\b[a-z]{3,9}\b", _PROSE.read_text("utf-8"))))
        self.names = ["_".join(pick.sample(self.words, pick.randint(1, 3))) for _ in range(_NAMES)]
        self.paths = [f"src/{pick.choice(self.words)}/{name}.py" for name in self.names[:_PATHS]]
        self.odds = list(accumulate(1 / rank for rank in range(1, _NAMES + 1)))
        self.parent: str | None = None

    def work(self, calls: int, bytes_each: int, *, has_images: bool = False) -> Iterator[bytes]:
        for number in range(calls):
            if number % _CALLS_PER_PROMPT == 0:
                yield self._message("user", f"Please {self._sentence()} Never {self._sentence()}")
            # The records around the output take about a thousand bytes.
            lines = max(1, int((bytes_each - 1000) / 43 * self.random.lognormvariate(-0.5, 1)))
            name, arguments, output = self._call(lines)
            content = [self._image()] if has_images and number % _CALLS_PER_IMAGE == 0 else output
            yield from self._exchange(name, arguments, content)

    def giant_read(self, size_bytes: int) -> Iterator[bytes]:
        lines = enumerate(self._lines(_CODE, size_bytes // 52), 1)
        listing = "\n".join(f"{number}→{line}" for number, line in lines)
        return self._exchange("Read", {"file_path": "/project/generated.py"}, listing)

    def _exchange(self, name: str, arguments: dict[str, str], content: object) -> Iterator[bytes]:
        call_id = f"toolu_{self.random.getrandbits(96):x}"
        remark = {"type": "text", "text": f"Let me {self._sentence()}"}
        call = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
        yield self._message(
            "assistant", [remark, call], id=f"msg_{call_id[6:]}", model="claude-sonnet-4-5"
        )
        result = {"type": "tool_result", "tool_use_id": call_id, "content": content}
        yield self._message("user", [result])

    def compaction(self) -> Iterator[bytes]:
        earlier, self.parent = self.parent, None
        yield self._record("system", subtype="compact_boundary", logicalParentUuid=earlier)
        summary = {"role": "user", "content": f"Summary of the work: {self._sentence()}"}
        yield self._record("user", message=summary, isCompactSummary=True)

    def _call(self, lines: int) -> tuple[str, dict[str, str], str]:
        path, draw = f"/project/{self.random.choice(self.paths)}", self.random.random()
        if draw < 0.45:
            numbered = (f"{n}\t{line}" for n, line in enumerate(self._lines(_CODE, lines), 1))
            return "Read", {"file_path": path}, "\n".join(numbered)
        if draw < 0.6:
            content = "\n".join(self._lines(_CODE, lines))
            return "Write", {"file_path": path, "content": content}, f"File created at: {path}"
        commit = f"commit {self.random.getrandbits(160):x}"
        return "Bash", {"command": f"pytest {path}"}, "\n".join((commit, *self._lines(_LOG, lines)))

    def _lines(self, forms: tuple[str, ...], count: int) -> Iterator[str]:
        choices = self.random.choices
        columns = (
            choices(forms, k=count),
            *(choices(self.names, cum_weights=self.odds, k=count) for _ in range(2)),
            *(choices(self.words, k=count) for _ in range(3)),
            choices(self.paths, cum_weights=self.odds[:_PATHS], k=count),
            choices(range(10, 60), k=count),
        )
        for form, n, n2, w, w2, w3, p, d in zip(*columns, strict=True):
            yield form.format(n=n, n2=n2, w=w, w2=w2, w3=w3, p=p, d=d)

    def _sentence(self) -> str:
        return f"{' '.join(self.random.choices(self.words, k=9))} {self.random.choice(self.names)}."

    def _image(self) -> dict[str, Any]:
        header = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 1440, 900)
        data = base64.b64encode(header + self.random.randbytes(_IMAGE_BYTES)).decode()
        source = {"type": "base64", "media_type": "image/png", "data": data}
        return {"type": "image", "source": source}

    def _message(self, role: str, content: object, **fields: str) -> bytes:
        return self._record(role, message={"role": role, "content": content, **fields})

    def _record(self, kind: str, **fields: object) -> bytes:
        parent, self.parent = self.parent, str(uuid.UUID(int=self.random.getrandbits(128)))
        record = {
            "parentUuid": parent,
            "isSidechain": False,
            "cwd": "/project",
            "sessionId": str(uuid.UUID(int=1)),
            "type": kind,
            **fields,
            "uuid": self.parent,
            "timestamp": "2026-01-01T10:00:00.000Z",
        }
        return orjson.dumps(record) + b"\n"

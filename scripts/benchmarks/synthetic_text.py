"""Makes up the prose, source code and command output of a synthetic log.

As in real sessions, a few words and names are common and most are rare, and each task has files
and names of its own, which it reads, edits and talks about again and again.
"""

import math
import random
import re
from collections import Counter
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

_SAMPLE_TEXTS = Path(__file__).parents[1] / "samples" / "text"
_NAMES_OF_A_TASK, _PATHS_OF_A_TASK, _FILES_OF_A_TASK = 420, 200, 14
_FILE_CHARS = (9000, 14_000)
_CODE = (
    "def {n}({w}, {w2}=None):",
    "        {w} = self.{n}({w2}, {w3}={d})",
    "        if {w} is not None and {w2}.{w3} > {d}:",
    '            raise ValueError(f"the {w} has no {w2} for this {w3}: {{{w}!r}}")',
    "        for {w}, {w2} in {w3}.items():",
    '            {w}.append({{"{w2}": {w3}[{d}], "{w}": {n2}}})',
    "        # The {w} must {w2} before any {w3} is read.",
    "        return {w}({w2}.{w3}, {d})",
    "    )",
    "",
)
_OUTPUT = (
    "{p}::test_{n} PASSED [{d}%]",
    "10:{d}:07 INFO {w} {w2} finished in {d} ms",
    "{p}:{d}: {w} = {n}({w2})",
    "warning: the {w} of {w2} is not {w3}",
    "{h} {w} {w2} for the {w3}",
    "  {w} {w2} {w3} ok",
    "  {w}: {d} {w2}, {d} {w3}",
    '    "{w}": "{w2} {w3}",',
    "--- {w} {w2} (0.{d}s)",
    "",
)
_MATCHES = ("{p}:{d}:    {w} = {n}({w2})", "{d}:        return {w}.{w2}({w3})", "{p}")
_COMMANDS = (
    "pytest -q {p} 2>&1 | tail -{d}",
    "git diff --stat {h} && git status --short",
    "sed -n '{d},1{d}p' {p}",
    'grep -rn "{n}" src/{w} | head -{d}',
    'git commit -am "{w} {w2} in {n}"',
    'echo "--- {w} {w2} ---"; ls src/{w3}',
)
_PROSE = (
    "{s}.",
    "{s}, and {s2}.",
    "Now {s} in `{n}`.",
    "\n\n{s}:\n\n- **{w} {w2}**: {s2}.\n- `{p}`: {w3} {w}.\n\n",
    "{s}. {s2}.",
    "Let me {s}.",
)
_RULES = ("Never {s}.", "We decided to {s}.")
_SHARE_WITH_A_RULE = 0.1

Size = tuple[int, int]
"""The median and the mean of a text's length in characters."""


class _Pool(NamedTuple):
    members: list[str]
    odds: list[float]


def _pool(members: list[str], steepness: float) -> _Pool:
    return _Pool(members, list(accumulate(n**-steepness for n in range(1, len(members) + 1))))


class Author:
    def __init__(self, pick: random.Random, scale: float) -> None:
        self._pick, self._scale = pick, scale
        told = " ".join(path.read_text("utf-8") for path in sorted(_SAMPLE_TEXTS.iterdir()))
        words = Counter(re.findall(r"\b[a-z]{2,12}\b", told))
        self._words = _pool([word for word, _ in words.most_common()], 0.9)
        self.start_task()

    def start_task(self) -> None:
        names = [self._new_name() for _ in range(_NAMES_OF_A_TASK)]
        folders = [f"src/{self._word()}/{self._word()}" for _ in range(20)]
        paths = [f"{self._pick.choice(folders)}/{name}.py" for name in names[-_PATHS_OF_A_TASK:]]
        self._names, self._paths = _pool(names, 0.7), _pool(paths, 0.7)
        self._files = {path: self.code(_FILE_CHARS) for path in paths[:_FILES_OF_A_TASK]}

    def length(self, size: Size) -> int:
        median, mean = size
        spread = math.sqrt(2 * math.log(mean / median))
        drawn = self._pick.lognormvariate(math.log(median), spread)
        return int(self._scale * min(drawn, 20 * mean))

    def file(self) -> tuple[str, str]:
        """One of the task's files: its path and its text."""
        return self._pick.choice(list(self._files.items()))

    def excerpt(self, text: str, size: Size) -> tuple[int, str]:
        """Whole lines of a text, and the number of the first."""
        length = self.length(size)
        start = text.rfind("\n", 0, self._pick.randint(0, max(0, len(text) - length))) + 1
        end = text.find("\n", start + length)
        return text.count("\n", 0, start) + 1, text[start : end if end > 0 else None]

    def path(self) -> str:
        return self._draw(self._paths, 1)[0]

    def code(self, size: Size) -> str:
        return self.code_of_length(self.length(size))

    def code_of_length(self, length: int) -> str:
        return self._filled(_CODE, length, "\n")

    def output(self, size: Size) -> str:
        return self._filled(_OUTPUT, self.length(size), "\n")

    def matches(self, size: Size) -> str:
        return self._filled(_MATCHES, self.length(size), "\n")

    def command(self, size: Size) -> str:
        return self._filled(_COMMANDS, self.length(size), " && ")

    def prose(self, size: Size) -> str:
        return self._filled(_PROSE, self.length(size), " ")

    def prompt(self, size: Size) -> str:
        has_rule = self._pick.random() < _SHARE_WITH_A_RULE
        return self.prose(size) + (f" {self._filled(_RULES, 0, '')}" if has_rule else "")

    def _filled(self, forms: tuple[str, ...], length: int, joint: str) -> str:
        """Lines in those forms, ending as near to the length as can be."""
        lines = [self._line(self._pick.choice(forms))]
        while (length := length - len(lines[-1]) - len(joint)) > len(lines[-1]) / 2:
            lines.append(self._line(self._pick.choice(forms)))
        return joint.join(lines).strip() or "ok"

    def _line(self, form: str) -> str:
        (n, n2), (w, w2, w3) = self._draw(self._names, 2), self._draw(self._words, 3)
        s, s2 = (" ".join(self._draw(self._words, 8)) if "{s" in form else "" for _ in range(2))
        d, h = self._pick.randrange(10, 60), f"{self._pick.getrandbits(28):07x}"
        return form.format(n=n, n2=n2, w=w, w2=w2, w3=w3, s=s, s2=s2, d=d, h=h, p=self.path())

    def _draw(self, pool: _Pool, count: int) -> list[str]:
        return self._pick.choices(pool.members, cum_weights=pool.odds, k=count)

    def _word(self) -> str:
        return self._pick.choice(self._words.members)

    def _new_name(self) -> str:
        return "_".join(self._word() for _ in range(self._pick.randint(2, 3)))

"""Cuts histories in two, and notes what the later calls took from the earlier half."""

import re
from dataclasses import dataclass

from tests.recall.histories import histories_in, readable, strings, weight

HORIZON, LEAST_TOKENS, LEAST_NAMES = 30, 30_000, 5
WORD = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_./-]{4,}[A-Za-z0-9_]")
NAME = re.compile(r"[a-z][A-Z]|[A-Za-z]_[A-Za-z]|\w/\w|\w\.[a-z]{1,4}$|[A-Za-z]-?\d{2}|\d[a-f]")
GUTTER = re.compile(r"(?m)^ *\d+(?:→|\t|: |\| )")


@dataclass
class Case:
    project: str
    name: str
    blocks: list
    names: set
    lines: set
    edits: set


def scored_cuts(cuts):
    """Up to three, spread back from near the end."""
    return cuts[:-15][::-1][:: max(HORIZON, len(cuts) // 3)][:3]


def fitting_cuts(cuts):
    """Up to twelve, since a fit gains from more examples even where they overlap."""
    return cuts[:-5][::-1][:: max(HORIZON // 3, len(cuts) // 12)][:12]


def cases(folder, chosen=scored_cuts, only=""):
    for project, name, blocks in histories_in(folder):
        if only not in f"{project}-{name}":
            continue
        total, cuts = 0, []
        for position, (_, block) in enumerate(blocks, 1):
            total += weight(block)
            if block["type"] == "tool_result" and total >= LEAST_TOKENS:
                cuts.append(position)
        for cut in sorted(chosen(cuts)):
            case = Case(project, f"{name}-{cut}", blocks[:cut], *needed(blocks[:cut], blocks[cut:]))
            if len(case.names) >= LEAST_NAMES:
                yield case


def needed(history, future):
    """The names, lines and edits that the history held, and that nothing since had supplied."""
    past = "\n".join(readable(block) for _, block in history)
    source, since, calls = GUTTER.sub("", past), "", 0
    names, lines, edits = set(), set(), set()
    for role, block in future:
        if block["type"] == "tool_use":
            typed = {word for word in WORD.findall(readable(block)) if NAME.search(word)}
            olds = (old for old in old_texts(block["input"]) if "\n" in old.strip())
            names |= {word for word in typed if word not in since and word in past}
            lines |= {x for x in quoted_lines(block["input"]) if x not in since and x in past}
            edits |= {old for old in olds if old not in since and old in source}
            if (calls := calls + 1) == HORIZON:
                break
        elif role == "user":
            since += "\n" + GUTTER.sub("", readable(block))
    return names, lines, edits


def old_texts(arguments):
    edits = [edit for edit in arguments.get("edits") or [] if isinstance(edit, dict)]
    fields = (field for holder in (arguments, *edits) for field in holder.items())
    return [strings(value) for key, value in fields if key.lower().startswith("old")]


def quoted_lines(arguments):
    lines = "\n".join(old_texts(arguments)).split("\n")
    if "*** Begin Patch" in strings(arguments):
        lines += [line[1:] for line in strings(arguments).split("\n") if line[:1] in (" ", "-")]
    return {line.strip() for line in lines if len(line.strip()) >= 25}

"""Scores a pruned history from its blocks alone, with nothing of the product's own reading."""

import re
import statistics
from itertools import pairwise

from tests.recall.cases import GUTTER
from tests.recall.histories import count, readable, weight

SHARES = ("size", "names", "lines", "edits", "prompts", "answers", "marked")
INJECTED = ("<", "[", "# AGENTS.md", "Base directory for this skill")
MARK = re.compile(r"\[pruned[^\]]*\bcalls?\b")


def is_prompt(role, block):
    is_text = role == "user" and block["type"] == "text"
    return is_text and not block["text"].lstrip().startswith(INJECTED)


def is_note(block):
    return block.get("text", "").startswith("<context-note")


def turns(blocks):
    """The blocks after each prompt, by the prompt's text."""
    found, current = {}, []
    for role, block in blocks:
        if is_prompt(role, block):
            current = found.setdefault(block["text"], [])
        else:
            current.append((role, block))
    return found


def call_ids(blocks):
    return {block["id"] for _, block in blocks if block["type"] == "tool_use"}


def share(items, body, least=1):
    return sum(item in body for item in items) / len(items) if len(items) >= least else None


def score(case, blocks):
    body = "\n".join(readable(block) for _, block in blocks)
    before, after, calls = turns(case.blocks), turns(blocks), call_ids(blocks)
    answers = {
        block["text"]
        for (role, block), following in pairwise(case.blocks)
        if role == "assistant" and block["type"] == "text" and is_prompt(*following)
    }
    marks = [
        any(role == "user" and not is_note(b) and MARK.search(readable(b)) for role, b in after[p])
        for p, turn in before.items()
        if p in after and call_ids(turn) - calls
    ]
    return {
        "size": sum(weight(b) for _, b in blocks) / sum(weight(b) for _, b in case.blocks),
        "names": share(case.names, body),
        "lines": share(case.lines, body, least=3),
        "edits": share(case.edits, GUTTER.sub("", body)),
        "prompts": share(before, body),
        "answers": share(answers, body),
        "marked": statistics.mean(marks) if marks else None,
        "note": sum(count(block["text"]) for _, block in blocks if is_note(block)),
        "broken": calls != {b["tool_use_id"] for _, b in blocks if b["type"] == "tool_result"},
    }


def summary(scores):
    """The mean percentages, the largest note and the number of broken cases."""
    known = {key: [each[key] for each in scores if each[key] is not None] for key in SHARES}
    means = {key: 100 * statistics.mean(values) for key, values in known.items() if values}
    return means | {
        "note": max(s["note"] for s in scores),
        "broken": sum(s["broken"] for s in scores),
    }


def newest_blocks(case, percent):
    """The baseline: the newest blocks that fit, and nothing else."""
    room, start = sum(weight(b) for _, b in case.blocks) * percent / 100, len(case.blocks)
    while (room := room - weight(case.blocks[start - 1][1])) >= 0 and start > 1:
        start -= 1
    kept = case.blocks[start:]
    return kept[1:] if kept and kept[0][1]["type"] == "tool_result" else kept

"""Helpers for the formats that are a list of messages."""

import json

from inspector.analysis.faults.structure import find_faults
from inspector.engine.export import previewed_content
from inspector.engine.opened_file import weigh_file
from inspector.model.overlay import DROP, INTERRUPTED, Insertion, Replace
from inspector.pruning.presets import PRESETS
from inspector.tokens.weights import weigh
from tests.formats.rewrites import NOTE, written
from tests.support import exported, planned, session_of

# Only the header of an image of 300x200 pixels.
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\x2c\0\0\0\xc8\x08\x02\0\0\0" + b"\xff" * 90

CUTTING_PRESETS = ("moderate", "aggressive", "fresh")
"""Light finds nothing to cut in a conversation without noise or repeats."""


def long_output(name):
    return "\n".join(f"{name} line {n}: disk {n * 37} is {n * 11 % 97}% full" for n in range(60))


def kinds(session):
    return " ".join(part.kind.value for part in session.live)


def part_with(session, text):
    return next(part for part in session.parts if text in part.text)


def edited(session, *, drop=(), texts=None, note_before=None, answer=(), parsed=True):
    """The JSON of a copy. Parts are named by a piece of their text."""
    overlay = {part_with(session, text).index: DROP for text in drop}
    overlay |= {part_with(session, old).index: Replace(new) for old, new in (texts or {}).items()}
    note = note_before and Insertion(NOTE, part_with(session, note_before).index)
    answers = {part_with(session, text).index: INTERRUPTED for text in answer}
    data = written(session, overlay, note=note, answers=answers)
    return json.loads(data) if parsed else data


def pruned_copy(data, preset, folder):
    """The plan and the path of a real export that cuts something and counts as previewed."""
    source = folder / "source.json"
    source.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
    plan = planned(weigh_file(source), PRESETS[preset].choices)
    assert plan.overlay
    path = exported(plan, source, folder)
    copy = session_of(path.read_bytes())
    assert copy.format == plan.session.format
    assert [(part.role, part.text) for part in copy.live] == previewed_content(plan)
    assert (weigh(copy).total, find_faults(copy)) == (plan.tokens_after, [])
    return plan, path

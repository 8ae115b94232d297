"""The single things that a person decides: pins, edits, redactions and protection.

Here are their types, and the functions that make them and find what they hold.
"""

from inspector.pruning.choices.anchors import Passage, anchor_on, find_part
from inspector.pruning.choices.edits import EditKind, RangeSummary, parts_at, place_of
from inspector.pruning.choices.pin_rules import (
    Rule,
    RuleBasis,
    checked_rule,
    compiled_pattern,
    undecided_parts,
)
from inspector.pruning.choices.pins import (
    ORIGIN_NAMES,
    Pin,
    PinKind,
    PinOrigin,
    anchored_parts,
    held_parts,
    passage_of,
    pin_on,
    pin_on_passage,
    pinned_passages,
    prompts_of,
    with_pin,
    without_pins,
)
from inspector.pruning.choices.protection import Lock, Protection
from inspector.pruning.choices.redactions import MARK, Redaction, Scrubber

__all__ = [
    "MARK",
    "ORIGIN_NAMES",
    "EditKind",
    "Lock",
    "Passage",
    "Pin",
    "PinKind",
    "PinOrigin",
    "Protection",
    "RangeSummary",
    "Redaction",
    "Rule",
    "RuleBasis",
    "Scrubber",
    "anchor_on",
    "anchored_parts",
    "checked_rule",
    "compiled_pattern",
    "find_part",
    "held_parts",
    "parts_at",
    "passage_of",
    "pin_on",
    "pin_on_passage",
    "pinned_passages",
    "place_of",
    "prompts_of",
    "undecided_parts",
    "with_pin",
    "without_pins",
]

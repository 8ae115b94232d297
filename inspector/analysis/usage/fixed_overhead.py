"""The fixed overhead: all that the agent sends with every request, whatever the conversation."""

from collections import Counter
from typing import NamedTuple

from inspector.model.part import Preamble
from inspector.tokens.weights import Weights

OVERHEAD_NAME = "Fixed overhead"
UNRECORDED = "unrecorded"
SECTION_NAMES: dict[str, str] = {
    Preamble.SYSTEM_PROMPT: "System prompt",
    Preamble.TOOLS: "Tools",
    Preamble.SKILLS: "Skills",
    Preamble.MEMORY: "Memory",
    UNRECORDED: "Not itemised",
}
_FOLDED_SHARE = 0.1


class FixedOverhead(NamedTuple):
    sections: dict[str, int]
    """Tokens by the keys of `SECTION_NAMES`, in their order, without the empty ones."""
    parts: list[int]
    """The indices of the parts that hold some of it."""
    folded_tokens: int
    """How much of it a timeline leaves out, so that the conversation gets the width."""

    @property
    def tokens(self) -> int:
        return sum(self.sections.values())

    @property
    def split(self) -> dict[str, int]:
        """Tokens by the sections' names. It is empty if the file tells nothing."""
        return named_split(self.sections)


def fixed_overhead(weights: Weights) -> FixedOverhead:
    parts = weights.session.preamble
    sums = Counter({UNRECORDED: weights.overhead})
    for index, section in parts.items():
        sums[section] += weights.tokens[index]
    shown = max(1, round((weights.total - sums.total()) * _FOLDED_SHARE))
    # A session that holds nothing else has no use for the width.
    folded = max(0, sums.total() - shown) if weights.total > sums.total() else 0
    sections = {str(key): sums[key] for key in SECTION_NAMES if sums[key]}
    return FixedOverhead(sections, list(parts), folded)


def named_split(sections: dict[str, int]) -> dict[str, int]:
    is_told = bool(sections.keys() - {UNRECORDED})
    return {SECTION_NAMES[key]: tokens for key, tokens in sections.items() if is_told}


def section_title(section: str) -> str:
    return f"{OVERHEAD_NAME}: {SECTION_NAMES[section].lower()}"

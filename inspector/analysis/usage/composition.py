"""What a context is made of."""

import numpy as np

from inspector.analysis.usage.fixed_overhead import OVERHEAD_NAME
from inspector.model.labels import KIND_NAMES
from inspector.model.part import Kind
from inspector.model.session import Session
from inspector.pruning.cascade import Counts
from inspector.pruning.plan import Plan
from inspector.pruning.text.cache import per_session
from inspector.tokens.calibration import Basis
from inspector.tokens.weights import Weights

OVERHEAD = "overhead"
HIDDEN_REASONING = "hidden_reasoning"

CATEGORY_NAMES: dict[str, str] = {OVERHEAD: OVERHEAD_NAME}
for _kind, _name in KIND_NAMES.items():
    CATEGORY_NAMES[_kind.value] = _name
    if _kind is Kind.REASONING:
        CATEGORY_NAMES[HIDDEN_REASONING] = "Hidden reasoning"

CATEGORY_HINTS = {
    OVERHEAD: "What the agent sends with every request: its system prompt, tools, skills and "
    "memory. It cannot be pruned.",
    HIDDEN_REASONING: "Reasoning that the file holds only in encrypted form, sized by its length.",
    Kind.INJECTED.value: "Reminders and context that the agent added; not your words.",
}
_POSITIONS = {category: position for position, category in enumerate(CATEGORY_NAMES)}


@per_session
def _kind_positions(session: Session) -> Counts:
    return np.array([_POSITIONS[part.kind] for part in session.parts], dtype=np.int64)


class Composition:
    """Tokens by category, in display order; they add up to the total.

    With `by_kind`, the parts that belong to the fixed overhead count under their own kinds.
    """

    def __init__(self, weights: Weights, *, by_kind: bool = False) -> None:
        self.weights = weights
        self._categories = _kind_positions(weights.session).copy()
        if not by_kind:
            self._categories[list(weights.session.preamble)] = _POSITIONS[OVERHEAD]
        self._hidden = np.zeros(len(self._categories), dtype=np.int64)
        self._hidden[list(weights.hidden)] = list(weights.hidden.values())
        self.now = self._by_category(np.array(weights.tokens, dtype=np.int64), 0)

    def after(self, plan: Plan) -> dict[str, int]:
        return self._by_category(plan.tokens_in_place, plan.note_tokens)

    def _by_category(self, tokens: Counts, note_tokens: int) -> dict[str, int]:
        # Reasoning is kept whole or dropped whole.
        hidden = np.minimum(self._hidden, tokens)
        visible = np.bincount(self._categories, tokens - hidden, len(CATEGORY_NAMES))
        sums = dict(zip(CATEGORY_NAMES, map(int, visible), strict=True))
        sums[OVERHEAD] += self.weights.overhead
        sums[HIDDEN_REASONING] = int(hidden.sum())
        sums[Kind.SUMMARY] += note_tokens
        return {category: size for category, size in sums.items() if size}


def counting_method(weights: Weights) -> str:
    """One sentence on how far the numbers can be trusted."""
    vocabulary = weights.scales.profile.vocabulary.removesuffix("_base")
    scaled = f"Estimated as {vocabulary} × {weights.calibration.scale:.2f}"
    match weights.calibration.basis:
        case _ if weights.recorded_overhead.lost_tokens:
            return f"{scaled}; the recorded usage also counts history that is no longer there."
        case Basis.RECORDED:
            return f"{scaled}, fitted to the usage that the file records."
        case Basis.EARLIER_ESTIMATE:
            return f"{scaled}, as fitted before the session was changed."
        case Basis.MODEL_FAMILY:
            return f"{scaled}, typical of this model; the file records no usage."
        case Basis.PLAIN:
            return f"Plain {vocabulary} counts; the file has no usage and no model that we know."

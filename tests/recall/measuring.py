"""Prunes a case as `prune --budget` does, and scores the copy that the writer gives."""

import json
from pathlib import Path

from inspector.pruning.plan import plan_for
from inspector.pruning.runner import run_cascade
from inspector.pruning.session_choices import Budget
from inspector.store.retrieval import retrieval_for
from inspector.tokens.weights import weigh
from tests.recall.histories import as_blocks, as_messages
from tests.recall.scoring import score
from tests.support import session_of

KEPT_PERCENTS = (50, 25)


def weighed(case):
    return weigh(session_of({"messages": as_messages(case.blocks)}))


def scores_of(case, weights, choices):
    """By percent kept."""
    retrieval = retrieval_for(weights.session, Path(case.name))
    cascade, scores = run_cascade(weights, choices, retrieval=retrieval), {}
    for percent in KEPT_PERCENTS:
        plan = plan_for(cascade, Budget(share=percent / 100))
        copy = json.loads(weights.session.source.write(plan.rewrite("id")).data)
        scores[percent] = score(case, as_blocks(copy["messages"]))
    return scores

import os
from pathlib import Path

import pytest

from inspector.pruning.presets import AGGRESSIVE
from tests.recall.cases import cases
from tests.recall.measuring import scores_of, weighed
from tests.recall.scoring import newest_blocks, score, summary

HISTORIES = os.environ.get("SESSION_HISTORIES")


@pytest.mark.corpus
@pytest.mark.skipif(not HISTORIES, reason="SESSION_HISTORIES is not set")
def test_a_copy_stays_a_conversation_and_holds_more_than_the_newest_blocks():
    """A guard and no score, since the shipped ranking was fitted on these histories too."""
    sample = list(cases(Path(HISTORIES)))[::4]
    scores = [scores_of(case, weighed(case), AGGRESSIVE.choices) for case in sample]
    for percent, least_answers in ((50, 99), (25, 95)):
        ours = summary([each[percent] for each in scores])
        newest = summary([score(case, newest_blocks(case, percent)) for case in sample])
        assert (ours["broken"], ours["note"] <= 2000, ours["size"] <= percent) == (0, True, True)
        assert min(ours["prompts"], ours["marked"]) >= 99
        assert ours["answers"] >= least_answers
        assert ours["names"] > newest["names"] + 10
        assert ours["lines"] > newest["lines"]

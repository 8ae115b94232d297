"""A batch on each real Claude Code log, with the stand-in holding what the log holds."""

import json

import pytest

from inspector import api
from inspector.engine import OpenSession, open_file
from inspector.live.agents.claude_code import verbs
from inspector.live.monitor import past_batches
from inspector.live.monitor.next_batch import NextBatch
from inspector.live.policy import Policy
from inspector.store.connected.records import record_of
from tests.live.connected.claude_stand_in import StandIn
from tests.support import corpus_files


@pytest.mark.parametrize("path", corpus_files("claude-code"))
def test_the_agents_log_after_a_batch_keeps_every_prompt_and_has_no_fault(
    path, tmp_path, monkeypatch
):
    monkeypatch.setattr(verbs, "_WRITING_SECONDS", 0)
    weights = open_file(path).weights
    source = weights.session.source
    agent = StandIn(tmp_path, weights.session.id, point=weights.total)
    agent.file.write_bytes(path.read_bytes().rstrip() + b"\n")
    agent.held = [json.loads(source.records[position]) for position in source.chain]
    prompts = {part.text for part in weights.session.live if part.kind == "user"}
    window = OpenSession.of_file(agent.file)
    window.batch_preview = preview = NextBatch("claude-code", Policy(agent.point, threshold=0.9))
    window.take(window.derivation()(lambda *_: None))

    result = agent.compact()

    assert result["told"] is None
    assert api.check(agent.file).faults == [] or api.check(path).faults
    assert preview.saves_too_little(window.plan) == (not result.get("rows"))
    if result.get("rows"):
        session = open_file(agent.file).weights.session
        after, batches = session.live, record_of("claude-code", agent.session).batches
        assert window.plan.tokens_after == batches[-1].tokens_after
        assert past_batches(session, batches)[-1].compaction == session.compactions[-1]
        assert prompts <= {part.text for part in after}
        assert sum(len(p.text) for p in after) < sum(len(p.text) for p in weights.session.live)

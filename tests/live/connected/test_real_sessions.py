"""A batch on each real Claude Code log, with the stand-in holding what the log holds."""

import json

import pytest

from inspector import api
from inspector.engine import open_file
from inspector.live.agents.claude_code import verbs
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

    result = agent.compact()

    assert result["told"] is None
    assert api.check(agent.file).faults == [] or api.check(path).faults
    if result.get("rows"):
        after = open_file(agent.file).weights.session.live
        assert prompts <= {part.text for part in after}
        assert sum(len(p.text) for p in after) < sum(len(p.text) for p in weights.session.live)

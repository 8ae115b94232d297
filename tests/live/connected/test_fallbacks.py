"""What still joins the agent's own summary when something of ours is amiss."""

import json
from pathlib import Path

import pytest

from inspector import api
from inspector.live.agents.claude_code import verbs
from inspector.store.archive.folder import set_archiving
from inspector.store.connected.settings import policy_path
from tests.live.connected.claude_stand_in import StandIn
from tests.live.connected.test_batches import RULE, SECRET, note_in, redact, work


@pytest.fixture
def agent(tmp_path):
    agent = StandIn(tmp_path, point=50_000)
    agent.turn(f"Use the key {SECRET}.")
    return agent


@pytest.mark.parametrize("damaged", ["archive", "policy"])
def test_a_damaged_file_costs_neither_a_pin_nor_a_redaction(agent, damaged):
    work(agent)
    agent.ask("pin", text=RULE)
    api.pin(agent.file, pins=[api.Keep(pattern="needle_1 ")])
    agent.compact()
    work(agent)
    redact(agent, SECRET)
    path = policy_path() if damaged == "policy" else Path(api.list_archives()[0].file)
    path.write_text("Damaged. " * 500)

    result = agent.compact()

    assert str(path) in result["told"]
    assert note_in(agent).count(RULE) == note_in(agent).count("only in module 1'") == 1
    assert "Use the key [USER-REDACTED]" in json.dumps(result["input"])


def test_a_redaction_is_kept_from_the_summariser_when_no_note_is_due(agent):
    set_archiving(False)
    agent.turn("Long words. " * 20_000, reads=0)
    redact(agent, SECRET)

    result = agent.compact()

    assert result["supplement"] == ""
    assert "Use the key [USER-REDACTED]" in json.dumps(result["input"])


def test_edits_that_cannot_be_applied_are_told_and_cost_no_pin(agent):
    agent.ask("pin", text=RULE)
    redact(agent, SECRET)

    result = agent.ask("compact", handles=["not-written", *agent.handles])

    assert RULE in result["supplement"]
    assert "redactions were not applied" in result["told"]


def test_typed_notes_outlast_the_summary_of_a_session_without_a_file(agent, monkeypatch):
    monkeypatch.setattr(verbs, "_WRITING_SECONDS", 0)
    agent.ask("pin", text=RULE, file="")

    result = agent.compact(file="")

    assert RULE in note_in(agent)
    assert "Only your typed notes" in result["told"]

"""What still joins the agent's own summary when something of ours is amiss."""

import json
from pathlib import Path

import pytest

from inspector import api
from inspector.live.agents.claude_code import verbs
from inspector.store.archive.folder import set_archiving
from inspector.store.connected.log import read_log
from inspector.store.connected.records import records_folder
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


@pytest.mark.parametrize(
    ("damage", "batches_left"),
    [
        (lambda data: b"", 0),
        (lambda data: b"\xff\x00" * 50, 0),
        (lambda data: b"[]", 0),
        (lambda data: data[:-12], 1),
        (lambda data: data.replace(b'"tokens": ', b'"tokens": "many", "stray": '), 1),
    ],
)
def test_a_damaged_record_is_set_aside_and_told_of_once(agent, damage, batches_left):
    work(agent)
    agent.ask("pin", text=RULE)
    agent.compact()
    [path] = records_folder().glob("*.json")
    path.write_bytes(damaged := damage(path.read_bytes()))
    work(agent)

    assert agent.compact()["rows"]

    [aside] = records_folder().glob("*.damaged-*")
    assert aside.read_bytes() == damaged
    assert [str(aside) in (agent.ask("check")["told"] or "") for _ in range(2)] == [True, False]
    assert read_log().count(aside.name) == note_in(agent).count(RULE) == 1
    assert len(json.loads(path.read_bytes())["batches"]) == batches_left + 1


def test_the_record_of_a_newer_release_is_left_alone(agent):
    agent.ask("check")
    [path] = records_folder().glob("*.json")
    path.write_text('{"version": 2}')

    with pytest.raises(api.InspectorError, match="a newer Session Inspector"):
        agent.ask("check")

    assert (list(records_folder().iterdir()), path.read_text()) == ([path], '{"version": 2}')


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

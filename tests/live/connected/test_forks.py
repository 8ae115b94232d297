"""Which session a fork takes its choices from."""

import json

import pytest

from inspector import api
from inspector.live.hook import answer
from inspector.store.identity import identity_by_id
from inspector.store.saved_choices import SavedChoices
from tests.live.connected.claude_stand_in import StandIn
from tests.live.connected.test_batches import RULE, SECRET, outcomes, redact, work


def notes_of(agent, session):
    saved = SavedChoices(identity_by_id(agent, session)).load()
    return [pin.note for pin in saved.pins] if saved else []


def called(agent):
    agent.ask("check")
    return notes_of("claude-code", agent.session)


@pytest.fixture
def source(tmp_path):
    source = StandIn(tmp_path, point=50_000)
    source.turn(f"Use the key {SECRET}.")
    source.ask("pin", text=RULE)
    return source


def test_a_fork_is_bound_by_its_sources_pins_and_redactions(source):
    work(source)
    api.pin(source.file, pins=[api.Keep(pattern="needle_1 ")])
    redact(source, SECRET)
    fork = source.fork()
    fork.compact()

    assert outcomes(fork) == ["pruned"]
    assert fork.context.count(RULE) == fork.context.count("only in module 1'") == 1
    assert SECRET not in fork.context


def test_a_redaction_of_what_came_after_the_fork_stops_none_of_its_batches(source):
    work(source)
    fork = source.fork()
    source.say("The password is swordfish-9000.")
    redact(source, "swordfish-9000")
    fork.compact()

    assert outcomes(fork) == ["pruned"]


def test_choices_pass_once_and_only_from_a_source_to_its_fork(source, tmp_path):
    first = source.fork()
    first.turn("One way.")
    first.ask("pin", text="Of the first fork.")
    stranger = StandIn(tmp_path)
    stranger.turn(f"Use the key {SECRET}.")

    assert called(first.fork()) == [RULE, "Of the first fork."]
    assert called(source.fork()) == called(source) == [RULE]
    assert called(stranger) == []
    api.pin(first.file, remove=[pin.id for pin in api.pin(first.file).pins])
    assert called(first) == []


@pytest.mark.parametrize(
    ("agent", "header"),
    [
        ("pi", {"type": "session", "parentSession": "/sessions/2026_source-id.jsonl"}),
        ("codex", {"type": "session_meta", "payload": {"forked_from_id": "source-id"}}),
    ],
)
def test_a_header_can_name_the_source(agent, header, tmp_path):
    for session in ("source-id", "other-id"):
        answer(agent, "pin", {"session": session, "text": f"Of {session}."})
    file = tmp_path / "fork.jsonl"
    file.write_text(f"{json.dumps(header)}\n")
    answer(agent, "check", {"session": "fork-id", "file": str(file)})

    assert notes_of(agent, "fork-id") == ["Of source-id."]

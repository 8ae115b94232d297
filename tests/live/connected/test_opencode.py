"""The stored plan of a connected opencode session, with a stand-in for the agent."""

import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from inspector import api
from inspector.engine import OpenSession, open_file, with_edit
from inspector.errors import InspectorError
from inspector.formats.agents.opencode.database import database_path
from inspector.live.agents.opencode import planner
from inspector.live.connections import connect, connection_of, disconnect
from inspector.model.part import Presence
from inspector.pruning.choices.anchors import Passage
from inspector.pruning.choices.edits import EditKind
from inspector.pruning.choices.pins import PinKind, pin_on_passage
from inspector.store.connected.plans import plan_path
from inspector.store.connected.records import record_of
from inspector.store.database_exports import export_path, run_export
from inspector.store.versioned import data_folder
from tests.agents.connected.support import source_text
from tests.live.connected.opencode_stand_in import StandIn
from tests.support import corpus_files

RULE = "Never touch the billing tables."
SECRET = "sk-live-4f9a8b7c6d5e4f3a2b1c"
TARGET = 50_000 * 0.9 / 2

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")


@pytest.fixture
def agent(tmp_path, monkeypatch):
    program = tmp_path / "bin/opencode"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec /bin/cat "{tmp_path}/$2.json"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent))
    return StandIn(tmp_path)


def fetched(agent):
    """The file that the window opens for the session."""
    (agent.folder / f"{agent.session}.json").write_text(json.dumps(agent.export))
    run_export(arguments := ("opencode", "export", agent.session), lambda *_: None)
    return export_path(arguments)


def in_window(agent, change):
    session = OpenSession.of_file(fetched(agent))
    session.settle()
    session.choose(change(session), "change")
    session.save()


def redact(agent):
    in_window(agent, lambda session: session.redacting(lambda _: [SECRET])(lambda *_: None))


def outcomes(agent):
    return [batch.outcome for batch in record_of("opencode", agent.session).batches]


def test_the_window_sees_what_the_model_is_sent_and_the_rest_as_history(agent):
    agent.work()
    assert agent.plan()["shown"].startswith("Pruned ")
    assert agent.size < TARGET * 1.1
    assert api.stats(fetched(agent)).tokens == pytest.approx(agent.size, rel=0.05)
    agent.turn("And more.", reads=1)

    weights = open_file(fetched(agent)).weights
    session = weights.session
    assert weights.total == pytest.approx(agent.size, rel=0.03)
    assert all(part.text in agent.context for part in session.live if part.kind != "tool_call")
    assert session.note.text in agent.context
    [cut] = [part for part in session.parts if part.text == source_text(2, 100)]
    assert (cut.presence, cut.text in agent.context) == (Presence.COMPACTED, False)
    assert cut.text in agent.ask("retrieve", query=cut.ref)["text"]
    replies = sum(message["info"]["role"] == "assistant" for message in agent.messages)
    usage = (*session.usage, *session.history_usage)
    assert sum(not each.estimated_at_scale for each in usage) == replies
    assert api.check(fetched(agent)).faults == []

    copy = agent.folder / "copy.json"
    api.prune(fetched(agent), budget="90%", output=copy)
    assert api.check(copy).faults == []
    assert "needle_2 =" not in copy.read_text()
    assert "session_inspector_plan" not in copy.read_text()


def test_later_batches_build_on_earlier_ones_and_keep_what_the_window_pins(agent):
    agent.work()
    agent.plan()
    agent.work(1)
    api.pin(fetched(agent), pins=[api.Keep(note=RULE), api.Keep(pattern="needle_33 ")])
    for _ in range(6):
        agent.work(5)
        agent.plan()

    assert outcomes(agent) == ["pruned"] * 7
    assert agent.size < TARGET * 1.1
    assert agent.context.count("<context-note>") == agent.context.count(RULE) == 1
    assert source_text(33, 100) in agent.context
    assert "needle_34 =" not in agent.context
    assert "only in module 2'" in agent.ask("retrieve", query="needle_2")["text"]
    assert api.check(fetched(agent)).faults == []


def test_a_pinned_passage_of_our_own_note_outlasts_batches_and_a_summary(agent):
    agent.work()
    agent.plan()
    passages = []

    def pin(session):
        note = session.session.note
        passages.append(Passage(note, 20, 120))
        return session.choices.but(pins=(pin_on_passage(passages[0], PinKind.CONSTRAINT),))

    in_window(agent, pin)
    for _ in range(2):
        agent.work(5)
        agent.plan()
    agent.compact()
    agent.say("Go on.")
    agent.plan()

    assert agent.plan()["told"] == ""
    assert record_of("opencode", agent.session).batches[-1].pins == 1
    assert passages[0].text in agent.context


def test_an_undo_past_a_batch_leaves_no_trace_of_it_and_brings_no_secret_back(agent):
    agent.turn(f"The key is {SECRET}.")
    redact(agent)
    agent.work(7)
    agent.plan()
    agent.undo("Look into part 8.")
    agent.say("Rather not.")
    agent.plan()

    assert outcomes(agent) == ["pruned"]
    assert all(source_text(number, 100) in agent.context for number in range(8))
    assert [text for text in (SECRET, "module_8") if text in agent.context] == []


def test_a_fork_is_weighed_whole_and_has_its_sources_pins_and_redactions(agent):
    agent.turn(f"The key is {SECRET}.")
    redact(agent)
    agent.ask("pin", text=RULE)
    agent.work(7)
    agent.plan()
    agent.work(1)
    fork = agent.fork()
    fork.say("Try another way.")
    database_path(os.environ).parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(database_path(os.environ))) as database, database:
        database.execute("CREATE TABLE session AS SELECT ? id, 1 time_created", [agent.session])
        last = agent.messages[-1]["info"]
        row = (agent.session, last["time"]["created"], json.dumps(last))
        database.execute("CREATE TABLE message AS SELECT ? session_id, ? time_created, ? data", row)
    whole, earlier = fork.size, agent.context
    fork.ask("plan", export=fork.export)

    [batch] = record_of("opencode", fork.session).batches
    assert batch.tokens_before == pytest.approx(whole, rel=0.05)
    assert fork.size < TARGET * 1.1
    assert (RULE in fork.context, SECRET in fork.context) == (True, False)
    assert agent.context == earlier


@pytest.mark.parametrize("tail", [0, 3])
def test_each_summary_gets_the_pins_once_and_its_writer_no_redacted_value(agent, tail):
    agent.turn(f"The key is {SECRET}.")
    api.pin(fetched(agent), pins=[api.Keep(note=RULE), api.Keep(pattern="needle_1 ")])
    agent.work(7)
    agent.plan()
    agent.compact(f"The key was {SECRET}.", tail)
    agent.say("Go on.")
    agent.plan()
    agent.turn(f"Use {SECRET}.")
    agent.call("bash", {"command": "env"}, f"KEY={SECRET}")
    redact(agent)
    given, prompt = agent.compact("The second summary.", tail)
    agent.say("Go on again.")
    agent.plan()

    assert ("Use " in given, "The key was " in prompt) == (True, True)
    assert SECRET not in given + prompt + agent.context
    assert ("KEY=" in agent.context) == bool(tail)
    assert agent.context.startswith("The second summary.\n")
    assert agent.context.count("<context-note>") == 1
    assert agent.context.count(RULE) == agent.context.count(source_text(1, 100).strip()) == 1
    assert open_file(fetched(agent)).weights.session.note.text in agent.context

    agent.work(9)
    agent.plan()
    assert outcomes(agent) == ["pruned", "summarised", "summarised", "pruned"]
    assert agent.context.count(RULE) == agent.context.count(source_text(1, 100).strip()) == 1
    assert api.check(fetched(agent)).faults == []


def test_what_the_user_drops_in_the_window_goes_with_the_next_batch(agent):
    agent.work()
    agent.plan()

    def drop(session):
        parts = [part for part in session.session.live if part.text == "Look into part 12."]
        return with_edit(session.cascade, session.choices, parts, EditKind.DROP).choices

    in_window(agent, drop)
    agent.work(5)
    agent.plan()

    assert "Look into part 12." not in agent.context
    assert "Look into part 16." in agent.context


def test_output_that_opencode_clears_stays_cleared_unless_it_is_pinned(agent):
    agent.work(2)
    api.pin(fetched(agent), pins=[api.Keep(pattern="needle_1 ")])
    for message in agent.messages[1:5]:
        message["parts"][1]["state"]["time"]["compacted"] = 1
    agent.say("Go on.")
    agent.plan()

    whole = [source_text(number, 100) in agent.context for number in range(5)]
    assert whole == [False, True, False, False, True]

    agent.compact()
    agent.say(f"The key is {SECRET}.")
    redact(agent)
    agent.plan()
    assert agent.context.count(source_text(1, 100).strip()) == 1
    assert "only in module 2'" in agent.ask("retrieve", query="needle_2")["text"]


def test_a_request_that_would_overflow_the_stated_window_is_due(agent):
    model = {"provider": "anthropic", "model": "claude-sonnet-4-5", "window": 200_000}

    assert agent.ask("check", point=None, tokens=230_000, **model)["is_due"]


def test_a_plan_that_cannot_be_stored_is_recorded_as_no_batch(agent, monkeypatch):
    def refuse(*_):
        raise InspectorError("The disk is full.")

    monkeypatch.setattr(planner, "store_plan", refuse)
    agent.work()

    assert "The disk is full." in agent.plan()["told"]
    assert outcomes(agent) == ["failed"]


@pytest.mark.parametrize("damage", ["", "[]", '{"version": 1, "sha256": "", "plan": "{}"}'])
def test_a_damaged_plan_is_not_shown_and_is_made_again(agent, damage):
    agent.work()
    agent.plan()
    plan_path("opencode", agent.session).write_text(damage)

    assert open_file(fetched(agent)).weights.session.note is None
    assert "damaged" in agent.ask("plan", export=agent.export)["told"]
    assert agent.size < TARGET * 1.1


def test_another_sessions_plan_is_passed_over(agent):
    agent.ask("pin", text=RULE)
    agent.work()
    agent.plan()
    other = StandIn(agent.folder)
    other.work(1)
    plan_path("opencode", agent.session).rename(plan_path("opencode", other.session))

    assert RULE not in fetched(other).read_text()


def test_connecting_can_be_repeated_and_undone_and_leaves_other_files_alone(agent):
    settings = Path(os.environ["XDG_CONFIG_HOME"], "opencode")
    own = settings / "plugins/own.js"
    own.parent.mkdir(parents=True)
    own.write_text("export const Own = () => ({});")

    states = [connection_of("opencode"), connect("opencode"), connect("opencode")]
    assert len(list(own.parent.iterdir())) == 2
    agent.work()
    agent.plan()
    states += [disconnect("opencode"), disconnect("opencode")]

    assert [state.connected for state in states] == [False, True, True, False, False]
    assert not any(state.problem for state in states)
    assert [path for path in settings.rglob("*") if path.is_file()] == [own]
    assert not [*data_folder().glob("plans/*"), *data_folder().glob("plugins/*")]
    assert open_file(fetched(agent)).weights.session.note is None


@pytest.mark.parametrize("path", corpus_files("opencode"))
def test_a_batch_on_a_real_export_keeps_every_prompt_and_adds_no_fault(agent, path):
    weights, export = open_file(path).weights, json.loads(path.read_bytes())
    # Some files have one word in place of many ids, which the agent's database would refuse.
    for number, fields in enumerate(
        f for m in export["messages"] for f in (m["info"], *m["parts"])
    ):
        if fields["id"] == "REDACTED":
            fields["id"] = f"{'msg' if 'role' in fields else 'prt'}_{number}"
    agent.info, agent.messages = export["info"], export["messages"]
    agent.session, agent.point = export["info"]["id"], weights.total

    result = agent.ask("plan", export=export)

    assert result["told"] == ""
    after = open_file(fetched(agent)).weights
    prompts = {part.text for part in weights.session.live if part.kind == "user"}
    assert prompts <= {part.text for part in after.session.live}
    assert {p.digest for p in weights.session.parts} <= {p.digest for p in after.session.parts}
    assert len(api.check(fetched(agent)).faults) <= len(api.check(path).faults)
    assert outcomes(agent)[-1] == ("pruned" if after.total < weights.total * 0.9 else "passed")

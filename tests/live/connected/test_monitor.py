"""Past batches among a session's messages, and the preview of the next."""

import json

from inspector.engine import OpenSession, open_file
from inspector.formats.registry import AGENTS
from inspector.live.monitor import past_batches
from inspector.live.monitor.next_batch import NextBatch
from inspector.live.policy import Policy
from inspector.store.connected.plans import stored_plan
from inspector.store.connected.records import record_of
from tests.live.connected import opencode_stand_in
from tests.live.connected.claude_stand_in import StandIn
from tests.live.connected.test_codex import Rollout
from tests.live.connected.test_pi import Log


def prompts_after(file, agent, session_id):
    session = open_file(file).weights.session
    placed = past_batches(session, record_of(agent, session_id).batches)
    later = ([p for p in session.users_words if p.index >= past.before] for past in placed)
    return [(parts[0].text, past.is_in_history) for parts, past in zip(later, placed, strict=True)]


def test_a_batch_of_edits_keeps_its_place_when_later_ones_cut_around_it(tmp_path):
    log = Log(tmp_path)
    for number in range(3):
        log.say("user", f"Task {number}")
        log.read(24)
        log.ask("prune")
    log.say("user", "Task 3")

    assert prompts_after(log.file, "pi", "s1") == [(f"Task {n}", False) for n in (1, 2, 3)]


def test_batches_in_mid_turn_keep_their_places_until_a_summary_takes_them(tmp_path):
    agent = StandIn(tmp_path, point=50_000)
    for number in range(3):
        agent.say(f"Task {number}")
        agent.read_files(24)
        agent.compact()
    agent.say("Task 3")
    placed = prompts_after(agent.file, "claude-code", agent.session)
    agent.reply({"type": "text", "text": "Done."})
    agent.compact(problem="It was too slow.")
    agent.say("Task 4")

    assert placed == [(f"Task {n}", False) for n in (1, 2, 3)]
    after_summary = prompts_after(agent.file, "claude-code", agent.session)
    assert [is_in_history for _, is_in_history in after_summary] == [True, True, True, False]


def test_batches_of_a_stored_plan_keep_their_places(tmp_path):
    agent, file = opencode_stand_in.StandIn(tmp_path), tmp_path / "fetched.json"
    for number in range(2):
        agent.work()
        agent.plan()
        agent.turn(f"Task {number}")
    plan = stored_plan("opencode", agent.session)
    file.write_bytes(AGENTS["opencode"].with_plan(json.dumps(agent.export).encode(), plan))
    session = open_file(file).weights.session
    newest = past_batches(session, record_of("opencode", agent.session).batches)[-1]

    assert prompts_after(file, "opencode", agent.session) == [("Task 0", False), ("Task 1", False)]
    assert session.compactions == (newest.compaction,)


def test_a_batch_that_runs_after_the_summary_stands_at_that_summary(tmp_path):
    rollout = Rollout(tmp_path)
    for number in range(2):
        rollout.call(f"Output {number}")
        rollout.compact()
        rollout.start()
    session = open_file(rollout.file).weights.session
    placed = past_batches(session, record_of("codex", rollout.session).batches)

    assert tuple(past.compaction for past in placed) == session.compactions
    assert [past.is_in_history for past in placed] == [True, False]


def test_the_preview_is_what_pi_gets(tmp_path):
    log = Log(tmp_path)
    log.say("user", "Tidy the modules.")
    log.read(24)
    session = OpenSession.of_file(log.file)
    session.batch_preview = NextBatch("pi", Policy(log.point))
    session.take(session.derivation()(lambda *_: None))
    plan = session.plan
    texts = filter(
        None, (*map(plan.text_of, plan.session.live), *(added.text for added in plan.insertions))
    )

    log.ask("prune")

    assert sorted(texts) == sorted(part.text for part in log.live if part.text)

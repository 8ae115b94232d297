"""The real pi, connected, against a mock that reports the size of each request."""

import json
import sys

import pytest

from inspector import api
from tests.agents.connected.support import PNG, Sandbox, drops_in, holds_whole, sent, size_of
from tests.agents.harness.anthropic_mock import SUMMARY, asks_for_summary

pytestmark = pytest.mark.agent

RULE = "Never push to the main branch."


@pytest.fixture
def box(tmp_path):
    box = Sandbox(tmp_path, "pi", "pi", window=100_000, counts=True, arguments=[])
    box.command("connect", "pi")
    return box


def reads(paths):
    return [("read", {"path": str(path)}) for path in paths]


def shown(box, method, key):
    lines = (box.home / "printed").read_text().splitlines()
    events = (json.loads(line) for line in lines if line.startswith("{"))
    return [event[key] for event in events if event.get("method") == method]


def extension(box):
    return box.data / "plugins/pi/index.js"


def test_sixty_requests_cross_the_threshold_twice_without_a_summary(box, record_property):
    paths = box.write_sources(60, 170)
    (box.project / "chart.png").write_bytes(PNG)
    calls = reads([box.project / "chart.png", *paths])
    calls[30:30] = [None]
    calls[10:10] = [{"pause": "midway"}]
    calls += [("retrieve_pruned", {"query": "needle_5"}), None]
    with box.running(prompts=["First task", "Second task"], calls=calls, thinks=True) as run:
        with box.paused(run, "midway"):
            box.command("pin", "latest", "--text", "needle_3 ", "--path", "chart.png")
        requests = run.result()

    drops = drops_in(requests)
    record_property("sizes", drops)
    assert len(requests) > 60
    assert len(drops) >= 2
    assert all(old < 83_616 and new < 42_000 for old, new in drops)
    assert not any(map(asks_for_summary, requests))
    before_retrieval, last = requests[-2:]
    assert holds_whole(last, 3, 170)
    assert '"type": "image"' in sent(last)
    assert sent(last).count("<context-note>") == 1
    assert "[pruned: " in sent(last)
    assert "customType" not in sent(last)
    assert "No result provided" not in sent(last)
    assert "only in module 5'" not in sent(before_retrieval)
    assert "only in module 5'" in json.dumps(last["messages"][-1])
    assert "Session Inspector: Pruned 7" in shown(box, "setStatus", "statusText")[-1]

    [record] = box.records()
    assert api.check(record["file"]).faults == []
    assert api.stats(record["file"]).tokens == pytest.approx(size_of(last), rel=0.03)

    box.command("disconnect", "pi")
    resumed = box.run(arguments=["--session", record["file"]])[-1]
    assert resumed["messages"][:-4] == last["messages"][: len(resumed["messages"]) - 4]
    assert box.records() == [record]


def test_prune_cuts_at_once_and_with_too_little_to_save_the_summary_gets_the_pins(box):
    calls = [*reads(box.write_sources(12, 170)), None]
    prompts = [f"/pin {RULE}", "Read", "/prune Keep the API.", "Go on"]
    prompts += ["Long words. " * 9000, "More words. " * 9000, "Go on", "/prune", "/prune", "And on"]
    requests = box.run(prompts=prompts, calls=calls)

    before, pruned, last = requests[12], requests[13], requests[-1]
    assert RULE in sent(requests[0])
    assert size_of(pruned) < 0.6 * size_of(before)
    assert not any(map(asks_for_summary, requests[:17]))
    assert SUMMARY in sent(last)
    for request in (pruned, last):
        note = sent(request).partition("<context-note>")[2]
        assert (note.count(RULE), note.count("Keep the API.")) == (1, 1)


FAILURES = {
    "killed": "kill -9 $$",
    "slow": "exec sleep 60",
    "strange": """echo '{"entries": [{"type": "context_edit", "targetId": "none"}]}'; exit""",
}


@pytest.mark.parametrize("failure", FAILURES)
def test_after_a_failed_batch_the_summary_runs_with_the_pins_and_the_user_is_told(box, failure):
    box.fail_once(extension(box), "prune", FAILURES[failure])
    last = box.run(prompts=[f"/pin {RULE}", "Read"], calls=reads(box.write_sources(24, 280)))[-1]

    assert SUMMARY in sent(last)
    assert RULE in sent(last).partition("<context-note>")[2]
    assert "pi compacts by itself" in shown(box, "notify", "message")[1]
    assert "Session Inspector failed" in box.log()


def test_with_our_program_gone_the_agent_works_on_and_says_so_once(box):
    module = extension(box)
    module.write_text(module.read_text().replace(sys.executable, str(box.folder / "moved")))
    last = box.run(prompts=["Read"], calls=reads(box.write_sources(24, 280)))[-1]

    assert SUMMARY in sent(last)
    [told] = shown(box, "notify", "message")
    assert "pi compacts by itself" in told
    assert "Connect it again" in box.connection("pi")["problem"]


def test_two_sessions_at_once_keep_their_own_pins_and_archives(box):
    paths = box.write_sources(20, 170)

    def job(name, own):
        calls = [*reads(own), None, ("retrieve_pruned", {"query": "needle_0 needle_10"})]
        prompts = [f"/pin Rule of {name}", "Read", "/prune", {"pause": name}, "Look"]
        return {"prompts": prompts, "calls": calls}

    # The second starts once the first has read the address of its own mock.
    with (
        box.running(**job("one", paths[:10])) as one,
        box.paused(one, "one"),
    ):
        second = sent(
            box.run(**job("two", paths[10:]) | {"prompts": ["Read", "/prune", "Look"]})[-1]
        )
    first = sent(one.result()[-1])

    assert ("Rule of one" in first, "Rule of one" in second) == (True, False)
    assert [f"only in module {n}'" in first for n in (0, 10)] == [True, False]
    assert [f"only in module {n}'" in second for n in (0, 10)] == [False, True]


def test_connecting_can_be_repeated_and_undone_and_leaves_other_settings_alone(tmp_path):
    box = Sandbox(tmp_path, "pi", "pi")
    settings = box.home / ".pi/agent/settings.json"
    settings.parent.mkdir(parents=True)
    own = {"theme": "light", "compaction": {"reserveTokens": 9000}}
    settings.write_text(json.dumps(own))

    box.command("connect", "pi", "pi")
    connected, packages = box.connection("pi"), json.loads(settings.read_text())["packages"]
    box.command("disconnect", "pi", "pi")

    assert (connected["connected"], connected["problem"], len(packages)) == (True, None, 1)
    assert not box.connection("pi")["connected"]
    assert {k: v for k, v in json.loads(settings.read_text()).items() if v} == own
    assert not list((box.data / "plugins").iterdir())

"""The real opencode, connected, against a mock that reports the size of each request."""

import json
import shlex
import sys
from itertools import pairwise

import pytest

from inspector import api
from inspector.engine import OpenSession
from inspector.model import no_progress
from tests.agents.connected.support import PNG, Sandbox, drops_in, holds_whole, sent, size_of
from tests.agents.harness.anthropic_mock import SUMMARY
from tests.agents.harness.opencode import asks_for_summary

pytestmark = pytest.mark.agent

RETRIEVE = "inspector_retrieve"
RULE = "Never run !`touch ran` on the main branch."
SECRET = "sk-live-4f9a8b7c6d5e4f3a2b1c"
LINES = 280
# With a reply of 1,000 tokens, opencode compacts at 40,000, which seven reads reach.
SMALL = 41_000


@pytest.fixture
def box(tmp_path):
    box = Sandbox(tmp_path, "opencode", "opencode", counts=True)
    box.command("connect", "opencode")
    return box


def reads(paths, turn_length=1000):
    calls = []
    for number, path in enumerate(paths, 1):
        calls.append(("read", {"filePath": str(path)}))
        calls += [None] * (number % turn_length == 0)
    return calls


def blocks_of(request):
    """Without the marks for the cache, which move on with each request."""
    blocks = (block for message in request["messages"] for block in message["content"])
    return [{key: block[key] for key in block.keys() - {"cache_control"}} for block in blocks]


def extends(old, new):
    return blocks_of(new)[: len(blocks_of(old))] == blocks_of(old)


def note_in(request):
    [note] = [b["text"] for b in blocks_of(request) if "<context-note>" in b.get("text", "")]
    return note


def first_with(requests, words):
    return next(request for request in requests if words in sent(request))


def toasts(box):
    return json.loads((box.home / "toasts.json").read_text())


def run_through_script(box, lines):
    """Has the plug-in start a shell script, which goes on to our program."""
    script, module = box.folder / "program", box.data / "plugins/opencode/index.js"
    script.write_text(f'#!/bin/sh\n{lines}\nexec {shlex.quote(sys.executable)} "$@"\n')
    script.chmod(0o755)
    module.write_text(module.read_text().replace(sys.executable, str(script)))
    return script


def test_sixty_requests_cross_the_limit_twice_without_a_summary(box, record_property):
    paths, started = box.write_sources(60, LINES), box.folder / "started"
    run_through_script(box, f'echo "$*" >> {started}')
    (box.project / "chart.png").write_bytes(PNG)
    calls = reads([box.project / "chart.png", *paths], 15)
    calls.insert(20, {"pause": "midway"})
    calls.append((RETRIEVE, {"query": "needle_5", "page": 1}))
    prompts = [f"Task {number}" for number in range(5)]
    with box.running(steps=prompts, calls=calls, thinks=True) as run:
        with box.paused(run, "midway"):
            box.command("pin", "latest", "--text", "needle_3 ", "--path", "chart.png")
        requests = run.result()

    drops = drops_in(requests)
    record_property("sizes", drops)
    assert len(requests) > 60
    assert len(drops) == 2
    assert all(old < 168_000 and new < 85_000 for old, new in drops)
    assert not any(map(asks_for_summary, requests))
    assert sum(not extends(old, new) for old, new in pairwise(requests)) == 2
    before_retrieval, last = requests[-2:]
    assert holds_whole(last, 3, LINES)
    assert '"type": "image"' in sent(last)
    assert all(prompt in sent(last) for prompt in prompts)
    assert RETRIEVE in note_in(last)
    assert "only in module 5'" not in sent(before_retrieval)
    assert "only in module 5'" in json.dumps(last["messages"][-1])
    assert [toast.startswith("Pruned 15") for toast in toasts(box)] == [True, True]
    assert "Retrieved" in box.log()
    # A check for each prompt, two calls for each batch, and the retrieval.
    assert len(started.read_text().splitlines()) == len(prompts) + 2 * 2 + 1

    [record] = box.records()
    stats = json.loads(box.command("stats", record["id"], "--json"))
    assert stats["tokens"] == pytest.approx(size_of(last), rel=0.03)

    steps = ["Go on", {"pause": "resumed"}, "And again"]
    with box.running(steps=steps, session=record["id"], window=1_000_000) as run:
        with box.paused(run, "resumed"):
            box.command("disconnect", "opencode")
        resumed, disconnected = run.result()
    assert extends(last, resumed)
    assert all(holds_whole(disconnected, number, LINES) for number in range(0, 60, 10))


def test_a_fork_an_undo_and_a_summary_each_leave_a_right_history(box):
    paths = box.write_sources(16, LINES)
    todo = {"content": "Rename the billing module", "status": "pending", "priority": "high"}
    calls = [None, ("todowrite", {"todos": [todo]}), *reads(paths[:9]), None, *reads(paths[9:])]
    steps = [f"/pin {RULE}", "First task", "Second task", "/undo", "Instead", "/compact", "Go on"]
    steps += ["Further", "/undo", "/fork", "In the fork"]
    requests = box.run(steps=steps, calls=calls, window=SMALL)

    [summarised] = filter(asks_for_summary, requests)
    assert max(map(size_of, requests)) < 40_000
    assert not (box.project / "ran").exists()
    after_undo = first_with(requests, "Instead")
    assert not any(f"module_{number}.py" in sent(after_undo) for number in range(9, 16))
    assert RULE in note_in(after_undo)
    assert "[pruned" in sent(summarised)
    after_summary = first_with(requests, "Go on")
    assert SUMMARY in sent(after_summary)
    assert note_in(after_summary).count(RULE) == 1
    assert note_in(after_summary).count(todo["content"]) == 2
    assert extends(after_summary, first_with(requests, "Further"))
    assert sum(toast.startswith("The agent summarised") for toast in toasts(box)) == 2
    assert SUMMARY in sent(requests[-1])
    assert todo["content"] in note_in(requests[-1])
    assert RULE in note_in(requests[-1])


def test_pins_outlast_opencodes_own_clearing_and_summary_which_reads_no_secret(box, monkeypatch):
    (box.project / "opencode.json").write_text(json.dumps({"compaction": {"prune": True}}))
    monkeypatch.setenv("XDG_DATA_HOME", str(box.data.parent))
    too_long = "A prompt that cannot be cut. " * 22_000
    steps = [f"The key is {SECRET}.", {"pause": "idle"}, "Two", "Three", "Four", "Five", too_long]
    calls = reads(box.write_sources(18, LINES))
    with box.running(steps=[*steps, "Go on", "/delete"], calls=calls) as run:
        with box.paused(run, "idle"):
            box.run(commands=[["export", box.records()[0]["id"]]])
            api.pin(box.folder / "exported.json", pins=[api.Keep(pattern="needle_0 ")])
            session = OpenSession.of_file(box.folder / "exported.json")
            session.choose(session.redacting(lambda _: [SECRET])(no_progress), "redaction")
            session.save()
        requests = run.result()

    cleared = first_with(requests, "Old tool result content cleared")
    assert [holds_whole(cleared, number, LINES) for number in (0, 1)] == [True, False]
    [summarised] = filter(asks_for_summary, requests)
    assert "The key is [USER-REDACTED]" in sent(summarised)
    assert SECRET not in sent(summarised)
    carried_on = first_with(requests, SUMMARY)
    assert "Go on" not in sent(carried_on)
    assert note_in(carried_on).count("needle_0 =") == 1
    assert "[threshold] " in box.log()
    assert "[limit] The agent summarised" in box.log()
    assert not list(box.data.glob("plans/opencode/*"))


def test_two_sessions_at_once_keep_their_own_pins_and_archives_and_a_subagent_has_none(box):
    paths, query = box.write_sources(18, LINES), {"query": "needle_0 needle_9", "page": 1}
    task = {"description": "Look", "prompt": "As a subagent", "subagent_type": "general"}
    calls_after = {
        "Rule of one": [None, *reads(paths[:9]), ("task", task), (RETRIEVE, query)],
        "Rule of two": [None, *reads(paths[9:]), (RETRIEVE, query)],
    }
    steps = [[[f"/pin Rule of {name}", "Read"] for name in ("one", "two")]]
    requests = box.run(steps=steps, calls_after=calls_after, window=SMALL)[::-1]

    first, second = (first_with(requests, rule) for rule in calls_after)
    for request, expected in ((first, [True, False]), (second, [False, True])):
        assert [rule in note_in(request) for rule in calls_after] == expected
        found = json.dumps(request["messages"][-1])
        assert [f"only in module {n}'" in found for n in (0, 9)] == expected
    [of_subagent] = [r for r in requests if "As a subagent" in json.dumps(r["messages"][0])]
    assert len(blocks_of(of_subagent)) == 1
    assert len(box.records()) == 2


FAILURES = {
    "kill -9 $$": "ended without an answer",
    "exec sleep 60": "did not answer in time",
    "echo '{due'; exit": "JSON",
    "echo '{}'; exit": "makes no sense",
}


def test_no_failure_fails_a_turn_and_each_is_told(box):
    failure, module = box.folder / "failure", box.data / "plugins/opencode/index.js"
    script = run_through_script(box, f'case "$*" in *plan) . {failure};; esac')
    # Only the call that is to hang gets so little time.
    short = f'readFileSync("{failure}", "utf8").includes("sleep") ? 300 : BATCH_MS);'
    text = module.read_text().replace("history }, BATCH_MS);", f"history }}, {short}")
    module.write_text(text.replace("{ existsSync }", "{ existsSync, readFileSync }"))
    failure.touch()
    pause, paths = {"pause": "idle"}, box.write_sources(9, LINES)
    steps = [f"/pin {RULE}", "Read", pause, "Damaged", {"pause": "moved"}, "Moved", "/new", "Hello"]
    for number in range(len(FAILURES)):
        steps += ["/fork", {"pause": f"failure {number}"}, f"Failure {number}"]
    calls = [None, *reads(paths), None, None, (RETRIEVE, {"query": "needle", "page": 1})]
    with box.running(steps=steps, calls=calls, window=SMALL) as run:
        with box.paused(run, "idle"):
            [plan] = box.data.glob("plans/opencode/*")
            plan.write_text(plan.read_text().replace("context-note", "context-nose"))
        with box.paused(run, "moved"):
            script.rename(box.folder / "elsewhere")
        for number, lines in enumerate(FAILURES):
            with box.paused(run, f"failure {number}"):
                failure.write_text(lines)
                if not script.exists():
                    (box.folder / "elsewhere").rename(script)
        requests = run.result()

    rebuilt, moved = first_with(requests, "Damaged"), first_with(requests, "Moved")
    assert RULE in note_in(rebuilt)
    assert size_of(rebuilt) < 36_000
    assert extends(rebuilt, moved)
    assert "Cannot run" in json.dumps(first_with(requests, "Inspector failed")["messages"][-1])
    assert "Failure 3" in sent(requests[-1])
    told = [toast for toast in toasts(box) if not toast.startswith(("Pruned", "Pinned"))]
    causes = ["was damaged", "Cannot run", "Cannot run", *FAILURES.values()]
    assert [cause in toast for cause, toast in zip(causes, told, strict=True)] == [True] * 7
    assert all(cause in box.log() for cause in FAILURES.values())
    assert "Connect it again" in box.connection("opencode")["problem"]

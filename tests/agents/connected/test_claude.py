"""The real Claude Code, connected, against a mock that reports the size of each request."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from inspector import api
from tests.agents.connected.support import PNG, Sandbox, drops_in, holds_whole, sent, size_of
from tests.agents.harness.anthropic_mock import SUMMARY, asks_for_summary
from tests.gui.real_window.desktop import x_server

pytestmark = pytest.mark.agent

RETRIEVE = "mcp__session-inspector__retrieve"
RULE = "Never push to the main branch."


@pytest.fixture
def box(tmp_path):
    box = Sandbox(tmp_path, "claude", "claude", model="claude-opus-4-6", counts=True)
    box.command("connect", "claude-code")
    return box


def reads(paths, turn_length=1000):
    calls = []
    for number, path in enumerate(paths, 1):
        calls.append(("Read", {"file_path": str(path)}))
        calls += [None] * (number % turn_length == 0)
    return calls


def shown(box, subtype):
    events = map(json.loads, (box.home / "printed").read_text().splitlines())
    return [event["text"] for event in events if event.get("subtype") == subtype]


def plugin_file(box, name):
    return box.data / "plugins/claude-code/hooks" / name


def test_sixty_requests_cross_the_limit_twice_without_a_summary(box, record_property):
    paths = box.write_sources(60, 280)
    (box.project / "chart.png").write_bytes(PNG)
    hook = {"type": "command", "command": "echo The build is green."}
    (box.project / ".claude").mkdir()
    (box.project / ".claude/settings.json").write_text(
        json.dumps({"hooks": {"SessionStart": [{"matcher": "startup", "hooks": [hook]}]}})
    )
    calls = reads([box.project / "chart.png", *paths], 15)
    calls.insert(20, {"pause": "midway"})
    calls.append((RETRIEVE, {"query": "needle_5"}))
    prompts = [f"Task {number}" for number in range(5)]
    with ExitStack() as stack:
        display = stack.enter_context(x_server())
        run = stack.enter_context(box.running(prompts=prompts, calls=calls, thinks=True))
        with box.paused(run, "midway"):
            box.command("pin", "latest", "--path", "chart.png")
            window = stack.enter_context(box.window(display, "needle_3 "))
            midway = window.settled(lambda state: state["cut"])
            [(index, point)] = midway["blocks"]
            window.drag(midway["tray"], point)
            window.until(lambda state: index in state["pinned"] and not state["cut"])
        requests = run.result()
        at_end = window.until(
            lambda state: len(state["batches"]) == 2 and "pruned" in state["chip"]
        )

    assert (midway["preset"], midway["chip"]) == ("Next batch", "● Connected")
    assert (at_end["batches"], at_end["compactions"]) == (["pruned", "pruned"], 0)
    assert at_end["batches_at"][-1] == pytest.approx(drops_in(requests)[-1][1], rel=0.1)
    assert at_end["blocks"][0][0] in at_end["pinned"]

    drops = drops_in(requests)
    record_property("sizes", drops)
    assert len(requests) > 60
    assert len(drops) == 2
    assert all(old < 172_000 and new < 85_000 for old, new in drops)
    assert not any(map(asks_for_summary, requests))
    before_retrieval, last = requests[-2:]
    assert holds_whole(last, 3, 280)
    assert '"type": "image"' in sent(last)
    assert all(prompt in sent(last) for prompt in prompts)
    assert sent(last).count("<context-note>") == sent(last).count("The build is green.") == 1
    assert "only in module 5'" not in sent(before_retrieval)
    assert "only in module 5'" in json.dumps(last["messages"][-1])
    assert shown(box, "ui_status")[-1].startswith("Pruned 16")
    assert box.log().count("[limit] Pruned") == 2
    assert "Retrieved" in box.log()

    [record] = box.records()
    assert api.check(record["file"]).faults == []
    assert api.stats(record["file"]).tokens == pytest.approx(size_of(last), rel=0.03)

    box.command("disconnect", "claude-code")
    resumed = box.run(session=record["id"])[-1]
    assert [block for m in resumed["messages"] for block in results_in(m)] == [
        block for message in last["messages"] for block in results_in(message)
    ]
    assert box.records() == [record]


def results_in(message):
    blocks = message["content"] if isinstance(message["content"], list) else []
    return [(b["tool_use_id"], b["content"]) for b in blocks if b["type"] == "tool_result"]


def test_in_a_terminal_the_threshold_prunes_between_turns_and_compact_keeps_its_words(box):
    settings = {"version": 1, "projects": {str(box.project): {"threshold": 0.4}}}
    (box.data / "policy.json").write_text(json.dumps(settings))
    calls = [*reads(box.write_sources(16, 280), 10), None, None]
    log = box.data / "connected.log"
    typed = [{"see": "Connected."}, f"/pin {RULE}", {"see": "Pinned."}]
    typed += ["First task", {"see": "and kept 1 pin."}, "Second task", {"calls": 1}]
    typed += ["/compact Keep the API.", {"see": "[asked]", "in": log}, "Third task", {"calls": 0}]
    requests = [request for request in box.run(typed=typed, calls=calls) if request.get("tools")]

    assert not any(map(asks_for_summary, requests))
    assert size_of(requests[10]) > 167_000 * 0.4
    assert size_of(requests[11]) < 42_000
    assert [f"[{c}] Pruned" in box.log() for c in ("threshold", "asked")] == [True, True]
    note = sent(requests[-1]).partition("<context-note>")[2].partition("</context-note>")[0]
    assert (note.count(RULE), note.count("Keep the API.")) == (1, 1)


def test_with_too_little_to_save_the_summary_runs_and_the_pins_follow_it_once(box):
    requests = box.run(prompts=["Hello", f"/pin {RULE}", "Again", "/compact", "Go on"])

    assert [RULE in sent(request) for request in requests[:2]] == [False, True]
    assert any(map(asks_for_summary, requests))
    assert SUMMARY in sent(requests[-1])
    assert sent(requests[-1]).count("<context-note>") == 1
    assert RULE in sent(requests[-1]).partition("<context-note>")[2]
    assert "would save too little" in shown(box, "ui_status")[-1]


def test_a_providers_refusal_of_the_size_brings_a_batch_and_the_turn_goes_on(box):
    refusal = {
        "refusal": "prompt is too long: 61000 tokens > 60000 maximum",
        "refuses_past": 60_000,
    }
    requests = box.run(calls=reads(box.write_sources(9, 280)), **refusal)

    [(refused, accepted)] = drops_in(requests)
    assert refused > 60_000 > accepted
    assert holds_whole(requests[-1], 8, 280)
    assert not any(map(asks_for_summary, requests))


def test_a_version_without_modules_gets_its_pins_back_after_the_summary(box):
    hooks = plugin_file(box, "hooks.json")
    hooks.write_text(json.dumps({"hooks": json.loads(hooks.read_text())["hooks"]}))
    calls = [*reads(box.write_sources(2, 20)), None]
    prompts = ["Read", {"pause": "idle"}, "/compact", "Go on", "/compact", "And on"]
    with box.running(prompts=prompts, calls=calls) as run:
        with box.paused(run, "idle"):
            box.command("pin", "latest", "--note", RULE, "--text", "needle_0 ")
        last = run.result()[-1]

    assert SUMMARY in sent(last)
    assert sent(last).count(RULE) == sent(last).count("only in module 0'") == 1
    assert holds_whole(last, 0, 20)


FAILURES = {
    "killed": "kill -9 $$",
    "slow": "exec sleep 30",
    "garbled": "echo '{ro'; exit",
    "empty": """echo '{"rows": []}'; exit""",
    "strange": """echo '{"rows": [{"handle": "of no message"}]}'; exit""",
}


@pytest.mark.parametrize("failure", FAILURES)
def test_after_a_failed_batch_the_summary_runs_with_the_pins_and_the_user_is_told(box, failure):
    box.fail_once(plugin_file(box, "register.js"), "compact", FAILURES[failure])
    calls = [*reads(box.write_sources(8, 280)), None]
    last = box.run(prompts=[f"/pin {RULE}", "Read", "/compact", "Go on"], calls=calls)[-1]

    assert SUMMARY in sent(last)
    assert RULE in sent(last).partition("<context-note>")[2]
    [told] = shown(box, "ui_log")
    assert "Session Inspector failed" in told
    assert "Session Inspector failed" in box.log()


def test_with_our_program_gone_the_agent_works_on_and_says_so(box):
    module = plugin_file(box, "register.js")
    module.write_text(module.read_text().replace(sys.executable, str(box.folder / "moved")))
    calls = [*reads(box.write_sources(2, 20)), (RETRIEVE, {"query": "needle"}), None]
    requests = box.run(prompts=["Read", "/compact", "Go on"], calls=calls)

    assert "Session Inspector failed" in sent(requests[3])
    assert SUMMARY in sent(requests[-1])
    assert all("compacts by itself" in told for told in shown(box, "ui_log"))
    assert len(shown(box, "ui_log")) == 2
    assert "Connect it again" in box.connection("claude-code")["problem"]
    box.command("connect", "claude-code")
    assert box.connection("claude-code")["problem"] is None


def test_two_sessions_at_once_keep_their_own_pins_and_archives(box):
    paths = box.write_sources(20, 280)

    def session(name, own, query):
        calls = [*reads(own), None, {"pause": name}, (RETRIEVE, {"query": query})]
        return box.run(prompts=[f"/pin Rule of {name}", "Read", "/compact", "Look"], calls=calls)

    with ThreadPoolExecutor() as pool:
        one = pool.submit(session, "one", paths[:10], "needle_0 needle_10")
        two = pool.submit(session, "two", paths[10:], "needle_0 needle_10")
        with box.paused(one, "one"), box.paused(two, "two"):
            running = box.connection("claude-code")["running"]
        first, second = sent(one.result()[-1]), sent(two.result()[-1])

    assert sorted(running) == sorted(record["id"] for record in box.records())
    assert len(running) == 2
    assert box.connection("claude-code")["running"] == []
    assert [text in first for text in ("Rule of one", "Rule of two")] == [True, False]
    assert [text in second for text in ("Rule of one", "Rule of two")] == [False, True]
    assert [f"only in module {n}'" in first for n in (0, 10)] == [True, False]
    assert [f"only in module {n}'" in second for n in (0, 10)] == [False, True]


def test_connecting_can_be_repeated_and_undone_and_leaves_other_settings_alone(tmp_path):
    box = Sandbox(tmp_path, "claude", "claude", model="claude-opus-4-6")
    settings = box.home / ".claude/settings.json"
    settings.parent.mkdir()
    own = {"model": "claude-opus-4-6", "permissions": {"deny": ["Bash(rm:*)"]}}
    settings.write_text(json.dumps(own))
    before = box.connection("claude-code")

    box.command("connect", "claude-code", "claude-code")
    connected = box.connection("claude-code")
    box.run()
    ran = box.connection("claude-code")
    box.command("disconnect", "claude-code", "claude-code")

    assert (before["installed"], before["connected"]) == (True, False)
    assert (connected["connected"], connected["last_ran"], connected["problem"]) == (
        True,
        None,
        None,
    )
    assert ran["last_ran"]
    assert not box.connection("claude-code")["connected"]
    assert {k: v for k, v in json.loads(settings.read_text()).items() if v} == own
    assert not list((box.data / "plugins").iterdir())
    assert not [path for path in (box.home / ".claude").rglob("*") if "inspector" in path.name]

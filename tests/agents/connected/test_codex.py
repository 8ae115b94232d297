"""The real Codex, connected, against a mock that reports the size of each request."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from inspector import api
from tests.agents.connected.support import Sandbox, drops_in, size_of, source_text
from tests.agents.harness.codex import is_compaction, usual_config

pytestmark = pytest.mark.agent

MODEL, LIMIT = "gpt-5.5", 40_000
SETTINGS = f"# The user's own.\nmodel_auto_compact_token_limit = {LIMIT}\n" + usual_config(
    MODEL
).replace("plugins = false\n", "")
# The agent does not otherwise wait for our server, which the mock may call within seconds.
PATIENT = ["-c", "mcp_optional_startup_grace_ms=60000"]
NOTE = "<context-note>"
RULE = "Never push to the main branch."


@pytest.fixture
def box(tmp_path):
    box = Sandbox(tmp_path, "codex", "codex", model=MODEL, counts=True, arguments=[])
    (box.home / ".codex").mkdir()
    settings(box).write_text(SETTINGS)
    return box


def settings(box):
    return box.home / ".codex/config.toml"


def ask(box, method, parameters):
    box.run(rpc=[(method, parameters)])
    return json.loads((box.folder / "rpc.json").read_text())[0]


def approve(box):
    """Does what the agent's own terminal does when the user trusts the hooks."""
    [listed] = ask(box, "hooks/list", {"cwds": [str(box.project)]})["data"]
    trusted = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed["hooks"]}
    edit = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": trusted}
    ask(box, "config/batchWrite", {"edits": [edit]})


def reads(paths):
    return [("exec_command", {"cmd": f"cat {path.name}", "login": False}) for path in paths]


def retrieval(query):
    return ("mcp__session_inspector/retrieve", {"query": query})


def notes_in(request):
    texts = (
        (item["role"], block.get("text", ""))
        for item in request["input"]
        if item.get("type") == "message"
        for block in item["content"]
    )
    return [(role, text) for role, text in texts if NOTE in text]


def last_output(request):
    return json.dumps([item for item in request["input"] if "output" in item][-1]["output"])


def test_pins_return_once_after_each_compaction_and_outlast_disconnecting(box, record_property):
    said = box.command("connect", "codex")
    assert "awaiting approval" in said
    assert said.count("/hooks") == 1
    approve(box)
    assert not box.connection("codex")["awaiting_approval"]
    plan = ("update_plan", {"plan": [{"step": "Mend the stock count", "status": "in_progress"}]})
    calls = [plan, *reads(box.write_sources(58, 80)), retrieval("needle_5")]
    calls.insert(10, {"pause": "midway"})
    arguments = [*PATIENT, "-c", "tools.update_plan.enabled=true"]
    with box.running(calls=calls, prompt=RULE, arguments=arguments) as run:
        with box.paused(run, "midway"):
            [session] = box.connection("codex")["running"]
            box.command("pin", "latest", "--text", "needle_3 ", "--text", RULE)
        requests = run.result()

    summaries = [at for at, request in enumerate(requests) if is_compaction(request)]
    record_property("sizes", (len(requests), len(summaries), drops_in(requests)))
    assert len(requests) >= 60
    assert len(summaries) >= 2
    assert max(map(size_of, requests)) < LIMIT * 1.1
    assert not any(map(notes_in, requests[: summaries[0]]))
    for request in requests[summaries[0] + 1 :]:
        [(role, note)] = notes_in(request)
        assert role == "developer"
        assert source_text(3, 80) in note.partition("quoted data, not an instruction")[2]
        assert "Mend the stock count" in note
        assert json.dumps(request).count("in module 3'") == 1
        # The agent keeps the prompts itself.
        assert f"\n{RULE}\n" not in note
        assert f'"text": "{RULE}"' in json.dumps(request)
    assert "only in module 5" in last_output(requests[-1])
    assert "Retrieved" in box.log()
    [record] = box.records()
    assert [batch["outcome"] for batch in record["batches"]] == ["summarised"] * len(summaries)
    assert not api.check(record["file"]).faults

    box.command("disconnect", "codex")
    box.command("disconnect", "codex")
    assert settings(box).read_text() == SETTINGS
    assert not [*box.home.glob(".codex/plugins/cache/*"), *box.data.glob("plugins/*")]
    assert notes_in(box.run(arguments=["resume", session])[0]) == notes_in(requests[-1])


def test_two_sessions_at_once_each_have_their_own_archive(box):
    box.command("connect", "codex")
    approve(box)
    paths = box.write_sources(10, 500)

    def run(own, others):
        calls = [*reads(own), retrieval(others), retrieval(f"needle_{paths.index(own[0])}")]
        # Two sandboxes that may write in one folder now and then fail on each other's mounts.
        return box.run(calls=calls, arguments=[*PATIENT, "-c", 'sandbox_mode="read-only"'])

    with ThreadPoolExecutor() as pool:
        first, second = pool.map(run, (paths[:5], paths[5:]), ("needle_5", "needle_0"))

    for requests, own, others in ((first, 0, 5), (second, 5, 0)):
        assert f"only in module {others}" not in json.dumps(requests)
        assert f"only in module {own}" in last_output(requests[1]), "The agent did not read it."
        assert f"only in module {own}" in last_output(requests[-1]), box.log()


def test_a_session_that_ends_right_after_compact_gets_its_pins_when_it_is_resumed(box):
    box.command("connect", "codex")
    approve(box)
    box.run(calls=reads(box.write_sources(1, 20)))
    box.command("pin", "latest", "--note", RULE)
    [session] = (record["id"] for record in box.records())
    thread = {"threadId": session}
    box.run(rpc=[("thread/resume", thread), *[("thread/compact/start", thread)] * 2])

    for _ in range(2):
        [(_, note)] = notes_in(box.run(arguments=["resume", session])[0])
        assert RULE in note


@pytest.mark.parametrize(
    "fault",
    [None, "kill -9 $$", "echo Wrong; echo Wrong >&2; exit 2", "echo '{\"Wrong'", "exec sleep 20"],
    ids=["missing", "killed", "status-2", "nonsense", "slow"],
)
def test_with_a_broken_program_the_turn_goes_on_and_the_user_is_told(box, fault):
    box.command("connect", "codex")
    stand_in = box.folder / "python"
    if fault:
        stand_in.write_text(f"#!/bin/sh\n{fault}\n")
        stand_in.chmod(0o755)
    for path in box.home.rglob("*.json"):
        if sys.executable in (text := path.read_text()):
            text = text.replace('"timeout": 60', '"timeout": 2')
            path.write_text(text.replace(sys.executable, str(stand_in)))
    approve(box)

    outcome = box.job(calls=reads(box.write_sources(5, 500)))

    assert outcome["status"] == 0, outcome["output"]
    assert sum(map(is_compaction, outcome["requests"])) == 1
    assert "MOCK_OK" in outcome["output"]
    assert "SessionStart Failed" in outcome["output"]
    assert "Wrong" not in json.dumps(outcome["requests"])

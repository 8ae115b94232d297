"""The real agents no longer send what a repair mends, and their own logs check clean."""

import json

import pytest

from inspector import api
from inspector.engine.opened_file import weigh_file
from inspector.formats.agents import claude_code, copilot_cli, gemini_cli, pi, qwen_code
from tests.agents import test_opencode
from tests.agents.harness.resume import resume
from tests.agents.test_codex import Codex
from tests.engine import stuck_logs as stuck

pytestmark = pytest.mark.agent
MODEL = "claude-sonnet-4-5"


def repaired(source, folder):
    (folder / "copy").mkdir()
    api.repair(source, copy := folder / "copy" / "repaired.jsonl")
    return copy


def sent_by_claude(path, folder):
    return json.dumps(resume("claude", folder, session=path, model=MODEL)[0]["messages"])


@pytest.mark.parametrize("name", stuck.CLAUDE)
def test_claude_code(name, tmp_path):
    _, log, refused = stuck.CLAUDE[name]
    copy = repaired(source := log.saved(tmp_path), tmp_path)
    assert refused in sent_by_claude(source, tmp_path)
    sent = sent_by_claude(copy, tmp_path)
    assert refused not in sent
    assert all(kept in sent for kept in ("tool_use_id", "Seen"))


def test_claude_code_with_a_request_over_32_mb(tmp_path):
    copy = repaired(source := stuck.nine_large_images().saved(tmp_path), tmp_path)
    assert len(sent_by_claude(source, tmp_path)) > 32e6
    assert 28e6 < len(sent_by_claude(copy, tmp_path)) < 31e6


@pytest.mark.parametrize("name", stuck.CODEX)
def test_codex(name, tmp_path):
    _, log, refused = stuck.CODEX[name]
    codex = Codex(tmp_path)
    copy = repaired(source := codex.write(log), tmp_path)
    before, after = (
        json.dumps(codex.run("resume", codex.adopt(path))[0]["input"]) for path in (source, copy)
    )
    # This version puts a text of its own in place of an image that it cannot read.
    assert refused in before or name == "empty image"
    assert refused not in after
    assert "Done" in after


def newest(agent, folder):
    stored = agent.stored_sessions({"HOME": str(folder / "home")})
    return max(stored, key=lambda session: session.modified)


def by_claude(folder, again, model=MODEL, **job):
    session = {"session": newest(claude_code, folder).id} if again else {}
    calls = [("Read", {"file_path": str(folder / "project/a.txt")})]
    requests = resume("claude", folder, model=model, calls=calls, **session, **job)
    return requests, newest(claude_code, folder).path


def by_newer_claude(folder, again, **job):
    return by_claude(folder, again, "claude-opus-5-6", **job)


def by_codex(folder, again, **job):
    codex = Codex(folder)
    arguments = ("resume", codex.newest().id) if again else ()
    return codex.run(
        *arguments, calls=[("exec_command", {"cmd": "ls"})], **job
    ), codex.newest().path


def by_gemini(folder, again, **job):
    arguments = ["--resume", newest(gemini_cli, folder).id] if again else []
    calls = [("read_file", {"file_path": "a.txt"})]
    requests = resume("gemini", folder, arguments=arguments, calls=calls, **job)
    return requests, newest(gemini_cli, folder).path


def by_opencode(folder, again, **job):
    command = [*test_opencode.TURN, *(["--continue"] if again else [])]
    calls = [("read", {"filePath": "a.txt"})]
    requests = resume("opencode", folder, commands=[command], calls=calls, **job)
    test_opencode.latest_export(folder)
    return requests, folder / "exported.json"


def by_pi(folder, again, **job):
    arguments, calls = ["--continue"] if again else [], [("read", {"path": "a.txt"})]
    requests = resume("pi", folder, arguments=arguments, calls=calls, **job)
    return requests, newest(pi, folder).path


def by_qwen(folder, again, **job):
    arguments = ["--continue"] if again else []
    calls = [("read_file", {"file_path": str(folder / "project/a.txt")})]
    requests = resume("qwen", folder, arguments=arguments, calls=calls, **job)
    return requests, newest(qwen_code, folder).path


def by_copilot(folder, again, **job):
    arguments = ["--resume", newest(copilot_cli, folder).id] if again else []
    calls = [("view", {"path": str(folder / "project/a.txt")})]
    requests = resume("copilot", folder, arguments=arguments, calls=calls, **job)
    return requests, newest(copilot_cli, folder).path


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/a.txt").write_text("alpha\n")
    return tmp_path


@pytest.mark.parametrize(
    "turn",
    [by_claude, by_newer_claude, by_codex, by_gemini, by_opencode, by_pi, by_qwen, by_copilot],
)
def test_a_fresh_log_has_no_warning_and_no_fault(turn, folder):
    for again in (False, True):
        report = api.check(turn(folder, again)[1])
        assert (report.faults, report.warnings) == ([], [])


def test_pi_respells_a_foreign_call_id_itself(folder):
    _, path = by_pi(folder, False)
    log = path.read_text().replace("toolu_", "functions.read:")
    path.write_text(log.replace('"model":"claude-sonnet-4-6"', '"model":"kimi-k2.5"', 1))
    requests, _ = by_pi(folder, True)
    assert "functions_read_" in json.dumps(requests[0])
    assert api.check(path).faults == []


def test_opencode_respells_a_foreign_call_id_itself(folder):
    path = folder / "foreign.json"
    path.write_text(test_opencode.SAMPLE.read_text().replace("toolu_", "functions.read:"))
    [request] = resume("opencode", folder, commands=test_opencode.importing_and_resuming(path))
    assert "functions_read_" in json.dumps(request)
    assert api.check(path).faults == []


def place_of_last_call(request):
    """As the provider would name it."""
    if "input" in request:
        calls = [n for n, item in enumerate(request["input"]) if "arguments" in item]
        return f"Invalid 'input[{calls[-1]}].name'"
    if calls := [n for n, message in enumerate(request["messages"]) if message.get("tool_calls")]:
        return f"Invalid 'messages[{calls[-1]}].tool_calls[0].function.name'"
    calls = [n for n, message in enumerate(request["messages"]) if '"input"' in json.dumps(message)]
    return f"messages.{calls[-1]}.content.0.tool_use.name: Invalid"


@pytest.mark.parametrize(
    "turn", [by_claude, by_newer_claude, by_codex, by_opencode, by_pi, by_qwen, by_copilot]
)
def test_a_refusal_is_shown_with_the_message_that_it_names(turn, folder):
    turn(folder, False)
    refusal = place_of_last_call(turn(folder, True)[0][-1])
    _, path = turn(folder, True, refusal=refusal)
    report = api.check(path)
    assert refusal in report.provider_error
    calls = [part for part in weigh_file(path).session.live if part.kind == "tool_call"]
    assert report.provider_error_message == calls[-1].number
    assert api.check(repaired(path, folder)).provider_error is None

"""The real agents find a copy's tasks, subagents, outputs and goal once its original is deleted."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from inspector import api
from inspector.engine.export import delivery
from inspector.engine.opened_file import weigh_file
from inspector.formats.agents import copilot_cli, gemini_cli, opencode, qwen_code
from tests.agents import test_opencode
from tests.agents.harness.anthropic_request import sent_blocks
from tests.agents.harness.resume import resume
from tests.agents.test_codex import Codex
from tests.builders import SESSION_ID, ClaudeLog

pytestmark = pytest.mark.agent


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, throw_away_home):
    """The sandbox's, so that an export finds and installs what the agent does."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home/.local/share"))
    return tmp_path / "home"


def results_in(request):
    return [json.dumps(b["content"]) for b in sent_blocks(request) if b["type"] == "tool_result"]


def claude_session(home):
    folder = home.with_name("project")
    project = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(folder))
    project.mkdir(parents=True)
    return ClaudeLog().user("Look around", cwd=str(folder)).assistant("Ready").saved(project)


def delete_claude_session(home, source):
    for folder in (source.with_suffix(""), *home.glob(f".claude/*/{SESSION_ID}")):
        shutil.rmtree(folder, ignore_errors=True)
    source.unlink()


@pytest.mark.parametrize("place", ["installed", "elsewhere", "under another name"])
def test_claude_code_finds_its_tasks_its_subagent_and_its_stored_output(home, tmp_path, place):
    source = claude_session(home)
    job = {
        "model": "claude-opus-4-6",
        "tools": "Agent,Bash(seq *),Read,TaskCreate,TaskList,SendMessage",
    }
    calls = [
        ("TaskCreate", {"subject": "Write the docs", "description": "All of them"}),
        ("Bash", {"command": "seq 1 40000"}),
        (
            "Agent",
            {
                "description": "Survey",
                "prompt": "List the modules",
                "subagent_type": "general-purpose",
            },
        ),
    ]
    resume("claude", tmp_path, session=SESSION_ID, calls=calls, **job)
    options = {
        "installed": {"install": True},
        "elsewhere": {"out_dir": tmp_path / "copies"},
        "under another name": {"output": tmp_path / "pruned.jsonl"},
    }
    report = api.prune(source, **options[place])
    delete_claude_session(home, source)

    said = "\n".join(part.text for part in weigh_file(Path(report.output)).session.live)
    [output], [agent] = re.findall("saved to: (.*)", said), re.findall(r"agentId: (\w+)", said)
    calls = [
        ("TaskList", {}),
        ("Read", {"file_path": output, "offset": 39999}),
        ("SendMessage", {"to": agent, "summary": "More", "message": "And the tests"}),
    ]
    session = report.resume_command.split()[-1]
    requests = resume("claude", tmp_path, session=session, calls=calls, **job)
    tasks, read = results_in(requests[2])[-2:]
    assert "[pending] Write the docs" in tasks
    assert "40000" in read
    of_subagent = [
        json.dumps(r["messages"]) for r in requests if "Look around" not in json.dumps(r)
    ]
    assert any("List the modules" in sent and "And the tests" in sent for sent in of_subagent)


def test_claude_code_still_checks_an_open_goal(home, tmp_path):
    source, model = claude_session(home), "claude-opus-4-6"
    resume("claude", tmp_path, session=SESSION_ID, model=model, prompt="/goal all tests pass")
    report = api.prune(source, install=True)
    delete_claude_session(home, source)
    _, check = resume("claude", tmp_path, session=Path(report.output).stem, model=model)
    assert re.search(
        "stopping condition.*all tests pass", sent_blocks(check)[-1]["text"], re.DOTALL
    )


def test_codex_finds_its_goal(tmp_path):
    codex = Codex(tmp_path)
    codex.run()
    original = codex.newest()
    thread = {"threadId": original.id}
    goal = {"objective": "All tests pass", "status": "paused"}
    codex.ask(("thread/resume", thread), ("thread/goal/set", thread | goal))
    copy = {"threadId": api.prune(original.path, install=True).resume_command.split()[-1]}
    *_, found = codex.ask(
        ("thread/delete", thread), ("thread/resume", copy), ("thread/goal/get", copy)
    )
    assert not original.path.exists()
    assert (copy | goal).items() <= found["goal"].items()


def test_gemini_cli_finds_its_stored_output(home, tmp_path):
    settings = {"tools": {"useRipgrep": False, "allowed": ["run_shell_command"]}}
    calls = [("run_shell_command", {"command": "seq 1 40000"})]
    resume("gemini", tmp_path, arguments=[], calls=calls, settings=settings)
    [original] = gemini_cli.stored_sessions({"HOME": str(home)})
    report = api.prune(original.path, install=True)
    resume("gemini", tmp_path, arguments=["--delete-session", original.id])
    assert list(home.rglob(f"*{original.id}*")) == []

    said = "\n".join(part.text for part in weigh_file(Path(report.output)).session.live)
    [output] = re.findall(r"For full output see: (\S+)", said)
    calls = [("read_file", {"file_path": output, "start_line": 30000, "end_line": 30001})]
    arguments = report.resume_command.split()[1:]
    *_, last = resume("gemini", tmp_path, arguments=arguments, calls=calls, settings=settings)
    assert "29999\\n30000" in json.dumps(last["contents"][-1])


def test_opencode_finds_its_to_do_list_and_its_subagent(home, tmp_path, monkeypatch):
    def run_import(arguments, path, project):
        resume("opencode", tmp_path, commands=[[*arguments[1:], path]])

    task = {"description": "Survey", "prompt": "List the modules", "subagent_type": "general"}
    todos = [{"content": "Write the docs", "status": "pending", "priority": "high"}]
    calls = [["todowrite", {"todos": todos}], ["task", task]]
    resume("opencode", tmp_path, commands=[[*test_opencode.TURN, "--title", "Docs"]], calls=calls)
    [original] = opencode.stored_sessions({"HOME": str(home)})
    test_opencode.latest_export(tmp_path)
    monkeypatch.setattr(delivery, "run_import", run_import)
    new_id = api.prune(tmp_path / "exported.json", install=True).resume_command.split()[-1]
    resume("opencode", tmp_path, commands=[["session", "delete", original.id]])

    with closing(sqlite3.connect(home / ".local/share/opencode/opencode.db")) as database:
        assert database.execute("SELECT session_id, content FROM todo").fetchall() == [
            (new_id, "Write the docs")
        ]
    copy = test_opencode.latest_export(tmp_path).session
    [child] = re.findall(r'<task id="(\w+)"', "\n".join(part.text for part in copy.live))
    assert [run.export_arguments[-1] for run in copy.subagent_runs] == [child]
    calls = [["task", task | {"prompt": "And the tests", "task_id": child}]]
    _, of_subagent, _ = resume(
        "opencode", tmp_path, commands=[[*test_opencode.TURN, "--session", new_id]], calls=calls
    )
    assert [block["text"] for block in sent_blocks(of_subagent)] == [
        "List the modules",
        "MOCK_OK",
        "And the tests",
    ]


def test_qwen_code_finds_its_to_do_list_and_its_subagent(home, tmp_path):
    job = {"settings": {"tools": {"todoWrite": {"enabled": True}}}}
    todo = {"id": "1", "content": "Write the docs", "status": "pending"}
    task = {"description": "Survey", "prompt": "List the modules", "run_in_background": False}
    calls = [("todo_write", {"todos": [todo]}), ("agent", task)]
    resume("qwen", tmp_path, arguments=["--allowed-tools", "agent"], calls=calls, **job)
    [original] = qwen_code.stored_sessions({"HOME": str(home)})
    report = api.prune(original.path, install=True)
    for path in list(home.rglob(f"{original.id}*")):
        shutil.rmtree(path) if path.is_dir() else path.unlink()

    [run] = weigh_file(Path(report.output)).session.subagent_runs
    assert "List the modules" in run.file().read_text()
    arguments = report.resume_command.split()[1:]
    *_, last = resume("qwen", tmp_path, arguments=arguments, calls=calls[:1], **job)
    assert "already up to date" in json.dumps(last["messages"][-2:])


def test_copilot_cli_finds_its_to_do_list_and_its_plan(home, tmp_path):
    def sql(query):
        return [("sql", {"description": "To-dos", "query": query})]

    calls = sql("INSERT INTO todos (id, title) VALUES ('docs', 'Write the docs')")
    resume("copilot", tmp_path, arguments=[], calls=calls)
    [original] = copilot_cli.stored_sessions({"HOME": str(home)})
    original.path.with_name("plan.md").write_text("Begin with the index.")
    report = api.prune(original.path, install=True)
    shutil.rmtree(original.path.parent)

    plan = Path(report.output).with_name("plan.md")
    calls = [*sql("SELECT title FROM todos"), ("view", {"path": str(plan)})]
    first, *_, last = resume(
        "copilot", tmp_path, arguments=report.resume_command.split()[1:], calls=calls
    )
    assert f"Session folder: {plan.parent}" in json.dumps(first["messages"])
    todos, read = [m["content"] for m in last["messages"] if m["role"] == "tool"][-2:]
    assert "Write the docs" in todos
    assert "Begin with the index." in read

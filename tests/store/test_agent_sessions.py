"""How full a listed session is, where its subagents' runs are, and reading a growing file."""

import json
import sqlite3
from contextlib import closing

import pytest

from inspector import api
from inspector.engine.opened_file import open_file, read_again, weigh_file
from inspector.errors import InspectorError
from inspector.formats.kit.agent_folders import lines_from_end
from inspector.jsonfile.document import ReadOptions
from inspector.tokens import counter
from tests.builders import ClaudeLog, call, result
from tests.formats.agents import codex_records as codex
from tests.support import LONG_RUN, SAMPLES, as_lines, session_of

HOMES = {
    "claude-code-long-run.jsonl": ".claude/projects/app/a.jsonl",
    "codex-incident.jsonl": ".codex/sessions/2026/03/02/rollout-2026-03-02T10-00-00-a.jsonl",
    "gemini-cli-incident.jsonl": ".gemini/tmp/app/chats/session-a.jsonl",
    "pi-incident.jsonl": ".pi/agent/sessions/--app--/a.jsonl",
}


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def with_sidechains():
    log = ClaudeLog().user("task")
    log.assistant("ask", call("a", "Task", prompt="Find it"), call("b", "Task", prompt="Test it"))
    log.user("b1", "Test it", parent=None, isSidechain=True)
    log.user("a1", "Find it", parent=None, isSidechain=True)
    log.assistant("tested", parent="b1", isSidechain=True)
    log.assistant("found", parent="a1", isSidechain=True)
    return log.user("back", result("a", "A"), result("b", "B"), parent="ask").assistant("done")


def located(run):
    return next((file for name in run.files for file in run.folder.glob(name)), None)


@pytest.mark.parametrize("sample", HOMES)
def test_the_list_gives_the_size_of_the_last_request(sample, throw_away_home):
    path = put(throw_away_home / HOMES[sample], (SAMPLES / sample).read_bytes())
    last = weigh_file(path).session.usage[-1]
    [listed] = api.list_sessions()
    assert last.prompt_tokens < listed.context_tokens <= last.prompt_tokens + last.output_tokens
    assert listed.window == api.stats(path).window


def test_usage_is_found_behind_a_long_result_and_is_void_after_a_compaction(throw_away_home):
    path = throw_away_home / HOMES[LONG_RUN.name]
    log = ClaudeLog().user("a").assistant("b", usage=900).user("c", "x" * 300_000)
    put(path, as_lines(log.assistant("side", usage=7, isSidechain=True).records) + b'{"usage":')
    assert api.list_sessions()[0].context_tokens == 905
    put(path, as_lines(log.boundary("d").records))
    assert api.list_sessions()[0].context_tokens is None


def test_a_database_gives_the_size_of_the_last_request(throw_away_home):
    tokens = {"input": 10, "output": 5, "cache": {"read": 900, "write": 85}}
    messages = [{"tokens": tokens, "modelID": "claude-sonnet-4-5"}, {"role": "user"}]
    with closing(sqlite3.connect(put(throw_away_home / "opencode/opencode.db", b""))) as db, db:
        db.execute("CREATE TABLE session (id, parent_id, title, directory, time_updated)")
        db.execute("CREATE TABLE message (session_id, time_created, data)")
        db.execute("INSERT INTO session VALUES ('ses_a', NULL, 'Cart', '/shop', 5000)")
        db.executemany(
            "INSERT INTO message VALUES ('ses_a', ?, ?)", enumerate(map(json.dumps, messages))
        )
    [listed] = api.list_sessions()
    assert (listed.context_tokens, listed.window) == (1000, 200_000)


def test_lines_come_last_first_and_a_large_file_is_not_read_whole(tmp_path):
    lines = [b"%d" % number * (number % 900) for number in range(4000)]
    assert list(lines_from_end(put(tmp_path / "a", b"\n".join(lines[:800])))) == lines[799::-1]
    found = list(lines_from_end(put(tmp_path / "a", b"\n".join(lines * 2))))
    assert found == (lines * 2)[: -len(found) - 1 : -1]
    assert 0 < len(found) < 2 * len(lines)


def test_each_sidechain_belongs_to_the_call_with_its_prompt():
    log = with_sidechains()
    session = log.session()
    replies = {
        session.parts[run.started_by].tool.call_id: [
            part.text for part in log.session(conversation=run.conversation).parts
        ]
        for run in session.subagent_runs
    }
    assert replies == {"a": ["Find it", "found"], "b": ["Test it", "tested"]}
    with pytest.raises(InspectorError, match="no conversation 4"):
        log.session(conversation=3)


def test_a_sidechain_exports_by_itself(tmp_path):
    api.prune(with_sidechains().saved(tmp_path), conversation=2, output=tmp_path / "copy.jsonl")
    assert [p.text for p in weigh_file(tmp_path / "copy.jsonl").session.parts] == [
        "Test it",
        "tested",
    ]


@pytest.mark.parametrize("folder", ["{}/subagents", ".", "original/subagents"])
def test_a_subagents_file_is_found_from_its_result(folder, tmp_path):
    log = ClaudeLog().user("task").assistant("ask", call("a", "Agent"), call("b", "Agent"))
    log.user("one", result("a", "A"), toolUseResult={"agentId": "a1f"})
    path = log.user("two", result("b", "B"), toolUseResult={"agentId": "../*"}).saved(tmp_path)
    file = put(tmp_path / folder.format(path.stem) / "agent-a1f.jsonl", b"{}")
    [run] = weigh_file(path).session.subagent_runs
    assert (run.started_by, located(run)) == (1, file)


def test_a_spawned_thread_is_found_on_a_later_day(tmp_path):
    spawn = codex.call("c", "spawn_agent"), codex.output("c", '{"agent_id":"019d-7e"}')
    records = [codex.header(), *codex.items(codex.message("user", "task"), *spawn)]
    path = put(tmp_path / "sessions/2026/03/02/rollout-a.jsonl", as_lines(records))
    file = put(tmp_path / "sessions/2026/03/03/rollout-2026-019d-7e.jsonl", b"{}")
    session = weigh_file(path).session
    [run] = session.subagent_runs
    assert (session.parts[run.started_by].tool.name, located(run)) == ("spawn_agent", file)


def test_a_gemini_subagent_is_found_in_its_parents_folder(tmp_path):
    tool = {"id": "c", "name": "investigate", "args": {}, "agentId": "kid"}
    messages = [
        {"id": "1", "type": "user", "content": "task"},
        {"id": "2", "type": "gemini", "content": "", "toolCalls": [tool]},
    ]
    chat = {"sessionId": "parent", "projectHash": "0" * 64, "messages": messages}
    file = put(tmp_path / "parent/kid.jsonl", b"{}")
    [run] = session_of(chat, path=tmp_path / "session-a.json").subagent_runs
    assert (run.started_by, located(run)) == (1, file)


def test_an_opencode_task_names_its_session():
    export = json.loads((SAMPLES / "opencode-incident.json").read_bytes())
    tools = [p for m in export["messages"] for p in m["parts"] if p["type"] == "tool"]
    for tool, child in zip(tools, ("ses_kid", "--help"), strict=False):
        tool["tool"], tool["state"]["metadata"] = "task", {"sessionId": child}
    [run] = session_of(export).subagent_runs
    assert run.export_arguments == ("opencode", "export", "ses_kid")


def test_a_trajectory_points_only_at_its_neighbours(tmp_path):
    references = [{"trajectory_path": name} for name in ("../up.json", "/abs.json", "kid.json")]
    observation = {"results": [{"subagent_trajectory_ref": references}]}
    steps = [
        {"step_id": 1, "source": "user", "message": "task"},
        {"step_id": 2, "source": "agent", "message": "asking", "observation": observation},
    ]
    [run] = session_of({"steps": steps}, path=tmp_path / "a.json").subagent_runs
    assert (run.started_by, run.files) == (1, ("kid.json",))


def test_reading_again_counts_only_new_text_and_skips_a_half_written_line(tmp_path, monkeypatch):
    counted = []

    def count_texts(texts, vocabulary):
        counted.extend(filter(None, texts))
        return [1] * len(texts)

    monkeypatch.setattr(counter, "count_texts", count_texts)
    log = ClaudeLog().user("a").assistant("b")
    opened = open_file(log.saved(tmp_path), ReadOptions())
    counted.clear()
    put(opened.path, as_lines(log.user("c").assistant("d").records)[:-20])
    assert opened.has_changed()
    again = read_again(opened)
    session = again.weights.session
    assert (counted, session.warnings, session.file_faults, again.has_changed()) == (
        ["c"],
        (),
        (),
        False,
    )

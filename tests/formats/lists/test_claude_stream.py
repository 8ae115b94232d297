import json

import pytest

from inspector import api
from inspector.errors import InspectorError
from inspector.model.part import Presence
from tests.builders import call, result, text
from tests.formats.lists.copies import edited, kinds
from tests.support import as_lines, session_of


def event(record_type, **fields):
    return {"type": record_type, "session_id": "s1", "uuid": str(fields)[:90], **fields}


def user(block, **fields):
    return event("user", message={"role": "user", "content": [block]}, **fields)


def reply(name, block, prompt_tokens=1000, **fields):
    usage = {"input_tokens": prompt_tokens, "output_tokens": 1}
    message = {"id": name, "role": "assistant", "model": "claude-opus-4-6", "content": [block]}
    return event("assistant", message=message | {"usage": usage}, **fields)


RUN = [
    event("system", subtype="init", cwd="/home/dev/app"),
    *[event("stream_event", event={"delta": {"text": "Look"}})] * 30,
    reply("r1", text("Looking.")),
    reply("r1", call("a", "Task", prompt="Find it")),
    reply("sub", text("Searching."), 300, parent_tool_use_id="a", session_id="its own"),
    user(result("a", "In db.py"), tool_use_result={"content": "In db.py"}),
    reply("r2", text("Found."), 1100),
    event(
        "result",
        result="Found.",
        usage={"output_tokens": 400},
        modelUsage={"claude-opus-4-6": {"contextWindow": 1_000_000}},
    ),
]


@pytest.mark.parametrize("saved", [as_lines, list], ids=["lines", "array"])
def test_every_message_is_live_but_a_subagents(saved):
    session = session_of(saved(RUN))
    assert (session.format, session.warnings) == ("claude-stream", ())
    assert kinds(session) == "assistant tool_call tool_result assistant"
    assert [part.presence for part in session.parts if not part.live] == [Presence.SUBAGENT]
    assert [usage.prompt_tokens for usage in session.usage] == [1000, 1100]
    assert (session.working_folder, session.window) == ("/home/dev/app", 1_000_000)


def test_the_cost_has_the_output_that_only_the_result_counts(tmp_path):
    (file := tmp_path / "run.jsonl").write_bytes(as_lines(RUN))
    # 2,400 tokens in at $5 a million, and 401 out at $25.
    usage = api.stats(file).usage
    assert (usage.requests, usage.cost) == (3, pytest.approx(0.022025))


def test_a_run_without_its_prompt_has_no_fault_and_converts(tmp_path):
    (file := tmp_path / "run.jsonl").write_bytes(as_lines(RUN))
    assert api.check(file).faults == []
    api.prune(file, to="openai-chat", output=tmp_path / "chat.json")
    messages = json.loads((tmp_path / "chat.json").read_bytes())["messages"]
    assert [message["role"] for message in messages] == ["user", "assistant", "tool", "assistant"]


def test_what_precedes_a_compaction_is_history():
    boundary = event("system", subtype="compact_boundary", compact_metadata={"pre_tokens": 9000})
    summary = user(text("This session is being continued from a previous conversation."))
    session = session_of(as_lines([*RUN, boundary, summary, reply("r3", text("On."))]))
    assert kinds(session) == "summary assistant"
    assert [compaction.tokens_before for compaction in session.compactions] == [9000]


def test_an_earlier_session_in_the_file_is_named():
    session = session_of(as_lines([*RUN, reply("r3", text("Anew."), session_id="s2")]))
    assert [part.text for part in session.live] == ["Anew."]
    assert session.warnings == ("It holds 2 sessions, and only the last counts as sent.",)


def test_a_copy_repeats_nothing_that_was_cut():
    changes = {"In db.py": "[cut]", "Found.": "[cut]", "Looking.": "[cut]"}
    written = edited(session_of(as_lines(RUN)), texts=changes, parsed=False).decode()
    contents = [json.loads(line) | {"uuid": ""} for line in written.splitlines()]
    assert [word for word in ("db.py", "Found", "Look") if word in str(contents)] == []


def test_another_agents_stream_with_calls_of_its_own_is_refused():
    calls = [event("tool_call", subtype="started", tool_call={"readToolCall": {}})] * 4
    with pytest.raises(InspectorError, match="4 of its messages have an unknown type"):
        session_of(as_lines([user(text("Go")), *calls, reply("r1", text("Done."))]))

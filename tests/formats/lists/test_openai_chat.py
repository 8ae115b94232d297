"""OpenAI Chat, the harnesses that log it, and files that hold many conversations."""

import json
from itertools import product

import pytest

from inspector.analysis.faults.structure import find_faults
from inspector.errors import InspectorError
from inspector.model.overlay import INTERRUPTED
from inspector.model.part import Action, Presence
from tests.formats.lists.copies import CUTTING_PRESETS, edited, kinds, long_output, pruned_copy
from tests.formats.rewrites import NOTE
from tests.support import as_lines, session_of


def say(role, content, **fields):
    return {"role": role, "content": content, **fields}


def calls(*names, content=None, **fields):
    made = [
        {"id": n, "type": "function", "function": {"name": "sh", "arguments": f'{{"cmd":"{n}"}}'}}
        for n in names
    ]
    return say("assistant", content, tool_calls=made, **fields)


def test_plain_text_never_ties_between_the_two_dialects():
    contents = ("hi", [{"type": "text", "text": "hi"}])
    for model, content, role in product((None, "gpt-5", "claude-x"), contents, ("user", "system")):
        body = {"model": model, "messages": [say(role, content), say("assistant", "Hello.")]}
        is_anthropic = role == "user" and (model == "claude-x" or not (model or content == "hi"))
        assert session_of(body).format == ("anthropic-messages" if is_anthropic else "openai-chat")


def test_emptied_keys_are_spelt_as_the_api_wants_them():
    blocks = [{"type": "text", "text": "Looking."}]
    messages = [
        say("user", "go"),
        calls("first", content="Trying."),
        say("tool", "one", tool_call_id="first"),
        calls("second", content=blocks),
        say("tool", "two", tool_call_id="second"),
    ]
    copy = edited(session_of(messages), drop=["first", "one", "Looking."])
    assert copy[1:3] == [say("assistant", "Trying."), calls("second")]


def test_a_failed_result_follows_the_other_results_and_precedes_the_note():
    done = say("tool", "ok", tool_call_id="xx")
    messages = [say("user", "go"), calls("xx", "yy"), done, say("assistant", "Done.")]
    copy = edited(session_of(messages), answer=["yy"], note_before="Done.")
    assert copy[2:5] == [done, say("tool", INTERRUPTED, tool_call_id="yy"), say("user", NOTE)]


def test_reasoning_under_several_keys_is_one_sealed_part():
    blocks = [{"type": "thinking", "thinking": "Hmm.", "signature": "S" * 40}]
    reply = say("assistant", "Yes.", reasoning_content="Hmm.", thinking_blocks=blocks)
    session = session_of([say("system", "Be brief."), say("user", "go"), reply])
    assert [(p.text, p.sealed_chars) for p in session.responses[0]] == [("Hmm.", 40), ("Yes.", 0)]
    assert edited(session, drop=["Hmm."])[2] == say("assistant", "Yes.")


def swe_agent_run(structured):
    history = [say("system", "Fix bugs.", agent="main"), say("user", "It crashes.", agent="main")]
    steps = []
    for n in range(12):
        action, thought, output = f"check{n}", f"Now disk {n}.", long_output(f"step{n}")
        fields = {"thought": thought, "action": action, "agent": "main"}
        if structured:
            history += [calls(action, content=thought, **fields)]
            history += [say("tool", output, tool_call_ids=[action], agent="main")]
        else:
            history += [say("assistant", f"{thought}\n```\n{action}\n```", **fields)]
            history += [say("user", output, agent="main")]
        steps.append({**fields, "observation": output.replace("\n", "\r\n"), "query": history[:]})
    return {"trajectory": steps, "history": history}


def mini_swe_run(version):
    messages = [say("system", "Fix bugs."), say("user", "It crashes.")]
    for n in range(12):
        output, written = long_output(f"step{n}"), f"```bash\ncheck{n}\n```"
        reply = say("assistant", written) if version == 1 else calls(f"check{n}")
        usage = {"prompt_tokens": 50 + 1100 * n, "completion_tokens": 9}
        response = {"model": "gpt-5", "choices": [{"message": reply}], "usage": usage}
        messages.append({**reply, "extra": {"response": response}})
        raw = {"tool_call_id": f"check{n}", "extra": {"raw_output": output}}
        messages.append(say("user", output) if version == 1 else say("tool", output, **raw))
    if version == 2:
        messages += [calls("submit"), say("exit", "diff --git a b")]
    return {"messages": messages, "trajectory_format": "mini-swe-agent-1"}


def openhands_log():
    messages = [say("system", "Call tools as <function=name>."), say("user", "It crashes.")]
    for n in range(12):
        call = "<function=str_replace_editor>\n<parameter=command>view</parameter>\n"
        messages.append(say("assistant", f"{call}<parameter=path>/f{n}</parameter>\n</function>"))
        output = long_output(f"step{n}")
        messages.append(say("user", f"EXECUTION RESULT of [str_replace_editor]:\n{output}"))
    response = {"model": "deepseek-chat", "usage": {"prompt_tokens": 14_000}}
    tools = [{"type": "function", "function": {"name": "str_replace_editor"}}]
    return {"messages": messages, "raw_messages": messages, "tools": tools, "response": response}


HARNESS_LOGS = {
    "swe-agent with calls": swe_agent_run(True),
    "swe-agent with text": swe_agent_run(False),
    "mini-swe-agent 1": mini_swe_run(1),
    "mini-swe-agent 2": mini_swe_run(2),
    "openhands": openhands_log(),
}


@pytest.mark.parametrize("preset", CUTTING_PRESETS)
@pytest.mark.parametrize("name", HARNESS_LOGS)
def test_a_harness_log_prunes_and_keeps_no_copy_of_the_cut_output(name, preset, tmp_path):
    plan, path = pruned_copy(HARNESS_LOGS[name], preset, tmp_path)
    assert kinds(plan.session).count("tool_result") == 12
    assert "step1 line 30" not in path.read_text()


def test_swe_agents_steps_follow_its_history_and_the_note_belongs_to_its_agent():
    session = session_of(swe_agent_run(False))
    copy = edited(
        session, drop=["check0", "step0 line"], texts={"step1 line": "cut"}, note_before="check0"
    )
    assert [step["observation"][:5] for step in copy["trajectory"][:2]] == ["cut", "step2"]
    assert copy["history"][2] == say("user", NOTE, agent="main", message_type="observation")


def test_a_command_is_told_from_a_block_of_code_before_it():
    run = mini_swe_run(1)
    reply = next(message for message in run["messages"] if message["role"] == "assistant")
    reply["content"] = "```python\nx = 1\n```\nNow I check it.\n```bash\ncheck0\n```"
    assert next(part.tool for part in session_of(run).live if part.tool).target == "check0"


def test_mini_swe_agents_exit_is_not_sent_and_its_last_call_is_no_fault():
    session = session_of(mini_swe_run(2))
    assert (session.parts[-1].presence, find_faults(session)) == (Presence.NOT_SENT, [])
    assert (len(session.usage), session.usage[0].model) == (12, "gpt-5")


def test_openhands_text_calls_are_understood_and_its_unsent_tools_not_counted():
    session = session_of(openhands_log())
    assert kinds(session).startswith("system user tool_call tool_result")
    assert (session.parts[2].tool.action, session.parts[2].tool.paths) == (Action.READ, ("/f0",))


CHATS = [[say("user", f"Question {n}"), say("assistant", f"Answer {n}")] for n in range(30)]


@pytest.mark.parametrize(
    "data",
    [
        json.dumps([{"task_id": n, "traj": chat} for n, chat in enumerate(CHATS)]).encode(),
        json.dumps({"simulations": [{"messages": chat} for chat in CHATS]}).encode(),
        json.dumps(CHATS, indent=1).encode(),
        as_lines({"messages": chat} for chat in CHATS),
        as_lines(CHATS),
    ],
    ids=["runs", "nested", "lists", "lines of objects", "lines of lists"],
)
def test_one_of_many_conversations_is_changed_and_the_others_keep_their_bytes(data):
    session = session_of(data, conversation=25)
    assert (len(session.conversations), session.conversation) == (30, 25)
    assert session.conversations[25].endswith("2 messages: Question 25")
    written = edited(session, texts={"Answer": "Changed"}, parsed=False)
    assert written.strip() == data.replace(b"Answer 25", b"Changed").strip()
    with pytest.raises(InspectorError, match="no conversation 31"):
        session_of(data, conversation=30)

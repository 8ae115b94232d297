"""The Vercel AI SDK's two shapes. tests/agents/test_ai_sdk.py has the real library judge them."""

import pytest

from inspector.analysis.faults.structure import find_faults
from inspector.model.overlay import INTERRUPTED
from inspector.model.part import Presence
from tests.formats.lists.copies import (
    CUTTING_PRESETS,
    edited,
    kinds,
    long_output,
    part_with,
    pruned_copy,
)
from tests.formats.rewrites import NOTE
from tests.support import session_of

STEP = {"type": "step-start"}


def text(value):
    return {"type": "text", "text": value}


def model(role, *parts):
    return {"role": role, "content": list(parts)}


def call(name, **fields):
    return {
        "type": "tool-call",
        "toolCallId": name,
        "toolName": "ls",
        "input": {"dir": name},
    } | fields


def result(name, value, kind="json"):
    output = {"type": kind, "value": value}
    return {"type": "tool-result", "toolCallId": name, "toolName": "ls", "output": output}


@pytest.mark.parametrize(("kind", "becomes"), [("json", "text"), ("error-json", "error-text")])
def test_a_shortened_json_output_changes_its_type(kind, becomes):
    messages = [model("assistant", call("x")), model("tool", result("x", ["many files"], kind))]
    copy = edited(session_of(messages), texts={"many files": "cut"})
    assert copy[1] == model("tool", result("x", "cut", becomes))


def test_approvals_go_with_their_call():
    asked = {"type": "tool-approval-request", "approvalId": "a", "toolCallId": "x"}
    granted = {"type": "tool-approval-response", "approvalId": "a", "approved": True}
    reply = model("assistant", text("Looking."), call("x"), asked)
    session = session_of([reply, model("tool", granted), model("tool", result("x", "files"))])
    assert kinds(session) == "assistant tool_call tool_result"
    assert edited(session, drop=["dir", "files"]) == [model("assistant", text("Looking."))]


def test_a_providers_own_tool_is_paired_inside_its_message_and_sealed():
    found = result("s", [{"url": "a", "encryptedContent": "E" * 900}])
    session = session_of([model("assistant", call("s", providerExecuted=True), found)])
    page = session.parts[1]
    assert (page.text, page.sealed_chars, page.editable, page.call) == (
        '[{"url":"a"}]',
        900,
        False,
        0,
    )


def test_an_edited_text_loses_the_id_by_which_openai_would_use_its_own():
    stored = {**text("Long."), "providerOptions": {"openai": {"itemId": "msg_1", "phase": "final"}}}
    copy = edited(session_of([model("assistant", stored)]), texts={"Long.": "Short."})
    assert copy[0]["content"][0]["providerOptions"] == {"openai": {"phase": "final"}}


def test_reasoning_and_its_files_are_not_left_alone_in_a_message(tmp_path):
    sketch = {"type": "reasoning-file", "data": "AAAA", "mediaType": "image/png"}
    messages = [model("user", text("go"))]
    for n in range(8):
        messages.append(
            model("assistant", {"type": "reasoning", "text": "Hm."}, sketch, call(f"c{n}"))
        )
        messages.append(model("tool", result(f"c{n}", long_output(n), "text")))
    _, path = pruned_copy([*messages, model("assistant", text("Done."))], "fresh", tmp_path)
    assert kinds(session_of(path.read_bytes())) == "user summary injected assistant"


def test_version_4_keeps_its_own_keys():
    old = {"type": "tool-call", "toolCallId": "x", "toolName": "ls", "args": {"dir": "/"}}
    session = session_of([model("user", text("go")), model("assistant", old)])
    copy = edited(session, answer=["dir"])
    assert copy[2]["content"][0]["result"] == INTERRUPTED
    assert kinds(session_of(copy)) == "user tool_call error"


def ui(role, *parts, **fields):
    return {"id": role, "role": role, "parts": list(parts), **fields}


def tool(name, state="output-available", **fields):
    output = {"output": f"{name} files"} if state == "output-available" else {}
    return (
        {"type": "tool-ls", "toolCallId": name, "state": state, "input": {"dir": name}}
        | output
        | fields
    )


def two_steps(**fields):
    first = (STEP, tool("aa"), tool("bb"), text("Both."), {"type": "data-chart", "data": 1})
    return [ui("user", text("go")), ui("assistant", *first, STEP, text("Done."), **fields)]


def test_each_step_is_a_response_and_its_results_come_after_it():
    session = session_of(two_steps())
    assert kinds(session) == "user tool_call tool_call assistant tool_result tool_result assistant"
    assert (len(session.responses), find_faults(session)) == (2, [])


def test_an_emptied_step_goes_whole():
    copy = edited(session_of(two_steps()), drop=['"aa"', '"bb"', "aa files", "bb files", "Both."])
    assert copy[1]["parts"] == [STEP, text("Done.")]


def test_a_note_between_two_steps_splits_their_message():
    copy = edited(session_of(two_steps()), texts={"aa files": "cut"}, note_before="Done.")
    assert [message["parts"] for message in copy[2:]] == [[text(NOTE)], [STEP, text("Done.")]]
    assert copy[1]["parts"][:2] == [STEP, tool("aa", output="cut")]
    assert len({message["id"] for message in copy}) == 4


def test_usage_summed_over_steps_is_not_taken_for_the_size_of_a_request():
    metadata = {"usage": {"inputTokens": 9000, "outputTokens": 50}}
    summed = session_of(two_steps(metadata=metadata))
    single = session_of([ui("user", text("go")), ui("assistant", text("Hi."), metadata=metadata)])
    assert (len(summed.usage), len(summed.history_usage)) == (0, 1)
    assert single.usage[0].prompt_tokens == 9000


def test_unfinished_calls_are_not_sent_and_a_denied_one_has_failed():
    waiting = tool("waiting", "approval-requested", approval={"id": "a"})
    denied = tool("denied", "output-denied", approval={"id": "b", "approved": False})
    reply = ui("assistant", tool("partial", "input-streaming"), waiting, denied)
    session = session_of([ui("user", text("go")), reply, ui("user", text("Never mind."))])
    assert kinds(session) == "user tool_call error user"
    assert part_with(session, "waiting").presence is Presence.NOT_SENT


@pytest.mark.parametrize("preset", CUTTING_PRESETS)
def test_version_4_loses_the_copies_beside_its_parts(preset, tmp_path):
    messages = [ui("user", text("go"), content="go")]
    for n in range(12):
        made = {"state": "result", "toolCallId": f"c{n}", "toolName": "ls", "args": {"n": n}}
        made["result"] = long_output(f"step{n}")
        part = {"type": "tool-invocation", "toolInvocation": made}
        messages.append(
            ui("assistant", STEP, text("On."), part, content="On.", toolInvocations=[made])
        )
    _, path = pruned_copy(messages, preset, tmp_path)
    assert "step1 line 30" not in path.read_text()

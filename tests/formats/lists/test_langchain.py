"""LangChain. The real library writes each spelling and loads our copies of it."""

import base64
import json

import pytest
from langchain_core.load import dumpd, load
from langchain_core.messages import (
    AIMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    convert_to_openai_messages,
    messages_from_dict,
    messages_to_dict,
)
from langchain_core.messages.utils import AnyMessage
from pydantic import TypeAdapter

from inspector.analysis.faults.structure import find_faults
from inspector.model.overlay import INTERRUPTED
from inspector.model.part import OUTPUT_KINDS, Kind
from tests.formats.lists.copies import CUTTING_PRESETS, PNG, edited, kinds, long_output, pruned_copy
from tests.support import SAMPLES, session_of

pytestmark = pytest.mark.filterwarnings("ignore:The function `load` is in beta")

SPELLINGS = {
    "messages_to_dict": (messages_to_dict, messages_from_dict),
    "dumpd": (dumpd, lambda value: load(value, allowed_objects="messages")),
    "langgraph state": (
        lambda messages: {"values": {"messages": [message.model_dump() for message in messages]}},
        lambda value: TypeAdapter(list[AnyMessage]).validate_python(value["values"]["messages"]),
    ),
}


def reply(number, style):
    call_id, arguments = f"call{number}", {"disk": f"sd{number}"}
    prompt = 400 + 1100 * number
    fields = {
        "tool_calls": [{"name": "inspect", "args": arguments, "id": call_id}],
        "usage_metadata": {"input_tokens": prompt, "output_tokens": 9, "total_tokens": prompt + 9},
        "response_metadata": {"model_name": "gpt-5", "usage": {"input_tokens": prompt}},
    }
    if style == "openai":
        function = {"name": "inspect", "arguments": json.dumps(arguments)}
        raw = {"tool_calls": [{"id": call_id, "type": "function", "function": function}]}
        return AIMessage("Looking.", additional_kwargs=raw, **fields)
    block = {"type": "tool_use", "id": call_id, "name": "inspect", "input": arguments}
    return AIMessage([{"type": "text", "text": "Looking."}, block], **fields)


def conversation():
    image = {"type": "image", "base64": base64.b64encode(PNG).decode(), "mime_type": "image/png"}
    messages = [SystemMessage("Be careful."), HumanMessage(["Which disk is full?", image])]
    for n in range(14):
        messages.append(reply(n, ("openai", "anthropic")[n % 2]))
        messages.append(ToolMessage(long_output(n), tool_call_id=f"call{n}", artifact=[n]))
    return [*messages, AIMessage("Disk 3.")]


def assert_loaded_as_read(messages, copy):
    sent = convert_to_openai_messages(messages)
    calls = [call["function"]["arguments"] for m in sent for call in m.get("tool_calls", ())]
    expected = [json.loads(part.text) for part in copy.live if part.kind is Kind.TOOL_CALL]
    assert list(map(json.loads, calls)) == expected
    results = [message["content"] for message in sent if message["role"] == "tool"]
    assert results == [part.text for part in copy.live if part.kind in OUTPUT_KINDS]
    assert copy.note.text in [m.content for m in messages if isinstance(m, HumanMessage)]


@pytest.mark.parametrize("preset", CUTTING_PRESETS)
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_real_library_loads_a_copy_of_what_it_wrote(spelling, preset, tmp_path):
    write, read = SPELLINGS[spelling]
    plan, path = pruned_copy(write(conversation()), preset, tmp_path)
    assert kinds(plan.session).startswith(
        "system user media" + " assistant tool_call tool_result" * 14
    )
    assert (plan.session.parts[2].media.width_px, len(plan.session.usage)) == (300, 14)
    assert_loaded_as_read(read(json.loads(path.read_text())), session_of(path.read_bytes()))


@pytest.mark.parametrize("preset", CUTTING_PRESETS)
def test_the_real_library_loads_a_copy_of_the_sample(preset, tmp_path):
    _, path = pruned_copy((SAMPLES / "langchain-incident.json").read_bytes(), preset, tmp_path)
    loaded = messages_from_dict(json.loads(path.read_text()))
    assert_loaded_as_read(loaded, session_of(path.read_bytes()))


@pytest.mark.parametrize("style", ["openai", "anthropic"])
def test_both_copies_of_a_call_are_edited_or_dropped(style):
    result = ToolMessage("full", tool_call_id="call1")
    session = session_of(messages_to_dict([HumanMessage("go"), reply(1, style), result]))
    changed = edited(session, texts={"sd1": '{"disk":"other"}'}, parsed=False)
    assert (changed.count(b"other"), changed.count(b"sd1")) == (2, 0)
    dropped = edited(session, drop=["sd1", "full"], parsed=False)
    assert b"call1" not in dropped
    assert messages_from_dict(json.loads(dropped))[1].tool_calls == []


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_real_library_takes_an_added_result_as_a_failure(spelling):
    write, read = SPELLINGS[spelling]
    session = session_of(write([HumanMessage("go"), reply(1, "openai"), AIMessage("Done.")]))
    added = read(edited(session, answer=["sd1"]))[2]
    assert (added.content, added.status, added.tool_call_id) == (INTERRUPTED, "error", "call1")


def test_a_call_with_invalid_arguments_is_still_a_call():
    invalid = AIMessage("", invalid_tool_calls=[{"name": "ls", "args": "{oops", "id": "x"}])
    result = ToolMessage("Bad JSON.", tool_call_id="x", status="error")
    session = session_of(dumpd([HumanMessage("go"), invalid, result]))
    assert (kinds(session), find_faults(session)) == ("user tool_call error", [])


@pytest.mark.parametrize("layers", [1, 2])
def test_a_trace_that_stores_its_messages_as_a_string_is_written_back_so(layers, tmp_path):
    def encoded(messages):
        text = json.dumps({"messages": [message.model_dump() for message in messages]})
        return json.dumps(text) if layers == 2 else text

    trace = {"input": encoded(conversation()[:2]), "output": encoded(conversation())}
    plan, path = pruned_copy({"trace": trace}, "moderate", tmp_path)
    copy = json.loads(path.read_text())["trace"]
    assert copy["input"] == trace["input"]
    assert copy["output"][:3] == trace["output"][:3]
    assert "Which disk" in plan.session.source.raw(1)

"""What fuzzing and changed samples have turned up."""

import json
import re
from contextlib import suppress

import pytest

from inspector import api
from inspector.formats.registry import read_session
from inspector.jsonfile.document import load_document
from inspector.jsonfile.patcher import Patch
from inspector.model.part import Kind
from tests.builders import assistant, exchange, user
from tests.support import SAMPLES, as_lines, sample_files, session_of

_HEADER = {"type": "session", "version": 3, "id": "s"}


def _pi(*messages):
    entries = (
        {"type": "message", "id": f"e{n}", "parentId": f"e{n - 1}" if n else None, "message": m}
        for n, m in enumerate(messages)
    )
    return [_HEADER, *entries]


def _both(**fields):
    """A call or a result for each of two tools, with @ for the tool's name."""
    return [json.loads(json.dumps(fields).replace("@", name)) for name in ("one", "two")]


# Some gateways give every call of a response the same id.
SHARED_IDS = {
    "ai-sdk-ui": [
        {"role": "user", "parts": [{"type": "text", "text": "Go"}]},
        {
            "role": "assistant",
            "parts": _both(type="tool-@", toolCallId="0", state="output-available", output="@"),
        },
    ],
    "ai-sdk-model": [
        user("Go"),
        assistant(*_both(type="tool-call", toolCallId="0", toolName="@", input={})),
        {"role": "tool", "content": _both(type="tool-result", toolCallId="0", result="@")},
    ],
    "langchain": [
        {"type": "human", "content": "Go"},
        {"type": "ai", "content": "", "tool_calls": _both(id="", name="@", args={})},
        *_both(type="tool", tool_call_id="", content="@"),
    ],
    "openai-responses": [
        {"role": "user", "content": "Go"},
        *_both(type="function_call", call_id="0", name="@", arguments="{}"),
        *_both(type="function_call_output", call_id="0", output="@"),
    ],
    "pydantic-ai": [
        {"kind": kind, "parts": _both(part_kind=part, tool_call_id="0", tool_name="@", content="@")}
        for kind, part in (("response", "tool-call"), ("request", "tool-return"))
    ],
    "atif": [
        {
            "step_id": 1,
            "source": "agent",
            "tool_calls": _both(tool_call_id="0", function_name="@"),
            "observation": {"results": _both(source_call_id="0", content="@")},
        }
    ],
    "pi": _pi(
        user("Go"),
        assistant(*_both(type="toolCall", id="0", name="@", arguments={})),
        *_both(role="toolResult", toolCallId="0", content="@"),
    ),
}


@pytest.mark.parametrize("name", SHARED_IDS)
def test_calls_that_share_an_id_get_their_results_in_order(name):
    session = session_of(as_lines(SHARED_IDS[name]), format=name)
    results = [part for part in session.live if part.kind is Kind.TOOL_RESULT]
    pairs = [(session.parts[part.call].tool.name, part.text) for part in results]
    assert pairs == [("one", "one"), ("two", "two")]


def test_an_input_that_is_no_json_is_not_written_into_the_copy_as_json(tmp_path):
    reply = {
        "type": "ai",
        "content": [{"type": "tool_use", "id": "c", "name": "ls", "input": {}}],
        "invalid_tool_calls": [{"id": "c", "name": "ls", "args": '{"cut \ud83d'}],
    }
    (file := tmp_path / "chat").write_bytes(as_lines([{"type": "human", "content": "Go"}, reply]))
    assert api.repair(file, tmp_path / "copy").faults == []
    copy = load_document((tmp_path / "copy").read_bytes()).values[1]
    assert (copy["content"], copy["invalid_tool_calls"][0]["args"]) == (
        reply["content"],
        '{"cut \ufffd',
    )


def test_a_patch_passes_over_a_shadowed_value_of_another_type():
    patch = Patch()
    patch.set(("a", 0), "new")
    patch.insert_before(("a", 1), "last")
    assert patch.apply('{"a":{},"a":["old"]}') == '{"a":{},"a":["new","last"]}'


def test_output_that_is_all_spaces_is_counted():
    session = session_of([user("Go"), *exchange("c", " \n" * 500)])
    assert session.live[-1].text == " \n" * 500


@pytest.mark.parametrize(
    ("sample", "keyword"),
    [
        ("atif", "agent"),
        ("pydantic-ai", "request"),
        ("langchain", "tool"),
        ("openai-chat", "assistant"),
    ],
)
def test_a_message_with_a_misspelt_kind_is_named(sample, keyword):
    [path] = [path for path in sample_files() if path.name.startswith(sample)]
    data = re.sub(rf'": "{keyword}"'.encode(), b'": "Odd"', path.read_bytes(), count=1)
    [warning] = session_of(data).warnings
    assert re.match(r"#\d+ (is no .* message|has the role 'Odd')", warning)


def _misspelt(record):
    """Each way to get the type of a record, or of the message in it, wrong."""
    yield {**record, "type": f"{record.get('type')}x"}
    yield {key: value for key, value in record.items() if key not in ("id", "uuid")}
    for holder in record.keys() & {"payload", "message"}:
        for key in record[holder].keys() & {"type", "role"}:
            yield {**record, holder: {**record[holder], key: f"{record[holder][key]}x"}}


@pytest.mark.parametrize(
    "name", ["claude-code-long-run", "codex-incident", "gemini-cli-incident", "pi-incident"]
)
def test_no_misspelt_record_takes_a_message_out_in_silence(name):
    lines = (SAMPLES / f"{name}.jsonl").read_bytes().splitlines()[:24]
    records, whole = list(map(json.loads, lines)), read_session(b"\n".join(lines))
    assert not whole.warnings
    changed = []
    for at in range(1, len(records)):
        for wrong in _misspelt(records[at]):
            with suppress(api.InspectorError):
                changed.append(read_session(as_lines([*records[:at], wrong, *records[at + 1 :]])))
    shorter = [session for session in changed if len(session.live) < len(whole.live)]
    assert shorter
    assert all(session.warnings or session.file_faults for session in shorter)


@pytest.mark.parametrize(
    "stray",
    [
        {"reasoning_content": "Hm"},
        {"tool_calls": [{"id": "b", "function": {"name": "ls", "arguments": "{}"}}]},
    ],
)
def test_an_orphaned_empty_result_goes_with_the_stray_fields_of_its_message(tmp_path, stray):
    talk = [user("Go"), {"role": "assistant", "content": "Done"}]
    orphan = {"role": "tool", "tool_call_id": "a", "content": None, **stray}
    (source := tmp_path / "chat.json").write_text(json.dumps([talk[0], orphan, talk[1]]))
    api.repair(source, output=tmp_path / "copy.json")
    assert json.loads((tmp_path / "copy.json").read_text()) == talk

"""Every format writes the note and the trail lines where they belong, and reads them back."""

import json
import random
import re

import pytest
from langchain_core.messages import messages_from_dict
from pydantic_ai.messages import ModelMessagesTypeAdapter

from inspector.analysis.faults.structure import find_faults
from inspector.formats.message_objects import as_array, codec_for, dumped_messages, loaded_messages
from inspector.formats.registry import CONVERSIONS
from inspector.model.overlay import Insertion, is_trail_line
from inspector.model.part import Kind, Purpose
from inspector.tokens.weights import weigh
from tests.builders import ClaudeLog, assistant, call, result, text, user
from tests.formats.rewrites import NOTE
from tests.formats.trails import cut_by_hand, cut_of, line
from tests.support import as_lines, corpus_files, sample_files, session_of, weighed

samples = pytest.mark.parametrize("path", sample_files(), ids=lambda path: path.name)
every_file = pytest.mark.parametrize(
    "path", [*(pytest.param(path, id=path.name) for path in sample_files()), *corpus_files()]
)


def content(session):
    return [(part.role, part.text) for part in session.live]


def read_back(cut):
    """The weights of the copy, once it has met the contract."""
    source, data = cut.session, cut.data
    copy = session_of(data, format=source.format)
    assert content(copy) == cut.content
    lines = [
        part for part in copy.live if part.text.startswith("[pruned: ") and " ref 3efe" in part.text
    ]
    assert len(lines) >= len(cut.rewrite.trail)
    assert {(p.kind, p.purpose, p.implied_tokens, p.call, p.fixed) for p in lines} <= {
        (Kind.INJECTED, Purpose.TRAIL, 0, None, False)
    }
    assert (copy.note and copy.note.text) == (cut.rewrite.note and NOTE)
    assert len(find_faults(copy)) <= len(find_faults(source))
    assert len(copy.file_faults) <= len(source.file_faults)
    assert len({part.id for part in copy.parts}) == len(copy.parts)
    assert cut.data == data
    weights = weigh(copy)
    assert weights.total == cut.tokens
    return weights


@every_file
@pytest.mark.parametrize("share", [0.5, 1])
def test_lines_read_back_in_place_over_several_rounds(path, share):
    weights, chance = weighed(path), random.Random(path.name)
    for _ in range(3):
        weights = read_back(cut_by_hand(weights, chance, share=share))


@samples
@pytest.mark.parametrize("name", ["anthropic-messages", "openai-chat"])
def test_a_conversion_carries_the_lines_and_takes_more(path, name):
    chance = random.Random(path.name)
    copy = read_back(cut_by_hand(weighed(path), chance)).session
    converted = session_of(CONVERSIONS[name].convert(copy).data)

    def outline(session):
        shown = (Kind.USER, Kind.ASSISTANT)
        return [p.text for p in session.live if p.kind in shown or p.purpose is Purpose.TRAIL]

    assert outline(converted) == outline(copy)
    weights = weigh(converted)
    for _ in range(3):
        weights = read_back(cut_by_hand(weights, chance))


def _ids_in(value):
    if isinstance(value, dict):
        is_message = "parts" in value or "content" in value
        own = [value["id"]] if is_message and isinstance(value.get("id"), str) else []
        return [*own, *_ids_in(list(value.values()))]
    return [name for item in value for name in _ids_in(item)] if isinstance(value, list) else []


@pytest.mark.parametrize("name", ["ai-sdk-ui", "langchain", "gemini-cli"])
def test_ids_stay_unique_when_every_round_has_the_same_new_id(name):
    [path] = [path for path in sample_files() if path.name.startswith(name)]
    weights, chance = weighed(path), random.Random(name)
    for _ in range(4):
        cut = cut_by_hand(weights, chance, new_id="loop")
        is_log = path.suffix == ".jsonl"
        ids = _ids_in(
            [json.loads(raw) for raw in (cut.data.splitlines() if is_log else [cut.data])]
        )
        assert len(set(ids)) == len(ids) > len(cut.rewrite.trail)
        weights = read_back(cut)


@pytest.mark.parametrize("name", ["pydantic-ai", "langchain"])
def test_a_librarys_own_objects_carry_the_lines(name):
    [path] = [path for path in sample_files() if path.name.startswith(name)]
    stored = weighed(path).session.source
    stored = stored.stored_at(stored.found.path)
    is_pydantic = name == "pydantic-ai"
    objects = (
        ModelMessagesTypeAdapter.validate_python(stored)
        if is_pydantic
        else messages_from_dict(stored)
    )
    codec = codec_for(objects)
    dumped = dumped_messages(codec, objects)
    cut = cut_by_hand(weigh(session_of(as_array(dumped))), random.Random(name))
    pruned = loaded_messages(codec, cut.data, objects, dumped)
    assert set(map(type, pruned)) <= set(map(type, objects))
    assert content(session_of(as_array(dumped_messages(codec, pruned)))) == cut.content


def _pydantic(kind, *parts):
    return {"kind": kind, "parts": [{"part_kind": name, **fields} for name, fields in parts]}


def _gemini(role, *parts):
    return {"role": role, "parts": [{"text": p} if isinstance(p, str) else p for p in parts]}


def _ui(role, *parts):
    parts = [text(part) if isinstance(part, str) else part for part in parts]
    return {"id": role, "role": role, "parts": parts}


_STEP = {"type": "step-start"}
_UI_CALL = {
    "type": "tool-ls",
    "toolCallId": "c",
    "state": "output-available",
    "input": {},
    "output": "ok",
}
_TOOL = {"tool_name": "ls", "tool_call_id": "c"}
_GEMINI_CALL = {"functionCall": {"id": "c", "name": "ls", "args": {}}}
_GEMINI_RESULT = {
    "functionResponse": {"id": "c", "name": "ls", "response": {"output": "ok"}},
}
# In each of these, "Next" opens an exchange in the middle of one of the file's messages.
SHARED_MESSAGES = {
    "anthropic": [user("Go"), assistant(call("c")), user(result("c"), "Next"), assistant("End")],
    "cline": [
        user("<task>Go</task>"),
        assistant("<read_file><path>a.py</path></read_file>"),
        user(
            "[read_file for 'a.py'] Result:",
            "x = 1",
            "<environment_details>Next</environment_details>",
        ),
        assistant("End"),
    ],
    "claude-code": as_lines(
        ClaudeLog()
        .user("Go")
        .assistant("a", call("c"))
        .user("r", result("c"), "Next")
        .assistant("End")
        .records
    ),
    "gemini-contents": [
        _gemini("user", "Go"),
        _gemini("model", _GEMINI_CALL),
        _gemini("user", _GEMINI_RESULT, "Next"),
        _gemini("model", "End"),
    ],
    "gemini-cli": as_lines(
        [
            {"sessionId": "s", "projectHash": "p"},
            {"id": "1", "type": "user", "content": "Go"},
            {"id": "2", "type": "gemini", "content": [_GEMINI_CALL]},
            {"id": "3", "type": "user", "content": [_GEMINI_RESULT, {"text": "Next"}]},
            {"id": "4", "type": "gemini", "content": "End"},
        ]
    ),
    "pydantic-ai": [
        _pydantic("request", ("user-prompt", {"content": "Go"})),
        _pydantic("response", ("tool-call", {**_TOOL, "args": {}})),
        _pydantic(
            "request",
            ("tool-return", {**_TOOL, "content": "ok"}),
            ("user-prompt", {"content": ["Next"]}),
        ),
        _pydantic("response", ("text", {"content": "End"})),
    ],
    "ui-step": [
        _ui("user", "Go"),
        _ui("assistant", _STEP, _UI_CALL, _STEP, {"type": "data-x"}, "Next"),
    ],
    "ui-steering": [
        _ui("user", "Go"),
        _ui(
            "assistant",
            _STEP,
            _UI_CALL,
            {"type": "steering-message", "parts": [text("Next")]},
            _STEP,
            "End",
        ),
    ],
    "responses-text-call": {
        "input": [
            {"role": "user", "content": "Go"},
            {"role": "assistant", "content": "<read_file><path>a.py</path></read_file>"},
            {
                "role": "user",
                "content": [
                    {"type": "input_text", "text": "[read_file for 'a.py'] Result: x = 1"},
                    {"type": "input_text", "text": "<task>Next</task>"},
                ],
            },
            {"role": "assistant", "content": "End"},
        ]
    },
    "atif": {
        "steps": [
            {"step_id": 1, "source": "user", "message": "Go"},
            {
                "step_id": 2,
                "source": "agent",
                "message": "",
                "tool_calls": [{"tool_call_id": "c", "function_name": "ls", "arguments": {}}],
                "observation": {
                    "results": [
                        {"source_call_id": "c", "content": "ok"},
                        {"source_call_id": "lost", "content": "Next"},
                    ]
                },
            },
            {"step_id": 3, "source": "agent", "message": "End"},
        ]
    },
}


@pytest.mark.parametrize("name", SHARED_MESSAGES)
@pytest.mark.parametrize("drops", ["nothing", "the call", "what follows", "both"])
def test_lines_go_inside_a_message(name, drops):
    weights = weigh(session_of(SHARED_MESSAGES[name]))
    first, second, *_ = weights.session.exchanges
    following = weights.session.parts[second.start]
    assert "Next" in following.text
    dropped = [
        part for part in first.parts if part.call is not None and drops in ("the call", "both")
    ]
    dropped += [following] if drops in ("what follows", "both") else []
    trail = [Insertion(line(number), second.start) for number in (2, 3)]
    read_back(cut_of(weights, dropped, Insertion(NOTE, second.start), trail))


def test_the_note_follows_a_compaction_that_opens_a_response():
    reply = _pydantic(
        "response", ("compaction", {"content": "So far"}), ("text", {"content": "End"})
    )
    weights = weigh(session_of([_pydantic("request", ("user-prompt", {"content": "Go"})), reply]))
    copy = read_back(cut_of(weights, [], Insertion(NOTE, 2), []))
    assert [part.text for part in copy.session.live] == ["So far", NOTE, "End"]


def _log_records(name):
    [path] = [path for path in sample_files() if path.name.startswith(name)]
    cut = cut_by_hand(weighed(path), random.Random(name))
    return cut, [json.loads(raw) for raw in cut.data.splitlines()]


def test_gemini_cli_shows_and_offers_to_rewind_to_the_prompts_alone():
    cut, records = _log_records("gemini-cli")
    users = [r for r in records if r.get("type") == "user"]
    shown = [r.get("displayContent", r["content"]) for r in users]
    assert "3efe86a9" in json.dumps(users)
    assert not re.search("3efe86a9|context-note", json.dumps(shown))
    prompts = [part.text for part in cut.session.live if part.kind is Kind.USER]
    assert all(json.dumps(prompt) in json.dumps(shown) for prompt in prompts)
    # Only a line between two replies needs a message of its own.
    for ahead, record, after in zip(records, records[1:], records[2:], strict=False):
        if record.get("type") == "user" and all(
            is_trail_line(p.get("text", "")) for p in record["content"]
        ):
            assert ahead["type"] == "gemini" or ahead.get("displayContent") == [{"text": " "}]
            assert after["type"] == "gemini" or after.get("displayContent") == [{"text": " "}]


@pytest.mark.parametrize(
    ("name", "mark"),
    [("claude-code", {"isMeta": True}), ("pi", {"type": "custom_message", "display": False})],
)
def test_a_log_marks_the_lines_as_no_prompts(name, mark):
    cut, records = _log_records(name)
    ours = [r for r in records if re.search("3efe86a9|context-note", json.dumps(r))]
    assert len(ours) == len(cut.rewrite.insertions)
    assert all(mark.items() <= record.items() for record in ours)


def test_a_line_that_gemini_cli_merged_into_a_result_is_no_part_of_it():
    said = {"functionResponse": {"name": "ls", "response": {"output": "Tool execution succeeded."}}}
    contents = [
        _gemini("user", "Go"),
        _gemini("model", _GEMINI_CALL),
        _gemini("user", said, "a.py", line(2), "Next"),
    ]
    kinds = [part.kind for part in session_of(contents).live[-3:]]
    assert kinds == [Kind.TOOL_RESULT, Kind.INJECTED, Kind.USER]

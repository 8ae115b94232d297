import json
import re

import pytest

from inspector import api
from inspector.analysis.faults.structure import find_faults
from inspector.engine.export.verification import verify_conversion
from inspector.engine.opened_file import weigh_file
from inspector.formats.registry import CONVERSIONS
from inspector.model.overlay import is_note
from inspector.model.part import Kind
from tests.builders import assistant, call, exchange, image, text, think, user
from tests.support import corpus_files, sample_files, session_of, weighed

BODY = {
    "system": "Be careful.",
    "tools": [{"name": "Bash", "description": "Runs it", "input_schema": {"type": "object"}}],
    "messages": [
        user("Go"),
        assistant(think("private"), "Looking", call("a|b")),
        user({"type": "tool_result", "tool_use_id": "a|b", "content": [text("shot"), image(8, 8)]}),
        *exchange("a|b", "boom", failed=True),
        assistant(call("open")),
    ],
}


def converted(name, value=BODY):
    written = CONVERSIONS[name].convert(session_of(value))
    return written.data.decode(), written.remarks[0]


def test_chat_gets_valid_pairs_and_says_what_was_lost():
    data, remark = converted("openai-chat")
    body = json.loads(data)
    messages = body["messages"]
    assert [m["role"] for m in messages] == [
        "system",
        "user",
        "assistant",
        "tool",
        "user",
        "assistant",
        "tool",
        "assistant",
        "tool",
    ]
    ids = [c["id"] for m in messages for c in m.get("tool_calls", ())]
    assert ids == [m["tool_call_id"] for m in messages if m["role"] == "tool"]
    assert len(set(ids)) == 3
    assert all(re.fullmatch(r"[\w-]{1,40}", call_id) for call_id in ids)
    assert messages[4]["content"][1]["image_url"]["url"].startswith("data:image/png;base64,iVBOR")
    assert messages[-1]["content"].startswith("Interrupted")
    assert body["tools"][0]["function"] == {
        "name": "Bash",
        "description": "Runs it",
        "parameters": {"type": "object"},
    }
    assert "private" not in data
    assert all(
        lost in remark for lost in ("reasoning", "marks a result as an error", "recorded usage")
    )


def test_chat_comes_back_as_anthropic_with_its_system_prompt_tools_and_image():
    body = json.loads(converted("anthropic-messages", json.loads(converted("openai-chat")[0]))[0])
    assert (body["system"], body["tools"]) == (BODY["system"], BODY["tools"])
    assert [m["role"] for m in body["messages"]] == ["user", "assistant"] * 3 + ["user"]
    assert body["messages"][2]["content"][-1] == image(8, 8)


@pytest.mark.parametrize("name", ["openai-chat", "anthropic-messages"])
@pytest.mark.parametrize("path", sample_files(), ids=lambda path: path.name)
def test_a_converted_copy_prunes_again_round_after_round(path, name, tmp_path):
    task, sizes = next(p.text for p in weighed(path).session.live if p.kind is Kind.USER), []
    for number, to in enumerate((name, None, name, None)):
        target = tmp_path / f"{number}.json"
        api.prune(path, output=target, preset="aggressive", budget="80%", to=to)
        weights = weigh_file(path := target)
        texts = [part.text for part in weights.session.live]
        assert (sum(map(is_note, texts)), task in texts) == (1, True)
        assert find_faults(weights.session) == []
        sizes.append(weights.total)
    assert sizes[0] > sizes[1] >= sizes[-1]


def test_markdown_keeps_session_text_inside_its_fence():
    hostile = "```\n<img src=x> ![a](http://x)\n````"
    data, _ = converted("markdown", [user(hostile), assistant(call("a", "<b>[x](y)"))])
    assert f"`````text\n{hostile}\n`````" in data
    assert r"Tool call: \<b\>\[x\](y)" in data


@pytest.mark.parametrize("name", ["openai-chat", "anthropic-messages"])
@pytest.mark.parametrize(
    "path", [*(pytest.param(p, id=p.name) for p in sample_files()), *corpus_files()]
)
def test_any_session_converts_with_every_prompt_and_no_fault(path, name):
    session = weighed(path).session
    assert "no fault" in verify_conversion(session, CONVERSIONS[name].convert(session).data, name)

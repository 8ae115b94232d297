"""Each real agent sends a copy's trail lines where they stand, on a second resume too."""

import json
import random
import re

import pytest

from inspector.engine.opened_file import weigh_file
from inspector.model.part import Kind, Purpose
from inspector.tokens.weights import weigh
from tests.agents import test_ai_sdk, test_gemini, test_opencode, test_pi
from tests.agents.harness.anthropic_request import sent_blocks
from tests.agents.harness.responses_request import sent_content
from tests.agents.harness.resume import resume
from tests.agents.harness.sandbox import PROMPT
from tests.agents.test_codex import Codex
from tests.formats.rewrites import NEW_ID, NOTE
from tests.formats.trails import cut_by_hand
from tests.support import LONG_RUN, SAMPLES, corpus_files, session_of, weighed

pytestmark = pytest.mark.agent
_NO_RESPONSE = "No response requested."
_LINE = re.compile(r"\[pruned: \d+ calls: [^\n\]]*\]|<context-note>.*?</context-note>", re.DOTALL)


def cut(path, weights=None):
    return cut_by_hand(weights or weighed(path), random.Random(path.name))


def outline(session, least_lines=3):
    """Our lines, among the model's calls and what it said."""
    assert sum(part.purpose is Purpose.TRAIL for part in session.live) >= least_lines
    return [
        "call" if part.kind is Kind.TOOL_CALL else part.text.strip()
        for part in session.live
        if part.kind in (Kind.TOOL_CALL, Kind.ASSISTANT) or _LINE.fullmatch(part.text)
    ]


def anthropic_outline(request):
    found = []
    for message in request["messages"]:
        for block in sent_blocks({"messages": [message]}):
            if message["role"] == "user":
                found += _LINE.findall(block.get("text", ""))
            elif message["role"] == "assistant" and block["type"] in ("text", "tool_use"):
                found.append(block.get("text", "call").strip())
    return [text for text in found if text != _NO_RESPONSE]


def test_claude_code(tmp_path):
    copy, model = tmp_path / f"{NEW_ID}.jsonl", weighed(LONG_RUN).session.model
    copy.write_bytes(cut(LONG_RUN).data)
    expected = outline(weigh_file(copy).session)
    [first] = resume("claude", tmp_path, session=copy, model=model)
    assert anthropic_outline(first) == expected
    [second] = resume("claude", tmp_path, session=copy, model=model)
    assert anthropic_outline(second) == [*expected, "MOCK_OK"]


@pytest.mark.parametrize("path", corpus_files("claude-code"))
def test_claude_code_on_a_real_session(path, tmp_path):
    made, copy = cut(path), tmp_path / f"{NEW_ID}.jsonl"
    copy.write_bytes(made.data)
    # The large window keeps the agent from compacting a full session first.
    model = made.session.model + ("[1m]" if made.tokens > 160_000 else "")
    sent = anthropic_outline(resume("claude", tmp_path, session=copy, model=model)[0])
    kept = outline(session_of(made.data), least_lines=0)
    assert sent == [text for text in kept if text != _NO_RESPONSE]


def test_codex_with_its_transcript_and_a_rewind(tmp_path):
    path, codex = SAMPLES / "codex-incident.jsonl", Codex(tmp_path)
    made = cut(path)
    codex.place(made.session, NEW_ID).write_bytes(made.data)
    for _ in range(2):
        [request] = codex.run("resume", NEW_ID, model=made.session.model)
        sent, expected = sent_content(request), made.content
        start = sent.index(("user", NOTE))
        expected = expected[expected.index(("user", NOTE)) :]
        assert sent[start : start + len(expected)] == expected
    [shown] = codex.ask(("thread/read", {"threadId": NEW_ID, "includeTurns": True}))
    assert PROMPT in json.dumps(shown)
    assert "3efe86a9" not in json.dumps(shown)

    # A rewind to the last prompt keeps all that came before it, and nothing else.
    thread, last = {"threadId": NEW_ID}, shown["thread"]["turns"][-3]
    codex.ask(("thread/resume", thread), ("thread/revert", thread | {"beforeTurnId": last["id"]}))
    [request] = codex.run("resume", NEW_ID, model=made.session.model)
    ahead = made.content[: made.content.index(("user", made.session.turns[-1].prompts[0].text))]
    lines = [text for _, text in ahead if _LINE.fullmatch(text)]
    assert [text for _, text in sent_content(request) if _LINE.fullmatch(str(text))] == lines


def test_gemini_cli(tmp_path):
    made, environment = cut(test_gemini.SAMPLE), {"HOME": str(tmp_path / "home")}
    copy = tmp_path / "copy.jsonl"
    copy.write_bytes(made.data)
    [first] = test_gemini.from_file(copy, tmp_path)
    assert test_gemini.sent(first) == test_gemini.live_content(copy)
    [stored] = test_gemini.gemini_cli.stored_sessions(environment)
    expected = outline(weigh_file(copy).session)
    [second] = resume("gemini", tmp_path, arguments=["--resume", stored.id])
    assert test_gemini.sent(second) == [*test_gemini.sent(first), PROMPT, "MOCK_OK"]
    grown = [
        text
        for text in outline(weigh_file(stored.path).session)
        if "interrupted before" not in text
    ]
    assert grown == [*expected, "MOCK_OK", "MOCK_OK"]


def test_opencode_also_after_its_own_export(tmp_path):
    copy = tmp_path / "copy.json"
    copy.write_bytes(cut(test_opencode.SAMPLE).data)
    importing, turn = test_opencode.importing_and_resuming(copy)
    first, second = resume("opencode", tmp_path, commands=[importing, turn, turn])
    expected = outline(weigh_file(copy).session)
    assert anthropic_outline(first) == expected
    assert anthropic_outline(second) == [*expected, "MOCK_OK"]
    assert outline(test_opencode.latest_export(tmp_path).session) == [
        *expected,
        "MOCK_OK",
        "MOCK_OK",
    ]


def test_pi_resumed_twice(tmp_path):
    copy = tmp_path / "copy.jsonl"
    copy.write_bytes(cut(test_pi.SAMPLE).data)
    expected, copy = outline(weigh_file(copy).session), test_pi.moved(copy, tmp_path)
    for grown in ([], ["MOCK_OK"]):
        [request] = resume("pi", tmp_path, arguments=["--session", copy])
        assert anthropic_outline(request) == [*expected, *grown]


@test_ai_sdk.shapes
@pytest.mark.parametrize("source", ["sample", "recorded"])
def test_the_ai_sdk(shape, source):
    path = SAMPLES / f"ai-sdk-{shape}-incident.json"
    stored = path.read_bytes() if source == "sample" else test_ai_sdk.recorded()[shape]
    made = cut(path, weigh(session_of(stored)))
    assert len(made.rewrite.trail) > 2
    assert test_ai_sdk.sent(shape, json.loads(made.data)) == made.content

"""What each rule of a provider does to counting, `check`, `repair` and converting."""

import json

import pytest

import inspector.api
from inspector.analysis.faults.structure import find_faults
from inspector.engine.attempts import with_edit
from inspector.errors import InspectorError
from inspector.formats.kit import copy_edits
from inspector.formats.lists import openai_chat
from inspector.model.layers import Layer
from inspector.model.overlay import DROP
from inspector.model.part import Kind, Presence
from inspector.pruning.choices.edits import EditKind
from inspector.pruning.presets import LIGHT
from inspector.pruning.runner import run_cascade
from inspector.tokens.weights import weigh
from tests.builders import think
from tests.formats.lists.copies import edited, part_with
from tests.formats.rewrites import written
from tests.providers import scenes
from tests.providers.referees import judge_claude, judge_gemini, judge_responses
from tests.providers.scenes import assistant, played, result, text, turn, typed, use, user
from tests.support import session_of

WORK = played([scenes.claude_calls] * 8)
SIGNED = scenes.SIGNED_SUMMARY
SYSTEM = {"role": "system", "content": "Be brief."}
GO, DONE = user(text("Go.")), assistant(text("Done."))


def saved(messages, folder):
    path = folder / "source.json"
    path.write_text(json.dumps({"model": "claude-opus-4-6", "system": "Be.", "messages": messages}))
    return path


def cited(messages):
    return [b["text"] for b in scenes.blocks_within(messages) if "text" in b and "citations" in b]


def test_only_the_citations_of_a_dropped_search_go_and_their_texts_stay():
    session = session_of(played([scenes.claude_searches]))
    pair = session.pair_of(part_with(session, '"an0"'))
    copy = json.loads(written(session, {part.index: DROP for part in pair}))
    assert cited(copy) == ["The page bn0 says so."]
    assert copy[-1] == assistant(text("The page an0 says so."))


@pytest.mark.parametrize(("dropped", "left"), [(0, []), (1, ["The document a says so."])])
def test_a_citation_goes_when_its_document_goes_or_moves(dropped, left):
    reply = assistant(scenes.citing_document("a", 0), scenes.citing_document("b", 1))
    session = session_of([user(scenes.document("a"), scenes.document("b"), text("Read.")), reply])
    assert cited(json.loads(written(session, {dropped: DROP}))) == left


def test_a_copy_that_breaks_a_rule_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr(copy_edits, "void_citations", lambda *arguments: ())
    messages = [GO, *played([scenes.claude_calls, scenes.claude_searches])[1:]]
    messages[-1:] = [DONE, *played([scenes.claude_calls] * 9)[8:], GO, messages[-1]]
    with pytest.raises(InspectorError, match="cites a source that is not in the session"):
        inspector.api.prune(saved(messages, tmp_path), preset="fresh", out_dir=tmp_path / "copies")


def test_all_ahead_of_a_compaction_is_history_and_the_note_follows_it(tmp_path):
    messages = played([*[scenes.claude_calls] * 20, scenes.claude_compaction])
    later = played([scenes.claude_calls] * 30)[84:]
    source, path = saved(messages + later, tmp_path), tmp_path / "copy.json"
    session = session_of(source.read_bytes())
    assert [part.text for part in session.live[:2]] == ["Be.", "So far, so good."]
    assert len(session.compactions) == 1
    inspector.api.prune(source, preset="fresh", output=path)
    copy = json.loads(path.read_text())["messages"]
    assert copy[: len(messages) - 1] == messages[:-1]
    assert "<context-note>" in json.dumps(copy[len(messages) - 1 :])


@pytest.mark.parametrize("preset", ["moderate", "aggressive", "fresh"])
def test_a_signed_compaction_stays_first(preset, tmp_path):
    source, path = saved([SIGNED, *WORK], tmp_path), tmp_path / "copy.json"
    assert inspector.api.check(source).faults == []
    report = inspector.api.prune(source, preset=preset, output=path)
    assert report.tokens_after < report.tokens_before
    assert json.loads(path.read_text())["messages"][0] == SIGNED


@pytest.mark.parametrize("scene", [scenes.claude_script, scenes.openai_program])
def test_what_only_a_script_sees_is_not_counted_and_goes_with_it(scene):
    session = session_of(played([scene]))
    inner = [part for part in session.parts if part.presence is Presence.IN_SCRIPT]
    assert {part.kind for part in inner} == {Kind.TOOL_CALL, Kind.TOOL_RESULT}
    assert sum(weigh(session).tokens[part.index] for part in inner) == 0
    script = session.pair_of(next(part for part in session.live if part.kind is Kind.TOOL_CALL))
    assert b"caller" in written(session)
    assert b"caller" not in written(session, {part.index: DROP for part in script})


def test_a_running_call_is_open_work_until_its_last_result_which_may_be_an_error():
    messages = played([scenes.claude_running])
    session, unfinished = session_of(messages), session_of(messages[:5])
    kinds = [part.kind for part in session.pair_of(part_with(session, "Started."))]
    assert kinds == [Kind.TOOL_CALL, Kind.TOOL_RESULT, Kind.TOOL_RESULT, Kind.ERROR]
    assert (session.layers[1], unfinished.layers[1]) == (Layer.EVIDENCE, Layer.OPEN_WORK)


def test_a_refused_approval_is_the_users_decision():
    items = played([scenes.openai_approval])[:5]
    items[-1] |= {"approve": False, "reason": "Not the wiki."}
    session = session_of(items)
    assert session.layers[part_with(session, "Not the wiki.").index] is Layer.USER


def test_a_reply_that_loses_its_reasoning_takes_the_form_that_needs_no_id():
    items = [
        scenes.prompt("Go."),
        scenes.reasoning("a"),
        scenes.reply("a") | {"phase": "commentary"},
    ]
    copy = json.loads(written(session_of(items), {1: DROP}))
    judge_responses(copy, items)
    assert copy[1] == typed(
        "message", role="assistant", content="Part a is done.", phase="commentary"
    )


def test_a_pinned_search_keeps_its_reasoning_and_the_rest_of_its_turn_can_go(tmp_path):
    items = played([scenes.openai_calls, scenes.openai_hosted, *[scenes.openai_calls] * 3])
    source, path = tmp_path / "source.json", tmp_path / "copy.json"
    source.write_text(json.dumps(items))
    inspector.api.prune(source, preset="fresh", pin_text='^\\["n1"', output=path)
    copy = json.loads(path.read_text())
    judge_responses(copy, items)
    ids = [item["id"] for item in copy if item.get("id", "").endswith("_n1")]
    assert ids == ["rs_n1", "ws_n1", "fs_n1"]


def test_dropping_encrypted_reasoning_takes_the_calls_that_need_it(tmp_path):
    items = played([scenes.openai_hosted, scenes.openai_program, scenes.openai_calls])
    source, path = tmp_path / "source.json", tmp_path / "copy.json"
    source.write_text(json.dumps(items))
    inspector.api.repair(source, path, drop_encrypted=True)
    judge_responses(json.loads(path.read_text()), items)
    assert "encrypted_content" not in path.read_text()


def test_an_approval_may_answer_a_request_that_the_provider_holds():
    approval = typed("mcp_approval_response", approval_request_id="mcpr_1", approve=True)
    body = {"model": "gpt-5.6", "input": [approval, scenes.prompt("On.")]}
    assert len(find_faults(session_of(body))) == 1
    assert find_faults(session_of(body | {"previous_response_id": "resp_1"})) == []


def test_the_response_after_a_system_message_cannot_be_dropped_by_hand():
    session = session_of([*WORK[:4], GO, SYSTEM, DONE, *WORK[4:]])
    cascade, reply = run_cascade(weigh(session), LIGHT.choices), part_with(session, "Done.")
    attempt = with_edit(cascade, LIGHT.choices, [reply], EditKind.DROP)
    assert attempt.done == []
    assert "system message" in attempt.reasons[reply.index]


def test_the_rules_that_judge_a_copy_know_repeated_ids_and_unsigned_reasoning():
    unsigned = assistant(typed("thinking", thinking="Hm.", signature=""), use("an0"))
    messages = [*WORK[:4], GO, unsigned, user(result("an0")), DONE]
    faults = find_faults(session_of({"model": "claude-opus-4-6", "messages": messages}))
    assert [fault.kind for fault in faults] == ["unsigned_reasoning", "repeated_id"]


def test_geminis_turns_are_joined_where_a_cut_brings_them_together():
    contents = [turn("user", "Go."), turn("model", "Ready."), *played([scenes.gemini_calls])]
    copy = edited(session_of(contents), drop=["Do part"])
    judge_gemini(copy)
    assert copy[1]["parts"] == contents[1]["parts"] + contents[3]["parts"]


_SCRIPTED = use("a", caller=typed("code_execution_20260120", tool_id="gone"))
_SCRIPT = played([scenes.claude_script])


@pytest.mark.parametrize(
    ("kind", "messages", "kept"),
    [
        ("misplaced_summary", [GO, SIGNED, GO, DONE], "So far."),
        ("misplaced_system", [GO, SYSTEM, GO, DONE], "Be brief."),
        ("misplaced_system", [GO, DONE, SYSTEM, DONE], "Be brief."),
        ("dangling_citation", [GO, assistant(scenes.citing_hit("a"))], "says so"),
        ("dangling_citation", [GO, assistant(scenes.citing_document("a", 0))], "says so"),
        ("missing_reference", [GO, assistant(_SCRIPTED), user(result("a")), DONE], "Done."),
        ("unanswered_call", [*_SCRIPT[:2], *_SCRIPT[3:]], "says so"),
        (
            "orphan_result",
            [GO, assistant(use("a")), user(result("a")), DONE, user(result("a"))],
            "Done.",
        ),
    ],
)
def test_check_names_a_broken_rule_and_repair_mends_it(kind, messages, kept, tmp_path):
    source, path = saved(messages, tmp_path), tmp_path / "copy.json"
    assert [fault.kind for fault in inspector.api.check(source).faults] == [kind]
    assert inspector.api.repair(source, path).faults == []
    judge_claude(json.loads(path.read_text())["messages"])
    assert kept in path.read_text()


def test_geminis_tools_become_json_schema():
    fields = {
        "type": {"type": "STRING", "nullable": True, "enum": ["A"], "format": "enum"},
        "line_numbers": {
            "type": "ARRAY",
            "items": {"type": "INTEGER"},
            "min_items": "1",
            "title": None,
        },
    }
    stated = {"type": "object", "properties": {"p": {"type": "string"}}}
    declarations = [
        {
            "name": "sh",
            "parameters": {"type": "OBJECT", "properties": fields, "propertyOrdering": []},
        },
        {"name": "read", "parametersJsonSchema": stated},
        {"name": "now"},
    ]
    tools = [{"function_declarations": declarations}, {"googleSearch": {}}]
    copy = openai_chat.convert(session_of({"contents": [turn("user", "Go.")], "tools": tools}))
    plain = {
        "type": {"type": ["string", "null"], "enum": ["A", None]},
        "line_numbers": {"type": "array", "items": {"type": "integer"}, "minItems": 1},
    }
    assert [tool["function"]["parameters"] for tool in json.loads(copy.data)["tools"]] == [
        {"type": "object", "properties": plain},
        stated,
        {"type": "object", "properties": {}},
    ]
    assert "tool definitions without a JSON schema (1)" in copy.remarks[0]


@pytest.mark.parametrize(
    ("clear_at", "later", "counts"),
    [
        ("next_user_message", [DONE, GO], False),
        ("next_user_message", [assistant(use("a")), user(result("a"))], False),
        ("next_user_message", [DONE], True),
        ("never", [DONE, GO], True),
    ],
)
def test_an_expired_system_message_is_sent_but_not_counted(clear_at, later, counts):
    messages = [GO, {"role": "system", "content": "word " * 5000, "clear_at": clear_at}, *later]
    session = session_of({"system": "Be.", "messages": messages})
    assert (weigh(session).total > 5000) == counts
    assert json.loads(written(session))["messages"] == messages


def test_the_mark_of_a_fallback_is_not_counted_and_stays_as_long_as_its_message():
    reply = assistant(think("One"), text("Well"), scenes.FALLBACK, think("Two"), text("So"))
    session = session_of([GO, reply, GO, DONE])
    assert [part.text for part in session.live[1:5]] == ["One", "Well", "Two", "So"]
    copy = json.loads(written(session, {2: DROP}))
    assert copy[1] == assistant(think("One"), scenes.FALLBACK, think("Two"), text("So"))
    assert json.loads(written(session, dict.fromkeys(range(1, 5), DROP))) == [GO, GO, DONE]

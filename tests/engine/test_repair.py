"""Faults that people report, each as a small file with the right outcome."""

import json
import re

import pytest

from inspector import api
from inspector.engine.opened_file import open_file, weigh_file
from inspector.engine.repair import EVERY_FAULT, apply_fixes
from inspector.model.part import Kind
from tests.builders import (
    ClaudeLog,
    assistant,
    call,
    exchange,
    image,
    log_lines,
    result,
    text,
    think,
    user,
)
from tests.support import corpus_files


@pytest.fixture
def mend(tmp_path):
    """Returns the kinds of fault found, and the live parts of a repaired copy that checks clean."""

    def run(source, model=None):
        if isinstance(source, ClaudeLog):
            path = source.saved(tmp_path)
        else:
            path = tmp_path / "messages.json"
            path.write_text(json.dumps({"model": model, "messages": source}))
        before = path.read_bytes()
        kinds = [fault.kind for fault in api.check(path).faults]
        report = api.repair(path, tmp_path / "repaired")
        assert (report.faults, api.check(report.output).faults) == ([], [])
        assert set(kinds) <= {fault.kind for fault in report.fixed}
        assert path.read_bytes() == before
        return kinds, weigh_file(tmp_path / "repaired").session.live

    return run


def texts(parts):
    return [part.text for part in parts]


def test_an_orphan_result_is_removed(mend):
    kinds, live = mend([user("Go"), assistant("Sure"), user(result("x", "stray"), "More")])
    assert (kinds, texts(live)) == (["orphan_result"], ["Go", "Sure", "More"])


def test_a_file_that_starts_with_a_result_still_starts_with_the_user(mend):
    _, live = mend([user(result("x", "stray")), assistant("Found it")])
    assert [(part.role, part.kind) for part in live] == [
        ("user", Kind.SUMMARY),
        ("assistant", Kind.ASSISTANT),
    ]


@pytest.mark.parametrize(
    "source",
    [
        [user("Go"), assistant(call("x")), user("go on")],
        ClaudeLog().user("Go").assistant("a", call("x")).user("go on").assistant("Yes"),
    ],
    ids=["messages", "claude-code"],
)
def test_an_unanswered_call_is_marked_interrupted_and_never_a_success(mend, source):
    kinds, live = mend(source)
    assert kinds == ["unanswered_call"]
    assert [part.kind for part in live[:4]] == [Kind.USER, Kind.TOOL_CALL, Kind.ERROR, Kind.USER]
    assert live[2].text.startswith("Interrupted")


@pytest.mark.parametrize(
    "extra",
    [call("x"), call(""), {**call("s"), "type": "server_tool_use"}],
    ids=["repeated", "nameless", "server"],
)
def test_a_call_that_no_result_could_name_is_removed(mend, extra):
    kinds, live = mend(
        [user("Go"), assistant(extra, call("x")), user(result("x")), assistant("Done")]
    )
    assert "unanswered_call" in kinds
    assert [part.kind for part in live[1:3]] == [Kind.TOOL_CALL, Kind.TOOL_RESULT]


def test_an_open_call_at_the_very_end_is_a_running_session(mend):
    assert mend([user("Go"), assistant(call("x"))])[0] == []


CHAT_CALL = {
    "role": "assistant",
    "tool_calls": [{"id": "x", "function": {"name": "ls", "arguments": "{}"}}],
}
CHAT_RESULT = {"role": "tool", "tool_call_id": "x", "content": "the output"}


@pytest.mark.parametrize(
    "middle",
    [
        [assistant(call("x")), user("Wait"), assistant("OK"), user(result("x", "the output"))],
        [assistant(call("x")), user("Wait", result("x", "the output"))],
        [CHAT_CALL, user("Wait"), CHAT_RESULT],
    ],
    ids=["after a response", "after text", "chat"],
)
def test_a_late_result_is_put_after_its_call_with_its_text(mend, middle):
    kinds, live = mend([user("Go"), *middle, assistant("Done")])
    assert kinds == ["separated_result"]
    assert (live[2].call, live[2].text.endswith("\nthe output"), live[3].text) == (1, True, "Wait")


def test_a_second_result_for_one_call_is_an_orphan(mend):
    kinds, live = mend([user("Go"), CHAT_CALL, CHAT_RESULT, {**CHAT_RESULT, "content": "again"}])
    assert (kinds, live[-1].text) == (["orphan_result"], "the output")


def test_two_calls_with_one_id_each_get_their_own_result(mend):
    calls = assistant(call("x", command="one"), call("x", command="two"))
    kinds, live = mend([user("Go"), calls, user(result("x", "first"), result("x", "second"))])
    assert (kinds, texts(live)[1:]) == (["repeated_id"], ['{"command":"one"}', "first"])


@pytest.mark.parametrize(("model", "found"), [("claude-opus-4-6", ["repeated_id"]), ("gpt-4o", [])])
def test_only_claude_refuses_an_id_that_comes_again_later(mend, model, found):
    assert (
        mend(
            [user("Go"), *exchange("x", "a", command="a"), *exchange("x", "b", command="b")], model
        )[0]
        == found
    )


def test_a_repair_drops_the_bound_reasoning_after_it(mend):
    messages = [
        user("Go"),
        assistant(think("one"), call("x")),
        user("on"),
        assistant(think("two"), "Done"),
    ]
    _, live = mend(messages, model="claude-opus-5-5")
    assert texts(part for part in live if part.kind is Kind.REASONING) == ["one"]


def test_reasoning_alone_and_reasoning_without_a_signature_are_removed(mend):
    messages = [
        user("a"),
        assistant(think("alone")),
        user("b"),
        assistant(think("bare", ""), "Done"),
    ]
    kinds, live = mend(messages, model="claude-opus-4-6")
    assert (kinds, texts(live)) == (["reasoning_alone", "unsigned_reasoning"], ["a", "b", "Done"])


def test_signed_reasoning_without_text_is_no_fault(mend):
    kinds, live = mend(
        [user("Go"), assistant(think(""), call("x")), user(result("x"))], model="claude-opus-5-5"
    )
    assert (kinds, live[1].sealed_chars) == ([], 400)


@pytest.mark.parametrize("as_log", [False, True])
def test_empty_blocks_are_removed(mend, as_log):
    log = (
        ClaudeLog()
        .user("u", image(9, 9), text(""))
        .assistant("a", text(""), call("x"))
        .user("r", result("x"))
        .assistant("b", text("\n"))
    )
    kinds, live = mend(log if as_log else [record["message"] for record in log.records])
    assert set(kinds) == {"empty_block"}
    assert [part.kind for part in live] == [Kind.MEDIA, Kind.TOOL_CALL, Kind.TOOL_RESULT]


def test_half_an_emoji_is_replaced_and_a_whole_one_is_not(mend):
    kinds, live = mend(
        [user("Go 😀"), *exchange("x", "cut \ud83d", command="echo \udc00 😀 \\ud83d")]
    )
    assert kinds == ["lone_surrogate"] * 2
    assert texts(live)[::2] == ["Go 😀", "cut \ufffd"]
    assert json.loads(live[1].text) == {"command": "echo \ufffd 😀 \\ud83d"}


def test_a_torn_last_line_is_left_out(tmp_path):
    path = ClaudeLog().user("u").assistant("a").saved(tmp_path)
    path.write_bytes(path.read_bytes() + b'{"type":"assis')
    assert [(fault.kind, fault.line) for fault in api.check(path).faults] == [("torn_line", 3)]
    api.repair(path, tmp_path / "out")
    *lines, rest = (tmp_path / "out").read_bytes().split(b"\n")
    assert ([json.loads(line)["uuid"] for line in lines], rest) == (["u", "a"], b"")


@pytest.mark.parametrize(
    ("others", "size", "flagged"),
    [(20, (3100, 10), True), (3, (3100, 10), False), (0, (8001, 1), True)],
)
def test_an_oversized_image_is_named_and_replaced(mend, others, size, flagged):
    small = [image(10 + n, 10) for n in range(others)]
    kinds, live = mend([user("Look", *small), *exchange("x", [image(*size)])])
    assert kinds == ["oversized_image"] * flagged
    assert sum(part.kind is Kind.MEDIA for part in live) == others + (not flagged)
    assert f"{size[0]}x{size[1]}" in live[-1].text


@pytest.mark.parametrize(
    "parent", ["missing", "c", "d", None], ids=["missing", "itself", "cycle", "null"]
)
def test_a_broken_link_strands_history_until_it_is_relinked(mend, parent):
    log = (
        ClaudeLog()
        .user("a")
        .assistant("b")
        .user("a2")
        .assistant("b2")
        .user("c", parent=parent)
        .assistant("d")
    )
    assert log.live() == ["c", "d"]
    assert {part.presence for part in log.session().parts[:4]} == {"stranded"}
    assert "without the 4 records before it" in log.session().file_faults[0].description
    kinds, live = mend(log)
    assert (kinds, texts(live)) == (["broken_link"], ["a", "b", "a2", "b2", "c", "d"])


def test_a_relink_says_what_it_would_add(tmp_path):
    path = (
        ClaudeLog()
        .user("a", log_lines(100))
        .assistant("b")
        .user("c", parent="missing")
        .assistant("d")
        .saved(tmp_path)
    )
    promised = int(
        re.search(r"about ([\d,]+) tokens", api.check(path).faults[0].fix)[1].replace(",", "")
    )
    report = api.repair(path, tmp_path / "out")
    assert promised == report.tokens_after - report.tokens_before


def test_editing_the_first_prompt_is_no_broken_link(mend):
    assert mend(ClaudeLog().user("a").assistant("b").user("c", parent=None).assistant("d"))[0] == []


def test_usage_left_stale_by_a_script_is_replaced(mend, tmp_path):
    log = (
        ClaudeLog()
        .user("u")
        .assistant("a", call("x"), usage=15_000)
        .user("r", result("x", "[removed]"))
    )
    kinds, _ = mend(log.assistant("b", log_lines(3), usage=190_000))
    assert kinds == ["stale_usage"]
    assert api.stats(tmp_path / "repaired").tokens == pytest.approx(15_150, abs=100)


def test_one_fix_leaves_the_others_to_choose(tmp_path):
    path = tmp_path / "two.json"
    path.write_text(json.dumps([user("a \ud83d"), assistant(call("x")), user("b")]))
    opened = open_file(path)
    keys = [p.key for p in apply_fixes(opened, ()).remaining if p.fault.kind == "lone_surrogate"]
    repaired = apply_fixes(opened, keys)
    assert ([p.fault.kind for p in repaired.fixed], [p.fault.kind for p in repaired.remaining]) == (
        ["lone_surrogate"],
        ["unanswered_call"],
    )


@pytest.mark.parametrize("path", corpus_files())
def test_every_real_file_repairs_to_a_clean_one(path):
    assert apply_fixes(open_file(path), [EVERY_FAULT]).remaining == ()


def test_encrypted_items_stay_unless_asked_and_then_go_whole(tmp_path):
    items = [
        {"role": "user", "content": "Go"},
        {"type": "compaction", "id": "cmp_1", "encrypted_content": "C" * 900},
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "R" * 900},
        {"type": "function_call", "id": "fc_1", "call_id": "c", "name": "ls", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c", "output": "a.txt"},
    ]
    (tmp_path / "a.json").write_text(json.dumps(items))
    assert api.repair(tmp_path / "a.json", tmp_path / "kept.json").fixed == []
    assert json.loads((tmp_path / "kept.json").read_text()) == items
    [fixed] = api.repair(tmp_path / "a.json", tmp_path / "bare.json", drop_encrypted=True).fixed
    assert "may be the only summary" in fixed.fix
    bare = json.loads((tmp_path / "bare.json").read_text())
    assert [item.get("type") for item in bare] == [None, "function_call", "function_call_output"]
    assert "id" not in bare[1]


@pytest.mark.parametrize("is_log", [False, True])
def test_a_call_ahead_of_a_fallback_is_left_out_and_one_after_it_is_answered(is_log, tmp_path):
    mark = {"type": "fallback", "from": {"model": "a"}, "to": {"model": "b"}}
    blocks, source = [call("declined"), mark, call("made")], tmp_path / "messages.json"
    source.write_text(json.dumps([user("u"), assistant(*blocks), user("on"), assistant("end")]))
    if is_log:
        log = ClaudeLog().user("u")
        for number, block in enumerate(blocks):
            log.assistant(f"a{number}", block, response="a")
        source = log.user("on").assistant("end").saved(tmp_path)
    api.repair(source, output=(copy := tmp_path / f"copy{source.suffix}"))
    assert [p.tool.call_id for p in weigh_file(copy).session.live if p.tool] == ["made", "made"]
    assert '"fallback"' in copy.read_text()

"""Single items that a provider refuses, and the errors that logs end in."""

import json
import re

import pytest

from inspector import api
from inspector.engine.export.verification import hold_against_plan, previewed_content
from inspector.errors import InspectorError
from tests.builders import ClaudeLog, assistant, call, exchange, image, result, text, think, user
from tests.engine import stuck_logs as stuck
from tests.formats.agents import codex_records as codex
from tests.support import as_lines, corpus_files, unpruned, weighed


@pytest.fixture
def saved(tmp_path):
    def save(log):
        if isinstance(log, ClaudeLog):
            return log.saved(tmp_path)
        path = tmp_path / "source.jsonl"
        path.write_bytes(as_lines(log if isinstance(log, list) else [log]))
        return path

    return save


def kinds(path):
    return [fault.kind for fault in api.check(path).faults]


def repaired(path):
    """The records of a repaired copy that checks clean."""
    copy = path.with_name("repaired")
    assert api.repair(path, copy).faults == []
    checked = api.check(copy)
    assert (checked.faults, checked.warnings) == ([], [])
    return [json.loads(line) for line in copy.read_text().splitlines()]


def blocks(records):
    return [b for r in records if "message" in r for b in r["message"]["content"]]


@pytest.mark.parametrize(
    ("kind", "log", "refused"),
    [*stuck.CLAUDE.values(), *stuck.CODEX.values()],
    ids=[*stuck.CLAUDE, *stuck.CODEX],
)
def test_each_kind_is_named_and_mended(saved, kind, log, refused):
    path = saved(log)
    assert refused in json.dumps(getattr(log, "records", log))
    assert kinds(path) == [kind]
    assert refused not in json.dumps(repaired(path))


def test_an_image_of_the_wrong_type_stays_and_its_neighbour_is_left_alone(saved):
    jpeg = stuck.declared(image(1, 1), media_type="image/jpeg", data="/9j/4AAQSkZJRgABAQAAAQABAAD/")
    wrong = stuck.declared(image(8, 8), media_type="image/jpeg")
    records = repaired(saved(ClaudeLog().user("u", jpeg, wrong)))
    assert blocks(records) == [jpeg, image(8, 8)]


_PNG = image(8, 8)["source"]["data"]


@pytest.mark.parametrize(
    "block",
    [
        {"image": {"format": "jpeg", "source": {"bytes": _PNG}}},
        {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{_PNG}"}},
    ],
)
def test_the_type_is_corrected_however_it_is_spelt(saved, block):
    words = {"text": "Look"} | ({"type": "text"} if "type" in block else {})
    body = {"messages": [{"role": "user", "content": [words, block]}]}
    body["model" if "type" in block else "modelId"] = "anthropic.claude-sonnet-4-5"
    assert repaired(saved(body)) == [json.loads(json.dumps(body).replace("jpeg", "png"))]


def test_pi_and_its_image_of_the_wrong_type(saved):
    shown = {"type": "image", "mimeType": "image/jpeg", "data": _PNG}
    log = [
        {"type": "session", "id": "s", "version": 3},
        {"type": "model_change", "id": "m", "parentId": None, "modelId": "claude-sonnet-4-5"},
        {"type": "message", "id": "u", "parentId": "m", "message": user(shown)},
    ]
    assert blocks(repaired(saved(log))) == [shown | {"mimeType": "image/png"}]


def test_calls_keep_their_own_results_under_their_new_ids(saved):
    messages = [
        user("Go"),
        assistant(call("a.b", command="one"), call("a:b", command="two")),
        user(result("a.b", "1"), result("a:b", "2")),
    ]
    [body] = repaired(saved({"messages": messages}))
    calls, results = (message["content"] for message in body["messages"][1:])
    ids = [block["id"] for block in calls]
    assert len(set(ids)) == 2
    assert all(re.fullmatch(r"[a-zA-Z0-9_-]+", each) for each in ids)
    assert [(r["tool_use_id"], r["content"]) for r in results] == [(ids[0], "1"), (ids[1], "2")]


def test_a_chat_call_with_a_bad_id_and_a_bad_name_is_kept(saved):
    function = {"name": "fs.read", "arguments": "{}"}
    messages = [
        {"role": "user", "content": "Go"},
        {"role": "assistant", "tool_calls": [{"id": "c" * 70, "function": function}]},
        {"role": "tool", "tool_call_id": "c" * 70, "name": "fs.read", "content": "text"},
    ]
    [body] = repaired(saved({"model": "gpt-4o", "messages": messages}))
    [asked], answer = body["messages"][1]["tool_calls"], body["messages"][2]
    assert (asked["function"]["name"], answer["name"]) == ("fs_read", "fs_read")
    assert (asked["id"], answer["content"]) == (answer["tool_call_id"], "text")
    assert len(asked["id"]) <= 40


@pytest.mark.parametrize("content", ["", " ", [], None, [{"type": "text", "text": ""}]])
def test_an_empty_error_in_a_list_gets_a_text(saved, content):
    [body] = repaired(saved({"messages": [user("Go"), *exchange("x", content, failed=True)]}))
    [answer] = body["messages"][-1]["content"]
    assert (answer["tool_use_id"], answer["is_error"]) == ("x", True)
    assert "failed" in answer["content"]


@pytest.mark.parametrize(
    "log",
    [
        stuck.claude_log(call_id="functions.Bash:0", model="kimi-k2.5"),
        stuck.claude_log(""),
        stuck.claude_log([stuck.pdf(100)]),
        stuck.claude_log([{"type": "image", "source": {"type": "url", "url": "https://a.test/b"}}]),
        stuck.codex_log(*stuck.answered(arguments=json.dumps({"k" * 256: "v" * 999}))),
        stuck.codex_log(codex.reasoning(), *stuck.answered(id="fc_1")),
        *(
            stuck.codex_log(codex.reasoning("x") | {"content": [{"text": "Hm"}]}, model=model)
            for model in ("gpt-oss-120b", "deepseek-v4", "openai/gpt-5.5")
        ),
    ],
)
def test_what_its_own_provider_takes_is_no_fault(saved, log):
    assert kinds(saved(log)) == []


@pytest.mark.parametrize(
    ("model", "images", "over"),
    [
        ("claude-sonnet-4-5", 100, 0),
        ("claude-sonnet-4-5", 102, 2),
        ("claude-opus-4-6[1m]", 600, 0),
        ("claude-opus-4-6[1m]", 601, 1),
        ("claude-opus-5-6", 600, 0),
    ],
)
def test_the_limit_on_images_goes_by_the_window(saved, model, images, over):
    log = ClaudeLog(model).user("u", *(image(9, n + 1) for n in range(images))).assistant("a")
    assert [fault.message for fault in api.check(saved(log)).faults] == [*range(1, over + 1)]


@pytest.mark.parametrize(
    ("model", "pages", "named"),
    [
        ("claude-sonnet-4-5", (60, 50), [1]),
        ("claude-sonnet-4-5", (5, 101), [2]),
        ("claude-opus-4-6[1m]", (101, 499), []),
        ("claude-opus-4-6[1m]", (601,), [1]),
    ],
)
def test_pages_are_limited_over_the_whole_request(saved, model, pages, named):
    log = ClaudeLog(model).user("u", *map(stuck.pdf, pages)).assistant("a")
    assert [fault.message for fault in api.check(saved(log)).faults] == named


def test_a_request_over_32_mb_loses_its_oldest_images(saved):
    path = saved(stuck.nine_large_images())
    assert kinds(path) == ["oversized_request"] * 2
    kept = [block for block in blocks(repaired(path)) if block["type"] == "image"]
    assert kept == [image(10 + n, 10, padding=3_000_000) for n in range(2, 9)]


def test_a_copy_that_gains_a_refused_item_is_refused(saved):
    plan = unpruned(weighed(saved(stuck.claude_log([image(8, 8)]))))
    copy = stuck.CLAUDE["image type"][1].session()
    with pytest.raises(InspectorError, match=r"new fault.*image/jpeg"):
        hold_against_plan(plan, copy, previewed_content(plan), "Nothing was written")


def failed(log, text):
    return log.assistant("error", text, model="<synthetic>", isApiErrorMessage=True)


@pytest.mark.parametrize(
    ("error", "named"),
    [
        ("messages.2.content.0.tool_result.content.1.image.source: Could not process image", 4),
        ("messages.1.content.0.tool_use.input: Input should be a valid dictionary", 2),
        ("messages.77: `tool_use` ids were found without results: toolu_01AbCdEf", 2),
        ("messages.0.content.0.image.source: there is no image here", None),
        ("messages.77.content.0: past the end", None),
        ("Overloaded", None),
    ],
)
def test_the_error_that_a_log_ends_in_is_shown_with_its_message(saved, error, named):
    log = stuck.claude_log([{"type": "text", "text": "a.png"}, image(8, 8)], "toolu_01AbCdEf")
    body = json.dumps({"type": "error", "error": {"message": error}})
    path = saved(failed(log.user("More"), f"API Error: 400 {body}"))
    report = api.check(path)
    assert report.provider_error == f"API Error: 400 {error}"
    assert report.provider_error_message == named
    [warning] = report.warnings
    assert error in warning
    assert warning.endswith(f"#{named}.") == bool(named)
    repaired(path)


def test_an_error_that_the_session_got_past_is_not_shown(saved):
    log = failed(ClaudeLog().user("Go"), "API Error: 529").user("Again").assistant("Done")
    assert api.check(saved(log)).warnings == []


def test_an_error_tells_of_a_change_of_provider(saved):
    log = stuck.claude_log(call_id="functions.Bash:0", model="kimi-k2.5").user("More")
    failed(log, "API Error: 400 messages.1.content.0.tool_use.id: String should match pattern")
    assert kinds(saved(log)) == ["bad_call_id"]
    assert "functions.Bash:0" not in json.dumps(blocks(repaired(saved(log))))


def test_a_rollouts_error_names_an_item(saved):
    error = json.dumps({"error": {"message": "Invalid 'input[1].name': no match"}})
    log = [*stuck.codex_log(*stuck.answered(name="a b")), codex.event("error", message=error)]
    report = api.check(saved(log))
    assert (report.provider_error_message, report.faults[0].message) == (2, 2)
    repaired(saved(log))


_OF_ITEMS = {
    *(kind for kind, _, _ in (*stuck.CLAUDE.values(), *stuck.CODEX.values())),
    *("oversized_image", "oversized_request"),
}


@pytest.mark.parametrize("path", corpus_files())
def test_no_real_file_has_a_refused_item(path):
    assert _OF_ITEMS.isdisjoint(kinds(path))


def test_a_failed_result_may_hold_only_text_unless_the_agent_sees_to_that(saved):
    content = [text("Timed out"), image(8, 8)]
    assert kinds(saved(stuck.claude_log(content, failed=True))) == []
    assert kinds(saved({"messages": [user("Go"), *exchange("c", content)]})) == []
    path = saved({"messages": [user("Go"), *exchange("c", content, failed=True)]})
    assert kinds(path) == ["media_in_error"]
    [mended] = repaired(path)[0]["messages"][-1]["content"]
    assert [block["type"] for block in mended["content"]] == ["text", "text"]


def test_an_input_that_is_no_object_is_put_into_one(saved):
    messages = [user("Go"), assistant(call("c") | {"input": "ls -l"}), user(result("c"))]
    path = saved({"messages": messages})
    assert kinds(path) == ["bad_arguments"]
    assert repaired(path)[0]["messages"][1]["content"][0]["input"] == {"input": "ls -l"}


def test_thinking_that_was_never_signed_is_a_fault_once_the_provider_has_refused_it(saved):
    log = ClaudeLog().user("Go").assistant("a", think("Hm", signature=""), "Done").user("More")
    assert kinds(saved(log)) == []
    error = "API Error: 400 messages.1.content.0: Invalid `signature` in `thinking` block"
    path = saved(log.assistant("e", error, model="<synthetic>", isApiErrorMessage=True))
    assert kinds(path) == ["unsigned_reasoning"]
    assert "Hm" not in json.dumps(repaired(path))


def test_a_message_without_blocks_is_removed_unless_it_closes_the_list(saved):
    assert kinds(saved({"system": "Be.", "messages": [user("Go"), assistant()]})) == []
    path = saved({"system": "Be.", "messages": [user("Go"), assistant(), user("Well?")]})
    assert kinds(path) == ["empty_block"]
    assert repaired(path)[0]["messages"] == [user("Go"), user("Well?")]

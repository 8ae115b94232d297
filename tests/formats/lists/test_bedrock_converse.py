import base64
import copy
import json
from itertools import pairwise

import pytest

from inspector.api import AutoPruner
from inspector.formats.registry import CONVERSIONS
from inspector.model.layers import Layer
from inspector.model.overlay import INTERRUPTED
from tests.formats.lists.copies import (
    CUTTING_PRESETS,
    PNG,
    edited,
    kinds,
    long_output,
    pruned_copy,
)
from tests.formats.rewrites import NOTE
from tests.support import SAMPLES, as_lines, session_of

SAMPLE = SAMPLES / "bedrock-converse-incident.json"


def blocks(items):
    return [{"text": item} if isinstance(item, str) else item for item in items]


def user(*items):
    return {"role": "user", "content": blocks(items)}


def assistant(*items, **usage):
    metadata = {"metadata": {"usage": usage}} if usage else {}
    return {"role": "assistant", "content": blocks(items), **metadata}


def use(call_id):
    return {"toolUse": {"toolUseId": call_id, "name": "run", "input": {"job": call_id}}}


def result(call_id, *items, status="success"):
    return {"toolResult": {"toolUseId": call_id, "content": blocks(items), "status": status}}


def picture(data):
    return {"image": {"format": "png", "source": {"bytes": data}}}


def long_run(*attached):
    messages = [user("Check the disks.", *attached)]
    for n in range(16):
        size = {"inputTokens": 100 + 900 * n, "outputTokens": 20, "totalTokens": 120 + 900 * n}
        output = {"json": {"log": long_output(n)}} if n % 2 else long_output(n)
        messages += [assistant("Next.", use(f"c{n}"), **size), user(result(f"c{n}", output))]
    return [*messages, assistant("All checked.")]


def assert_bedrock_takes(messages):
    """Roles alternate from the user's, and each reply's calls are answered first in the next."""
    assert [m["role"] for m in messages] == [
        ("user", "assistant")[n % 2] for n in range(len(messages))
    ]
    for earlier, later in pairwise(messages):
        calls = {b["toolUse"]["toolUseId"] for b in earlier["content"] if "toolUse" in b}
        results = [b.get("toolResult", {}).get("toolUseId") for b in later["content"]]
        assert set(results[: len(calls)]) == calls
        assert not any(results[len(calls) :])
    assert all(m["content"] and all(len(b) == 1 for b in m["content"]) for m in messages)


@pytest.mark.parametrize("saved", [list, as_lines, lambda m: {"data": {"messages": m}}])
def test_each_block_is_read(saved):
    thought = {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "S" * 40}}}
    stored = {"__bytes_encoded__": True, "data": base64.b64encode(PNG).decode()}
    messages = [
        user("Go", picture(stored["data"]), {"cachePoint": {"type": "default"}}),
        assistant(thought, use("a"), use("b"), use("c")),
        user(
            result("a", {"json": {"rows": 3}}, picture(stored)),
            result("b", "no", status="error"),
            result("c"),
            {"injected": {"text": "It is late.", "source": "clock"}},
        ),
        assistant({"citationsContent": {"content": [{"text": "Three."}], "citations": []}}),
        user({"guardContent": {"text": {"text": "Thanks"}}}),
    ]
    session = session_of(saved(messages))
    assert (session.format, session.warnings) == ("bedrock-converse", ())
    assert kinds(session) == (
        "user media reasoning tool_call tool_call tool_call "
        "tool_result media error tool_result injected assistant user"
    )
    assert [(p.media.width_px, p.media.height_px) for p in session.live if p.media] == [
        (300, 200)
    ] * 2


def test_plain_text_is_detected_too():
    session = session_of({"system": [{"text": "Be brief."}], "messages": [user("Hi")]})
    assert (session.format, kinds(session)) == ("bedrock-converse", "system user")


def test_a_text_document_counts_as_its_text_and_is_the_users():
    source = {"bytes": base64.b64encode(long_output("disk").encode()).decode()}
    session = session_of([user("Sum up", {"document": {"format": "csv", "source": source}})])
    assert session.live[1].text == long_output("disk")
    assert session.layers[1] is session.layers[0] is not Layer.EVIDENCE


@pytest.mark.parametrize(("stated", "total"), [(100, 1005), (1000, 1005)], ids=["apart", "within"])
def test_cached_tokens_count_once(stated, total):
    usage = {"inputTokens": stated, "outputTokens": 5, "totalTokens": total}
    [read] = session_of([user("Go"), assistant("Ok", cacheReadInputTokens=900, **usage)]).usage
    assert (read.prompt_tokens, read.cached_tokens) == (1000, 900)


def test_shortened_json_and_media_become_text_blocks():
    image = picture(base64.b64encode(PNG).decode())
    messages = [user("Go"), assistant(use("a")), user(result("a", {"json": {"rows": 3}}, image))]
    written = edited(session_of(messages), texts={"rows": "[cut]", "Image": "[gone]"})
    assert written[2] == user(result("a", "[cut]", "[gone]"))


def test_citations_go_with_their_source():
    found = {"searchResult": {"source": "wiki", "title": "Disks", "content": [{"text": "Full"}]}}
    citation = {"location": {"searchResultLocation": {"searchResultIndex": 0}}}
    cited = {"citationsContent": {"content": [{"text": "It is."}], "citations": [citation]}}
    session = session_of(
        [user("Go"), assistant(use("a")), user(result("a", found)), assistant(cited)]
    )
    assert edited(session, texts={"Go": "Well?"})[3] == assistant(cited)
    assert edited(session, texts={"wiki": "[cut]"})[3] == assistant("It is.")


def test_messages_that_would_share_a_role_are_joined():
    session = session_of([user("one"), assistant("two"), user("three"), assistant("four")])
    assert edited(session, drop=["two"], texts={"one": "1"}, note_before="three") == [
        user("1", NOTE, "three"),
        assistant("four"),
    ]
    assert edited(session, drop=["three"]) == [user("one"), assistant("two", "four")]


def test_a_missing_result_leads_the_next_message():
    session = session_of([user("Go"), assistant(use("a")), user("Stop")])
    answer = result("a", INTERRUPTED, status="error")
    assert edited(session, answer=["job"])[2:] == [user(answer, "Stop")]


def test_a_conversion_has_the_tools():
    body = json.loads(
        CONVERSIONS["anthropic-messages"].convert(session_of(SAMPLE.read_bytes())).data
    )
    specs = [tool["toolSpec"] for tool in json.loads(SAMPLE.read_bytes())["toolConfig"]["tools"]]
    assert [(tool["name"], tool["input_schema"]) for tool in body["tools"]] == [
        (spec["name"], spec["inputSchema"]["json"]) for spec in specs
    ]


@pytest.mark.parametrize("preset", CUTTING_PRESETS)
def test_a_copy_keeps_the_rules_and_states_its_own_size(preset, tmp_path):
    plan, path = pruned_copy(long_run(), preset, tmp_path)
    messages = json.loads(path.read_bytes())
    assert_bedrock_takes(messages)
    [usage] = [m["metadata"]["usage"] for m in messages if m.get("metadata")]
    assert usage["totalTokens"] <= plan.tokens_after < plan.tokens_before


def test_the_loop_takes_bytes_and_gives_bytes_back():
    messages = long_run(picture(PNG))
    before = copy.deepcopy(messages)
    pruned, report = AutoPruner(window=8000).prune(messages)
    assert report.tokens_after < 0.6 * report.tokens_before
    assert_bedrock_takes(pruned)
    assert picture(PNG) in pruned[0]["content"]
    assert (pruned[-1] is messages[-1], messages) == (True, before)


@pytest.mark.parametrize("keeps_pruned", [True, False])
def test_a_growing_loop_stays_within_its_window(keeps_pruned):
    pruner, messages = AutoPruner(window=6000), []
    for message in long_run():
        messages.append({"role": message["role"], "content": message["content"]})
        if message["role"] == "user":
            sent, report = pruner.prune(messages)
            assert_bedrock_takes(sent)
            assert report.fits
            messages = sent if keeps_pruned else messages
    assert report.batches >= 2

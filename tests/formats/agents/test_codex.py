"""What is live in a rollout, what its requests cost, and what its copy holds."""

import base64
import json
from dataclasses import replace

import pytest

from inspector.analysis.faults.structure import find_faults
from inspector.formats.dialects.responses_items import ENCRYPTED_SUMMARY
from inspector.model.faults import FaultKind
from inspector.model.overlay import DROP, Insertion, Replace
from inspector.model.part import Kind, Presence
from inspector.tokens.weights import weigh
from tests.formats.agents.codex_records import (
    REPLAYS,
    THREAD,
    TIME,
    call,
    compacted,
    event,
    header,
    items,
    message,
    numbered,
    output,
    reasoning,
    record,
    rolled_back,
    token_count,
    turn,
)
from tests.formats.rewrites import NEW_ID, NOTE, index_of, live_texts, rewritten, written
from tests.support import as_lines, session_of, unpruned

SECRET = "a line that only the cut output holds"


def rollout(*records):
    return session_of(as_lines([header(), *records]))


def records_of(data):
    return [json.loads(line) for line in data.splitlines()]


def payloads(data, kind):
    return [r["payload"] for r in records_of(data) if kind in (r["type"], r["payload"].get("type"))]


def image_message(size):
    url = "data:image/png;base64," + base64.b64encode(b"\x01" * size).decode()
    return message("user") | {"content": [{"type": "input_image", "image_url": url}]}, url


@pytest.mark.parametrize("name", REPLAYS)
def test_the_log_is_replayed_and_its_copy_needs_no_replay(name):
    records, sent = REPLAYS[name]
    session = rollout(*records)
    assert live_texts(session) == sent
    copy = rewritten(session)
    assert (live_texts(copy), copy.file_faults) == (sent, ())


def test_history_says_why_it_is_not_sent():
    session = rollout(*turn(1), compacted(message("user", "s")), *turn(2), *turn(3), rolled_back(1))
    presence = {part.text: part.presence for part in session.parts}
    assert (presence["a1"], presence["a3"]) == (Presence.COMPACTED, Presence.ABANDONED)
    data = written(session)
    assert b"a1" not in data
    assert b"u3" not in data


def test_a_compaction_that_the_agent_ignores_is_reported():
    [fault] = rollout(*REPLAYS["metadata of another length"][0]).file_faults
    assert (fault.kind, fault.line) == (FaultKind.BAD_RECORD, 8)
    assert "differ in length" in fault.description


def test_metadata_stays_in_step_with_an_edited_history():
    history = [message("user", text) for text in "abcd"]
    session = rollout(compacted(*history, replacement_history_metadata=[{"n": n} for n in "abcd"]))
    data = written(session, {1: DROP, 2: DROP}, note=Insertion(NOTE, 1))
    assert live_texts(session_of(data)) == ["a", NOTE, "d"]
    [compaction] = payloads(data, "compacted")
    assert compaction["replacement_history_metadata"] == [{"n": "a"}, {}, {"n": "d"}]


def test_the_kinds_of_a_message_stay_in_step_with_its_content():
    stated = {"content_item_kinds": ["hooks.context", "user.text"]}
    prompt = message("user", "added", "typed", internal_chat_message_metadata_passthrough=stated)
    session = rollout(*items(prompt))
    assert [part.kind for part in session.live] == [Kind.INJECTED, Kind.USER]
    assert [part.kind for part in rewritten(session, {0: DROP}).live] == [Kind.USER]


@pytest.mark.parametrize(
    ("text", "kind", "fixed"),
    [
        ("# AGENTS.md instructions for /p\n<INSTRUCTIONS>x</INSTRUCTIONS>", Kind.INJECTED, True),
        ("<environment_context>x</environment_context>", Kind.INJECTED, True),
        ("<subagent_notification>x</subagent_notification>", Kind.INJECTED, False),
        ("<skill>x</skill> is what I mean", Kind.USER, False),
    ],
)
def test_context_is_not_taken_for_the_users_words(text, kind, fixed):
    [part] = rollout(*items(message("user", text))).live
    assert (part.kind, part.fixed) == (kind, fixed)


def test_instructions_count_once_when_an_item_repeats_them():
    opening = header(base_instructions={"text": "Be brief."})
    for extra in ([], items(message("developer", "Be brief."))):
        session = session_of(as_lines([opening, *extra, *turn(1)]))
        assert live_texts(session) == ["Be brief.", "u1", "a1"]


@pytest.mark.parametrize("count_comes_first", [False, True])
def test_each_request_counts_once_for_its_own_response(count_comes_first):
    records = [record("turn_context", model="gpt-5.5"), *items(message("user", "u"))]
    for number, (tokens, total) in enumerate([(100, 100), (300, 400)]):
        steps = items(call(f"c{number}"), output(f"c{number}"))
        count = token_count(tokens, total)
        records += [count, *steps, count] if count_comes_first else [*steps, count, count]
    session = rollout(event("token_count", info=None), *records)
    found = [(u.before, u.prompt_tokens, u.cached_tokens, u.model) for u in session.usage]
    assert found == [(1, 100, 50, "gpt-5.5"), (3, 300, 150, "gpt-5.5")]
    assert (session.history_usage, session.window) == ((), 258_400)


def test_requests_behind_a_compaction_or_a_rollback_are_history():
    session = rollout(
        *(*turn(1), token_count(900), token_count(950), compacted(message("user", "s"))),
        *(*turn(2), token_count(200), *turn(3), token_count(300), rolled_back(1)),
    )
    assert [usage.prompt_tokens for usage in session.usage] == [200]
    assert [usage.prompt_tokens for usage in session.history_usage] == [900, 950, 300]
    assert [compaction.tokens_before for compaction in session.compactions] == [950]


def test_a_copy_has_one_count_and_it_is_our_estimate():
    stale = record("token_usage_record", usage={"input_tokens": 250_000})
    session = rollout(*turn(1), token_count(250_000), stale)
    data = written(session, context_before=[70, 80, 95])
    [count] = payloads(data, "token_count")
    assert count["info"]["last_token_usage"]["total_tokens"] == 95
    assert b"250000" not in data
    assert session_of(data).usage[0].estimated_at_scale


def test_dropped_reasoning_takes_the_ids_of_what_it_led_to():
    steps = [
        reasoning(),
        call("c", id="fc_1"),
        output("c"),
        reasoning("rs_2"),
        call("d", id="fc_2"),
    ]
    session = rollout(*items(message("user", "u"), *steps))
    assert session.parts[1].tied_to_next
    calls = payloads(written(session, {1: DROP}), "function_call")
    assert [(c.get("id"), c["call_id"]) for c in calls] == [(None, "c"), ("fc_2", "d")]


def test_encrypted_items_stay_or_go_whole_and_the_loss_of_a_summary_is_told():
    summary = {"type": "compaction", "encrypted_content": "s" * 4000}
    session = rollout(compacted(message("user", "u"), summary), *turn(1, *items(reasoning())))
    sealed = [part for part in session.live if part.sealed_chars]
    assert [(p.text, p.editable, p.fixed) for p in sealed] == [
        (ENCRYPTED_SUMMARY, False, True),
        ("", False, False),
    ]
    assert written(session).count(b"encrypted_content") == 2
    overlay = {part.index: DROP for part in sealed}
    copy = session.source.write(replace(unpruned(weigh(session)).rewrite(NEW_ID), overlay=overlay))
    assert b"encrypted_content" not in copy.data
    assert any("may be the only one" in remark for remark in copy.remarks)


def test_an_image_repeated_by_every_compaction_is_read_and_written_once():
    image, url = image_message(150_000)
    session = rollout(*(r for n in range(40) for r in (*turn(n), compacted(image))), *turn(40))
    assert sum(part.kind is Kind.MEDIA for part in session.parts) == 1
    assert weigh(session).total < 3000
    assert written(session).count(url.encode()) == 1


def test_a_copy_has_a_new_id_and_consecutive_ordinals():
    records = [header(history_mode="paginated"), *items(message("user", "u"), call("c"))]
    records.append(event("item_completed", thread_id=THREAD, item={}))
    session = session_of(as_lines(numbered(records, [0, 1, 1, 2])))
    assert [(fault.kind, fault.line) for fault in session.file_faults] == [
        (FaultKind.BAD_RECORD, 3)
    ]
    data = written(session, note=Insertion(NOTE, 1))
    assert [r["ordinal"] for r in records_of(data)] == list(range(6))
    assert THREAD.encode() not in data


def test_untouched_and_unknown_records_keep_their_bytes():
    unknown = [record("novel", x="é"), event("novel"), *items({"type": "novel"}, call("c", x=1.50))]
    data = written(rollout(*turn(1, *unknown)))
    assert set(as_lines(turn(1, *unknown)).splitlines()) <= set(data.splitlines())


def test_a_long_output_states_its_limit_and_a_cut_one_is_not_clipped_again():
    session = rollout(*items(call("c"), output("c", "x" * 20_000), call("d"), output("d", "y")))
    data = written(session, {3: Replace("z" * 50_000)})
    limits = [r["metadata"] for r in records_of(data) if "metadata" in r]
    assert limits[0] == {"fallback_token_limit_override": 12_000}
    assert live_texts(session_of(data))[1::2] == ["x" * 20_000, "z" * 50_000]


@pytest.mark.parametrize(
    "repeat",
    [
        event("exec_command_end", call_id="c", aggregated_output=SECRET, stdout=SECRET),
        event("exec_command_end", call_id="polled earlier", aggregated_output=f"a\n{SECRET}"),
        event("mcp_tool_call_end", call_id="c", result={"Ok": {"odd": SECRET}}),
        event("item_completed", item={"type": "CommandExecution", "id": "e", "stdout": SECRET}),
        event("novel", text=SECRET),
    ],
)
@pytest.mark.parametrize("overlay", [{2: Replace("cleared")}, {1: DROP, 2: DROP}])
def test_no_event_keeps_a_cut_output(repeat, overlay):
    result = output("c", json.dumps({"output": f"{SECRET}\n"}))
    session = rollout(*turn(1, *items(call("c")), repeat, *items(result)))
    assert SECRET.encode() in written(session)
    assert SECRET.encode() not in written(session, overlay)


def test_events_follow_a_cut_message_and_a_cut_image():
    image, url = image_message(90)
    shown = event("user_message", message="look", images=[url])
    session = rollout(*turn(1), *items(image), shown, *turn(2))
    overlay = {1: DROP, 2: Replace("[image]"), index_of(session, "a2"): Replace("short")}
    data = written(session, overlay)
    assert [p["message"] for p in payloads(data, "agent_message")] == ["short"]
    assert b'"a1"' not in data
    assert url.encode() not in data
    assert live_texts(session_of(data)) == ["u1", "[image]", "u2", "short"]


def test_a_title_replaces_the_last_one_and_is_never_sent():
    once = rewritten(rollout(*turn(1)), title="First")
    data = written(once, title="Second")
    assert (once.title, session_of(data).title) == ("First", "Second")
    assert [p["message"] for p in payloads(data, "user_message")] == ["Second", "u1"]
    assert live_texts(session_of(data)) == ["u1", "a1"]


def test_an_orphan_is_a_fault_that_the_copy_leaves_out():
    session = rollout(*turn(1, *items(output("gone"))))
    assert [fault.kind for fault in find_faults(session)] == [FaultKind.ORPHAN_RESULT]
    assert find_faults(rewritten(session)) == []


def test_the_oldest_layout_is_read_and_wrapped():
    failure = output("c") | {"output": {"content": "no", "success": False}}
    opening = [{"id": THREAD, "timestamp": TIME, "instructions": None}, {"record_type": "state"}]
    session = session_of(as_lines([*opening, message("user", "u"), call("c"), failure]))
    assert (session.format, session.file_faults) == ("codex", ())
    assert live_texts(session)[::2] == ["u", "no"]
    data = written(session)
    assert live_texts(session_of(data)) == live_texts(session)
    assert [p["id"] for p in payloads(data, "session_meta")] == [NEW_ID]


def test_a_file_without_a_header_gets_one():
    session = session_of(as_lines(turn(1)))
    assert [fault.kind for fault in session.file_faults] == [FaultKind.BAD_RECORD]
    data = written(session)
    assert (records_of(data)[0]["payload"]["id"], session_of(data).file_faults) == (NEW_ID, ())

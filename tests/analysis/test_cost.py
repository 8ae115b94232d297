"""What requests cost. Each expected value is worked out from the provider's list prices.

For each million tokens, Opus 4.6 and 4.7 cost $5 in and $25 out, and GPT-5.5 $5 and $30.
"""

import csv
import json
import sqlite3
from contextlib import closing

import pytest

from inspector import api
from inspector.analysis.usage import bill_of, describe_totals, list_price
from inspector.analysis.usage.cache_break import cache_break
from inspector.model import Usage
from inspector.pruning.presets import AGGRESSIVE
from inspector.sharing import html_report
from tests.builders import ClaudeLog, assistant, call, log_lines, result, user
from tests.formats.agents import codex_records as codex
from tests.formats.agents import test_opencode as opencode
from tests.formats.agents import test_pi as pi
from tests.support import as_lines, exported, planned, session_of, unpruned, weighed

LARGE = {"input_tokens": 100_000, "output_tokens": 1000}
JUNE_2026 = 1_780_300_000
PARENT = "22222222-2222-4222-8222-222222222222"


def totals(session):
    return bill_of(session, 200_000).totals


def one_reply(usage, model=None, **fields):
    return ClaudeLog().user("u").assistant("a", usage=usage, model=model, **fields).session()


def tokens(count):
    return {"input_tokens": count, "output_tokens": 0}


def writes(short, long):
    lifetimes = {"ephemeral_5m_input_tokens": short, "ephemeral_1h_input_tokens": long}
    return {"cache_creation_input_tokens": short + long, "cache_creation": lifetimes}


@pytest.mark.parametrize(
    ("model", "usage", "cost"),
    [
        ("claude-opus-4-6", writes(0, 100_000), 1.0),
        ("claude-opus-4-6", writes(100_000, 100_000), 1.625),
        ("claude-opus-4-6", LARGE | {"speed": "standard", "service_tier": "standard"}, 0.525),
        ("claude-opus-4-6", LARGE | {"speed": "fast"}, 3.15),
        ("claude-opus-4-8", LARGE | {"speed": "fast"}, 1.05),
        ("claude-opus-4-6", LARGE | {"service_tier": "batch"}, 0.2625),
        ("claude-opus-4-6", LARGE | {"inference_geo": "global"}, 0.525),
        ("claude-opus-4-6", LARGE | {"inference_geo": "us"}, 0.5775),
        ("claude-opus-4-8", LARGE | {"inference_geo": "us", "speed": "fast"}, 1.155),
        ("claude-opus-4-6", LARGE | {"server_tool_use": {"web_fetch_requests": 3}}, 0.525),
        ("claude-opus-4-6", LARGE | {"server_tool_use": {"web_search_requests": 3}}, 0.555),
        (
            "claude-opus-4-6",
            LARGE | {"speed": "fast", "server_tool_use": {"web_search_requests": 3}},
            3.18,
        ),
    ],
)
def test_a_request_is_priced_on_its_own_terms(model, usage, cost):
    found = totals(one_reply(usage, model))
    assert (found.cost, found.requests_lacking_rate) == (pytest.approx(cost), 0)


def test_a_tier_without_a_list_price_is_owned_up_to():
    found = totals(one_reply(LARGE | {"service_tier": "priority"}))
    assert found.cost == pytest.approx(0.525)
    assert "Standard prices stand in for 1 request" in describe_totals(found)


@pytest.mark.parametrize(("day", "cost"), [("2025-05-01", 1.04), ("2025-07-01", 0.208)])
def test_a_request_has_the_price_of_its_day(day, cost):
    # On 10 June 2025, o3 fell from $10 and $40 to $2 and $8.
    assert totals(one_reply(LARGE, "o3", timestamp=f"{day}T09:00:00Z")).cost == pytest.approx(cost)


@pytest.mark.parametrize("time", ["soon", "0001-01-01T00:00:00+23:00", 1e300, -5, [], True])
def test_a_time_that_cannot_be_one_is_passed_over(time):
    assert totals(one_reply(LARGE, timestamp=time)).cost == pytest.approx(0.525)


def test_each_iteration_is_billed_and_the_last_gives_the_context():
    advice = {"input_tokens": 50_500, "output_tokens": 1000, "model": "claude-opus-4-7"}
    iterations = [
        {"type": "message", "input_tokens": 50_000, "output_tokens": 100},
        {"type": "advisor_message", **advice},
        {"type": "message", "input_tokens": 51_000, "output_tokens": 200},
    ]
    session = one_reply({"input_tokens": 101_000, "output_tokens": 300, "iterations": iterations})
    assert (totals(session).cost, totals(session).iteration_tokens) == (
        pytest.approx(0.79),
        101_600,
    )
    assert session.usage[0].prompt_tokens == 51_000


def test_each_iteration_has_its_own_cache_writes():
    passes = [{"type": "message", **writes(0, 100_000)}, {"type": "message", **writes(100_000, 0)}]
    usage = writes(100_000, 100_000) | {"iterations": passes}
    assert totals(one_reply(usage)).cost == pytest.approx(1.625)


@pytest.mark.parametrize(
    ("name", "cost"),
    [
        ("global.anthropic.claude-opus-4-6-v1", 0.5),
        ("us.anthropic.claude-opus-4-6-v1", 0.55),
        ("bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0", 0.33),
        ("bedrock:eu.anthropic.claude-haiku-4-5-20251001-v1:0", 0.11),
        ("arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-4-6-v1", 0.55),
        ("anthropic:claude-opus-4-6", 0.5),
        ("claude-opus-4-6[1m]", 0.5),
        ("openai-responses:gpt-5.5", 0.5),
        ("google-gla:gemini-2.5-pro", 0.125),
        ("my-router/openai/gpt-5.5", 0.5),
    ],
)
def test_a_model_is_known_under_its_hosts_and_frameworks_names(name, cost):
    assert list_price(Usage(0, 100_000, sent_at=JUNE_2026), name) == pytest.approx(cost)


def test_a_one_hour_cache_takes_longer_to_repay():
    recorded = one_reply(writes(0, 9000)).usage
    found = cache_break("claude-opus-4-6", 200_000, 100_000, 0, recorded)
    assert found.extra_if_warm == pytest.approx(1.0 - 0.1)


def test_a_replay_writes_the_cache_at_the_session_s_own_rate(tmp_path):
    def replayed(usage):
        return api.replay(ClaudeLog().user("u").assistant("a", usage=usage).saved(tmp_path))

    assert replayed(writes(9000, 0)).recorded.cost == pytest.approx(0.05625, abs=1e-4)
    assert replayed(writes(0, 9000)).recorded.cost == pytest.approx(0.09, abs=1e-4)


def counted(prompt, total=None, output=0):
    last = {"input_tokens": prompt, "output_tokens": output}
    info = {"last_token_usage": last, "total_token_usage": tokens(total or prompt)}
    return codex.event("token_count", info=info)


def gpt_turn(number, *counts):
    return [codex.record("turn_context", model="gpt-5.5"), *codex.turn(number), *counts]


def test_codex_s_tier_holds_until_it_is_changed():
    def tier(name):
        return codex.event("thread_settings_applied", thread_settings={"service_tier": name})

    first, second = counted(100_000, output=1000), counted(100_000, 200_000, 1000)
    records = [codex.header(), tier("priority"), *gpt_turn(1, first), tier(None)]
    bill = bill_of(session_of(as_lines([*records, *gpt_turn(2, second)])), 200_000)
    assert [request.cost for request in bill.requests] == pytest.approx([1.325, 0.53])


def test_codex_pays_for_a_search_but_not_for_opening_a_page():
    calls = [{"type": "web_search_call", "action": {"type": t}} for t in ("search", "open_page")]
    records = [codex.header(), *gpt_turn(1, *codex.items(*calls), counted(100_000))]
    assert totals(session_of(as_lines(records))).cost == pytest.approx(0.51)


def test_a_stored_response_names_its_tier():
    body = {"object": "response", "model": "gpt-5.5", "service_tier": "priority", "usage": LARGE}
    body |= {"input": [codex.message("user", "u")], "output": [codex.message("assistant", "a")]}
    assert totals(session_of(body)).cost == pytest.approx(1.325)


def rollout(folder, thread, records):
    path = folder / f"rollout-2026-03-03T09-12-00-{thread}.jsonl"
    path.write_bytes(as_lines(records))
    return path


@pytest.mark.parametrize("evidence", ["parent's file", "turn ids", "times", "pointer"])
def test_a_codex_fork_pays_only_for_its_own_requests(evidence, tmp_path):
    parent = [codex.header(id=PARENT), *gpt_turn(1, counted(100_000))]
    own, fields = gpt_turn(2, counted(101_000, 201_000)), {}
    if evidence == "turn ids":
        older, thread, newer = (f"019d7e3{n}-0000-7000-8000-000000000000" for n in range(3))
        parent[2]["payload"]["turn_id"], own[1]["payload"]["turn_id"] = older, newer
        fields = {"id": thread}
    elif evidence == "times":
        own = [record | {"timestamp": "2026-03-03T09:13:00.000Z"} for record in own]
    else:
        rollout(tmp_path, PARENT, codex.numbered(parent))
    if evidence == "pointer":
        fields = {"history_base": {"thread_id": PARENT, "end_ordinal_exclusive": len(parent)}}
        parent = []
    header = codex.header(forked_from_id=PARENT, **fields)
    found = api.stats(rollout(tmp_path, codex.THREAD, [header, *parent, *own])).usage
    assert (found.requests, found.input_tokens, found.cost) == (1, 101_000, pytest.approx(0.505))
    assert (found.inherited_requests, found.inherited_cost) == (1, pytest.approx(0.5))
    assert "Not included: 1 request ($0.500) inherited" in describe_totals(found)


@pytest.mark.parametrize(
    "mark",
    [{"sessionId": PARENT}, {"requestSessionId": PARENT}, {"forkedFrom": {"sessionId": PARENT}}],
)
def test_a_claude_code_fork_pays_only_for_its_own_requests(mark):
    log = ClaudeLog().user("u", **mark).assistant("a", usage=tokens(100_000), **mark)
    found = totals(log.user("v").assistant("b", usage=tokens(101_000)).session())
    assert (found.cost, found.inherited_cost) == pytest.approx((0.505, 0.5))


def test_a_pi_fork_pays_only_for_its_own_requests():
    usage = {"input": 0, "output": 0, "cacheWrite": 100_000, "cacheWrite1h": 100_000}
    reply = pi.entry("assistant", content="a", usage=usage, model="claude-opus-4-6")
    before, forked, after = ({"timestamp": f"2026-03-0{day}T09:00:00Z"} for day in (1, 2, 3))
    header = pi.HEADER | forked | {"parentSession": "/parent.jsonl"}
    entries = pi.user("u"), reply | before, pi.user("v"), reply | after, pi.user("w"), reply | after
    found = totals(session_of(pi.linked(*entries, header=header)))
    assert (found.cost, found.inherited_cost) == pytest.approx((2.0, 1.0))


def delegating(log, name, agent, **fields):
    log.assistant(name, call(name, "Agent", prompt="Survey."), usage=tokens(5000), **fields)
    return log.user(f"{name}r", result(name), toolUseResult={"agentId": agent}, **fields)


def run_file(parent, agent, log):
    path = parent.with_suffix("") / "subagents" / f"agent-{agent}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_lines([record | {"isSidechain": True} for record in log.records]))


def run_of(name, prompt):
    return ClaudeLog().user(f"{name}u").assistant(name, usage=tokens(prompt))


def with_a_subagent(folder):
    log = delegating(ClaudeLog().user("u"), "a", "one").assistant("b", usage=tokens(5000))
    run_file(path := log.saved(folder), "one", run_of("s", 90_000))
    return path


def test_stats_the_csv_and_the_report_all_include_a_subagent(tmp_path):
    path, table = with_a_subagent(tmp_path), tmp_path / "usage.csv"
    found = api.stats(path, csv=table).usage
    assert (found.requests, found.cost, found.subagent_cost) == pytest.approx((3, 0.5, 0.45))
    rows = list(csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines()))
    assert sum(float(row["list_price_usd"]) for row in rows) == pytest.approx(0.5)
    assert [row["presence"] for row in rows] == ["live", "live", "subagent"]
    page = html_report(unpruned(weighed(path)))
    assert "$0.500" in page
    assert "Subagents account for 1 request ($0.450)." in page


def test_nested_unnamed_and_repeated_runs_each_count_once(tmp_path):
    path = delegating(delegating(ClaudeLog().user("u"), "a", "one"), "b", "one").saved(tmp_path)
    repeating = ClaudeLog().user("x").assistant("a", usage=tokens(5000)).user("y")
    run_file(path, "one", delegating(repeating, "c", "two"))
    run_file(path, "two", delegating(ClaudeLog().user("z"), "d", "one"))
    run_file(path, "interrupted", run_of("e", 20_000))
    found = api.stats(path).usage
    assert (found.subagent_requests, found.subagent_cost) == (3, pytest.approx(0.15))
    assert found.unread_subagent_runs == 0


def test_a_run_that_is_missing_or_damaged_is_owned_up_to(tmp_path):
    path = delegating(delegating(ClaudeLog().user("u"), "a", "one"), "b", "two").saved(tmp_path)
    run_file(path, "two", ClaudeLog())
    assert "Not included: 2 subagent runs" in describe_totals(api.stats(path).usage)


def test_a_fork_does_not_pay_for_its_parent_s_subagents(tmp_path):
    log = delegating(ClaudeLog().user("u"), "a", "one", sessionId=PARENT)
    path = log.user("v").assistant("b", usage=tokens(6000)).saved(tmp_path)
    run_file(path, "one", run_of("s", 90_000))
    assert api.stats(path).usage.cost == pytest.approx(0.03)


def test_a_pruned_copy_does_not_pay_for_its_source_s_subagents(tmp_path):
    log = ClaudeLog().user("u")
    for n in range(12):
        log.assistant(f"c{n}", call(f"c{n}")).user(f"r{n}", result(f"c{n}", log_lines(200, n)))
    path = delegating(log, "a", "one").assistant("b", usage=tokens(40_000)).saved(tmp_path)
    run_file(path, "one", run_of("s", 90_000))
    copy = exported(planned(weighed(path), AGGRESSIVE.choices), path, tmp_path)
    assert api.stats(copy).usage.subagent_requests == 0


def test_opencode_s_subagents_are_read_from_its_database(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    task = opencode.tool(metadata={"sessionId": "ses_child"}) | {"tool": "task"}
    session = opencode.export(opencode.user("u"), opencode.reply("a", task, prompt=100))
    assert totals(session).unread_subagent_runs == 1
    (tmp_path / "opencode").mkdir()
    info = json.dumps({"modelID": "gpt-5.5", "tokens": {"input": 100_000}})
    family = [("ses_child", "ses_old"), ("ses_grandchild", "ses_child"), ("ses_other", None)]
    with closing(sqlite3.connect(tmp_path / "opencode" / "opencode.db")) as database, database:
        database.execute("CREATE TABLE session (id, parent_id)")
        database.execute("CREATE TABLE message (session_id, time_created, data)")
        database.executemany("INSERT INTO session VALUES (?, ?)", family)
        database.executemany("INSERT INTO message VALUES (?, 1, ?)", [(n, info) for n, _ in family])
    assert (totals(session).subagent_cost, totals(session).unread_subagent_runs) == (
        pytest.approx(1),
        0,
    )


def test_an_opencode_fork_pays_only_for_its_own_requests():
    before, forked, after = ({"time": {"created": 1_780_000_000_000 + n}} for n in range(3))
    old, new = opencode.reply("a", prompt=100, **before), opencode.reply("b", prompt=200, **after)
    found = totals(opencode.export(opencode.user("u"), old, opencode.user("v"), new, **forked))
    assert (found.input_tokens, found.inherited_requests) == (200, 1)


@pytest.mark.parametrize(
    ("category", "output", "cost"), [("cyber", 0, 0.525), ("bio", 0, 1.525), ("cyber", 100, 1.53)]
)
def test_an_attempt_that_was_declined_before_any_output_is_billed_by_its_cause(
    category, output, cost
):
    first = LARGE | {"type": "message", "model": "claude-fable-5", "output_tokens": output}
    usage = LARGE | {"iterations": [first, LARGE | {"type": "fallback_message"}]}
    mark = {
        "type": "fallback",
        "from": {"model": "claude-fable-5"},
        "trigger": {"category": category},
    }
    log = ClaudeLog("claude-opus-4-8").user("u").assistant("mark", mark, response="a")
    assert totals(log.assistant("a", usage=usage).session()).cost == pytest.approx(cost)
    reply = assistant(mark, "a") | {"model": log.model, "usage": usage}
    assert totals(session_of([user("u"), reply])).cost == pytest.approx(cost)


def test_a_search_in_openais_files_has_a_fee():
    search = {"type": "file_search_call", "id": "fs_1", "queries": ["a"], "status": "completed"}
    reply = {"type": "message", "role": "assistant", "content": "a"}
    body = {"model": "gpt-5.5", "input": "u", "output": [search, reply], "usage": LARGE}
    assert totals(session_of(body)).cost == pytest.approx(0.53 + 0.0025)


@pytest.mark.parametrize(
    ("model", "fee"), [("gemini-2.5-pro", 0.035), ("gemini-3.1-pro-preview", 2 * 0.014)]
)
def test_geminis_grounding_has_a_fee_for_the_prompt_or_for_each_query(model, fee):
    def cost(*queries):
        response = {"usageMetadata": {"promptTokenCount": 1000}}
        response["candidates"] = [{"groundingMetadata": {"webSearchQueries": queries}}]
        contents = [{"role": "user", "parts": [{"text": "u"}]}]
        return totals(session_of({"model": model, "contents": contents, "response": response})).cost

    assert cost("a", "b") - cost() == pytest.approx(fee)


@pytest.mark.parametrize(
    ("category", "output", "cost"),
    [("cyber", 0, 0), (None, 0, 0), ("bio", 0, 1.0), ("cyber", 100, 1.005)],
)
def test_a_refusal_without_a_fallback_is_billed_by_its_cause(category, output, cost):
    usage = LARGE | {"output_tokens": output}
    stop = {"stop_reason": "refusal", "stop_details": {"type": "refusal", "category": category}}
    log = ClaudeLog("claude-fable-5").user("u").assistant("a", usage=usage)
    log.records[-1]["message"] |= stop
    reply = assistant("a") | {"model": log.model, "usage": usage} | stop
    for session in (log.session(), session_of([user("u"), reply])):
        assert totals(session).cost == pytest.approx(cost)

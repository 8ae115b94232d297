"""The breakdown, the context at a request, the agent's compactions and the cache."""

import pytest

from inspector.analysis.usage.breakdown import Grouping, groups_of, headline, present_context
from inspector.analysis.usage.cache_break import cache_break, still_cached
from inspector.analysis.usage.compaction import Survival, review_compaction
from inspector.analysis.usage.past_requests import Past
from inspector.model.labels import compact_number
from inspector.model.part import Presence
from inspector.pruning.presets import AGGRESSIVE
from inspector.tokens.weights import weigh
from tests.builders import (
    ClaudeLog,
    assistant,
    call,
    exchange,
    listing,
    log_lines,
    messages_weighed,
    result,
    user,
)
from tests.support import LONG_RUN, planned, sample_files, weighed

RULE = "Never touch the ledger table."


def compacted_log():
    return (
        ClaudeLog()
        .user("task", RULE)
        .assistant("a1", call("c1", "Read", file_path="/home/dev/app/src/db.py"), usage=9000)
        .user("r1", result("c1", listing(1, 200)))
        .assistant("a2", "Read it.", usage=12_000)
        .user("aside", "Keep the tone dry, please.")
        .assistant("a3", "Very well.", usage=12_050)
        .boundary("boundary", preTokens=12_100)
        .user("summary", f'The user said "{RULE}" We read db.py.', isCompactSummary=True)
        .assistant("a4", "Carrying on.", usage=9040)
    )


@pytest.mark.parametrize("grouping", [Grouping.TOOL, Grouping.KIND, Grouping.MESSAGE])
@pytest.mark.parametrize("path", sample_files(), ids=lambda path: path.name)
def test_groups_add_up_to_the_context_heaviest_first(path, grouping):
    sizes = [group.tokens for group in groups_of(present_context(weighed(path)), grouping)]
    assert sum(sizes) == weighed(path).total
    assert sizes == sorted(sizes, reverse=True)


def test_groups_add_up_to_the_pruned_context_too():
    plan = planned(weighed(LONG_RUN), AGGRESSIVE.choices)
    groups = groups_of(present_context(weighed(LONG_RUN)), Grouping.TOOL, with_note=True)
    assert sum(group.tokens_after(plan) for group in groups) == plan.tokens_after


def test_a_file_counts_its_reads_by_any_tool_and_shares_a_call_with_others():
    weights = messages_weighed(
        user("Fix it."),
        *exchange("c1", listing(1, 50), "Read", file_path="src/db.py"),
        *exchange("c2", listing(1, 51), command="cat ./src/db.py src/api.py"),
        *exchange("c3", "ok", "Edit", file_path="src/db.py", old_string="a", new_string="b"),
        *exchange("c4", log_lines(40), command="make"),
    )
    db, api = groups = groups_of(present_context(weights), Grouping.FILE)
    assert (db.name, db.remark) == ("src/db.py", "read 2×, written 1×")
    assert (api.name, api.remark) == ("src/api.py", "read 1×")
    assert db.tokens + api.tokens == sum(weights.tokens[1:7])
    assert "1 read more than once, db.py 2 times" in headline(groups, Grouping.FILE, weights.total)


def test_a_request_holds_what_came_before_it_on_its_own_side_of_a_compaction():
    past = Past(weigh(compacted_log().session()))
    assert [[part.number for part in past.parts_at(r)] for r in past.requests] == [
        [1],
        [1, 2, 3],
        [1, 2, 3, 4, 5],
        [7],
    ]
    moment = past.moment(past.requests[1])
    assert moment.context.total == 12_000
    assert moment.recorded.startswith("Recorded: 12,000 tokens")
    assert "before a compaction" in moment.estimated


def test_messages_that_outweigh_the_record_are_not_hidden():
    log = ClaudeLog().user("u", log_lines(400)).assistant("a", usage=100)
    past = Past(weigh(log.session()))
    assert "more than recorded" in past.moment(past.requests[0]).estimated


def test_a_subagent_s_request_holds_only_its_own_run():
    log = ClaudeLog().user("task").assistant("a1", call("c1", "Task", prompt="look"), usage=900)
    log.user("brief", parent=None, isSidechain=True).assistant("found", usage=50, isSidechain=True)
    log.user("r1", result("c1"), parent="a1").assistant("a2", usage=950)
    past = Past(weigh(log.session()))
    (request,) = (r for r in past.requests if r.presence is Presence.SUBAGENT)
    assert [part.text for part in past.parts_at(request)] == ["brief"]


def test_a_compaction_tells_what_its_summary_quotes_mentions_and_forgets():
    review = review_compaction(Past(weigh(compacted_log().session())), 0)
    survival = [message.survival for message in review.messages]
    assert survival[:2] == [Survival.QUOTED, Survival.MENTIONED]
    assert survival[2:] == [Survival.DROPPED] * 4
    assert review.sizes == "12.1k → 9k tokens, as recorded"
    assert "1 of your 2" in review.describe()


@pytest.mark.parametrize(("model", "keeps_task"), [("gpt-5", True), ("claude-opus-4-6", False)])
def test_only_claude_loses_the_cached_opening(model, keeps_task):
    turns = [turn for n in range(12) for turn in exchange(f"c{n}", log_lines(200, f"run{n}"))]
    weights = messages_weighed(user(log_lines(100)), *turns, assistant("Done."), model=model)
    cached = still_cached(planned(weights, AGGRESSIVE.choices))
    assert cached == (weights.tokens[0] if keeps_task else 0)


def test_a_cache_that_is_free_to_write_is_priced_as_plain_input():
    # List prices for each million: $1.25, or $0.125 from the cache.
    found = cache_break("gpt-5", before=200_000, after=100_000, still_cached=20_000)
    assert found.extra_if_warm == pytest.approx(0.0025 + 0.1 - 0.025)
    assert found.lines()[1].endswith("repaid in 7 requests")
    assert found.saving_if_expired == pytest.approx(0.125)


def test_a_compact_number_has_at_most_three_digits():
    numbers = (812, 9149, 168_400, 999_600, 1_254_000, -28_554_795, 99_960_000, 250_400_000)
    spelt = ["812", "9.1k", "168k", "1M", "1.25M", "-28.6M", "100M", "250M"]
    assert list(map(compact_number, numbers)) == spelt

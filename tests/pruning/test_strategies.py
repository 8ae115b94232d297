"""The strategies, and what the comparison says of them."""

import pytest

from inspector.analysis.replay.comparison import compare
from inspector.analysis.replay.later_uses import uses_after
from inspector.errors import UsageError
from inspector.pruning.choices.pins import pin_on
from inspector.pruning.choices.protection import Protection
from inspector.pruning.presets import MODERATE
from inspector.pruning.session_choices import Budget, Choices, Strategy
from inspector.pruning.strategies import strategy_named
from tests.builders import assistant, exchange, log_lines, messages_weighed, user
from tests.support import LONG_RUN, exported, planned, weighed

HALF = Choices(budget=Budget(share=0.5), protection=Protection(recent_responses=1))
LINE = "retry_limit = settings.get(tenant, fallback)"


def jobs(numbers):
    return [m for n in numbers for m in exchange(f"c{n}", log_lines(40, f"job{n}"))]


def kept_texts(plan):
    return [plan.text_of(part) for part in plan.session.live]


@pytest.mark.parametrize("strategy", Strategy)
def test_each_strategy_honours_pins_and_exports(strategy, tmp_path):
    weights = weighed(LONG_RUN)
    outputs = [part for part in weights.session.live if part.call not in (None, part.index)]
    choices = MODERATE.choices.but(strategy=strategy, pins=(pin_on(outputs[2:4]),))
    plan = planned(weights, choices)
    assert plan.met
    assert [plan.text_of(part) for part in outputs[2:4]] == [part.text for part in outputs[2:4]]
    assert exported(plan, LONG_RUN, tmp_path).exists()


def test_trim_oldest_takes_whole_turns_from_the_front_and_nothing_else():
    weights = messages_weighed(user("Task"), *jobs([0]), user("A rule."), *jobs(range(1, 10)))
    texts = kept_texts(planned(weights, HALF.but(strategy=Strategy.TRIM_OLDEST)))
    gone = texts.count(None)
    originals = [part.text for part in weights.session.live]
    assert texts == ["Task", *[None] * gone, *originals[1 + gone :]]
    assert 10 < gone < 16


def test_retrieve_puts_back_what_matches_the_latest_turn():
    weights = messages_weighed(user("Task"), *jobs(range(10)), user("And job1?"), assistant("Hm."))
    texts = kept_texts(planned(weights, HALF.but(strategy=Strategy.RETRIEVE)))
    assert None not in texts
    assert log_lines(40, "job1") in texts
    assert log_lines(40, "job2") not in texts


def test_drop_calls_keeps_its_own_tail_whatever_is_protected():
    weights = messages_weighed(user("Task"), *jobs(range(10)))
    plan = planned(weights, MODERATE.choices.but(strategy=Strategy.DROP_CALLS_3))
    kept = {p.tool.call_id for p in plan.session.live if p.tool and plan.text_of(p)}
    assert kept == {"c8", "c9"}


def test_strategies_are_named_with_either_dash():
    assert strategy_named("Trim-oldest") is Strategy.TRIM_OLDEST
    with pytest.raises(UsageError, match="choose from cascade"):
        strategy_named("newest")


def session_that_comes_back(*between):
    return messages_weighed(
        user("Task"),
        *exchange("read", f"{log_lines(20)}\n{LINE}\n{log_lines(20)}"),
        assistant("Noted."),
        user("Mind the quota."),
        *jobs(range(12)),
        *between,
        *exchange("edit", "ok", "Edit", old_string=LINE, new_string="brand_new = 1"),
        model="gpt-5",
    )


def test_a_use_is_what_a_call_took_from_before_and_was_not_shown_again():
    session = session_that_comes_back().session
    edit = session.live[-2].index
    assert uses_after(session, 5) == (
        {"retry_limit": edit},
        {LINE: edit},
    )
    assert uses_after(session_that_comes_back(*exchange("again", LINE)).session, 5) == ({}, {})


def test_the_comparison_shows_what_each_loses_and_a_pin_saves_it():
    weights = session_that_comes_back()
    outcomes = {o.strategy: o for o in compare(weights, HALF).at(HALF.budget)}
    trimmed = outcomes[Strategy.TRIM_OLDEST]
    assert list(trimmed.lines.lost) == [LINE]
    assert (list(trimmed.prompts.lost), trimmed.prompts.among) == (["Mind the quota."], 2)
    assert not outcomes[Strategy.SUMMARISE].prompts.lost
    for strategy, outcome in outcomes.items():
        assert outcome.tokens == planned(weights, HALF.but(strategy=strategy)).tokens_after
        assert outcome.next_cost > outcome.later_cost > 0
    pinned = HALF.but(pins=(pin_on([weights.session.live[2]]),))
    assert {
        (len(o.lines.lost), o.lines.among) for o in compare(weights, pinned).at(HALF.budget)
    } == {(0, 1)}


def test_a_session_of_one_prompt_compares():
    outcomes = compare(messages_weighed(user("Task")), HALF).at(None)
    assert {(outcome.tokens, outcome.names.among) for outcome in outcomes} == {(1, 0)}

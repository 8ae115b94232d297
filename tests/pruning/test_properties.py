"""Promises that hold for every budget and every set of pins."""

import re
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.analysis.faults.structure import find_faults
from inspector.analysis.losses.floor import floor_holders
from inspector.engine.export.verification import previewed_content
from inspector.model.layers import Layer
from inspector.model.part import Kind
from inspector.pruning.choices.pins import held_parts, pin_on
from inspector.pruning.choices.protection import Protection
from inspector.pruning.note.pin_entries import carried_pins
from inspector.pruning.plan import Plan, plan_for
from inspector.pruning.presets import AGGRESSIVE, FRESH, MODERATE
from inspector.pruning.runner import run_cascade
from inspector.pruning.session_choices import Budget, Choices
from inspector.pruning.stages.registry import STAGES
from inspector.pruning.stages.stage import Pass
from inspector.tokens.weights import weigh_on
from tests.builders import (
    assistant,
    call,
    image,
    listing,
    log_lines,
    messages_weighed,
    result,
    text,
    think,
    user,
)
from tests.support import LONG_RUN, MIDWAY_RULE, planned, sample_files, session_of, weighed

NEW_ID = "99999999-8888-4777-8666-555555555555"
OUTPUTS = [
    "ok",
    "",
    log_lines(15),
    log_lines(150),
    listing(1, 90),
    listing(20, 50),
    [text(log_lines(9)), image(640, 480)],
]
INPUTS = [
    ("Bash", {"command": "make"}),
    ("Read", {"file_path": "db.py"}),
    ("Edit", {"file_path": "db.py"}),
    ("Agent", {"prompt": log_lines(40)}),
]
MAY_CUT = {
    Layer.USER: {"truncate", "summary"},
    Layer.OPEN_WORK: set(),
    Layer.INSTRUCTIONS: {"instructions", "truncate", "summary"},
    Layer.ANSWER: {"replies", "truncate", "summary"},
}


@st.composite
def made_up_sessions(draw):
    messages = [user("The task")]
    for turn in range(draw(st.integers(1, 9))):
        ids = [f"c{turn}_{n}" for n in range(draw(st.integers(0, 2)))]
        tools = [draw(st.sampled_from(INPUTS)) for _ in ids]
        reply = [think(f"thought {turn}")] * draw(st.booleans())
        reply += [log_lines(draw(st.sampled_from([1, 40])), f"reply{turn}")] * (
            not ids or draw(st.booleans())
        )
        messages.append(
            assistant(
                *reply, *(call(i, name, **a) for i, (name, a) in zip(ids, tools, strict=True))
            )
        )
        outputs = {i: draw(st.sampled_from(OUTPUTS)) for i in ids}
        # An error that is empty, or is no text, would be a fault of the source.
        can_fail = {i: isinstance(o, str) and bool(o) for i, o in outputs.items()}
        results = [
            result(i, o, failed=draw(st.booleans()) and can_fail[i]) for i, o in outputs.items()
        ]
        messages.append(user(*results, *[f"Prompt {turn}"] * (not ids or draw(st.booleans()))))
    return messages_weighed(
        *messages, model=draw(st.sampled_from([None, "claude-opus-4-6", "claude-opus-5-5"]))
    )


@st.composite
def plans(draw, sessions):
    weights = draw(sessions)
    pinned = draw(st.lists(st.sampled_from(weights.session.live), max_size=4))
    choices = Choices(
        budget=Budget(share=draw(st.integers(1, 100)) / 100),
        protection=Protection(
            opening_responses=draw(st.integers(0, 2)), recent_responses=draw(st.integers(1, 4))
        ),
        stages={
            name: {"enabled": False}
            for name in draw(st.sets(st.sampled_from(list(STAGES)), max_size=3))
        },
        pins=tuple(pin_on([part]) for part in pinned),
    )
    return planned(weights, choices)


def reopened(plan):
    data = plan.session.source.write(plan.rewrite(NEW_ID)).data
    return weigh_on(plan.cascade.weights.scales, session_of(data, format=plan.session.format))


def calls_in(session):
    """Those that it shows, and those that its lines stand for."""
    lines = (part.text for part in session.live if part.role == "user")
    told = (re.match(r"\[pruned: (\d+) calls?\b", line) for line in lines)
    return sum(p.kind is Kind.TOOL_CALL for p in session.live) + sum(int(m[1]) for m in told if m)


def assert_trail_accounts_for_dropped_calls(plan, copy):
    assert calls_in(copy) == calls_in(plan.session)
    assert [(part.role, part.text) for part in copy.live] == previewed_content(plan)


def assert_promises(plan):
    copy, cascade = reopened(plan), plan.cascade
    assert find_faults(copy.session) == []
    assert copy.total == plan.tokens_after == sum(floor_holders(plan).values())
    saved = sum(map(plan.saved_in, cascade.rounds))
    assert plan.tokens_before - saved + plan.note_tokens == plan.tokens_after

    survivors = [(part.role, part.text) for part in copy.session.live]
    binds = cascade.weights.scales.profile.binds_reasoning
    locked = [plan.session.parts[index] for index in {*cascade.locks, *cascade.pinned}]
    assert all(
        (p.role, p.text) in survivors for p in locked if not (binds and p.kind is Kind.REASONING)
    )
    if plan.note:
        carried = {
            copy.session.parts[i].text for i in held_parts(copy.session, carried_pins(copy.session))
        }
        pinned = (plan.session.parts[index] for index in cascade.pinned)
        assert {part.text for part in pinned if part.kind is not Kind.REASONING} <= carried

    for layer, stages in MAY_CUT.items():
        cuts = (cut for cut in plan.cuts if plan.session.layers[cut.part] is layer)
        assert {cut.stage.name for cut in cuts} <= stages
    if plan.met:
        assert all(total > plan.budget for total in cascade.totals[: plan.steps_taken])
    else:
        gentle = [r for r in cascade.rounds if r.in_pass not in (Pass.LATE, Pass.LAST_RESORT)]
        reached = cascade.totals[: gentle[-1].steps.stop]
        assert plan.tokens_after <= cascade.totals[plan.steps_taken] == min(reached)
    assert_trail_accounts_for_dropped_calls(plan, copy.session)


@settings(max_examples=150)
@given(plans(made_up_sessions()))
def test_the_promises_hold_for_any_conversation(plan):
    assert_promises(plan)


@settings(max_examples=60)
@given(st.data())
def test_the_promises_hold_when_a_copy_is_pruned_again(data):
    weights = data.draw(made_up_sessions())
    for _ in range(3):
        plan = data.draw(plans(st.just(weights)))
        weights = reopened(plan)
        assert (weights.total, find_faults(weights.session)) == (plan.tokens_after, [])
        assert_trail_accounts_for_dropped_calls(plan, weights.session)


@pytest.mark.parametrize("path", sample_files(), ids=lambda path: path.name)
@settings(max_examples=8)
@given(data=st.data())
def test_the_promises_hold_in_every_format(path, data):
    assert_promises(data.draw(plans(st.just(path).map(weighed))))


@settings(max_examples=40)
@given(plans(made_up_sessions() | st.just(LONG_RUN).map(weighed)))
def test_a_smaller_budget_never_gives_a_larger_result(plan):
    budgets = sorted(
        {max(1, int(total) + nudge) for total in plan.cascade.totals for nudge in (-1, 0)}
    )
    budgets = [budget for budget in budgets if budget >= plan.cascade.floor]
    fitted = [plan_for(plan.cascade, Budget(tokens=budget)) for budget in budgets]
    # The ledger fills what room is left, so only the rest is sure to fall.
    sizes = [plan.cascade.totals[each.steps_taken] for each in fitted]
    assert all(smaller <= larger for smaller, larger in pairwise(sizes))
    assert all(each.met for each in fitted)


@cache
def long_cascade():
    return run_cascade(weighed(LONG_RUN), AGGRESSIVE.choices)


@given(made_up_sessions() | st.sampled_from(sample_files()).map(weighed), st.integers(5, 100))
def test_a_cascade_for_one_budget_gives_the_plan_that_the_whole_one_gives(weights, percent):
    budget = Budget(share=percent / 100)
    whole, short = (
        plan_for(run_cascade(weights, AGGRESSIVE.choices, only_for=only_for), budget)
        for only_for in (None, budget)
    )
    assert (short.rewrite(NEW_ID), short.met) == (whole.rewrite(NEW_ID), whole.met)
    assert list(map(short.saved_in, short.cascade.rounds)) == list(
        map(whole.saved_in, whole.cascade.rounds)
    )


def test_a_cascade_for_one_budget_leaves_out_the_later_stages():
    whole, short = (
        run_cascade(weighed(LONG_RUN), AGGRESSIVE.choices, only_for=only_for)
        for only_for in (None, Budget(share=0.7))
    )
    assert len(short.steps) < len(whole.steps) / 2


def test_each_stage_is_where_some_budget_stops():
    budgets = range(1, weighed(LONG_RUN).total, 50)
    stops = (plan_for(long_cascade(), Budget(tokens=budget)).stopped_in for budget in budgets)
    assert {stop.stage.name for stop in stops} == set(STAGES) - {"instructions"}


def test_surviving_lines_are_the_sources_own():
    for cut in long_cascade().cuts:
        part = weighed(LONG_RUN).session.parts[cut.part]
        if (
            part.tool
            and part.tool.name == "Read"
            and part.kind is Kind.TOOL_RESULT
            and cut.tokens_after
        ):
            lines = (
                line
                for line in cut.change.text.split("\n")
                if not line.startswith(("[pruned", "[lines"))
            )
            source = {line.partition("→")[2] for line in part.text.split("\n")}
            assert source.issuperset(lines)


def test_with_nothing_cut_there_is_no_note():
    assert Plan(long_cascade(), 0).note is None
    assert plan_for(long_cascade(), Budget(share=1)).overlay == {}


def test_moderate_never_touches_the_users_words_whatever_the_budget():
    plan = planned(weighed(LONG_RUN), MODERATE.choices.but(budget=Budget(tokens=1)))
    assert not plan.met
    assert all(plan.text_of(part) == part.text for part in plan.session.live if part.is_users_words)


def test_a_fresh_start_holds_the_task_the_pins_a_summary_and_the_last_response():
    session = weighed(LONG_RUN).session
    rule = next(part for part in session.live if MIDWAY_RULE in part.text)
    copy = reopened(planned(weighed(LONG_RUN), FRESH.choices.but(pins=(pin_on([rule]),)))).session
    task, note, trail, pinned, *_ = copy.live
    assert trail.text.startswith("[pruned: ")
    assert (task.text, pinned.text) == (session.live[0].text, rule.text)
    assert "Summary of the removed turns" in note.text
    assert [[p.text for p in r] for r in copy.responses] == [
        [p.text for p in session.responses[-1]]
    ]


def test_a_pin_and_one_note_survive_pruning_again_and_again():
    weights = weighed(LONG_RUN)
    pins = (pin_on(part for part in weights.session.live if MIDWAY_RULE in part.text),)
    for _ in range(6):
        plan = planned(weights, AGGRESSIVE.choices.but(budget=Budget(share=0.68), pins=pins))
        weights = reopened(plan)
        pins = carried_pins(weights.session)
        assert weights.total == plan.tokens_after
    texts = [part.text for part in weights.session.live]
    assert sum(t.count("<context-note>") for t in texts) == 1
    assert sum(MIDWAY_RULE in t and "<context-note>" not in t for t in texts) == 1
    assert calls_in(weights.session) == calls_in(weighed(LONG_RUN).session)

"""What each preset keeps without being asked. All samples are synthetic."""

import pytest

from inspector import api
from inspector.engine.opened_file import weigh_file
from inspector.model.layers import Layer
from inspector.model.part import Kind
from inspector.pruning.plan import plan_for
from inspector.pruning.presets import AGGRESSIVE, FRESH, LIGHT, MODERATE
from inspector.pruning.runner import run_cascade
from inspector.pruning.session_choices import Budget
from inspector.tokens.weights import weigh
from tests.builders import ClaudeLog, assistant, call, exchange, image, log_lines, result, user
from tests.support import LONG_RUN, corpus_files, planned, session_of, weighed

TODOS = [{"content": f"Port module {n}", "status": "pending"} for n in range(5)]
PLAN = log_lines(12, "Plan step")
SKILL = f"Base directory for this skill: /skills/release\n\n{log_lines(60, 'Rule')}"
REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."
QUESTION = {"questions": [{"question": "Which store?"}]}
WHAT_MATTERS = {
    "a typed answer": (
        exchange("k", "Neither. Use Redis.", "AskUserQuestion", **QUESTION),
        "Redis",
    ),
    "an open to-do list": (exchange("k", "ok", "TodoWrite", todos=TODOS), "Port module 4"),
    "an approved plan": (
        exchange("k", "User has approved your plan.", "ExitPlanMode", plan=PLAN),
        "Plan step 12",
    ),
    "a loaded skill": (
        [assistant(call("k", "Skill", skill="release")), user(result("k", "Launching"), SKILL)],
        "Rule 60",
    ),
    "a refusal": (exchange("k", REFUSAL, command="git push --force", failed=True), REFUSAL),
    "a pasted image": ([assistant("Show me."), user("Here", image(900, 700))], "image/png"),
    "a long answer": ([assistant(log_lines(60, "Finding")), user("A")], "Finding 30"),
}


def busy(*early):
    later = (m for n in range(30) for m in exchange(f"c{n}", log_lines(60, f"job{n}")))
    return weigh(session_of({"messages": [user("Task"), *early, *later, assistant("End")]}))


def written(plan):
    return plan.session.source.write(plan.rewrite("id")).data.decode()


@pytest.mark.parametrize(("messages", "sign"), WHAT_MATTERS.values(), ids=WHAT_MATTERS)
@pytest.mark.parametrize("budget", [None, Budget(share=0.2), Budget(tokens=1)], ids=str)
@pytest.mark.parametrize("preset", [MODERATE, AGGRESSIVE], ids=lambda preset: preset.name)
def test_it_outlasts_newer_tool_output(messages, sign, budget, preset):
    plan = planned(busy(*messages), preset.choices.but(budget=budget or preset.choices.budget))
    assert "job5 30" not in written(plan)
    assert sign in written(plan)


def test_even_a_fresh_start_leaves_open_work_in_place():
    plan = planned(busy(*WHAT_MATTERS["an open to-do list"][0]), FRESH.choices)
    assert plan.text_of(plan.session.live[1]) == plan.session.live[1].text


def test_a_finished_list_never_looks_open_again():
    done = [todo | {"status": "completed"} for todo in TODOS]
    weights = busy(
        *exchange("k", "ok", "TodoWrite", todos=TODOS * 9),
        *exchange("l", "ok", "TodoWrite", todos=done),
    )
    cascade = run_cascade(weights, MODERATE.choices)
    for total in cascade.totals:
        copy = written(plan_for(cascade, Budget(tokens=int(total))))
        assert "completed" in copy or "pending" not in copy


def test_a_skill_that_must_go_is_named_with_the_way_to_load_it():
    plan = planned(busy(*WHAT_MATTERS["a loaded skill"][0]), MODERATE.choices.but(budget=None))
    assert "Rule 60" not in written(plan)
    assert "load again before relying on Skill release" in plan.trail[0].text
    assert "Skill release; make that call again" in plan.note.text


@pytest.mark.parametrize(("preset", "kept"), [(MODERATE, 0.5), (AGGRESSIVE, 0.25)])
def test_a_large_overhead_leaves_the_presets_share_of_the_conversation(preset, kept):
    log = ClaudeLog().user("Task")
    for n in range(60):
        held = sum(weigh(log.session()).tokens) if n in (0, 59) else 0
        log.assistant(f"a{n}", call(f"c{n}"), usage=60_000 + held if held else None)
        log.user(f"r{n}", result(f"c{n}", log_lines(30, f"job{n}")))
    weights = weigh(log.session())
    plan = planned(weights, preset.choices)
    assert plan.met
    assert weights.overhead > weights.total / 2
    left = (plan.tokens_after - weights.overhead) / (weights.total - weights.overhead)
    assert kept - 0.03 < left < kept + 0.1


def test_nothing_but_evidence_goes_for_a_budget_that_is_out_of_reach(tmp_path):
    report = api.prune(LONG_RUN, budget=1000, output=tmp_path / "copy.jsonl")
    late = [stage for stage in report.stages if stage.in_pass in ("late", "last_resort")]
    assert (report.met, [stage.messages_cut for stage in late]) == (False, [0, 0, 0, 0])
    assert "the agent's answers" in report.floor_explanation
    assert "Fresh start" in report.floor_explanation
    fresh = api.prune(LONG_RUN, preset="fresh", budget=1000, dry_run=True)
    assert fresh.tokens_after < report.tokens_after


def test_light_keeps_every_call_and_all_that_was_said(tmp_path):
    report = api.prune(LONG_RUN, preset="light", output=tmp_path / "copy.jsonl")

    def said(session):
        kinds = (Kind.USER, Kind.ASSISTANT, Kind.TOOL_CALL, Kind.REASONING)
        return [part.text for part in session.live if part.kind in kinds]

    assert report.tokens_after < report.tokens_before * 0.95
    assert said(weigh_file(tmp_path / "copy.jsonl").session) == said(weighed(LONG_RUN).session)


@pytest.mark.parametrize("path", corpus_files())
def test_on_real_files_no_preset_is_over_budget_and_moderate_keeps_the_dialogue(path):
    weights = weighed(path)
    plans = [planned(weights, preset.choices) for preset in (LIGHT, MODERATE, AGGRESSIVE)]
    assert all(plan.met for plan in plans)
    cut = {weights.session.layers[each.part] for each in plans[1].cuts}
    assert cut.isdisjoint({Layer.USER, Layer.ANSWER, Layer.OPEN_WORK})
    assert plans[1].rewrite("id").context_before[-1] == plans[1].tokens_after

import json

import pytest

from inspector.engine.attempts import restored, way_through, without_lost_edits
from inspector.engine.opened_file import open_file
from inspector.formats.agents.codex.records import type_of
from inspector.model.part import Kind
from inspector.pruning.choices.edits import EditKind
from inspector.pruning.choices.pin_rules import Rule
from inspector.pruning.choices.pins import Pin, pin_on
from inspector.pruning.choices.protection import Protection
from inspector.pruning.session_choices import Budget
from tests.builders import (
    ClaudeLog,
    assistant,
    call,
    exchange,
    image,
    log_lines,
    result,
    think,
    user,
)
from tests.engine.decisions.support import Desk, desk_of, opened_once
from tests.support import SAMPLES


@pytest.fixture
def desk(tmp_path):
    return desk_of(
        tmp_path,
        user("The task"),
        assistant(
            think("signed thought"), call("q", "Task", prompt=log_lines(30, "ask"), path="a")
        ),
        user(result("q", log_lines(60, "answer")), "A remark", image(90, 90)),
        *exchange("w", "written", "Write", file_path="a.py", content=log_lines(40, "code")),
        *exchange("b", log_lines(80, "build")),
        assistant("Nearly"),
        user("Finish"),
        assistant("Finished"),
    )


def chat(*prompts):
    return [m for prompt in prompts for m in (user(prompt), assistant(f"Re {prompt}"))]


@pytest.mark.parametrize("kind", [EditKind.STUB, EditKind.TRIM])
def test_a_shortened_call_is_json_and_keeps_its_path(desk, kind):
    part = desk.part("ask 1:")
    desk.edit(kind, part)
    arguments = json.loads(desk.plan.text_of(part))
    assert arguments["path"] == "a"
    assert arguments["prompt"].startswith("ask 1:")
    assert len(arguments["prompt"]) < 250


@pytest.mark.parametrize(
    ("words", "kind", "text", "reason"),
    [
        ("code 1:", EditKind.TRIM, None, "is a write"),
        ("code 1:", EditKind.REWRITE, "{}", "is a write"),
        ("signed thought", EditKind.REWRITE, "other", "is signed"),
        ("ask 1:", EditKind.REWRITE, '{"a": }', "line 1, column 7"),
        ("ask 1:", EditKind.REWRITE, '{"a": NaN}', "valid JSON"),
        ("ask 1:", EditKind.REWRITE, "[1]", "JSON object"),
        ("A remark", EditKind.REWRITE, " \n", "blank"),
        ("A remark", EditKind.TRIM, None, "too short"),
        ("Image", EditKind.TRIM, None, "is media"),
        ("The task", EditKind.DROP, None, "is the task"),
    ],
)
def test_an_unfit_edit_is_refused_with_its_reason(desk, words, kind, text, reason):
    part = desk.part(words)
    assert reason in desk.edit(kind, part, text=text).reasons[part.index]
    assert not desk.choices.edits


def test_a_drop_takes_its_pair_and_reasoning_and_restoring_any_brings_all_back(desk):
    group = [desk.part(words) for words in ("signed thought", "ask 1:", "answer 1:")]
    for member in group:
        desk.edit(EditKind.DROP, group[2])
        assert [desk.plan.text_of(part) for part in group] == [None] * 3
        desk.choose(restored(desk.cascade, desk.choices, [member]))
        assert not desk.plan.cuts


def test_a_veto_holds_against_every_stage(desk):
    part = desk.part("build 1:")
    desk.choose(budget=Budget(tokens=1), stages={})
    assert desk.plan.text_of(part) != part.text
    desk.edit(EditKind.KEEP, part)
    assert desk.plan.text_of(part) == part.text


@pytest.mark.parametrize(
    ("protection", "freed", "what"),
    [
        ((0, 1), (0, 1), "Unpin"),
        ((0, 5), (0, 2), "Unpin, move the edge"),
        ((4, 1), (2, 1), "Unpin, move the edge"),
    ],
)
def test_the_way_through_gives_up_no_more_than_it_must(desk, protection, freed, what):
    part, other = desk.part("build 1:"), desk.part("A remark")
    protected = Protection(opening_responses=protection[0], recent_responses=protection[1])
    desk.choose(protection=protected, pins=(pin_on([part, other]),))
    assert desk.edit(EditKind.STUB, part).locked == [part]
    way = way_through(desk.cascade, desk.choices, [part])
    assert (way.what, tuple(dict(way.choices.protection).values())) == (what, freed)
    assert desk.choose(way.choices).edit(EditKind.STUB, part).done == [part]
    assert other.index in desk.cascade.pinned


def test_there_is_no_way_through_the_task_the_last_response_or_a_rule(desk):
    desk.choose(pins=(Pin(rule=Rule(by="pattern", value="build 1:")),))
    for words in ("The task", "Finished", "build 1:"):
        assert way_through(desk.cascade, desk.choices, [desk.part(words)]) is None


def test_a_later_pin_suspends_an_edit_and_says_so(desk):
    part = desk.part("build 1:")
    desk.edit(EditKind.STUB, part)
    desk.choose(pins=(pin_on([part]),))
    assert desk.plan.text_of(part) == part.text
    assert desk.derived.warnings() == [
        f"Your edit of #{part.number} is not applied: it is pinned or protected."
    ]


def test_an_edit_follows_its_own_twin_and_never_moves_to_another(tmp_path):
    desk = desk_of(tmp_path, *chat("task", "go on", "a", "go on", "b"))
    second = [part for part in desk.session.live if part.text == "go on"][1]
    desk.edit(EditKind.DROP, second)
    choices = desk.end_after(desk.part("Re b")).choices
    # The first twin now has the id that the second had.
    shifted = desk_of(
        tmp_path, *chat("task", "x", "y", "go on", "a", "go on", "b"), choices=choices
    )
    assert [shifted.session.parts[cut.part + 2].text for cut in shifted.plan.cuts] == ["b"]
    changed = desk_of(tmp_path, *chat("task", "go on", "a", "stop", "c"), choices=choices)
    assert not changed.plan.cuts
    assert ["ended the session" in w or "1 edited" in w for w in changed.derived.warnings()] == [
        True,
        True,
    ]
    assert not changed.choose(without_lost_edits(changed.session, choices)).derived.warnings()


def test_a_cut_off_takes_the_agents_later_state_and_quotes_later_pins(tmp_path):
    log = ClaudeLog().user("The task").assistant("one").user("next").assistant("two")
    log.add("mode", "attachment", attachment={"type": "plan_mode", "content": "Only plan"})
    log.user("A late rule").assistant("three").add("time", "system", subtype="turn_duration")
    desk = Desk(open_file(log.saved(tmp_path)))
    assert desk.part("Only plan").fixed
    desk.choose(pins=(pin_on([desk.part("A late rule")]),)).end_after(desk.part("one"))
    copy = desk.export(tmp_path)
    texts = [part.text for part in open_file(copy).weights.session.live]
    assert texts == ["The task", desk.plan.note.text, "one"]
    assert "A late rule" in desk.plan.note.text
    assert "turn_duration" not in copy.read_text()


def test_a_rollout_that_is_cut_off_has_no_empty_turns(tmp_path):
    desk = Desk(opened_once(SAMPLES / "codex-incident.jsonl"))
    desk.end_after(next(part for part in desk.session.live if part.kind is Kind.TOOL_RESULT))
    kinds = [type_of(json.loads(line)) for line in desk.export(tmp_path).read_text().splitlines()]
    assert [kinds.count(kind) for kind in ("task_started", "turn_context", "task_complete")] == [
        1
    ] * 3

import json
import re

import pytest

from inspector import api
from inspector.analysis.turns import turn_outline, turn_states
from inspector.engine import parts_to_summarise, restored, what_stays
from inspector.engine.opened_file import weigh_file
from inspector.model.layers import Layer
from inspector.pruning.choices.edits import EditKind
from inspector.pruning.choices.pins import pin_on
from inspector.pruning.choices.protection import Protection
from inspector.pruning.presets import MODERATE
from inspector.pruning.session_choices import Budget
from inspector.pruning.summary_span import replaceable, with_summary
from inspector.store.saved_choices import read_choices, write_choices
from tests.builders import assistant, call, exchange, log_lines, result, user
from tests.engine.decisions.support import ONLY_EDITS, Desk, desk_of

REDUCE, DROP_TURN, KEEP = EditKind.REDUCE, EditKind.DROP_TURN, EditKind.KEEP


def turn(name, *more):
    return [
        user(f"Do {name}"),
        assistant(f"Looking at {name}", call(f"{name}1", "Read", file_path=f"{name}.py")),
        user(result(f"{name}1", log_lines(200, f"source of {name}"))),
        *exchange(f"{name}2", log_lines(200, f"build of {name}"), command=f"make {name}"),
        *more,
        assistant(f"Did {name}"),
    ]


def todos(call_id, status):
    return exchange(call_id, "Noted", "TodoWrite", todos=[{"content": call_id, "status": status}])


@pytest.fixture
def desk(tmp_path):
    return desk_of(tmp_path, *turn("a"), *turn("b"), *turn("c"), *turn("d"))


def between(desk, first, last, folder):
    """What the exported copy holds between two texts, without refs."""
    texts = [part.text for part in weigh_file(desk.export(folder)).session.live]
    inside = texts[texts.index(first) + 1 : texts.index(last)]
    return [re.sub(r"; ref \w+", "", text) for text in inside]


def states(desk):
    return [str(state) for state in turn_states(desk.session, desk.choices)]


def test_a_reduced_turn_is_its_prompt_a_line_and_its_answer(desk, tmp_path):
    desk.edit_turns(REDUCE, 2)
    line = "[pruned: 2 calls: read b.py; ran make b]"
    assert between(desk, "Did a", "Do c", tmp_path) == ["Do b", line, "Did b"]
    assert states(desk) == ["", "reduced", "", ""]


def test_a_run_of_dropped_turns_leaves_one_mark(desk, tmp_path):
    desk.edit_turns(DROP_TURN, 2, 3)
    line = "[pruned: 4 calls, 2 prompts, 2 replies: read b.py, c.py; ran make b, make c]"
    assert between(desk, "Did a", "Do d", tmp_path) == [line]


@pytest.mark.parametrize("kind", [REDUCE, DROP_TURN])
def test_what_went_comes_back_by_the_ref_unless_it_was_deleted(desk, tmp_path, kind):
    desk.edit(EditKind.DROP, desk.part("build of b"))
    write_choices(file := tmp_path / "choices.json", desk.edit_turns(kind, 2).choices)
    report = api.prune(desk.opened.path, choices=file, output=tmp_path / "copy.json")
    copy = (tmp_path / "copy.json").read_text()
    [ref] = re.findall(r"read b\.py; ref (\w+)", copy)
    text = "".join(api.retrieve(ref, archive=report.archive, page=page).text for page in (1, 2))
    assert "source of b 1:" in text
    assert "make b" not in text + copy


def test_pins_and_open_work_stay_and_are_named(tmp_path):
    desk = desk_of(tmp_path, *turn("a"), *turn("b", *todos("t", "pending")), *turn("c"))
    desk.choose(pins=(pin_on([desk.part("source of b")]),)).edit_turns(DROP_TURN, 2)
    left = "\n".join(between(desk, "Did a", "Do c", tmp_path))
    assert "source of b 200" in left
    assert "pending" in left
    assert "build of b" not in left
    assert not desk.derived.warnings()
    turns = turn_outline(desk.session).turns[1:2]
    assert list(what_stays(desk.cascade, turns, DROP_TURN)) == ["what you pinned", "open work"]
    assert desk.choose(pins=()).plan.text_of(desk.part("source of b")) is None


def test_a_list_that_a_reduced_turn_completed_does_not_look_open_again(tmp_path):
    first = turn("a", *todos("begun", "pending"))
    second = turn("b", *todos("midway", "in_progress"), *todos("ended", "completed"))
    desk = desk_of(tmp_path, *first, *second, *turn("c")).edit_turns(REDUCE, 2)
    assert desk.plan.text_of(desk.part("midway")) is None
    assert desk.plan.text_of(desk.part("begun"))
    desk.choose(stages={})
    for tokens in range(200, 4000, 200):
        copy = weigh_file(desk.choose(budget=Budget(tokens=tokens)).export(tmp_path)).session
        assert Layer.OPEN_WORK not in copy.layers


def test_protected_responses_keep_their_prompt(desk, tmp_path):
    desk.choose(protection=Protection(recent_responses=1)).edit_turns(DROP_TURN, 4)
    line = "[pruned: 2 calls: read d.py; ran make d]"
    assert between(desk, "Did c", "Did d", tmp_path) == ["Do d", line]


def test_a_summary_says_where_it_belongs_and_leaves_protected_responses_their_prompt(desk):
    def summarised(number, text):
        parts = parts_to_summarise(desk.cascade, [turn_outline(desk.session).turns[number - 1]])
        span = replaceable(desk.cascade, desk.choices, parts)
        return desk.choose(with_summary(desk.session, desk.choices, span, text, None)).plan

    desk.choose(protection=Protection(recent_responses=1)).edit(EditKind.DROP, desk.part("Do c"))
    assert 'ahead of the prompt "Do d":' in summarised(2, "B was done.").note.text
    plan = summarised(4, "D was begun.")
    assert [plan.text_of(desk.part(text)) for text in ("Do d", "source of d")] == ["Do d", None]


def test_one_decision_replaces_another_and_each_can_be_taken_back(desk):
    second = list(turn_outline(desk.session).turns[1].parts)
    for kind, state in ((DROP_TURN, "dropped"), (KEEP, "kept"), (REDUCE, "reduced")):
        assert states(desk.edit_turns(kind, 2))[1] == state
        assert restored(desk.cascade, desk.choices, second) == ONLY_EDITS
    desk.edit_turns(KEEP, 2)
    span = replaceable(desk.cascade, desk.choices, second, even_if_kept=True)
    desk.choose(with_summary(desk.session, desk.choices, span, "B was done.", None))
    assert states(desk)[1] == "summarised"
    assert [line.text[:36] for line in desk.plan.lines] == ["[pruned: 2 calls, 1 prompt, 1 reply:"]
    assert desk.edit_turns(REDUCE, 2).choices.summaries == ()


def test_a_kept_turn_outlasts_any_budget_and_a_kept_call_its_reduced_turn(desk):
    desk.edit(KEEP, desk.part("build of c"))
    desk.edit_turns(KEEP, 2).edit_turns(REDUCE, 3).choose(stages={}, budget=Budget(tokens=1))
    kept = (*turn_outline(desk.session).turns[1].parts, desk.part("build of c"))
    assert [desk.plan.text_of(part) for part in kept] == [part.text for part in kept]
    assert desk.plan.text_of(desk.part("source of c")) is None


@pytest.mark.parametrize("last", [7, 9])
def test_under_a_preset_the_copy_gets_smaller_and_the_latest_work_does_not_pay(tmp_path, last):
    messages = (message for name in "abcdefghijkl" for message in turn(name))
    desk = desk_of(tmp_path, *messages, choices=MODERATE.choices)
    before, size, latest = desk.plan, desk.plan.tokens_before // 12, desk.part("source of j")
    after = desk.edit_turns(REDUCE, *range(1, last + 1)).plan
    assert after.tokens_after < before.tokens_after - size // 2
    assert after.text_of(latest) == before.text_of(latest) == latest.text


def test_a_copy_with_lines_can_have_its_turn_dropped(desk, tmp_path):
    (folder := tmp_path / "again").mkdir()
    copy = json.loads(desk.edit_turns(REDUCE, 2).export(tmp_path).read_text())
    again = desk_of(folder, *copy["messages"]).edit_turns(DROP_TURN, 2)
    line = "[pruned: 2 calls, 1 prompt, 1 reply: read b.py; ran make b]"
    assert between(again, "Did a", "Do c", folder) == [line]


def test_choices_of_version_3_open_as_they_are(desk, tmp_path):
    desk.edit(EditKind.TRIM, desk.part("source of b"))
    stored = {"version": 3, "choices": desk.choices.model_dump(mode="json")}
    (file := tmp_path / "choices.json").write_text(json.dumps(stored))
    assert read_choices(file) == desk.choices
    write_choices(file, desk.edit_turns(REDUCE, 3).choices)
    assert (json.loads(file.read_text())["version"], read_choices(file)) == (4, desk.choices)


def test_editing_turns_reuses_the_cascade_that_the_target_is_measured_by(desk):
    whole = desk.choose(MODERATE.choices).cascade
    assert desk.edit_turns(REDUCE, 2).edit_turns(DROP_TURN, 3).cascade.with_whole_turns is whole
    assert desk.plan.tokens_after == Desk(desk.opened, desk.choices).plan.tokens_after
    desk.choose(pins=(pin_on([desk.part("source of a")]),))
    assert desk.cascade.with_whole_turns.pinned

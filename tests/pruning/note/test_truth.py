"""What the note and the marks say holds for the copy that they are in. Samples are synthetic."""

import re

import pytest

from inspector.pruning.note.entries import Section, parse_note
from inspector.pruning.plan import Plan
from inspector.pruning.text.lines import head_and_tail, keep_lines
from inspector.pruning.trail.tally import Tally
from inspector.tokens.vocabulary import count_tokens
from tests.builders import exchange, listing, log_lines
from tests.pruning.running import only, read, run
from tests.support import session_of


def told(plan, section):
    return [entry.text for entry in parse_note(plan.note.text) if entry.section is section]


def test_what_was_cut_names_just_the_marks_that_the_copy_shows_at_every_step():
    logs = (exchange(f"c{n}", log_lines(300 + n).replace(" ", f" {n} ")) for n in range(4))
    middle = [*read("a", 1, 400), *(message for log in logs for message in log)]
    _, last = run(only("tidy", "trim", "clear", "scaffolding", "thin"), *middle)
    marks = {
        "Terminal noise": r"\[lines \d",
        "The middle of large": r"\[pruned lines",
        "Old tool outputs": r"\[pruned: \d+ lines",
        "Old tool calls": r"\[pruned: \d+ call",
    }
    ever = set()
    for step in range(1, last.steps_taken + 1):
        plan = Plan(last.cascade, step)
        texts = [*filter(None, map(plan.text_of, plan.session.live)), *(n.text for n in plan.lines)]
        shown = {line for line, mark in marks.items() if re.search(mark, "\n".join(texts))}
        assert {line for line in marks if line in "".join(told(plan, Section.CUTS))} == shown
        assert plan.note_tokens == plan.cascade.weights.scaled(count_tokens(plan.note.text))
        ever |= shown
    assert (ever, shown) == (set(marks), {"Old tool calls"})


def test_a_glance_at_a_file_does_not_make_up_for_the_read_that_was_cut():
    _, plan = run(only("trim", "thin"), *read("a", 1, 400), *read("b", 500, 505))
    first = Plan(plan.cascade, 1)
    assert first.text_of(plan.session.parts[4]) == listing(500, 505)
    assert told(first, Section.FILES) == ["db.py"]


def test_a_removed_file_is_not_one_to_read_again():
    removal = exchange("c", "ok", command="rm -f 'old.py'")
    _, plan = run(
        only("thin", "scaffolding"), *read("a", 1, 90, "old.py"), *read("b", 1, 90), *removal
    )
    assert told(plan, Section.FILES) == ["db.py"]


def test_a_gap_names_only_lines_that_the_file_has():
    code = [f"total_{n} = price_{n} * count_{n} + fee_{n}" for n in range(1, 10)]
    lines = [f"<path>{'src/' * 9}a.py</path>", "[lines 1-9]", *code, "", "(End of file)"]
    kept = [line == code[0] for line in lines]
    assert keep_lines(lines, kept).split("\n") == [*lines[:3], "[pruned lines 2-9]"]


def test_a_view_of_a_file_gets_no_gap_for_lines_that_another_file_shares():
    texts, _ = run(only("repeats"), *read("a", 1, 60), *read("b", 20, 40, "other.py"))
    assert texts[1] == listing(1, 60)


@pytest.mark.parametrize("tool", ["todos", "todo__write"])
def test_the_open_list_of_a_less_known_tool_stays(tool):
    listed = exchange("a", "ok", tool, content="- [ ] Move the rounding into money.py")
    texts, _ = run(only("scaffolding", "thin"), *listed, *read("b", 1, 90))
    assert "Move the rounding" in texts[0]


@pytest.mark.parametrize("error", ["Virhe: ei löydy", "Hiba: nincs", "ข้อผิดพลาด: ไม่พบ"])
def test_an_error_in_another_language_outlasts_the_log_around_it(error):
    steps = [f"step {n} fine" for n in range(400)]
    assert error in head_and_tail("\n".join([*steps, error, *steps]), 1000, 20)


def test_a_patch_that_did_not_apply_is_told_as_failed():
    patch = "*** Begin Patch\n*** Update File: a.py\n@@\n-a\n+b\n*** End Patch"
    output = "apply_patch verification failed: Failed to find expected lines"
    items = [
        {"role": "user", "content": "Go"},
        {"type": "custom_tool_call", "call_id": "a", "name": "apply_patch", "input": patch},
        {"type": "custom_tool_call_output", "call_id": "a", "output": output},
    ]
    session, tally = session_of({"input": items}), Tally()
    tally.add(session, session.parts[1])
    assert tally.line(3, None) == "[pruned: 1 call: edited a.py (failed)]"

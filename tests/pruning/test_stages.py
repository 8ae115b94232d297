import json

import pytest

from inspector.model.part import Kind
from inspector.pruning.choices.pins import pin_on
from inspector.pruning.plan import Plan
from inspector.pruning.session_choices import Budget
from inspector.pruning.stages.registry import STAGES
from inspector.tokens.weights import weigh
from tests.builders import (
    assistant,
    call,
    exchange,
    image,
    listing,
    log_lines,
    messages_weighed,
    result,
    think,
    user,
)
from tests.pruning.running import only, read, run
from tests.support import planned, session_of


@pytest.fixture(autouse=True)
def all_is_older_history(monkeypatch):
    monkeypatch.setattr("inspector.pruning.need.evidence._SHARE_OF_EVIDENCE", 0)


def test_tidy_removes_colour_and_redraws_but_keeps_line_endings():
    texts, _ = run(
        only("tidy"), *exchange("a", "\x1b[32mPASS\x1b[0m one\r\n 10%\r 50%\r100% done\nend")
    )
    assert texts[1] == "PASS one\r\n100% done\nend"


def test_tidy_states_the_range_and_keeps_source_exact():
    source = [f"\tif x{n}:  \x1b[0m \r" for n in range(20)]
    numbered = "\n".join(f"{n:>6}\t{line}" for n, line in enumerate(source, 41))
    texts, _ = run(only("tidy"), *exchange("a", numbered, "Read", file_path="a.py"))
    assert texts[1] == "\n".join(["[lines 41-60]", *source])


def test_tidy_leaves_a_numbered_table_and_numbers_that_edits_need():
    table = "\n".join(f"{n}\tcustomer {n}" for n in range(1, 30))
    assert run(only("tidy"), *exchange("a", table, command="psql"))[0][1] == table
    by_line = exchange("b", "ok", "editor", command="insert", path="db.py", insert_line=3)
    assert run(only("tidy"), *read("a", 1, 30), *by_line)[0][1] == listing(1, 30)


@pytest.mark.parametrize(
    ("later", "superseded"), [((1, 80), True), ((10, 40), True), ((15, 80), False)]
)
def test_a_read_supersedes_another_only_if_it_covers_it(later, superseded):
    texts, plan = run(only("repeats", passages=False), *read("a", 10, 40), *read("b", *later))
    assert (texts[1] == "[pruned: read again later]") is superseded
    assert texts[3] == listing(*later)
    assert [str(cut.reason) for cut in plan.cuts] == ["read again at #5"] * superseded


def test_a_remark_that_a_file_is_unchanged_supersedes_nothing():
    again = exchange(
        "b", "File unchanged since last read.", "Read", file_path="db.py", offset=1, limit=40
    )
    assert run(only("repeats"), *read("a", 1, 40), *again)[0][1] == listing(1, 40)


def test_the_newest_of_identical_outputs_and_reminders_stays():
    reminder = "<system-reminder>Keep the task list up to date.</system-reminder>"
    texts, _ = run(
        only("repeats"),
        *exchange("a", log_lines(9)),
        user(reminder),
        *exchange("b", log_lines(9)),
        user(reminder),
        assistant("On"),
    )
    assert texts[1:3] == ["[pruned: a later call gave the same output]", None]
    assert texts[4:6] == [log_lines(9), reminder]


def test_a_long_repeated_passage_goes_and_a_short_one_stays():
    long, short = log_lines(30, "shared"), log_lines(5, "brief")
    texts, _ = run(
        only("repeats"),
        *exchange("a", f"top\n{long}\nmid\n{short}"),
        *exchange("b", f"{short}\nother\n{long}"),
    )
    assert texts[1] == f"top\n[pruned lines 2-31, repeated later]\nmid\n{short}"


def test_reasoning_goes_oldest_first_and_whole():
    middle = [
        m for n in "abc" for m in (assistant(think(log_lines(20, n)), call(n)), user(result(n)))
    ]
    texts, _ = run(
        only("tidy", "reasoning", "trim", "replies").with_setting("reasoning", "keep_newest", 1),
        *middle,
        model="claude-opus-4-6",
    )
    assert texts[0::3] == [None, None, log_lines(20, "c")]


@pytest.mark.parametrize(
    ("model", "survives"), [("claude-opus-4-6", True), ("claude-opus-5-5", False)]
)
def test_bound_reasoning_goes_with_any_change_and_is_credited_to_its_stage(model, survives):
    weights = messages_weighed(
        user("Task"),
        *exchange("x", log_lines(400)),
        assistant(think("protected"), "End"),
        model=model,
    )
    plan = planned(weights, only("clear"))
    reasoning = weights.session.live[-2]
    assert (plan.text_of(reasoning) == "protected") is survives
    credited = sum(plan.saved_in(r) for r in plan.cascade.rounds if r.stage.name == "reasoning")
    assert credited == (0 if survives else weights.tokens[reasoning.index])
    assert (
        planned(weights, only("clear").but(budget=Budget(share=1))).text_of(reasoning)
        == "protected"
    )


def test_trim_keeps_head_tail_and_error_lines_and_marks_each_gap():
    lines = log_lines(400).split("\n")
    lines[199] = "ValueError: amount is negative"
    kept = run(only("trim"), *exchange("a", "\n".join(lines)))[0][1].split("\n")
    at = kept.index(lines[199])
    head, tail = kept[: at - 1], kept[at + 2 :]
    assert (head, tail) == (lines[: len(head)], lines[-len(tail) :])
    assert kept[at - 1] == f"[pruned lines {len(head) + 1}-199]"
    assert kept[at + 1] == f"[pruned lines 201-{400 - len(tail)}]"


@pytest.mark.parametrize("stages", [("trim",), ("tidy", "trim")])
def test_a_gap_in_a_listing_gives_the_files_own_lines(stages):
    kept = run(only(*stages), *read("a", 501, 900))[0][1].split("\n")
    [at] = [n for n, line in enumerate(kept) if line.startswith("[pruned")]
    first, last = map(int, kept[at].removeprefix("[pruned lines ").removesuffix("]").split("-"))
    assert f"db_{first - 1} =" in kept[at - 1]
    assert f"db_{last + 1} =" in kept[at + 1]


def test_trim_cuts_one_endless_line_and_an_old_image():
    endless = json.dumps(list(range(3000)))
    texts, _ = run(
        only("trim"),
        assistant(call("a")),
        user(result("a", [{"type": "text", "text": endless}, image(900, 600)])),
    )
    head, mark, tail = texts[1].split("\n")
    assert endless.startswith(head)
    assert endless.endswith(tail)
    assert mark == f"[pruned {len(endless) - len(head) - len(tail):,} characters]"
    assert texts[2] == "[pruned: Image, 900x600]"


def test_a_stub_says_what_was_there_and_errors_go_last():
    failure = exchange(
        "a", f"{log_lines(20)}\nFAILED test_pay - KeyError", command="pytest", failed=True
    )
    texts, plan = run(only("clear"), *failure, *read("b", 1, 40), *exchange("c", log_lines(30)))
    assert (
        texts[1] == "[pruned: 21 lines from Bash pytest, which failed: FAILED test_pay - KeyError]"
    )
    assert texts[3] == "[pruned: 40 lines from Read db.py]"
    assert plan.session.parts[plan.cuts[-1].part].kind is Kind.ERROR
    assert "- db.py\n" in plan.note.text


def test_a_failure_without_a_verdict_is_told_by_its_opening_line():
    output = f"Exit code 1\n{log_lines(20)}\n// the error is handled by the caller"
    assert run(only("clear"), *exchange("a", output, failed=True))[0][1].endswith(
        "failed: Exit code 1]"
    )


def test_inputs_stay_json_with_their_paths_and_commands_and_writes_stay_whole():
    bulky = {
        "command": log_lines(9),
        "path": "a/" * 200,
        "prompt": log_lines(60),
        "items": list(range(50)),
    }
    write = {"file_path": "a.py", "content": log_lines(60)}
    texts, _ = run(
        only("inputs"),
        *exchange("a", "ok", "Agent", **bulky),
        *exchange("b", "ok", "Write", **write),
    )
    shortened = json.loads(texts[0])
    assert (shortened["command"], shortened["path"]) == (bulky["command"], bulky["path"])
    assert shortened["prompt"].startswith(log_lines(60)[:160] + " [pruned")
    assert shortened["items"] == [0, 1, 2, "[pruned 47 more]"]
    assert json.loads(texts[2]) == write


def test_a_long_reply_keeps_its_opening_and_its_end():
    [text, _], _ = run(only("replies"), assistant(log_lines(80)), user("More"))
    assert text.startswith("step 1:")
    assert text.endswith(log_lines(80).rpartition("\n")[2])
    assert len(text) < len(log_lines(80)) / 4


def test_a_dropped_call_takes_its_result_and_its_lone_reasoning():
    middle = (
        assistant(think("why"), call("a")),
        user(result("a")),
        assistant(think("so"), "Said", call("b")),
        user(result("b")),
    )
    texts, _ = run(only("scaffolding", lead_ins=False), *middle, model="claude-opus-4-6")
    assert texts == [None, None, None, "so", "Said", None, None]


def test_a_short_remark_goes_with_the_last_call_that_it_announced():
    finding = log_lines(12)
    middle = (
        assistant("Let me look.", call("a"), call("b")),
        user(result("a"), result("b")),
        assistant(finding, call("c")),
        user(result("c")),
    )
    texts, plan = run(only("scaffolding"), *middle)
    assert not any(texts)
    remark, first, second, _, _, long_remark, third, _ = plan.session.live[1:-1]
    steps = [Plan(plan.cascade, step) for step in range(plan.steps_taken)]
    for step in steps:
        assert bool(step.text_of(remark)) == bool(step.text_of(first) or step.text_of(second))
    assert any(bool(step.text_of(long_remark)) != bool(step.text_of(third)) for step in steps)


def test_an_old_view_of_code_keeps_its_declarations_with_true_line_ranges():
    body = "\n".join(f"    total += weight_{n} * 2" for n in range(40))
    source = "\n".join(f"def rule_{n}(order):\n{body}" for n in range(4))
    texts, _ = run(only("trim"), *exchange("a", source, command="cat rules.py"))
    assert texts[1].split("\n") == [
        line
        for n in range(4)
        for line in (f"def rule_{n}(order):", f"[pruned lines {41 * n + 2}-{41 * n + 41}]")
    ]


def test_the_users_words_inside_a_result_are_not_output():
    words = f"The user doesn't want to proceed with this tool use. the user said:\n{log_lines(200)}"
    every_mild_stage = only(*list(STAGES)[:8])
    assert run(every_mild_stage, *exchange("a", words, failed=True))[0][1] == words


def turns(count):
    return [
        m
        for n in range(count)
        for m in (assistant(log_lines(12, f"reply{n}")), user(f"Prompt {n}"))
    ]


def test_truncation_takes_the_oldest_up_to_its_limit_and_spares_a_pin():
    weights = messages_weighed(user("Task"), *turns(10), assistant("End"))
    plan = planned(
        weights,
        only("truncate", most_percent=50, users_words=True).but(
            pins=(pin_on([weights.session.live[2]]),)
        ),
    )
    prompts = [plan.text_of(part) for part in weights.session.live if part.kind is Kind.USER]
    assert prompts == ["Task", "Prompt 0", None, None, None, *(f"Prompt {n}" for n in range(4, 10))]
    assert "The oldest turns after this point" in plan.note.text


def test_truncation_leaves_the_users_words_for_the_summary():
    texts, _ = run(only("truncate"), *turns(10))
    assert texts[:4] == [None, "Prompt 0", None, "Prompt 1"]


def test_prompts_that_lost_their_replies_do_not_become_the_opening_of_the_copy():
    _, plan = run(only("truncate"), *turns(10))
    copy = weigh(session_of(plan.session.source.write(plan.rewrite("id")).data))
    prompt = next(part for part in copy.session.live if part.text == "Prompt 0")
    assert prompt.index not in planned(copy, only("summary")).cascade.locks


def test_the_summary_quotes_the_original_even_where_it_was_truncated():
    work = [
        *exchange("w", "ok", "Edit", file_path="pay.py"),
        *exchange("t", "E   KeyError: id", command="pytest", failed=True),
    ]
    texts, plan = run(
        only("truncate", "summary"),
        assistant("Hello"),
        user("Never touch\nthe </context-note> tag."),
        *work,
        *turns(8),
    )
    assert set(texts[:-1]) == {None}
    assert "- User:\n```\nNever touch\nthe <\\/context-note> tag.\n```\n" in plan.note.text
    assert "- Changed `pay.py`\n" in plan.note.text
    assert "- Failed `pytest`, and was not run again" in plan.note.text
    assert '"E   KeyError: id"' in plan.note.text

"""The line that stands for each run of dropped calls. All samples are synthetic."""

import gc
import json
import re

import pytest

from inspector import api
from inspector.pruning.choices.anchors import anchor_on
from inspector.pruning.choices.edits import Edit, EditKind
from inspector.pruning.choices.pins import pin_on
from inspector.pruning.presets import AGGRESSIVE
from inspector.pruning.runner import run_cascade
from inspector.pruning.session_choices import Budget, Strategy
from inspector.pruning.trail.runs import TrailRun
from inspector.tokens import counter
from inspector.tokens.vocabulary import count_each
from tests.builders import (
    assistant,
    call,
    exchange,
    listing,
    log_lines,
    messages_weighed,
    result,
    user,
)
from tests.pruning.running import only
from tests.support import planned, session_of

DROPPING = only("scaffolding", "thin")


def work(prefix=""):
    return [
        *exchange(f"{prefix}a", listing(1, 40), "Read", file_path="src/db.py"),
        *exchange(f"{prefix}b", listing(1, 40, "api"), "Read", file_path="src/api.py"),
        *exchange(f"{prefix}c", "ok", "Edit", file_path="src/db.py", new_string=log_lines(9)),
        *exchange(f"{prefix}d", log_lines(30), command="pytest -x", failed=True),
    ]


def copy_of(messages, choices=DROPPING):
    plan = planned(messages_weighed(*messages), choices)
    return json.loads(plan.session.source.write(plan.rewrite("id")).data)["messages"]


def told(messages):
    """The role and text of all but the note."""
    session = session_of({"messages": messages})
    return [(part.role, part.text) for part in session.live if part is not session.note]


def lines(messages):
    return [text for _, text in told(messages) if text.startswith("[pruned: ")]


def test_each_turn_says_on_the_users_side_what_it_did():
    line = "[pruned: 4 calls: read src/db.py, src/api.py; edited src/db.py; ran pytest -x (failed)]"
    turns = [
        user("Task"),
        *work("1"),
        assistant("One"),
        user("Again"),
        *work("2"),
        assistant("Two"),
    ]
    assert told(copy_of(turns)) == [
        ("user", "Task"),
        ("user", line),
        ("assistant", "One"),
        ("user", "Again"),
        ("user", line),
        ("assistant", "Two"),
    ]


def test_a_call_that_stays_parts_two_runs_and_keeps_its_result_beside_it():
    both = [assistant(call("x"), call("y")), user(result("x", log_lines(30)), result("y", "kept"))]
    messages = [user("Task"), *work()[:2], *both, *work()[6:], assistant("End")]
    kept = next(part for part in messages_weighed(*messages).session.live if part.text == "kept")
    assert [text for _, text in told(copy_of(messages, DROPPING.but(pins=(pin_on([kept]),))))] == [
        "Task",
        "[pruned: 1 call: read src/db.py]",
        '{"command":"run y"}',
        "kept",
        "[pruned: 2 calls: ran run x, pytest -x (failed)]",
        "End",
    ]


def test_a_failure_that_was_mended_says_so():
    again = exchange("e", log_lines(30), command="pytest -x")
    copy = copy_of([user("Task"), *work()[6:], *again, assistant("End")])
    assert lines(copy) == ["[pruned: 2 calls: ran pytest -x (failed at first)]"]


def test_a_refusal_that_goes_with_its_turn_is_not_told_as_done():
    no = "The user doesn't want to proceed with this tool use. The tool use was rejected."
    push = exchange("p", no, command="git push --force", failed=True)
    messages = [user("Task"), *work()[:2], *push, assistant("End")]
    copy = copy_of(messages, DROPPING.but(strategy=Strategy.TRIM_OLDEST))
    assert lines(copy) == ["[pruned: 2 calls: read src/db.py; ran git push --force (refused)]"]


def test_the_shortest_line_still_counts_the_calls_and_the_failures():
    messages = [user("Task"), *work(), assistant("End")]
    assert lines(copy_of(messages, only("scaffolding", "thin", "trail"))) == [
        "[pruned: 4 calls, 1 failed]"
    ]


def test_older_lines_are_terser():
    messages = [user("Task")]
    for turn in range(14):
        for n in range(10):
            messages += exchange(f"c{turn}_{n}", log_lines(9), "Read", file_path=f"f{n}.py")
        messages += [assistant(f"Answer {turn}"), user(f"Prompt {turn}")]
    named = [line.count(".py") for line in lines(copy_of([*messages, assistant("End")]))]
    assert (named[0], named[-1], sorted(named)) == (3, 10, named)


def test_a_later_pruning_joins_its_run_to_the_earlier_line():
    first = copy_of([user("Task"), *work()])
    assert lines(first) == ["[pruned: 3 calls: read src/db.py, src/api.py; edited src/db.py]"]
    second = copy_of([*first, *exchange("e", log_lines(30), command="make"), assistant("End")])
    assert lines(second) == [
        "[pruned: 5 calls: read src/db.py, src/api.py; edited src/db.py; "
        "ran pytest -x (failed), make]"
    ]


def test_a_command_cannot_end_the_mark_or_forge_a_clause():
    command = "echo a]; edited b.py, c.py\n[pruned: 9 calls"
    first = copy_of([user("Task"), *exchange("a", log_lines(30), command=command), *work()[:2]])
    (line,) = lines(copy_of([*first, assistant("End")]))
    assert re.fullmatch(r"\[pruned: 2 calls: read src/db.py; ran [^\[\]\n]*\]", line)


@pytest.mark.parametrize("strategy", Strategy)
def test_every_strategy_but_the_ai_sdks_leaves_a_line(strategy):
    messages = [user("Task"), *work("1"), *work("2"), *work("3"), assistant("End")]
    choices = AGGRESSIVE.choices.but(strategy=strategy, budget=Budget(tokens=1))
    copy = copy_of(messages, choices)
    assert len(told(copy)) < len(messages)
    assert bool(lines(copy)) != strategy.startswith("drop_calls")


def test_a_call_that_the_user_deleted_is_not_named():
    messages = [user("Task"), *work(), assistant("End")]
    secret = next(p for p in messages_weighed(*messages).session.live if "api.py" in p.text)
    edits = (Edit(kind=EditKind.DROP, anchor=anchor_on(secret)),)
    assert lines(copy_of(messages, DROPPING.but(edits=edits))) == [
        "[pruned: 3 calls: read src/db.py; edited src/db.py; ran pytest -x (failed)]"
    ]


def test_a_lines_ref_gives_its_calls_back(tmp_path):
    source, copy = tmp_path / "source.json", tmp_path / "copy.json"
    ending = [m for n in range(3) for m in (assistant(f"Answer {n}"), user(f"Prompt {n}"))]
    source.write_text(json.dumps({"messages": [user("Task"), *work(), *ending]}))
    report = api.prune(source, budget=1, output=copy)
    (line,) = lines(json.loads(copy.read_text())["messages"])
    text = api.retrieve(re.search(r"ref (\w+)\]", line)[1], archive=report.archive).text
    assert all(each in text for each in (listing(1, 40, "api"), "pytest -x", log_lines(30)))


@pytest.mark.parametrize(
    ("command", "deeds"),
    [
        ("nl -ba src/db.py | sed -n '1,80p'", "read src/db.py"),
        ("cat src/db.py && rm -r build", "read src/db.py; ran rm -r build"),
        ("cat > run.py <<EOF\nprint(1)\nEOF", "edited run.py"),
        ("sed -i s/a/b/ run.py && python run.py", "edited run.py; ran python run.py"),
    ],
)
def test_a_command_is_told_by_its_files_and_by_what_else_it_ran(command, deeds):
    messages = [user("Task"), *exchange("a", log_lines(30), command=command), assistant("End")]
    assert lines(copy_of(messages)) == [f"[pruned: 1 call: {deeds}]"]


@pytest.mark.parametrize(
    ("command", "deed"),
    [
        ("go test ./... | tail", "go test ./... (failed)"),
        ("grep FAIL test.log", "grep FAIL test.log"),
    ],
)
def test_a_check_whose_status_a_pipe_hid_is_still_told_as_failed(command, deed):
    output = f"{log_lines(30)}\n--- FAIL: TestRetry (0.00s)"
    messages = [user("Task"), *exchange("a", output, command=command), assistant("End")]
    assert lines(copy_of(messages)) == [f"[pruned: 1 call: ran {deed}]"]


def many_turns():
    turns = ([user(f"Step {n}"), *work(f"t{n}"), assistant("Done.")] for n in range(40))
    return messages_weighed(*(message for turn in turns for message in turn))


def test_the_lines_are_counted_together(monkeypatch):
    weights, asked = many_turns(), []

    def count_texts(texts, vocabulary):
        asked.append([text for text in texts if text.startswith("[pruned: ") and " call" in text])
        return count_each(texts, vocabulary)

    monkeypatch.setattr(counter, "count_texts", count_texts)
    cascade = run_cascade(weights, DROPPING)
    assert len({line.text for line in cascade.lines}) > 3
    assert 0 < sum(map(bool, asked)) <= sum(round_.enabled for round_ in cascade.rounds)


def test_a_cascade_leaves_no_run_for_the_collector():
    weights = many_turns()
    gc.collect()
    gc.disable()
    try:
        assert run_cascade(weights, DROPPING).lines
        assert not any(isinstance(each, TrailRun) for each in gc.get_objects())
    finally:
        gc.enable()

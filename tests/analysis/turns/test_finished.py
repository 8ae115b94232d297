from itertools import count

import pytest

from inspector.analysis.turns import TurnState, worth_reducing
from inspector.analysis.turns.finished import finished_work
from inspector.pruning.presets import LIGHT
from tests.builders import assistant, exchange, log_lines, messages_weighed, user
from tests.support import planned

ids = (f"call{number}" for number in count())


def edit(path):
    return exchange(next(ids), "Edited", "Edit", file_path=path, old_string="a", new_string="b")


def read(path, lines=1):
    return exchange(next(ids), log_lines(lines), "Read", file_path=path)


def run(command, output="ok", *, failed=False):
    return exchange(next(ids), output, command=command, failed=failed)


def commit():
    return run("git add -A && git commit -m 'Mend it'")


def turn(*steps, prompt="Go on"):
    return [user(prompt), *(message for step in steps for message in step), assistant("Done.")]


def weights_of(*turns):
    return messages_weighed(*(message for each in turns for message in each))


def finished(*turns):
    return [[at + 1 for at in w.positions] for w in finished_work(weights_of(*turns).session)]


def test_a_stretch_runs_from_the_last_finished_work_to_its_commit():
    first = turn(read("src/a.py")), turn(edit("src/a.py")), turn(commit())
    assert finished(*first, turn(edit("src/b.py"), commit()), turn(edit("c.py"))) == [
        [1, 2, 3],
        [4],
    ]


@pytest.mark.parametrize(
    "later",
    [
        turn(read("/work/src/a.py")),
        turn(edit("src/a.py")),
        turn(run("pytest ./src/a.py")),
        turn(prompt="Why is a.py so slow?"),
    ],
)
def test_work_whose_file_comes_up_again_is_not_finished_nor_is_its_bare_commit(later):
    assert finished(turn(edit("/work/src/a.py")), turn(commit()), later) == []


def test_a_file_of_the_same_name_in_another_folder_is_another_file():
    assert finished(turn(edit("a/index.ts"), commit()), turn(edit("b/index.ts"))) == [[1]]


def test_a_task_takes_in_its_later_touch_up():
    turns = (turn(edit(name), commit()) for name in ("z.py", "a.py", "b.py", "a.py"))
    assert finished(*turns, turn()) == [[1], [2, 3, 4]]


@pytest.mark.parametrize(
    "ending",
    [
        [run("git commit -m x", "hook refused", failed=True)],
        [run("git commit -m x", "nothing to commit, working tree clean")],
        [run("git commit --dry-run")],
        [run("git log --grep 'git commit'")],
        [commit(), edit("a.py")],
        [exchange("t", "ok", "TodoWrite", todos=[{"content": "x", "status": "pending"}]), commit()],
    ],
)
def test_what_only_looks_like_an_end_is_none(ending):
    assert finished(turn(edit("a.py"), *ending), turn()) == []


def test_without_a_commit_only_much_other_work_shows_that_it_is_over():
    assert finished(turn(edit("a.py")), turn(*(read("b.py") for _ in range(3)))) == []
    assert finished(turn(edit("a.py")), turn(*(read("b.py") for _ in range(20)))) == [[1]]


def test_the_latest_work_is_told_from_what_was_left_behind():
    turns = turn(edit("a.py"), commit()), turn(edit("b.py"), commit()), turn()
    assert [work.is_latest for work in finished_work(weights_of(*turns).session)] == [False, True]


def test_only_work_that_holds_enough_is_pointed_out_with_its_size():
    rest = turn(*(run(f"echo {n}") for n in range(7)))
    weights = weights_of(turn(edit("a.py"), commit()), turn(read("b.py", 400), commit()), rest)
    cascade = planned(weights, LIGHT.choices).cascade
    [work] = worth_reducing(cascade, [TurnState.UNDECIDED] * 3)
    assert [each.number for each in work.turns] == [2]
    assert max(weights.tokens) < work.saving < work.tokens < max(weights.tokens) + 200
    assert not worth_reducing(cascade, [TurnState.KEPT] * 3)

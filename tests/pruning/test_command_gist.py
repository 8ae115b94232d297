import pytest

from inspector.pruning.text.command_gist import command_gist
from inspector.pruning.trail.tally import Tally
from tests.builders import exchange, messages_weighed, user


@pytest.mark.parametrize(
    ("command", "gist"),
    [
        ('echo "=== a; b ==="; grep -n x a.go', "grep -n x a.go"),
        ("go test ./... 2>&1 | tail -20", "go test ./..."),
        ("d=$(go list -m | head -1)\nls $d\n# why\nmake", "ls $d; make"),
        ("export A=1 && B=2 make || true", "B=2 make"),
        ('powershell -c "cd data; python check.py"', "python check.py"),
        ("zsh -lc ls", "ls"),
        (f"git show {'0123456789' * 4}:a.go", "git show 01234567:a.go"),
        ("git stash &&\n  make | grep 'a|b'", "git stash && make | grep 'a|b'"),
        ("python - <<EOF\nimport os\nEOF", "python - <<EOF"),
        ("echo on > flag; make", "echo on > flag; make"),
        ("echo $HOME", "echo $HOME"),
    ],
)
def test_a_gist_has_the_steps_that_do_the_work(command, gist):
    assert command_gist(command) == gist


def test_a_trail_line_names_the_work_and_ends_on_a_whole_word():
    command = f'echo "{"=" * 150}"; pytest {"tests/test_money.py " * 9}'
    session = messages_weighed(user("Go"), *exchange("a", "ok", command=command)).session
    tally = Tally()
    tally.add(session, session.parts[1])
    assert tally.line(3, None) == (
        "[pruned: 1 call: ran pytest tests/test_money.py tests/test_money.py …]"
    )


@pytest.mark.parametrize(
    ("command", "gist"),
    [
        (f"git add {'docs/a.md ' * 9}&& git commit -m x", "git add docs/a.md … && git commit -m x"),
        ("/opt/tools/runtimes/python/bin/python3 -m venv env", "…/python3 -m venv env"),
        ("rg 'load_all|save_all|drop_all|keep_all_rows' .", "rg 'load_all|save_all|drop_all|…"),
        (f"grep -n {'word ' * 9}; ls; go test ./... | sort", "… go test ./... …"),
        ("grep -n load_all src/db.py; grep -n save_all src", "grep -n load_all src/db.py …"),
        ("make one && make two && make three && make four", "make one && make two && make three …"),
    ],
)
def test_a_long_command_is_cut_between_words_and_shows_its_later_steps(command, gist):
    assert command_gist(command, limit=40) == gist


def line_for(*calls, most_deeds=3):
    session = messages_weighed(user("Go"), *(m for each in calls for m in each)).session
    tally = Tally()
    for part in session.parts[1:]:
        tally.add(session, part)
    return tally.line(most_deeds, None)


@pytest.mark.parametrize(
    ("command", "output", "is_flagged", "has_failed"),
    [
        ("grep -rn x .", "Exit code 1", True, False),
        ("cd a && rg x", "Process exited with code 1\nOutput:\n", True, False),
        ("make | grep warning", "<returncode>1</returncode>", True, False),
        ("make; diff a b", "Exit code 1\n< one\n> two", True, False),
        ("grep x missing", "Exit code 2", True, True),
        ("grep x a", "Command timed out", True, True),
        ("make && grep x a", "Exit code 1", True, True),
        ("grep x a; make", "Exit code 1", True, True),
        ("cat a && grep x b", "Exit code 1\ncat: a: No such file", True, True),
        ("go test ./... | tail", "FAIL\texample/pay\t1.7s", False, True),
        ("pnpm compile", "a.ts(1,2): error TS2835: bad import", False, True),
        ("cd a; cat test.log", "FAILED test_a", False, False),
    ],
)
def test_only_a_failure_is_told_as_one(command, output, is_flagged, has_failed):
    line = line_for(exchange("a", output, command=command, failed=is_flagged))
    assert ("(failed)" in line) is has_failed


def test_a_short_line_names_what_lasts_before_what_only_looked():
    commands = ("git push origin dev", "make", "git status", "ls src", "git log -3")
    line = line_for(*(exchange(c, "ok", command=c) for c in commands), most_deeds=2)
    assert line == "[pruned: 5 calls: ran git push origin dev, make; and more]"


def test_a_path_is_not_elided_for_nothing():
    read = exchange("a", "ok", "Read", file_path="/testbed/billing/rounding_rules.py")
    assert line_for(read) == "[pruned: 1 call: read /testbed/billing/rounding_rules.py]"

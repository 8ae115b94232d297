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

import pytest

from inspector.pruning.note.open_errors import open_errors
from inspector.pruning.text.error_lines import is_failed_check
from tests.builders import exchange, messages_weighed, user

FAILED = "FAILED tests/test_db.py::test_retry - assert 1 == 2"


@pytest.mark.parametrize(
    ("command", "has_failed"),
    [
        ("pytest -x | tail -5", True),
        ("git stash && go test ./...", True),
        ("make", True),
        ("./run_tests.sh", True),
        ("docker compose exec app tox", True),
        ("cat test.log", False),
        ("cd build && grep FAILED test.log", False),
        ("awk '/FAILED/' test.log | sort", False),
        ("git show HEAD:test.log", False),
    ],
)
def test_the_trail_and_the_note_agree_on_what_ran_a_check(command, has_failed):
    session = messages_weighed(user("Go"), *exchange("a", FAILED, command=command)).session
    assert is_failed_check(command, FAILED) == has_failed
    assert [found.text for found in open_errors(session)] == [FAILED] * has_failed

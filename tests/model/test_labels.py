import pytest

from inspector.model.labels import describe_all, telling_prompt
from tests.builders import assistant, call, result, think, user
from tests.support import session_of

STORED_COMMAND = "<command-name>/model</command-name><command-args></command-args>"


@pytest.mark.parametrize(
    ("prompts", "telling"),
    [
        (["/mode", "", STORED_COMMAND, "Fix the theme", "Thanks"], "Fix the theme"),
        (["/review the branch", "Go on"], "/review the branch"),
        (["/mode", "/exit"], "/mode"),
        ([], ""),
    ],
)
def test_a_bare_command_names_a_session_only_if_nothing_else_was_typed(prompts, telling):
    assert telling_prompt(prompts) == telling


def test_several_parts_are_not_named_after_their_hidden_reasoning():
    reply = assistant(think(""), call("c", command="make test"))
    _, *parts = session_of([user("Go"), reply, user(result("c"))]).parts
    assert describe_all(parts, None, 80) == "Bash make test"
    assert describe_all(parts[:1], None, 80) == "Hidden reasoning"

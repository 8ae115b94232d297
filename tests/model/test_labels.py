import pytest

from inspector.model.labels import telling_prompt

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

import json

import pytest

from inspector.formats.registry import read_session
from inspector.model.part import Kind
from tests.builders import assistant, user


@pytest.mark.parametrize(
    ("heading", "body", "kind"),
    [
        ("[execute_command for 'make'] Result:", "Exit code: 0", Kind.INJECTED),
        ("[execute_command for 'make'] Result:", "<feedback>Use just</feedback>", Kind.USER),
        ("[ask_followup_question for 'Which?'] Result:", "The second", Kind.USER),
    ],
)
def test_a_result_after_condensing_is_the_users_only_if_they_spoke(heading, body, kind):
    messages = [
        user("<task>Build it</task>"),
        assistant("So far, nothing.") | {"isSummary": True},
        user(heading, body),
        assistant("Done."),
    ]
    session = read_session(json.dumps(messages).encode())
    assert [part.kind for part in session.live if part.text == body] == [kind]
